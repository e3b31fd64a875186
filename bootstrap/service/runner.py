"""Starts a task's runs, one at a time, each in a process of its own."""

from collections.abc import Callable
from threading import Event, Lock, Thread

from fastapi import HTTPException

from bootstrap.core.errors import BootstrapError
from bootstrap.runs.background import BackgroundRun
from bootstrap.runs.workspace import Workspace
from bootstrap.store.records import RunRecord

POLL_SECONDS = 0.5


class Runner:
    """One run may wait. It reads the task and its labels when it starts, so a second would repeat it."""

    def __init__(self, workspace: Workspace, reopen: Callable[[], Workspace]) -> None:
        self._store, self._task, self._reopen = workspace.store, workspace.task.name, reopen
        self._lock, self._own = Lock(), list[BackgroundRun]()
        self._withdrawn: Event | None = None
        self.problem: str | None = None
        """Why the run that waited could not start."""

    @property
    def waiting(self) -> bool:
        return self._withdrawn is not None

    def start(self, resume: bool) -> int | None:
        """The run's id, or None where it waits for another to end."""
        with self._lock:
            if self.waiting:
                full = "A run is under way and another is waiting. That one will see every change so far."
                raise HTTPException(429, full, {"Retry-After": "10"})
            if not self._busy():
                return self._begin(resume)
            self._withdrawn = Event()
            Thread(target=self._wait, args=(self._withdrawn, resume), daemon=True).start()
            return None

    def withdraw(self) -> None:
        with self._lock:
            if self._withdrawn:
                self._withdrawn.set()
            self._withdrawn = None

    def cancel(self, run_id: int) -> RunRecord:
        """A run that another process started stops at its next report of progress."""
        for run in self._own:
            if run.id == run_id and run.alive:
                return run.cancel()
        self._store.cancel(run_id)
        return self._store.record(run_id)

    def close(self) -> None:
        self.withdraw()
        for run in self._own:
            if run.alive:
                run.cancel()

    def _busy(self) -> bool:
        return any(record.state == "running" for record in self._store.runs(self._task))

    def _begin(self, resume: bool) -> int:
        run = BackgroundRun(self._reopen(), resume=resume)
        self._own, self.problem = [*(earlier for earlier in self._own if earlier.alive), run], None
        return run.id

    def _wait(self, withdrawn: Event, resume: bool) -> None:
        while not withdrawn.wait(POLL_SECONDS):
            with self._lock:
                try:
                    if withdrawn.is_set() or self._busy():
                        continue
                    self._begin(resume)
                except (BootstrapError, OSError) as error:
                    self.problem = str(error)
                self._withdrawn = None
                return
