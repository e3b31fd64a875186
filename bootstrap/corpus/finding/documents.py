"""Finds the candidates of a run's own documents, and says how."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import partial
from itertools import chain
from typing import Any

from bootstrap.core.candidate import Candidate
from bootstrap.core.errors import suggest
from bootstrap.core.protocols import Progress
from bootstrap.core.settings.task import Task
from bootstrap.core.sources import Finder
from bootstrap.core.text import fold
from bootstrap.corpus.finding.choosing import (
    are_proper_names,
    choose_finders,
    choose_types,
    finder_note,
    with_candidates,
)
from bootstrap.corpus.finding.pairs import make_pairs
from bootstrap.corpus.finding.partitions import SentenceFinder
from bootstrap.corpus.finding.sentences import Sentence
from bootstrap.corpus.rows import Document
from bootstrap.corpus.seeds import find_seeds, read_seeds
from bootstrap.corpus.tables import Inputs
from bootstrap.engine import Engine

Found = list[list[Candidate]]
PairsOf = Callable[[Task], Found]
ENOUGH_SEEDS = 10


def find_candidates(
    inputs: Inputs,
    documents: Sequence[Document],
    seeds: Any,
    finders: Mapping[str, Finder],
    engine: Engine | None,
    progress: Progress,
) -> tuple[Task, Found]:
    """The task with every choice filled in, and each document's candidates."""
    task, settings = inputs.task, inputs.task.candidates
    open_choice = not (settings.finders or settings.inline_terms or settings.patterns)
    names = {name for seed in read_seeds(inputs, seeds) for name in seed[:2]} if open_choice else set()
    task = choose_finders(task, open_choice and are_proper_names(documents, names), names)
    if any(document.mentions is None for document in documents):
        inputs.notes.append(finder_note(task))
    sentences = SentenceFinder(task, finders, engine).cached_sentences(documents, progress)
    task = _with_usable_types(task, sentences, inputs.notes)
    pairs_of = partial(make_pairs, documents=documents, sentences=sentences)
    task, found = _narrowed(task, inputs, seeds, pairs_of)
    count, paired = _count(found), sum(map(bool, found))
    inputs.notes.append(f"{count:,} candidates come from {paired:,} of {len(documents):,} documents.")
    if not task.corpus.unescape and any("\\n" in d.text and "\n" not in d.text for d in documents):
        inputs.notes.append("Some texts hold \\n. If it stands for a line break, set corpus.unescape = true.")
    return task, found


def _narrowed(task: Task, inputs: Inputs, seeds: Any, pairs_of: PairsOf) -> tuple[Task, Found]:
    """Leave out the kinds of pair that the seeds never are. Most pairs in raw text are of those kinds."""
    found = pairs_of(task)
    every = list(chain.from_iterable(found))
    # Copies, as the seeds' aliases rename mentions.
    matches = find_seeds(inputs, list(map(copy, every)), seeds).matches
    typed = choose_types(task, every, matches)
    if typed is not task and (left_out := len(every) - _count(found := pairs_of(typed))):
        task, chosen = typed, typed.candidates
        inputs.notes.append(
            f"The seeds pair {' or '.join(chosen.head_types)} with {' or '.join(chosen.tail_types)}, so "
            f"{left_out:,} other pairs are left out. To choose, set candidates.head_types and tail_types."
        )
    true = task.classes.positive[matches.labels]
    seeded = [(every[row].id, s) for row, s in zip(matches.rows[true], matches.seeds[true], strict=True)]
    return _nearer(task, found, seeded, pairs_of, inputs.notes)


def _nearer(
    task: Task, found: Found, seeded: list[tuple[str, int]], pairs_of: PairsOf, notes: list[str]
) -> tuple[Task, Found]:
    """Choose ``max_between``. ``seeded`` holds each match of a true seed: a candidate's id, and the seed."""
    settings, total = task.candidates, len({seed for _, seed in seeded})
    alike = set(map(fold, settings.head_types)) == set(map(fold, settings.tail_types))
    if settings.max_between is not None or not alike or total < ENOUGH_SEEDS:
        return task, found
    for most in 0, 1, 2:
        near = pairs_of(narrower := with_candidates(task, max_between=most))
        ids = {x.id for x in chain.from_iterable(near)}
        kept = len({seed for name, seed in seeded if name in ids})
        # Where little would be saved, the risk of losing facts is not worth taking.
        if kept >= 0.9 * total and _count(near) < 0.8 * _count(found):
            notes.append(
                f"{kept:,} of {total:,} seeds are found with at most {most} mentions between them, so "
                f"{_count(found) - _count(near):,} pairs with more are left out. "
                "To choose, set candidates.max_between."
            )
            return narrower, near
    return task, found


def _count(found: Found) -> int:
    return sum(map(len, found))


def _with_usable_types(task: Task, sentences: Sequence[Sequence[Sentence]], notes: list[str]) -> Task:
    settings = task.candidates
    known = sorted({m.type or "" for own in sentences for sentence in own for m in sentence.mentions})
    if known == [""] and (settings.head_types or settings.tail_types):
        notes.append("These mentions have no types, so candidates.head_types and tail_types are not applied.")
        return with_candidates(task, head_types=[], tail_types=[])
    spelt = {fold(kind): kind for kind in known if kind}
    for setting in "head_types", "tail_types":
        notes += [
            f"candidates.{setting}: no mention has the type {kind!r}. {suggest(fold(kind), spelt)}"
            for kind in getattr(settings, setting)
            if spelt and fold(kind) not in spelt
        ]
    return task
