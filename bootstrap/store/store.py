"""A store: the runs of any number of tasks, which one is current, their reports and review labels."""

from collections.abc import Iterable
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlalchemy import ColumnElement, Executable, delete, func, insert, select, update

from bootstrap.core.errors import InputError
from bootstrap.store import tables
from bootstrap.store.columns import now
from bootstrap.store.database import Database
from bootstrap.store.locks import is_locked, lock
from bootstrap.store.records import ReviewLabel, RunRecord
from bootstrap.store.schema import check_schema, create_schema
from bootstrap.store.tables import iterations, metrics, pins, runs

if TYPE_CHECKING:
    from bootstrap.store.stored_run import StoredRun

_MAX_ID = 2**31 - 1


class Store:
    """Reading never creates a store: until the first write, a missing one is simply empty."""

    def __init__(self, location: str | Path) -> None:
        self.database = Database(location)
        self._exists = check_schema(self.database)

    @property
    def name(self) -> str:
        """Its path or URL, without a password."""
        return self.database.name

    def close(self) -> None:
        self.database.engine.dispose()

    def create(self) -> None:
        if not self._exists:
            create_schema(self.database)
            self._exists = True

    def runs(self, task: str | None = None) -> list[RunRecord]:
        """Oldest first."""
        return self._records(*([] if task is None else [runs.c.task == task]))

    def record(self, run_id: int, task: str | None = None) -> RunRecord:
        """One run, in any state. With ``task``, it must be that task's."""
        found = self._records(runs.c.id == run_id) if 0 < run_id <= _MAX_ID else []
        if not found:
            raise InputError(f"{self.name} has no run {run_id}. `bootstrap runs` lists those that it has.")
        if task not in (None, found[0].task):
            raise InputError(
                f"Run {run_id} belongs to the task {found[0].task!r}, not {task!r}. "
                "`bootstrap runs` lists each task's runs."
            )
        return found[0]

    def current_id(self, task: str) -> int | None:
        """The pinned run, else the latest finished one that passed the task's gates and is not a sweep's."""
        pinned = select(pins.c.run_id).where(pins.c.task == task)
        latest = select(func.max(runs.c.id)).where(runs.c.task == task, runs.c.passed, ~runs.c.sweep)
        found = self._read(select(func.coalesce(pinned.scalar_subquery(), latest.scalar_subquery())))
        return found[0][0] if found else None

    def run(self, task: str | None, run_id: int | None = None) -> "StoredRun":
        """A finished run: the one asked for, or else the task's current one."""
        from bootstrap.store.stored_run import StoredRun

        if run_id is None and (task is None or (run_id := self.current_id(task)) is None):
            raise InputError(self._why_no_current_run(task))
        return StoredRun(self.database, self._finished(run_id, task))

    def summaries(self, run_id: int) -> list[dict[str, Any]]:
        """The iterations stored so far, of a run in any state, as dumps of ``IterationSummary``."""
        query = select(iterations.c.summary).where(iterations.c.run_id == run_id)
        return [row.summary for row in self._read(query.order_by(iterations.c.iteration))]

    def began_with(self, run_id: int) -> tuple[dict[str, Any], dict[str, str] | None]:
        """A run's settings, and its inputs' fingerprints if it got as far as storing them."""
        (row,) = self._read(select(runs.c.settings, runs.c.fingerprints).where(runs.c.id == run_id))
        return row.settings, row.fingerprints

    def pin(self, run_id: int, task: str | None = None) -> RunRecord:
        """Make a run its task's current one, whatever runs come later."""
        task = self._finished(run_id, task).task
        self._write(delete(pins).where(pins.c.task == task), insert(pins).values(task=task, run_id=run_id))
        return self.record(run_id)

    def unpin(self, task: str) -> None:
        if self._exists:
            self._write(delete(pins).where(pins.c.task == task))

    def delete(self, run_ids: Iterable[int]) -> None:
        """Delete runs, and the blobs that no other shares. Periodic reports and review labels stay."""
        from bootstrap.store.blobs import delete_unused

        parts = [
            t for t in tables.metadata.tables.values() if any(k.references(runs) for k in t.foreign_keys)
        ]
        for run_id in run_ids:
            release = lock(self.database, run_id)
            try:
                self._write(
                    *(delete(t).filter_by(run_id=run_id) for t in parts), delete(runs).filter_by(id=run_id)
                )
            finally:
                release()
        with self.database.writing() as connection:
            delete_unused(connection)
        self.database.shrink()

    def cancel(self, run_id: int) -> None:
        """Ask a run to stop, from any process. It does so at its next report of progress."""
        self._write(update(runs).where(runs.c.id == run_id, runs.c.state == "running").values(cancel=True))

    def add_report(self, task: str, run_id: int, report: dict[str, Any]) -> None:
        self._write(insert(tables.periodic_reports).values(task=task, run_id=run_id, report=report))

    def reports(self, task: str) -> list[dict[str, Any]]:
        """A task's periodic reports, oldest first."""
        table = tables.periodic_reports
        return [row.report for row in self._read(select(table).filter_by(task=task).order_by(table.c.id))]

    def add_labels(self, task: str, labels: Iterable[ReviewLabel]) -> None:
        """Store all or none. A candidate's new label replaces its earlier one."""
        rows = [asdict(label) | {"task": task, "made_at": label.made_at or now()} for label in labels]
        if rows:
            self.create()
            with self.database.writing() as connection:
                connection.execute(insert(tables.review_labels), rows)

    def labels(self, task: str) -> list[ReviewLabel]:
        """Each reviewed candidate's latest label, in the order in which those were given."""
        table = tables.review_labels
        latest = select(func.max(table.c.id)).where(table.c.task == task).group_by(table.c.candidate_id)
        columns = (table.c[field.name] for field in fields(ReviewLabel))
        query = select(*columns).where(table.c.id.in_(latest)).order_by(table.c.id)
        return [ReviewLabel(*row) for row in self._read(query)]

    def remove_label(self, task: str, candidate_id: str) -> None:
        """Undo a candidate's latest label. If that had replaced another, the other counts again."""
        table = tables.review_labels
        latest = select(func.max(table.c.id)).where(
            table.c.task == task, table.c.candidate_id == candidate_id
        )
        self._write(delete(table).where(table.c.id == latest.scalar_subquery()))

    def _read(self, query: Executable) -> list[Any]:
        self._exists = self._exists or check_schema(self.database)
        return self.database.read(query) if self._exists else []

    def _write(self, *statements: Executable) -> None:
        self.create()
        self.database.write(*statements)

    def _records(self, *conditions: ColumnElement[bool]) -> list[RunRecord]:
        turns = iterations.alias()
        last = select(func.max(turns.c.iteration)).where(turns.c.run_id == runs.c.id).scalar_subquery()
        of_last = (metrics.c.run_id == runs.c.id) & (metrics.c.iteration == iterations.c.iteration)
        query = (
            select(
                *(runs.c[field.name] for field in fields(RunRecord) if field.name in runs.c),
                *iterations.c["iteration", "accepted", "unreliable"],
                metrics.c.value.label("f1"),
                pins.c.run_id.is_not(None).label("pinned"),
            )
            .select_from(runs)
            .outerjoin(iterations, (iterations.c.run_id == runs.c.id) & (iterations.c.iteration == last))
            .outerjoin(metrics, of_last & (metrics.c.model == "final") & (metrics.c.metric == "f1"))
            .outerjoin(pins, pins.c.run_id == runs.c.id)
            .where(*conditions)
            .order_by(runs.c.id)
        )
        rows = self._read(query)
        dead = {row.id for row in rows if row.state == "running" and not is_locked(self.database, row.id)}
        if dead:
            rows = self._read(query)  # One may have ended well between the read and the look at its lock.
        current = {self.current_id(task) for task in {row.task for row in rows}}
        records = [RunRecord(**row._asdict(), current=row.id in current) for row in rows]
        return [
            replace(r, state="interrupted") if r.id in dead and r.state == "running" else r for r in records
        ]

    def _finished(self, run_id: int, task: str | None) -> RunRecord:
        record = self.record(run_id, task)
        if record.state != "finished":
            advice = "Wait for it." if record.state == "running" else "`bootstrap run --resume` continues it."
            raise InputError(f"Run {run_id} has not finished: its state is {record.state}. {advice}")
        return record

    def _why_no_current_run(self, task: str | None) -> str:
        records = self.runs(task)
        if finished := [record for record in records if record.state == "finished"]:
            last = finished[-1]
            why = "is a sweep's" if last.sweep else "did not pass the task's gates"
            return (
                f"The task {task!r} has no current run: run {last.id} {why}. "
                f"To use it anyway, give --run {last.id}, or pin it with `bootstrap runs use {last.id}`."
            )
        if records:
            return (
                f"The task {task!r} has no finished run: the state of run {records[-1].id} is "
                f"{records[-1].state}. `bootstrap run --resume` continues a run that was stopped."
            )
        return (
            f"The task {task!r} has no run in {self.name}. Make one with `bootstrap run`, "
            "or name the store that has it with --db or BOOTSTRAP_DB."
        )
