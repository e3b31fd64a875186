"""Writes one run: its inputs, then each iteration in a transaction of its own, then its result."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from importlib.metadata import version
from typing import Any, Self

import numpy as np
from sqlalchemy import case, insert, select, update

from bootstrap.core.dataset import Dataset
from bootstrap.core.errors import BootstrapError, InputError
from bootstrap.core.iteration import Iteration, Scores, Stop
from bootstrap.core.secrets import hide_passwords, without_passwords
from bootstrap.core.settings.task import Task
from bootstrap.evaluation.gates import Verdict, all_passed
from bootstrap.evaluation.metrics import METRICS, Metrics
from bootstrap.evaluation.summary import IterationSummary
from bootstrap.store import blobs, tables
from bootstrap.store.columns import now
from bootstrap.store.database import insert_rows
from bootstrap.store.layout import Known, pack_iteration, pack_known
from bootstrap.store.locks import Release, lock
from bootstrap.store.records import RunDetails, Weight
from bootstrap.store.store import Store
from bootstrap.store.tables import runs


def stored_settings(task: Task) -> dict[str, Any]:
    settings: dict[str, Any] = without_passwords(task.model_dump(mode="json", fallback=str))
    return settings


class RunWriter:
    """Holds the run's lock until ``release``, which is how others tell that the run is alive."""

    def __init__(self, store: Store, run_id: int, release: Release) -> None:
        self.store, self.id, self.release = store, run_id, release
        self._database, self._change = store.database, update(runs).filter_by(id=run_id)

    @classmethod
    def begin(cls, store: Store, task: Task, *, sweep: bool = False) -> Self:
        store.create()
        values = {"task": task.name, "sweep": sweep, "state": "running", "version": version("weak-bootstrap")}
        values |= {"folder": str(task.folder), "settings": stored_settings(task)}
        with store.database.writing() as connection:
            # Not RETURNING, which SQLite has only from 3.35.
            key: Any = connection.execute(insert(runs), values).inserted_primary_key
            return cls(store, key.id, lock(store.database, key.id))

    @classmethod
    def reopen(cls, store: Store, run_id: int) -> Self:
        writer = cls(store, run_id, lock(store.database, run_id))
        if store.record(run_id).state == "finished":
            writer.release()
            raise InputError(f"Another process has just finished run {run_id}. There is nothing to resume.")
        store.database.write(writer._change.values(state="running", ended_at=None, error=None, cancel=False))
        return writer

    def report(self, step: str, done: int, total: int | None) -> bool:
        """Store the progress, and say whether the run has been asked to stop."""
        with self._database.writing() as connection:
            connection.execute(self._change.values(step=step, done=done, total=total))
            return bool(connection.scalar(select(runs.c.cancel).where(runs.c.id == self.id)))

    def save_inputs(self, task: Task, known: Known, fingerprints: Mapping[str, str]) -> None:
        blobs.put(self._database, self.id, "candidates", blobs.pack_candidates(known.dataset.candidates), 1)
        blobs.put_bytes(self._database, self.id, "known", pack_known(known))
        self._database.write(
            self._change.values(
                folder=str(task.folder),
                settings=stored_settings(task),
                fingerprints=dict(fingerprints),
                candidates=len(known.dataset),
            )
        )

    def add_iteration(self, iteration: Iteration, summary: IterationSummary, dataset: Dataset) -> None:
        at, candidates, names = (self.id, iteration.number), dataset.candidates, dataset.classes.names
        dump = summary.model_dump(mode="json")
        columns = {name: value for name, value in dump.items() if name in tables.iterations.c}
        promotions = (
            (
                *at,
                int(row),
                candidates[row].id,
                names[label],
                float(p),
                why,
                int(parent) if parent >= 0 else None,
            )
            for row, label, p, why, parent in iteration.promotions
        )
        demotions = ((*at, row, candidates[row].id) for row in iteration.demotions.tolist())
        with self._database.writing() as connection:
            connection.execute(insert(tables.iterations), columns | {"run_id": self.id, "summary": dump})
            for table, rows in (
                (tables.metrics, (at + row for row in _metric_rows(summary))),
                (tables.function_votes, (at + row for row in _function_rows(iteration, dataset))),
                (tables.promotions, promotions),
                (tables.demotions, demotions),
            ):
                insert_rows(connection, table, rows)

    def finish(
        self,
        iteration: Iteration,
        holdout_scores: Scores,
        model: bytes,
        weights: Sequence[Weight],
        stop: Stop,
        verdicts: Sequence[Verdict],
        details: RunDetails,
    ) -> None:
        """Store the result. The run counts as finished only once all of it is there."""
        blobs.put_bytes(self._database, self.id, "iteration", pack_iteration(iteration, holdout_scores))
        blobs.put_bytes(self._database, self.id, "model", model)
        finished = self._change.values(
            **_ended("finished"),
            details=without_passwords(asdict(details)),
            stop_reason=stop.reason,
            stop_message=stop.message,
            passed=all_passed(verdicts),
            gates=[verdict.model_dump(mode="json") for verdict in verdicts],
        )
        with self._database.writing() as connection:
            insert_rows(connection, tables.run_weights, ((self.id, *weight) for weight in weights))
            connection.execute(finished)

    def abandon(self, error: str | None) -> None:
        """Record why the run ended early, if the store still can. If not, its free lock tells as much."""
        state = "failed" if error else case((runs.c.cancel, "cancelled"), else_="interrupted")
        unfinished = self._change.filter_by(state="running")
        with suppress(BootstrapError):
            self._database.write(unfinished.values(**_ended(state), error=error and hide_passwords(error)))


def _ended(state: object) -> dict[str, Any]:
    return {"state": state, "ended_at": now(), "step": None, "done": None, "total": None}


def _metric_rows(summary: IterationSummary) -> Iterable[tuple[Any, ...]]:
    for model, measured in summary:
        if isinstance(measured, Metrics):
            for name in METRICS:
                figure = measured[name]
                yield model, name, figure.value, figure.count, *(figure.interval or (None, None))


def _function_rows(iteration: Iteration, dataset: Dataset) -> Iterable[tuple[Any, ...]]:
    classes = dataset.classes
    positive = np.append(classes.positive, np.ones(len(classes.directed), bool))
    for position, name in enumerate(iteration.votes.functions):
        _, labels = iteration.votes.cast(position)
        weight = iteration.function_weights.get(name)
        yield (
            position,
            name,
            len(labels),
            int(positive[labels].sum()),
            None if weight is None else float(weight),
        )
