"""A run's report, with a new batch, gates and the trend where they are asked for."""

from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import dropwhile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bootstrap.core.protocols import Progress, no_progress
from bootstrap.core.task_file import Overrides
from bootstrap.evaluation.drift import drift_figures
from bootstrap.evaluation.gates import BATCH, Gate, figures_of, judge, parse_gates, require_judged
from bootstrap.evaluation.report import Report, TrendPoint, WeightRow, build_report, latest_figures
from bootstrap.runs.reporting.result import result_of
from bootstrap.runs.review.audit import audits_of
from bootstrap.runs.workspace import Workspace
from bootstrap.store.store import Store

if TYPE_CHECKING:
    from bootstrap.store.stored_run import StoredRun

WEIGHTS = 200


def run_report(
    workspace: Workspace,
    run_id: int | None = None,
    *,
    gates: Sequence[str] = (),
    slices: Sequence[str] = (),
    knowledge_base: str | Path | None = None,
    record: bool = False,
) -> Report:
    """``gates`` and ``slices`` join the task's.

    With ``record``, a report that has a gate on the change since the last is stored for the next.
    """
    # The task's gates on batches are for the reports that have one.
    own = [gate for gate in parse_gates(workspace.task.report.gates) if not gate.figure.startswith(BATCH)]
    wanted = parse_gates([*(gate.text for gate in own), *gates])
    report = _judged(
        workspace.store, _report(workspace, workspace.run(run_id), slices, knowledge_base), wanted
    )
    periodic = record and any(gate.change == "drop_since_last" for gate in wanted) and report.last.final
    return _recorded(workspace.store, report) if periodic else report


def batch_report(
    workspace: Workspace,
    source: Any,
    run_id: int | None = None,
    *,
    labels: Any = None,
    label_column: str | None = None,
    gates: Sequence[str] = (),
    slices: Sequence[str] = (),
    knowledge_base: str | Path | None = None,
    settings: Overrides = (),
    progress: Progress = no_progress,
) -> Report:
    """Score the stored model on a path, a DataFrame or a list of rows, and store the report."""
    from bootstrap.runs.reporting.batch import score_batch

    wanted, run = parse_gates([*workspace.task.report.gates, *gates]), workspace.run(run_id, settings)
    report = _report(workspace, run, slices, knowledge_base)
    batch = score_batch(run, source, labels, label_column, progress)
    report = _judged(workspace.store, report.model_copy(update={"batch": batch}), wanted)
    require_judged(report.gates)
    return _recorded(workspace.store, report)


def stored_report(
    run: "StoredRun", slices: Sequence[str] = (), knowledge_base: str | Path | None = None
) -> Report:
    """All that the run itself can tell."""
    result, scorer = result_of(run), None
    if knowledge_base:
        from bootstrap.runs.reporting.knowledge import score_against

        scorer = score_against(knowledge_base, run, result)
    weights = tuple(
        WeightRow(**weight._asdict())
        for at, weight in enumerate(run.weights())
        if at < WEIGHTS or weight.isfixed
    )
    return build_report(result, slices, scorer).model_copy(
        update={"weights": weights, "skipped": run.details.skipped}
    )


def trend(store: Store, task: str) -> tuple[TrendPoint, ...]:
    return tuple(map(TrendPoint.model_validate, store.reports(task)))


def _report(
    workspace: Workspace, run: "StoredRun", slices: Sequence[str], knowledge_base: str | Path | None
) -> Report:
    settings = workspace.task.report
    if not knowledge_base and settings.knowledge_base:
        knowledge_base = workspace.task.folder / settings.knowledge_base
    report = stored_report(run, [*settings.slices, *slices], knowledge_base)
    return report.model_copy(update={"audits": audits_of(run, workspace.store.labels(run.task.name))})


def _figures(report: Report) -> dict[str, float | None]:
    figures = figures_of(report.last.final)
    if report.batch:
        figures |= figures_of(report.batch.metrics, BATCH)
        figures |= {BATCH + name: value for name, value in drift_figures(report.batch.shifts).items()}
    return figures


def _judged(store: Store, report: Report, gates: Sequence[Gate]) -> Report:
    earlier = trend(store, report.task)
    last = latest_figures(earlier)
    if batch := report.batch:
        # Set against its own first attempt, a batch that has failed would pass on a retry.
        last |= latest_figures(
            [*dropwhile(lambda p: p.fingerprint == batch.fingerprint, earlier[::-1])][::-1]
        )
    verdicts = judge(gates, _figures(report), last)
    judged = [verdict.passed for verdict in verdicts if verdict.passed is not None]
    return report.model_copy(
        update={"gates": tuple(verdicts), "passed": all(judged) if judged else None, "trend": earlier}
    )


def _recorded(store: Store, report: Report) -> Report:
    batch = report.batch
    point = TrendPoint(
        made_at=datetime.now(UTC),
        run=report.run,
        source=batch.source if batch else None,
        rows=batch.rows if batch else None,
        fingerprint=batch.fingerprint if batch else None,
        figures=_figures(report),
        passed=report.passed,
    )
    details = report.model_dump(mode="json", include={"batch", "gates"})
    store.add_report(report.task, report.run, point.model_dump(mode="json") | details)
    return report.model_copy(update={"trend": (*report.trend, point)})
