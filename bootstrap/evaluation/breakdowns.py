"""A run's rows taken apart: by label, by column, and by whether a seed gave them away."""

from collections import Counter
from functools import partial
from math import ceil

import numpy as np

from bootstrap.core.arrays import Bools, Ints
from bootstrap.core.candidate import Candidate
from bootstrap.core.classes import Classes
from bootstrap.core.errors import InputError, suggest
from bootstrap.core.text import fold
from bootstrap.evaluation.metrics import Metrics, Record, measure, subset
from bootstrap.evaluation.result import RunResult

ENOUGH_POSITIVES = 20
MOST_SLICES = 30
_FIELDS = ("doc_id", "e1_type", "e2_type")


class ProfileRow(Record):
    label: str
    count: int
    share: float | None


class Profile(Record):
    """Rows by relation, ``none`` included, or by class."""

    training: tuple[ProfileRow, ...]
    """Rows with training gold or a seed match."""
    holdout: tuple[ProfileRow, ...]
    predicted: tuple[ProfileRow, ...]
    """The final model's labels for the whole corpus."""


class HoldoutSize(Record):
    rows: int
    positives: int
    """Rows of any class but ``none``; where there is no such class, those of the rarest."""
    by_rarest: bool
    missed: int
    """True facts that never became a candidate."""
    weighted: bool
    rough: bool
    labels_needed: int | None
    """About how many more random holdout labels would end the roughness, where that can be told."""


class Slice(Record):
    column: str
    value: str
    rows: int
    metrics: Metrics


def count_groups(classes: Classes, labels: Ints) -> tuple[ProfileRow, ...]:
    counts = np.bincount(classes.group_of[labels], minlength=len(classes.groups)).tolist()
    return tuple(
        ProfileRow(label=label, count=count, share=count / len(labels) if len(labels) else None)
        for label, count in zip(classes.groups, counts, strict=True)
    )


def profile(run: RunResult) -> Profile:
    given = run.dataset.given.copy()
    given[run.holdout.rows] = -1
    return Profile(
        training=count_groups(run.classes, given[given >= 0]),
        holdout=count_groups(run.classes, run.holdout.labels),
        predicted=count_groups(run.classes, run.predicted.labels),
    )


def count_positives(classes: Classes, labels: Ints) -> int:
    """Rows of any class but ``none``; where there is no such class, those of the rarest."""
    counts = np.bincount(labels, minlength=len(classes.names))
    return int(counts.min() if classes.positive.all() else counts[classes.positive].sum())


def holdout_size(run: RunResult) -> HoldoutSize:
    positives = partial(count_positives, run.classes)
    found = positives(run.holdout.labels)
    lacking = max(ENOUGH_POSITIVES - found, 0)
    samples = np.concatenate([run.holdout.labels, run.training_gold.labels]), run.predicted.labels
    needed = (ceil(lacking * len(labels) / positives(labels)) for labels in samples if positives(labels))
    return HoldoutSize(
        rows=len(run.holdout.rows),
        positives=found,
        by_rarest=bool(run.classes.positive.all()),
        missed=run.holdout.missed,
        weighted=run.holdout.weights is not None,
        rough=lacking > 0,
        labels_needed=next(needed, None),
    )


def cross_validated(run: RunResult) -> Metrics | None:
    """The training gold, each row scored without its own label."""
    gold = run.training_gold
    return (
        measure(run.classes, run.predicted.take(gold.rows), gold, run.dataset.candidates)
        if len(gold.rows)
        else None
    )


def seeds_apart(run: RunResult) -> tuple[Metrics, Metrics] | None:
    """The holdout rows that match a seed pair, and the others. None where no row matches."""
    matched = np.isin(run.holdout.rows, run.dataset.seeds.rows)
    if run.classes.kind != "relation" or not matched.any():
        return None
    return _on(run, matched), _on(run, ~matched, run.holdout.missed)


def slices(run: RunResult, column: str) -> list[Slice]:
    """The holdout's metrics for a column's commonest values, then for the rest together."""
    candidates = run.dataset.candidates
    known = {
        fold(name): name for name in sorted({name for x in candidates for name in x.columns} | {*_FIELDS})
    }
    if (name := known.get(fold(column))) is None:
        raise InputError(
            f"The corpus has no column {column!r} to slice by. {suggest(column, known.values())}"
        )
    values = [_value(x, name) for x in candidates]
    sizes, held = Counter(values), Counter(values[row] for row in run.holdout.rows)
    shown = sorted(sizes, key=lambda value: (-held[value], -sizes[value], value))[:MOST_SLICES]
    place = {value: at for at, value in enumerate(shown)}
    places = np.array([place.get(value, len(shown)) for value in values])
    rest = [f"({len(sizes) - len(shown):,} others)"] if len(sizes) > len(shown) else []
    return [
        Slice(column=name, value=value, rows=int(size), metrics=_on(run, places[run.holdout.rows] == at))
        for at, (value, size) in enumerate(zip(shown + rest, np.bincount(places), strict=True))
    ]


def _value(x: Candidate, column: str) -> str:
    fields = dict(zip(_FIELDS, (x.doc_id, x.e1 and x.e1.type, x.e2 and x.e2.type), strict=True))
    value = x.columns.get(column, fields.get(column))
    return "(empty)" if value is None or value == "" else str(value)


def _on(run: RunResult, keep: Bools, missed: int = 0) -> Metrics:
    return measure(
        run.classes, run.on_holdout.take(keep), subset(run.holdout, keep, missed), run.dataset.candidates
    )
