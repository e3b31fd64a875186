"""One function on the corpus, without a run."""

import numpy as np

from bootstrap.core.arrays import ABSTAIN, Bools, Ints
from bootstrap.core.dataset import Dataset, Holdout
from bootstrap.core.errors import InputError
from bootstrap.core.iteration import LoopState
from bootstrap.core.protocols import Progress, no_progress
from bootstrap.core.settings.task import Task
from bootstrap.core.votes import Votes
from bootstrap.engine import Engine
from bootstrap.evaluation.analysis import FunctionRow, function_table, is_right
from bootstrap.evaluation.metrics import Record, subset
from bootstrap.labeling.applier import vote
from bootstrap.labeling.asking import FAILED
from bootstrap.labeling.functions import AdaptiveFunction, CostlyFunction, Function
from bootstrap.labeling.gathering import AnyFunction, gather
from bootstrap.labeling.revoting import Adaptive
from bootstrap.labeling.voting import corpus_votes, make_asker, skip_notes
from bootstrap.runs.authoring.examples import (
    Examples,
    by_row,
    example,
    gold_kind,
    name_of,
    shuffled,
    unknown_function,
    visible_gold,
)
from bootstrap.runs.preparing import read_corpus
from bootstrap.runs.workspace import Workspace

COSTLY_SAMPLE = 20


class Trial(Record):
    function: FunctionRow
    rows: int
    """How many rows it was asked about."""
    gold: str
    labelled: int
    notes: tuple[str, ...]
    hits: Examples
    wrong: Examples
    missed: Examples
    """Labelled rows of a class that it votes for, on which it abstained."""


def try_function(
    workspace: Workspace,
    name: str,
    *,
    use_holdout: bool = False,
    limit: int = 10,
    progress: Progress = no_progress,
) -> Trial:
    task = workspace.task
    with Engine(task.engine) as engine:
        plugins, loaded = read_corpus(task, workspace.store, engine=engine, progress=progress)
        dataset, classes = loaded.dataset, task.classes
        truth = visible_gold(dataset, loaded.holdout, use_holdout)
        functions = {f.name: f for f in gather(plugins)}
        asked = _rows_to_ask(functions.get(name), dataset, truth)
        said = np.full(len(dataset), ABSTAIN)
        if name in functions:
            said[asked], notes = _ask(functions[name], task, dataset, asked, engine, progress)
        elif name in (given := corpus_votes(dataset.candidates, classes, functions)):
            said, notes = given[name], []
        else:
            raise unknown_function(name, [*functions, *given])

    truth = subset(truth, np.isin(truth.rows, asked))
    gold, voted = by_row(truth, len(dataset)), said >= 0
    votes = Votes.from_columns([(name, said)], classes.vote_names, len(dataset))
    sought = np.isin(classes.group_of, classes.group_of[said[voted]]) if voted.any() else classes.positive

    def examples(chosen: Bools) -> Examples:
        shown = (
            example(
                dataset.candidates[row],
                label=name_of(said[row], classes.vote_names),
                gold=name_of(gold[row], classes.names),
            )
            for row in shuffled(np.flatnonzero(chosen), dataset)[:limit]
        )
        return Examples(total=int(chosen.sum()), shown=tuple(shown))

    return Trial(
        function=function_table(votes, classes, truth)[0].model_copy(
            update={"coverage": voted.sum() / max(len(asked), 1)}
        ),
        rows=len(asked),
        gold=gold_kind(use_holdout),
        labelled=len(truth.rows),
        notes=tuple(notes),
        hits=examples(voted),
        wrong=examples(voted & (gold >= 0) & ~is_right(np.maximum(said, 0), gold, classes)),
        missed=examples(~voted & (gold >= 0) & sought[gold]),
    )


def _rows_to_ask(function: AnyFunction | None, dataset: Dataset, truth: Holdout) -> Ints:
    rows: Ints = np.arange(len(dataset))
    if not isinstance(function, CostlyFunction):
        return rows
    rows = shuffled(rows, dataset)
    gold_first = rows[np.argsort(~np.isin(rows, truth.rows), kind="stable")]
    return gold_first[: min(COSTLY_SAMPLE, function.budget)]


def _ask(
    function: AnyFunction, task: Task, dataset: Dataset, rows: Ints, engine: Engine, progress: Progress
) -> tuple[Ints, list[str]]:
    asker, notes = make_asker(task), []
    skipped: dict[str, int] = {}
    if not isinstance(function, Function):
        raise InputError(
            f"{function.name!r} votes only inside a run. "
            "After one, see it with `bootstrap functions analyze --run ID` or `bootstrap errors --function`."
        )
    if not isinstance(function, AdaptiveFunction):
        said = vote([function], [dataset.candidates[row] for row in rows], asker, engine, progress)[0]
        skipped[function.name] = int((said == FAILED).sum())
        notes += [function.note] if function.note else []
    else:
        state = LoopState(0, dataset, dataset.given, None, task.random_seed)
        said = Adaptive(function, asker, skipped).revote(state).votes
        notes.append("It adapts. These are its votes before any promotion, from the seeds and training gold.")
    if isinstance(function, CostlyFunction):
        notes.append("It is costly, so it was asked about a small sample, labelled rows first.")
    return said, notes + skip_notes(skipped)
