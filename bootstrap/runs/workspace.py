"""A task together with its store: where every use case starts."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from bootstrap.core.settings.task import Task
from bootstrap.core.task_file import Overrides, is_starter, load_task
from bootstrap.store.store import Store

if TYPE_CHECKING:
    from bootstrap.store.stored_run import StoredRun

STORE_FILE = Path(".bootstrap", "store.db")


@dataclass(frozen=True)
class Workspace:
    task: Task
    """As its file has it now. A stored run has its own settings, in ``StoredRun.task``."""
    store: Store

    def run(self, run_id: int | None = None) -> "StoredRun":
        """The finished run with that id, or else the task's current one."""
        run = self.store.run(self.task.name, run_id)
        if not run.task.folder.is_dir():  # The task's folder has moved, with its plugins and term lists.
            run.task = run.task.model_copy(update={"folder": self.task.folder})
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
