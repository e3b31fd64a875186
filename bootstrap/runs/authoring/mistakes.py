"""The rows that a run or one of its functions gets wrong, and those that it cannot decide."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from bootstrap.core.arrays import Bools, Floats, Ints
from bootstrap.core.errors import InputError, suggest
from bootstrap.core.text import fold
from bootstrap.evaluation.analysis import is_right
from bootstrap.evaluation.metrics import Figure, Record, ratio
from bootstrap.labeling.frames import to_record
from bootstrap.labeling.rules import is_missing
from bootstrap.runs.authoring.examples import (
    Examples,
    by_row,
    example,
    gold_kind,
    name_of,
    visible_gold,
    votes_of,
    votes_on,
)
from bootstrap.runs.exporting import label_corpus
from bootstrap.store.stored_run import StoredRun


@dataclass(frozen=True)
class Query:
    function: str | None = None
    """Judge this function's votes in place of the run's labels."""
    where: Mapping[str, str] = field(default_factory=dict)
    by: str | None = None
    """A column, or ``function``, to count the rows by."""
    between: tuple[float, float] | None = None
    use_holdout: bool = False
    limit: int = 10


class Mistakes(Record):
    run: int
    gold: str
    rows: int
    """How many rows were looked at."""
    function: str | None
    lists: dict[str, Examples]
    """``false_positives``, ``false_negatives`` and ``wrong_class``; or ``undecided``."""
    by: str | None
    groups: dict[str, Figure]
    """For each value of ``by``, the share of its rows that are listed."""


def find_mistakes(run: StoredRun, query: Query) -> Mistakes:
    dataset, classes, iteration = run.dataset, run.classes, run.iteration
    gold = by_row(visible_gold(dataset, run.holdout, query.use_holdout), len(dataset))
    probabilities = label_corpus(run).scores.probabilities
    said = classes.decide(probabilities, iteration.cutoff)
    # For a relation, how likely it is that there is one; for a text, how likely its best class is.
    likely = classes.by_group(probabilities)[:, int(classes.kind == "relation") :].max(1)
    scope = np.ones(len(dataset), bool) if query.between else gold >= 0
    if not scope.any():
        other = "" if query.use_holdout or not len(run.holdout.rows) else "Use --holdout, or add more. "
        raise InputError(
            f"Run {run.id} has no {gold_kind(query.use_holdout)} to find errors with. {other}"
            "`--between 0.4 0.6` lists its undecided rows, and needs none."
        )
    if query.function:
        said = votes_of(iteration.votes, query.function)
        scope &= said >= 0
    for column, wanted in query.where.items():
        rows = np.flatnonzero(scope)
        scope[rows] = [fold(value) == fold(wanted) for value in _values(run, rows, column)]

    if query.between:
        lists = _undecided(scope, likely, *query.between)
    else:
        lists = _wrong(run, scope & ~is_right(np.maximum(said, 0), gold, classes), said, gold, likely)

    def examples(rows: Ints) -> Examples:
        first = rows[: query.limit]
        shown = (
            example(
                dataset.candidates[row],
                label=classes.vote_names[said[row]],
                gold=name_of(gold[row], classes.names),
                probability=None if query.function else float(likely[row]),
                votes=votes,
            )
            for row, votes in zip(first, votes_on(iteration.votes, first), strict=True)
        )
        return Examples(total=len(rows), shown=tuple(shown))

    return Mistakes(
        run=run.id,
        gold=gold_kind(query.use_holdout),
        rows=int(scope.sum()),
        function=query.function,
        lists={kind: examples(rows) for kind, rows in lists.items()},
        by=query.by,
        groups=_groups(run, query.by, np.flatnonzero(scope), np.concatenate(list(lists.values()))),
    )


def _undecided(scope: Bools, likely: Floats, low: float, high: float) -> dict[str, Ints]:
    if not 0 <= low <= high <= 1:
        raise InputError("--between takes two probabilities, the lower first, as in --between 0.4 0.6.")
    rows = np.flatnonzero(scope & (likely >= low) & (likely <= high))
    return {"undecided": rows[np.argsort(abs(likely[rows] - (low + high) / 2), kind="stable")]}


def _wrong(run: StoredRun, wrong: Bools, said: Ints, gold: Ints, likely: Floats) -> dict[str, Ints]:
    """The most confident mistakes come first."""
    rows = np.flatnonzero(wrong)
    rows = rows[np.argsort(-likely[rows], kind="stable")]
    if run.classes.positive.all():
        return {"wrong_class": rows}
    none = int(np.argmin(run.classes.positive))
    return {
        "false_positives": rows[gold[rows] == none],
        "false_negatives": rows[said[rows] == none][::-1],
        "wrong_class": rows[(gold[rows] != none) & (said[rows] != none)],
    }


def _groups(run: StoredRun, by: str | None, rows: Ints, listed: Ints) -> dict[str, Figure]:
    if by is None:
        return {}
    if by == "function":
        totals, counts = (
            Counter(name for votes in votes_on(run.iteration.votes, part) for name in votes or ["(no vote)"])
            for part in (rows, listed)
        )
    else:
        totals, counts = (Counter(_values(run, part, by)) for part in (rows, listed))
    return {name: ratio(counts[name], totals[name]) for name in sorted(totals, key=lambda n: (-counts[n], n))}


def _values(run: StoredRun, rows: Ints, column: str) -> list[str]:
    values = [to_record(run.candidates[row]).get(column) for row in np.sort(rows)]
    if all(value is None for value in values):
        known = {name: None for x in run.candidates for name in to_record(x)}
        if column not in known:
            raise InputError(f"Run {run.id} has no column {column!r}. {suggest(column, known)}")
    return ["" if is_missing(value) else str(value) for value in values]
