"""A task as it is served: its workspace, its runner, and its loaded runs."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from threading import Lock
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request

from bootstrap.core.candidate import Candidate
from bootstrap.core.errors import BootstrapError, InputError, suggest
from bootstrap.core.task_file import load_task
from bootstrap.engine import Engine
from bootstrap.runs.facts import ranked_facts
from bootstrap.runs.predicting import Predictor
from bootstrap.runs.review.queues import Queues
from bootstrap.runs.rows import Row
from bootstrap.runs.workspace import Workspace, open_task
from bootstrap.service import limits
from bootstrap.service.runner import Runner
from bootstrap.store.records import RunRecord

LOADED_RUNS = 2
"""For each task: the current one, and one that is asked for by its id."""


class _BoundedPredictor(Predictor):
    def candidates(
        self, source: Any, engine: Engine | None = None, notes: list[str] | None = None
    ) -> Iterator[list[Candidate]]:
        """All are found before any is scored, so that a refusal is quick."""
        chunks, count = [], 0
        for chunk in super().candidates(source, engine, notes):
            if (count := count + len(chunk)) > limits.CANDIDATES:
                raise InputError(f"The rows hold over {limits.CANDIDATES:,} candidates. Send them in parts.")
            chunks.append(chunk)
        return iter(chunks)


class LoadedRun:
    """A finished run never changes, so what is worked out from it is kept."""

    def __init__(self, workspace: Workspace, run_id: int) -> None:
        self.id, self.stored = run_id, workspace.run(run_id)
        self.queues = Queues(workspace.store, self.stored)

    @cached_property
    def predictor(self) -> Predictor:
        return _BoundedPredictor(self.stored)

    @cached_property
    def facts(self) -> list[Row]:
        return list(ranked_facts(self.stored))


class ServedTask:
    def __init__(self, reference: str, db: str | None) -> None:
        self._reference, self.workspace = reference, open_task(reference, db)
        self.name, self.store = self.workspace.task.name, self.workspace.store
        self.runner, self._loading = Runner(self.workspace, self._reopen), Lock()
        self._load = lru_cache(LOADED_RUNS)(lambda run_id: LoadedRun(self.workspace, run_id))

    def record(self, run_id: int) -> RunRecord:
        try:
            return self.store.record(run_id, self.name)
        except InputError:
            raise HTTPException(404, f"The task {self.name!r} has no run {run_id}.") from None

    def run(self, run_id: int | None = None) -> LoadedRun:
        """The store is asked each time which run is current, so the model changes once a run has passed."""
        if run_id is not None and (state := self.record(run_id).state) != "finished":
            raise HTTPException(409, f"Run {run_id} has not finished: its state is {state}.")
        if (run_id := run_id or self.store.current_id(self.name)) is None:
            raise HTTPException(409, f"No run of {self.name!r} has finished and passed its gates. Start one.")
        with self._loading:
            return self._load(run_id)

    def warm_up(self) -> str:
        """Load the model before the first request, and say how that went."""
        try:
            run = self.run()
            run.predictor.score(run.stored.candidates[:1])
        except HTTPException:
            return "no current run yet; start one from the page or the API."
        except BootstrapError as error:
            return f"its model cannot be loaded. {error}"
        return f"run {run.id}."

    def _reopen(self) -> Workspace:
        """A new run takes the task file as it is now."""
        if (task := load_task(self._reference)).name != self.name:
            raise InputError(f"The task {self.name!r} is now called {task.name!r}. Restart the service.")
        self.workspace = Workspace(task, self.store)
        return self.workspace


def open_tasks(references: Sequence[str], db: str | None = None) -> dict[str, ServedTask]:
    served: dict[str, ServedTask] = {}
    for reference in references:
        task = ServedTask(reference, db)
        if "/" in task.name or not task.name.strip("."):
            raise InputError(f"{reference}: the name {task.name!r} cannot be part of a URL. Change it.")
        if served.setdefault(task.name, task) is not task:
            raise InputError(f"Two of the tasks are called {task.name!r}. Give each once, or rename one.")
    return served


async def _named(task: str, request: Request) -> ServedTask:
    """A request only ever picks among the tasks that the service was started with."""
    served: dict[str, ServedTask] = request.app.state.tasks
    if task not in served:
        raise HTTPException(404, f"No task {task[:100]!r} is served. {suggest(task[:100], served)}")
    return served[task]


Served = Annotated[ServedTask, Depends(_named)]
