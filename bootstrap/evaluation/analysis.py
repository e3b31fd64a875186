"""What each labeling function covers, how it meets the others, and how often it is right."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from bootstrap.core.arrays import Bools, Ints
from bootstrap.core.classes import BACKWARD, FORWARD, Classes
from bootstrap.core.dataset import Holdout
from bootstrap.core.votes import Votes
from bootstrap.evaluation.metrics import Figure, Record, share
from bootstrap.models.label_model import LabelModel
from bootstrap.models.label_model.table import AnyVotes, class_numbers, name_votes

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = {"labels": object, "votes": int, "coverage": float, "overlaps": float, "conflicts": float}
_COLUMNS |= {"copies": object, "learned_accuracy": float}
_UNDEFINED = Figure()


class FunctionRow(Record):
    """Coverage, overlaps and conflicts are shares of all rows, as in Snorkel."""

    name: str
    labels: tuple[str, ...]
    """What it voted for."""
    votes: int
    positives: int
    """Its votes for anything but ``none``."""
    coverage: float
    overlaps: float
    """It voted, and so did another function."""
    conflicts: float
    """It voted on a row whose votes disagree. An open direction agrees with both directions."""
    copies: tuple[str, ...]
    """The other functions that cast exactly the same votes."""
    learned_accuracy: float | None = None
    """The label model's estimate, not a measurement."""
    precision: Figure = Figure()
    """Of its votes on labelled rows, those that are right."""
    recall: Figure = Figure()
    """Of the labelled rows of the classes or relations that it votes for, those that it got right."""


def function_table(
    votes: Votes,
    classes: Classes,
    truth: Holdout | None = None,
    accuracies: Mapping[str, float | None] | None = None,
) -> list[FunctionRow]:
    """One row a function. ``votes`` are in ``classes.vote_names``; ``truth`` may be any labelled rows."""
    overlapped, disputed = _meetings(votes, classes)
    copies, n_rows = _copies(votes), max(len(votes), 1)
    on_truth = None if truth is None else votes.take(truth.rows)
    negative = np.flatnonzero(~classes.positive).tolist()
    table = []
    for at, name in enumerate(votes.functions):
        rows, said = votes.cast(at)
        counts = np.bincount(said, minlength=len(classes.vote_names)).tolist()
        voted_for = [label for label, count in enumerate(counts) if count]
        precision = recall = _UNDEFINED
        if truth is not None and on_truth is not None:
            precision, recall = _judge(*on_truth.cast(at), voted_for, truth, classes)
        table.append(
            FunctionRow(
                name=name,
                labels=tuple(classes.vote_names[label] for label in voted_for),
                votes=len(rows),
                positives=len(rows) - sum(counts[label] for label in negative),
                coverage=len(rows) / n_rows,
                overlaps=np.count_nonzero(overlapped.take(rows)) / n_rows,
                conflicts=np.count_nonzero(disputed.take(rows)) / n_rows,
                copies=copies.get(name, ()),
                learned_accuracy=(accuracies or {}).get(name),
                precision=precision,
                recall=recall,
            )
        )
    return table


def is_right(said: Ints, true: Ints, classes: Classes) -> Bools:
    """A vote that leaves the direction open is right for either direction."""
    is_open = said >= len(classes.names)
    return np.asarray((said == true) | (is_open & (classes.group_of[said] == classes.group_of[true])))


def learned_accuracies(votes: Votes, classes: Classes) -> dict[str, float | None]:
    """What the default label model makes of each function from the votes alone, direction aside."""
    if not len(votes) or len(classes.groups) < 2:
        return {}
    grouped = votes.relabel(classes.group_of, classes.groups) if classes.directed else votes
    return LabelModel(len(classes.groups)).fit(grouped).accuracies()


