"""Runs against the first of them: paired differences in quality, and what else differs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from bootstrap.core.arrays import Ints
from bootstrap.core.candidate import Candidate
from bootstrap.core.classes import Classes
from bootstrap.core.dataset import Holdout
from bootstrap.core.task_file import dotted
from bootstrap.evaluation.breakdowns import Profile, profile
from bootstrap.evaluation.metrics import (
    METRICS,
    Figure,
    Metrics,
    Predictions,
    Record,
    documents_of,
    measure,
    subset,
)
from bootstrap.evaluation.result import RunResult

RESAMPLES = 500


class Difference(Record):
    """Something on which the runs disagree, with its value in each; None where a run lacks it."""

    name: str
    values: tuple[Any, ...]


class LabelChange(Record):
    before: str
    after: str
    rows: int


class Contrast(Record):
    """One run against the first."""

    run: int
    same_holdout: bool
    paired_rows: int
    """Holdout rows that both have, with the same label."""
    differences: Metrics | None
    """This run's figure less the first's on those rows, with a paired bootstrap interval."""
    shared_rows: int
    """Candidates that both have."""
    label_changes: tuple[LabelChange, ...]


class Comparison(Record):
    task: str
    runs: tuple[int, ...]
    metrics: tuple[Metrics | None, ...]
    """Each on its own holdout."""
    contrasts: tuple[Contrast, ...]
    settings: tuple[Difference, ...]
    inputs: tuple[Difference, ...]
    """Fingerprints of files and plugins."""
    functions: tuple[Difference, ...]
    """Counts of votes."""
    profiles: tuple[Profile, ...]


def compare(runs: Sequence[RunResult], fingerprints: Sequence[Mapping[str, str]]) -> Comparison:
    return Comparison(
        task=runs[0].task.name,
        runs=tuple(run.run for run in runs),
        metrics=tuple(run.last.final for run in runs),
        contrasts=tuple(_contrast(runs[0], run) for run in runs[1:]),
        settings=_differing([_settings(run) for run in runs]),
        inputs=_differing(fingerprints),
        functions=_differing([{row.name: row.votes for row in run.last.functions} for run in runs]),
        profiles=tuple(profile(run) for run in runs),
    )


def paired_differences(
    classes: Classes,
    first: Predictions,
    second: Predictions,
    truth: Holdout,
    candidates: Sequence[Candidate] = (),
) -> Metrics:
    """Second less first. Both meet the same resampled documents, so the luck of the holdout cancels."""

    def gaps(rows: Ints) -> list[float]:
        sample = subset(truth, rows, truth.missed)
        before, after = (measure(classes, side.take(rows), sample, draws=0) for side in (first, second))
        return [_number(after[name].value) - _number(before[name].value) for name in METRICS]

    count, random = len(truth.labels), np.random.default_rng(0)
    documents = documents_of(truth, candidates)
    values, total = gaps(np.arange(count)), documents.max(initial=-1) + 1
    draws = (np.bincount(random.integers(total, size=total), minlength=total) for _ in range(RESAMPLES))
    resampled = np.array([gaps(np.arange(count).repeat(times[documents])) for times in draws])
    figures = {}
    for name, value, spread in zip(METRICS, values, resampled.T, strict=True):
        if not np.isnan(value):
            low, high = np.nanquantile(np.append(spread, value), [0.025, 0.975])
            figures[name] = Figure(value=value, count=count, interval=(min(low, value), max(high, value)))
    return Metrics.model_validate(figures)


def _number(value: float | None) -> float:
    return np.nan if value is None else value


def _contrast(first: RunResult, other: RunResult) -> Contrast:
    row_in_other = {(x.id, x.text): row for row, x in enumerate(other.dataset.candidates)}
    twin = np.array([row_in_other.get((x.id, x.text), -1) for x in first.dataset.candidates])
    paired = np.zeros(len(first.holdout.rows), bool)
    if first.classes.names == other.classes.names:
        held = np.full(len(other.dataset) + 1, -1)  # The spare last place answers for rows with no twin.
        held[other.holdout.rows] = other.holdout.labels
        paired = held[twin[first.holdout.rows]] == first.holdout.labels
    same = bool(paired.all()) and len(paired) == len(other.holdout.rows)
    truth, differences = subset(first.holdout, paired, first.holdout.missed if same else 0), None
    if paired.any():
        sides = first.predicted.take(truth.rows), other.predicted.take(twin[truth.rows])
        differences = paired_differences(first.classes, *sides, truth, first.dataset.candidates)
    shared = np.flatnonzero(twin >= 0)
    return Contrast(
        run=other.run,
        same_holdout=same,
        paired_rows=int(paired.sum()),
        differences=differences,
        shared_rows=len(shared),
        label_changes=_label_changes(first, other, shared, twin[shared]),
    )


def _label_changes(first: RunResult, other: RunResult, rows: Ints, twins: Ints) -> tuple[LabelChange, ...]:
    before, after = first.classes.names, other.classes.names
    counts = np.bincount(first.exported.labels[rows] * len(after) + other.exported.labels[twins])
    changes = [
        LabelChange(before=before[cell // len(after)], after=after[cell % len(after)], rows=int(counts[cell]))
        for cell in np.flatnonzero(counts)
    ]
    return tuple(sorted((c for c in changes if c.before != c.after), key=lambda change: -change.rows))


def _settings(run: RunResult) -> dict[str, Any]:
    settings = run.task.model_dump(mode="json")
    return dotted(settings | {"rules": {rule["name"]: rule for rule in settings["rules"]}})


def _differing(tables: Sequence[Mapping[str, Any]]) -> tuple[Difference, ...]:
    names = dict.fromkeys(name for table in tables for name in table)
    rows = (Difference(name=name, values=tuple(table.get(name) for table in tables)) for name in names)
    return tuple(row for row in rows if any(value != row.values[0] for value in row.values))
