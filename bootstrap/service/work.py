"""The use cases that the API and the pages share, with the heavy ones taking turns."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ParamSpec, TypeVar

from anyio import CapacityLimiter, to_thread
from anyio.lowlevel import RunVar

from bootstrap.core.text import fold
from bootstrap.evaluation.report import Report
from bootstrap.runs.reporting.report import batch_report
from bootstrap.runs.rows import Row
from bootstrap.service.schemas import BatchBody
from bootstrap.service.tasks import LoadedRun, ServedTask

AT_ONCE = 2
"""More threads would only queue for the interpreter, each holding its request's features."""
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
_turns = RunVar[CapacityLimiter]("turns")


async def in_turn(
    work: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """Requests wait without a thread, so pages and light routes are answered meanwhile."""
    if (turns := _turns.get(None)) is None:
        _turns.set(turns := CapacityLimiter(AT_ONCE))
    return await to_thread.run_sync(partial(work, *args, **kwargs), limiter=turns)


def predict(task: ServedTask, run_id: int | None, rows: list[Any], cutoff: float | None = None) -> Row:
    run, notes = task.run(run_id), list[str]()
    predictions = list(run.predictor.predict(rows, cutoff, notes=notes))
    return {"run": run.id, "predictions": predictions, "notes": notes}


def report_on(task: ServedTask, run_id: int | None, body: BatchBody) -> Report:
    run = task.run(run_id)
    run.predictor.candidates(body.rows)  # Refuses too many.
    return batch_report(task.workspace, body.rows, run.id, label_column=body.label_column, gates=body.gates)


def find_facts(run: LoadedRun, search: str, only_new: bool) -> Sequence[Row]:
    wanted = fold(search)
    return [
        fact
        for fact in run.facts
        if (fact["new"] or not only_new) and (not wanted or wanted in fold(f"{fact['head']} {fact['tail']}"))
    ]
