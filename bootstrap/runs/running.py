"""A whole run: from a task to a finished run in its store."""

from bootstrap.engine import Engine
from bootstrap.labeling.voting import cast_votes
from bootstrap.runs import resuming
from bootstrap.runs.fitting import fit_into
from bootstrap.runs.preparing import (
    NOTHING_GIVEN,
    Given,
    RunInputs,
    add_features,
    read_corpus,
    require_supervision,
)
from bootstrap.runs.recording import Observer, Recording
from bootstrap.runs.workspace import Workspace
from bootstrap.store.stored_run import StoredRun


def run_task(
    workspace: Workspace,
    given: Given = NOTHING_GIVEN,
    observer: Observer | None = None,
    *,
    resume: bool = False,
    watched: bool = False,
) -> StoredRun:
    """A ``watched`` run enters the store at once, so that other processes can follow all of its steps."""
    task, store, observer = workspace.task, workspace.store, observer or Observer()
    unfinished = resuming.unfinished_run(store, task) if resume else None
    with Recording(store, task, observer, resume=unfinished) as recording:
        if watched:
            recording.open()
        progress = recording.progress
        with Engine(task.engine) as engine:
            progress("Reading", 0, None)
            plugins, loaded = read_corpus(task, store, given, engine, progress)
            task = resuming.check_settings(store, unfinished, loaded.task) if unfinished else loaded.task
            cast = cast_votes(task, plugins, loaded.dataset.candidates, given.functions, engine, progress)
            require_supervision(inputs := RunInputs(task, plugins, loaded, cast))
            observer.inputs(inputs)
            if unfinished:
                resuming.check_inputs(store, unfinished, inputs)
            prepared = add_features(inputs, engine, progress)
        return fit_into(recording, prepared)
