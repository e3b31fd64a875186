"""Finds the run to resume, and makes sure that resuming gives what an unbroken run would have."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bootstrap.core.errors import InputError
from bootstrap.core.hashing import digest
from bootstrap.core.settings.task import Task
from bootstrap.core.task_file import dotted
from bootstrap.evaluation.summary import IterationSummary
from bootstrap.runs.preparing import RunInputs
from bootstrap.store.blobs import content_key
from bootstrap.store.store import Store
from bootstrap.store.writer import stored_settings

# These change how a run is carried out or judged, and none of its labels.
_FREE_SECTIONS = ("engine", "report", "limits")
_AFRESH = "Restore what changed, or leave out --resume to start a new run."


def unfinished_run(store: Store, task: Task) -> int | None:
    """The task's latest run, if it was stopped. One that a later run has overtaken is left alone."""
    records = [record for record in store.runs(task.name) if not record.sweep and record.state != "running"]
    return records[-1].id if records and records[-1].resumable else None


def fingerprints_of(inputs: RunInputs) -> dict[str, str]:
    """A hash of each thing that a run's labels and metrics depend on."""
    votes, dataset, holdout = inputs.cast.votes, inputs.dataset, inputs.holdout
    voters = (*votes.functions, *(revoter.name for revoter in inputs.cast.revoters))
    return {
        **inputs.loaded.fingerprints,
        **inputs.plugins.fingerprints,
        "the settings": digest(sorted(_deciding(stored_settings(inputs.task)).items())),
        "the votes": digest(voters, _hash(votes.matrix.data, votes.matrix.indices, votes.matrix.indptr)),
        "the gold": _hash(dataset.gold, holdout.rows, holdout.labels),
    }


def check_settings(store: Store, run_id: int, task: Task) -> Task:
    """Refuse other settings than the run had. The task comes back with that run's encoder revision."""
    settings, fingerprints = store.began_with(run_id)
    if fingerprints is None:  # It was stopped before it stored anything to disagree with.
        return task
    if task.features.revision is None and task.features.encoder == settings["features"]["encoder"]:
        features = task.features.model_copy(update={"revision": settings["features"]["revision"]})
        task = task.model_copy(update={"features": features})
    before, now = _deciding(settings), _deciding(stored_settings(task))
    changes = [
        f"{key} was {str(before.get(key))[:60]} and is now {str(now.get(key))[:60]}"
        for key in _differing(before, now)
    ]
    if changes:
        raise InputError(f"Run {run_id} cannot be resumed: {'; '.join(changes[:5])}. {_AFRESH}")
    return task


def check_inputs(store: Store, run_id: int, inputs: RunInputs) -> None:
    _, before = store.began_with(run_id)
    if before and (changed := _differing(before, fingerprints_of(inputs))):
        raise InputError(f"Run {run_id} cannot be resumed: {', '.join(changed[:5])} changed. {_AFRESH}")


def check_replay(run_id: int, stored: Mapping[str, Any], replayed: IterationSummary | None) -> None:
    """Catches what no fingerprint covers, such as an edit to an adaptive function in a notebook."""
    counts = ("promoted", "demoted", "accepted")
    if replayed is None or any(stored[name] != getattr(replayed, name) for name in counts):
        raise InputError(
            f"Run {run_id} cannot be resumed: iteration {stored['iteration']} now comes out differently, "
            f"so a function or a library has changed. {_AFRESH}"
        )


def _hash(*arrays: np.ndarray) -> str:
    return digest([content_key(np.ascontiguousarray(array, np.int32).data) for array in arrays])


def _differing(before: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    return [key for key in {**before, **now} if before.get(key) != now.get(key)]


def _deciding(settings: Mapping[str, Any]) -> dict[str, Any]:
    return dotted({key: value for key, value in settings.items() if key not in _FREE_SECTIONS})
