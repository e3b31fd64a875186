"""One run for each of several thresholds."""

from collections.abc import Sequence
from dataclasses import replace

from bootstrap.core.errors import InputError
from bootstrap.core.protocols import Progress, no_progress
from bootstrap.evaluation.report import Sweep
from bootstrap.runs.fitting import fit_and_store
from bootstrap.runs.preparing import prepare
from bootstrap.runs.reporting.report import stored_report
from bootstrap.runs.workspace import Workspace

THRESHOLDS = 0.9, 0.8, 0.7


def sweep_thresholds(
    workspace: Workspace, thresholds: Sequence[float] = (), progress: Progress = no_progress
) -> Sweep:
    """The corpus is read, voted on and encoded once."""
    thresholds = list(dict.fromkeys(thresholds or THRESHOLDS))
    if wrong := [threshold for threshold in thresholds if not 0.5 < threshold <= 1]:
        raise InputError(f"{wrong[0]:g} cannot be a threshold. Give probabilities above 0.5, up to 1.")
    prepared, reports = prepare(workspace.task, workspace.store, progress=progress), []
    for done, threshold in enumerate(thresholds):
        progress("Sweeping", done, len(thresholds))
        loop = prepared.task.loop.model_copy(update={"threshold": threshold})
        task = prepared.task.model_copy(update={"loop": loop})
        reports.append(
            stored_report(fit_and_store(replace(prepared, task=task), workspace.store, sweep=True))
        )
    return Sweep(task=workspace.task.name, reports=tuple(reports))
