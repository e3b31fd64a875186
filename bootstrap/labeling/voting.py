"""All the votes of a task, and those of a list of functions on a table."""

import warnings
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from bootstrap.core.arrays import ABSTAIN, Ints
from bootstrap.core.candidate import Candidate
from bootstrap.core.classes import NONE, Classes
from bootstrap.core.errors import InputError
from bootstrap.core.hashing import digest
from bootstrap.core.protocols import Progress, Revoter, no_progress
from bootstrap.core.settings.inputs import NlpSettings
from bootstrap.core.settings.labeling import FunctionSettings
from bootstrap.core.settings.task import Task
from bootstrap.core.votes import Votes
from bootstrap.engine import Engine
from bootstrap.hooks.loading import Plugins
from bootstrap.labeling.applier import vote
from bootstrap.labeling.asking import FAILED, Asker, is_whole
from bootstrap.labeling.frames import to_candidates
from bootstrap.labeling.functions import AdaptiveFunction, CostlyFunction, Function
from bootstrap.labeling.gathering import AnyFunction, Converter, gather, with_cache_key
from bootstrap.labeling.revoting import Adaptive, Costly
from bootstrap.labeling.rules import Rule


@dataclass(frozen=True)
class Cast:
    votes: Votes
    """Those of the functions that vote once, and those that came with the corpus, sorted by name."""
    revoters: Sequence[Revoter]
    notes: Sequence[str]
    skipped: dict[str, int]
    """How many rows each function failed on. Revoters add their counts as the loop asks them."""


def cast_votes(
    task: Task,
    plugins: Plugins,
    candidates: Sequence[Candidate],
    functions: Iterable[object] = (),
    engine: Engine | None = None,
    progress: Progress = no_progress,
) -> Cast:
    gathered, asker = gather(plugins, functions), make_asker(task)
    fixed = [f for f in gathered if isinstance(f, Function) and votes_once(f)]
    table = vote(fixed, candidates, asker, engine, progress)
    columns = {f.name: column for f, column in zip(fixed, table, strict=True)}
    skipped = {name: count for name, column in columns.items() if (count := int((column == FAILED).sum()))}
    columns |= corpus_votes(candidates, asker.classes, {f.name for f in gathered})
    votes = Votes.from_columns(sorted(columns.items()), asker.classes.vote_names, len(candidates))

    revoters: list[Revoter] = []
    for f in gathered:
        if isinstance(f, AdaptiveFunction):
            revoters.append(Adaptive(f, asker, skipped))
        elif isinstance(f, CostlyFunction):
            revoters.append(Costly(f, asker, skipped, task.loop.iterations, alone=not votes.matrix.nnz))
        elif not isinstance(f, Function):
            revoters.append(f)
    notes = dict.fromkeys(f.note for f in gathered if isinstance(f, Function) and f.note)
    return Cast(votes, revoters, list(notes), skipped)


def make_asker(task: Task) -> Asker:
    return Asker(task.classes, task.nlp.pipeline, task.functions.on_error == "skip")


def votes_once(function: AnyFunction) -> bool:
    return isinstance(function, Function) and not isinstance(function, AdaptiveFunction | CostlyFunction)


def skip_notes(skipped: dict[str, int]) -> list[str]:
    return [
        f"{name} raised on {count:,} of the rows, which were skipped."
        for name, count in skipped.items()
        if count
    ]


def corpus_votes(candidates: Sequence[Candidate], classes: Classes, taken: Container[str]) -> dict[str, Ints]:
    """The votes that were made elsewhere and came in the rows' ``votes``, under names not ``taken``."""
    columns: dict[str, Ints] = {}
    places: dict[str, int] = {}
    for row, x in enumerate(candidates):
        for name, label in x.votes.items():
            if name not in columns:
                columns[name] = np.full(len(candidates), ABSTAIN, np.int16)
            if label not in places:
                where = f"Row {x.id!r}, vote of {name!r}"
                places[label] = classes.parse(str(label), where=where, open_direction=True)
            columns[name][row] = places[label]
    return {f"corpus.{name}" if name in taken else name: column for name, column in columns.items()}


def apply(
    functions: Iterable[object],
    data: Any,
    *,
    labels: Sequence[str],
    symmetric: Sequence[str] = (),
    text_column: str = "text",
    pipeline: str = "blank:en",
    on_error: Literal["stop", "skip"] = "stop",
    plugin: dict[str, dict[str, Any]] | None = None,
) -> Votes:
    """Each function's vote on each row, both in the order given.

    ``data`` is a DataFrame, or a list of texts, dicts or candidates. Where rows mark two mentions,
    as a corpus does, ``labels`` are relations; otherwise they are all the classes. ``plugin`` holds
    plugins' settings, as the task file's ``[plugin.NAME]`` tables do.
    """
    if hasattr(functions, "iloc"):
        raise InputError("The functions come first: apply(functions, data, labels=[...]).")
    candidates = to_candidates(data, text_column)
    task = task_for(
        candidates,
        labels,
        symmetric=list(symmetric),
        nlp=NlpSettings(pipeline=pipeline),
        functions=FunctionSettings(on_error=on_error),
        plugin=plugin or {},
    )
    ready = _ready([functions] if callable(functions) else list(functions), Plugins(task, ()), text_column)
    names = [f.name for f in ready]
    table = vote(ready, candidates, make_asker(task))
    for note in skip_notes(dict(zip(names, (table == FAILED).sum(1).tolist(), strict=True))):
        warnings.warn(note, stacklevel=2)
    votes = Votes.from_columns(zip(names, table, strict=True), task.classes.vote_names, len(candidates))
    return replace(votes, versions={f.name: version for f in ready if (version := _version(f))})


def task_for(candidates: Sequence[Candidate], labels: Sequence[str], **settings: Any) -> Task:
    """A task for functions that are used without one. Its kind is that of the candidates."""
    if not isinstance(labels, str):
        labels = [str(label) if is_whole(label) else label for label in labels]
    if isinstance(labels, str) or not labels or not all(isinstance(label, str) for label in labels):
        raise InputError(f'labels must be a list of names, such as ["ham", "spam"], not {labels!r}.')
    pairs = bool(candidates and candidates[0].e1)
    labels = [label for label in labels if not (pairs and label == NONE)]
    return Task.model_construct(name="", kind="relation" if pairs else "text", labels=labels, **settings)


def _version(f: Function) -> str | None:
    return (
        digest(f.pattern.pattern, int(f.pattern.flags), f.label, f.on) if isinstance(f, Rule) else f.version
    )


def _ready(given: Sequence[object], plugins: Plugins, text_column: str) -> list[Function]:
    """A function that is given again gets another column, under a numbered name."""
    converter, ready, uses = Converter(plugins), [], Counter[str]()
    first: dict[str, object] = {}
    for value in given:
        f = converter.convert(value)
        if not (isinstance(f, Function) and votes_once(f)):
            raise InputError(f"Function {f.name!r} votes inside the loop. Pass it to bootstrap.run.")
        if first.setdefault(f.name, value) is not value:
            raise InputError(f"Two labeling functions are called {f.name!r}. Rename one.")
        uses[f.name] += 1
        f = with_cache_key(f, plugins, text_column)
        ready.append(f if uses[f.name] == 1 else replace(f, name=f"{f.name}#{uses[f.name]}"))
    return ready
