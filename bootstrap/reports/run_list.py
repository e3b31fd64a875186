"""The list of a store's runs. It needs nothing heavy, so `runs` starts quickly."""

from collections.abc import Sequence

from rich.console import Group

from bootstrap.reports.terminal import console, filled, say
from bootstrap.store.records import RunRecord


def _run_table(records: Sequence[RunRecord]) -> Group:
    columns: dict[str, list[object]] = {
        ">Run": [f"{'* ' if r.current else ''}{r.id}" for r in records],
        "Task": [r.task for r in records],
        "Started": [f"{r.started_at.astimezone():%Y-%m-%d %H:%M}" for r in records],
        "State": [_state(r) for r in records],
        ">Rows": [r.candidates for r in records],
        ">Iter": [r.iteration for r in records],
        ">Accepted": [r.accepted for r in records],
        ">F1": [r.f1 for r in records],
    }
    title = None
    if len({r.task for r in records}) == 1:
        title = f"Runs of {columns.pop('Task')[0]}"
    else:
        del columns[">Rows"]  # To leave room for the tasks' names.
    return filled(columns, zip(*columns.values(), strict=True), title)


def _state(record: RunRecord) -> str:
    marks = {
        "pinned": record.pinned,
        "sweep": record.sweep,
        "failed a gate": record.passed is False,
        "unreliable": record.unreliable,
    }
    doing = f"running: {record.step.lower()}" if record.state == "running" and record.step else None
    return ", ".join([doing or record.state, *(mark for mark in marks if marks[mark])])


def show_runs(records: Sequence[RunRecord], store: str) -> None:
    if not records:
        say(
            f"There are no runs in {store}. Make one with `bootstrap run TASK`, or name another TASK or --db."
        )
        return
    console.print(_run_table(records))
    say("* marks the current run. F1 is the holdout's.", "dim")
    for record in {record.task: record for record in records if not record.sweep}.values():
        if record.resumable:
            cause = f" {record.error}" if record.error else ""
            say(f"Run {record.id} did not finish; `bootstrap run --resume` continues it.{cause}", "yellow")