def analyze(votes: AnyVotes, gold: ArrayLike | None = None) -> "pd.DataFrame":
    """A DataFrame with one row a function, from named votes or a matrix in which -1 abstains.

    ``gold`` holds each row's true class, by name or number, with None or -1 where it is unknown.
    An undefined figure is NaN.
    """
    import pandas as pd

    if not isinstance(votes, Votes):
        votes = name_votes(votes, gold)
    classes, truth = _classes_of(votes.labels), None
    if gold is not None:
        labels = class_numbers(gold, "gold", len(votes), len(classes.names), classes.names)
        truth = Holdout(np.flatnonzero(labels >= 0), labels[labels >= 0])
    table = function_table(votes, classes, truth, learned_accuracies(votes, classes))

    def column(values: Iterable[object], dtype: type = float) -> np.ndarray:
        return np.fromiter(values, dtype, len(table))

    columns = {field: column(map(attrgetter(field), table), dtype) for field, dtype in _COLUMNS.items()}
    if truth is not None:
        columns["correct"] = column((row.precision.hits or 0 for row in table), int)
        for measure in ("precision", "recall"):
            figures: list[Figure] = [getattr(row, measure) for row in table]
            columns[measure] = column(f.value for f in figures)
            columns[f"{measure}_count"] = column((f.count for f in figures), int)
            for side, end in enumerate(("low", "high")):
                columns[f"{measure}_{end}"] = column(f.interval and f.interval[side] for f in figures)
    return pd.DataFrame(columns, pd.Index(votes.functions, name="function"), copy=False)


def _classes_of(vote_names: tuple[str, ...]) -> Classes:
    """The task's classes, from the vocabulary of its votes."""
    directed = [name.removesuffix(FORWARD) for name in vote_names if name.endswith(FORWARD)]
    names = vote_names[1 : len(vote_names) - len(directed)]
    labels = [name.removesuffix(FORWARD) for name in names if not name.endswith(BACKWARD)]
    relation = Classes("relation", tuple(labels), tuple(x for x in labels if x not in directed))
    return relation if relation.vote_names == vote_names else Classes("text", vote_names)


def _meetings(votes: Votes, classes: Classes) -> tuple[Bools, Bools]:
    """For each row: has it several votes, and do any of them disagree?"""
    overlapped, disputed = np.zeros((2, len(votes)), bool)
    group, direction = np.zeros((2, len(votes)), np.int16)
    groups, directions = (classes.group_of + 1).astype(np.int16), classes.direction_of.astype(np.int16)
    for at in range(len(votes.functions)):
        cast_rows, said = votes.cast(at)
        rows, now = cast_rows.astype(np.intp), groups.take(said)
        before = group.take(rows)
        overlapped[rows] = met = before > 0
        disputed[rows] |= met & (before != now)
        group[rows] = now
        if classes.directed:
            now = directions.take(said)
            disputed[rows[direction.take(rows) * now < 0]] = True
            direction[rows[now != 0]] = now[now != 0]
    return overlapped, disputed


def _copies(votes: Votes) -> dict[str, tuple[str, ...]]:
    sizes = np.diff(votes.matrix.indptr).tolist()
    alike, of_size = defaultdict(list), Counter(sizes)
    for at, size in enumerate(sizes):
        if size and of_size[size] > 1:
            rows, said = votes.cast(at)
            order = np.argsort(rows, kind="stable")
            alike[rows[order].tobytes(), said[order].tobytes()].append(votes.functions[at])
    return {name: tuple(x for x in names if x != name) for names in alike.values() for name in names}


def _judge(
    rows: Ints, said: Ints, voted_for: list[int], truth: Holdout, classes: Classes
) -> tuple[Figure, Figure]:
    """Precision and recall of one function's votes on ``rows``, which are places in ``truth``."""
    right = is_right(said, truth.labels.take(rows), classes)
    found = np.zeros(len(truth.labels), bool)
    found[rows[right]] = True
    is_sought = (classes.group_of[:, None] == classes.group_of[voted_for]).any(1)
    sought = slice(None) if is_sought.all() else is_sought.take(truth.labels)
    weights = truth.weights
    return (
        share(right, None if weights is None else weights[rows]),
        share(found[sought], None if weights is None else weights[sought]),
    )
