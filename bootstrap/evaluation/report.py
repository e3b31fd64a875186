"""The report model: all that is known of a run's quality, as values. Renderers add nothing to it."""

from collections.abc import Sequence
from datetime import datetime

import numpy as np
from pydantic import Field

from bootstrap.evaluation import breakdowns, scorers
from bootstrap.evaluation.audit import Audit
from bootstrap.evaluation.bias_variance import BiasVariance
from bootstrap.evaluation.breakdowns import HoldoutSize, Profile, Slice
from bootstrap.evaluation.buckets import Bucket, ClassCalibration, buckets, calibration
from bootstrap.evaluation.diagnosis import Diagnosis, diagnose
from bootstrap.evaluation.drift import Shift
from bootstrap.evaluation.gates import Verdict
from bootstrap.evaluation.metrics import Metrics, Record
from bootstrap.evaluation.result import RunResult
from bootstrap.evaluation.scorers import LostRecall, Scorer
from bootstrap.evaluation.summary import IterationSummary


class WeightRow(Record):
    id: int
    kind: str
    isfixed: bool
    initvalue: float
    cardinality: str | None
    description: str
    weight: float


class Batch(Record):
    """The stored model on new rows."""

    source: str
    rows: int
    labelled: int
    metrics: Metrics | None
    rough: bool
    """Its labels are too few for the metrics to be steady."""
    fingerprint: str
    """Of its texts and labels."""
    shifts: tuple[Shift, ...]
    drift: float
    """The largest shift beyond chance."""
    notes: tuple[str, ...]


class TrendPoint(Record):
    """What is kept of a periodic report."""

    made_at: datetime
    run: int
    source: str | None
    rows: int | None
    fingerprint: str | None
    figures: dict[str, float | None]
    """By the names that gates use."""
    passed: bool | None


class Report(Record):
    task: str
    kind: str
    run: int
    rows: int
    threshold: float
    stop_reason: str
    stop_message: str
    unreliable: str | None
    holdout: HoldoutSize
    iterations: tuple[IterationSummary, ...]
    cross_validated: Metrics | None
    """From the training gold, where the holdout is too small."""
    seed_matches: Metrics | None
    """Holdout rows that match a seed pair; they flatter the result."""
    without_seed_matches: Metrics | None
    slices: tuple[Slice, ...]
    calibration: tuple[ClassCalibration, ...]
    pooled_calibration: tuple[Bucket, ...]
    """Of every class but ``none`` together."""
    scorers: tuple[Scorer, ...]
    profile: Profile
    diagnoses: tuple[Diagnosis, ...]
    audits: tuple[Audit, ...] = ()
    """What the task's audit answers measure, also those given since the run."""
    weights: tuple[WeightRow, ...] = ()
    skipped: dict[str, int] = Field(default_factory=dict)
    """For each function, the rows on which it raised."""
    batch: Batch | None = None
    gates: tuple[Verdict, ...] = ()
    passed: bool | None = None
    """Whether the gates that could be judged held; None where there were none."""
    trend: tuple[TrendPoint, ...] = ()
    """The task's periodic reports, oldest first; this one too, if it is one."""

    @property
    def last(self) -> IterationSummary:
        return self.iterations[-1]


class Findings(Record):
    """What `diagnose` found."""

    task: str
    run: int
    unreliable: str | None
    diagnoses: tuple[Diagnosis, ...]
    lost_recall: dict[str, LostRecall]
    """By scorer."""
    bias_variance: BiasVariance | None


class Sweep(Record):
    """One run for each threshold, on the same features and votes."""

    task: str
    reports: tuple[Report, ...]


def latest_figures(trend: Sequence[TrendPoint]) -> dict[str, float]:
    """Each figure from the last report that had it, so an unlabelled batch does not break the chain."""
    return {name: value for point in trend for name, value in point.figures.items() if value is not None}


def build_report(run: RunResult, slice_by: Sequence[str] = (), knowledge: Scorer | None = None) -> Report:
    size = breakdowns.holdout_size(run)
    seed_matches, others = breakdowns.seeds_apart(run) or (None, None)
    scored = (
        [scorers.sentential(run), scorers.aggregate_on_holdout(run), knowledge]
        if run.classes.kind == "relation"
        else []
    )
    return Report(
        task=run.task.name,
        kind=run.task.kind,
        run=run.run,
        rows=len(run.dataset),
        threshold=run.task.loop.threshold,
        stop_reason=run.stop.reason,
        stop_message=run.stop.message,
        unreliable=run.last.unreliable,
        holdout=size,
        iterations=tuple(run.iterations),
        cross_validated=breakdowns.cross_validated(run) if size.rough else None,
        seed_matches=seed_matches,
        without_seed_matches=others,
        slices=tuple(part for column in dict.fromkeys(slice_by) for part in breakdowns.slices(run, column)),
        calibration=tuple(calibration(run)),
        pooled_calibration=buckets(run, np.flatnonzero(run.classes.positive)),
        scorers=tuple(scorer for scorer in scored if scorer),
        profile=breakdowns.profile(run),
        diagnoses=tuple(diagnose(run)),
    )
