"""A task together with its store: where every use case starts."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from bootstrap.core.errors import InputError
from bootstrap.core.settings.task import Task
from bootstrap.core.task_file import Overrides, is_starter, load_task, with_settings
from bootstrap.store.store import Store

if TYPE_CHECKING:
    from bootstrap.store.stored_run import StoredRun

STORE_FILE = Path(".bootstrap", "store.db")
_READING = {"corpus", "limits"}


@dataclass(frozen=True)
class Workspace:
    task: Task
    """As its file has it now. A stored run has its own settings, in ``StoredRun.task``."""
    store: Store

    def run(self, run_id: int | None = None, reading: Overrides = ()) -> "StoredRun":
        """The finished run with that id, or else the task's current one.

        ``reading`` overrides its [corpus] and [limits] settings, for new files.
        """
        run = self.store.run(self.task.name, run_id)
        # If the task's folder has moved, so have its plugins and term lists.
        folder = run.task.folder if run.task.folder.is_dir() else self.task.folder
        run.task = run.task.model_copy(update={"folder": folder})
        if reading:
            changed = with_settings(run.task, reading)
            if changed.model_dump(exclude=_READING) != run.task.model_dump(exclude=_READING):
                raise InputError(
                    "A stored run keeps its settings. Here --set can change only how new files are read: "
                    "corpus.* and limits.*. For anything else, make a new run."
                )
            run.task = changed
        return run


def open_store(db: str | Path | None = None, task: Task | None = None) -> Store:
    """``db``, else `BOOTSTRAP_DB`, else SQLite beside the task file or in the current folder."""
    folder = Path() if task is None or is_starter(task) else task.folder
    return Store(db or os.environ.get("BOOTSTRAP_DB") or folder / STORE_FILE)


def open_task(
    task: str | Path, db: str | Path | None = None, overrides: Overrides | None = None
) -> Workspace:
    """``task`` is a task file, its folder, or the name of a starter task."""
    loaded = load_task(task, overrides or ())
    return Workspace(loaded, open_store(db, loaded))
