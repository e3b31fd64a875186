"""A run in a process of its own, watched and cancelled through the store."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from signal import SIGINT, default_int_handler, signal

from bootstrap.core.errors import BootstrapError, InputError
from bootstrap.core.task_file import make_task
from bootstrap.runs.recording import Observer
from bootstrap.runs.workspace import Workspace
from bootstrap.store.records import RunRecord
from bootstrap.store.store import Store

GRACE_SECONDS = 3.0
"""How long a cancelled run gets to notice, before it is interrupted, and again before it is killed."""


class BackgroundRun:
    """Returns once the run is in the store, which takes about a second. It outlives this process."""

    def __init__(self, workspace: Workspace, *, resume: bool = False) -> None:
        task, self._store = workspace.task, workspace.store
        # The request goes through a pipe: a command line would show the store's password to every user.
        request = {
            "settings": task.model_dump(mode="json", exclude_unset=True),
            "folder": str(task.folder),
            "db": self._store.database.location,
            "resume": resume,
        }
        command = [sys.executable, "-P", "-m", __name__]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        assert self._process.stdin and self._process.stdout
        with self._process.stdout as answers:
            with self._process.stdin as requests:
                json.dump(request, requests)
            answer = json.loads(answers.readline() or '{"error": "The run\'s process ended at its start."}')
        if "error" in answer:
            self._process.wait()
            raise (InputError if answer.get("status") == InputError.exit_status else BootstrapError)(
                answer["error"]
            )
        self.id: int = answer["id"]

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def record(self) -> RunRecord:
        """Its state and progress now."""
        return self._store.record(self.id)

    def wait(self, timeout: float | None = None) -> RunRecord:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout)
        return self.record()

    def cancel(self) -> RunRecord:
        """Stop it, even inside a function that never returns, and wait until it has. It can be resumed."""
        self._store.cancel(self.id)
        self.wait(GRACE_SECONDS)
        if self.alive and os.name == "posix":
            self._process.send_signal(SIGINT)
            self.wait(GRACE_SECONDS)
        self._process.kill()
        return self.wait()


class _Announcer(Observer):
    """Gives the parent one line, on the pipe that standard output was before plugins could print to it."""

    def __init__(self) -> None:
        self._pipe = os.fdopen(os.dup(1), "w")
        os.dup2(2, 1)

    def started(self, run_id: int, resumed: bool) -> None:
        self.answer(id=run_id)

    def answer(self, **answer: object) -> None:
        if not self._pipe.closed:
            with self._pipe:
                self._pipe.write(json.dumps(answer) + "\n")


def _work() -> None:
    from bootstrap.runs.running import run_task

    signal(SIGINT, default_int_handler)  # A parent that was started in the background hands down "ignore".
    request, announcer = json.load(sys.stdin), _Announcer()
    try:
        task = make_task(request["settings"], folder=Path(request["folder"]))
        run_task(
            Workspace(task, Store(request["db"])), observer=announcer, resume=request["resume"], watched=True
        )
    except BootstrapError as error:
        announcer.answer(error=str(error), status=error.exit_status)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        _work()
