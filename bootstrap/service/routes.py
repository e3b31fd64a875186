"""The JSON API."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request, Response

from bootstrap.core.errors import InputError
from bootstrap.evaluation.report import Report, TrendPoint
from bootstrap.evaluation.summary import IterationSummary
from bootstrap.runs.authoring.explaining import Explanation, explain
from bootstrap.runs.reporting.report import run_report, trend
from bootstrap.runs.review.answers import QueueName
from bootstrap.runs.review.queues import Standing
from bootstrap.runs.review.transfer import import_labels, label_rows
from bootstrap.service import limits, schemas, work
from bootstrap.service.bodies import BoundedRoute, as_json
from bootstrap.service.schemas import RunInfo, RunQuery
from bootstrap.service.tasks import Served

REFUSALS = {
    400: "The Host is unknown.",
    401: "The token is missing or wrong.",
    403: "The request came from another site's page.",
    404: "There is no such task, run or row.",
    408: "The body took too long to arrive.",
    409: "The task has no current run, or that run has not finished.",
    413: "The body is too large.",
    415: "The body is not sent as JSON.",
    422: "The input is wrong, or past a limit.",
    429: "Too many requests are under way, or a run is waiting already.",
}
router = APIRouter(
    route_class=BoundedRoute,
    responses={status: {"model": schemas.Problem, "description": why} for status, why in REFUSALS.items()},
    generate_unique_id_function=lambda route: route.name,
)
Count = Annotated[int, Query(ge=0, le=limits.QUESTIONS, description="How many questions to return.")]
Skip = Annotated[
    list[str],
    Query(default_factory=list, max_length=limits.QUESTIONS, description="Ids for Improve to leave out."),
]


@router.get("/health", tags=["tasks"])
async def health() -> schemas.Health:
    return schemas.Health()


@router.get("/tasks", tags=["tasks"])
def list_tasks(request: Request) -> list[schemas.TaskInfo]:
    return [get_task(task) for task in request.app.state.tasks.values()]


@router.get("/tasks/{task}", tags=["tasks"])
def get_task(task: Served) -> schemas.TaskInfo:
    return schemas.TaskInfo(
        name=task.name,
        kind=task.workspace.task.kind,
        classes=task.workspace.task.classes.names,
        current_run=task.store.current_id(task.name),
        waiting=task.runner.waiting,
        problem=task.runner.problem,
    )


@router.post("/tasks/{task}/predict", tags=["predictions"], response_model=schemas.Predictions)
async def predict(task: Served, body: schemas.PredictBody, run: RunQuery = None) -> Response:
    """Label rows or raw text, as `bootstrap predict` does."""
    return as_json(await work.in_turn(work.predict, task, run, body.rows, body.cutoff))


@router.get("/tasks/{task}/explanation", tags=["predictions"])
def get_explanation(task: Served, id: str, run: RunQuery = None) -> Explanation:
    """Why a row of the run's corpus got its label."""
    stored = task.run(run).stored
    try:
        stored.row_of(id)
    except InputError as error:
        raise HTTPException(404, str(error)) from None
    return explain(stored, id)


@router.get("/tasks/{task}/facts", tags=["predictions"], response_model=schemas.Facts)
def list_facts(
    task: Served,
    search: str = "",
    new: bool = False,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=limits.ROWS)] = 100,
    run: RunQuery = None,
) -> Response:
    """The run's facts with their evidence, the likeliest first. `search` looks in the head and the tail."""
    facts = work.find_facts(loaded := task.run(run), search, new)
    return as_json({"run": loaded.id, "total": len(facts), "facts": facts[offset : offset + limit]})


@router.get("/tasks/{task}/runs", tags=["runs"])
def list_runs(task: Served) -> list[RunInfo]:
    return [RunInfo.of(record) for record in task.store.runs(task.name)]


@router.post("/tasks/{task}/runs", tags=["runs"], status_code=202)
def start_run(task: Served, body: schemas.StartBody | None = None) -> schemas.Started:
    """Run the task as its file has it now. The run becomes current once it has passed the task's gates."""
    return schemas.Started(run=task.runner.start(resume=bool(body and body.resume)))


@router.delete("/tasks/{task}/waiting", tags=["runs"], status_code=204)
def withdraw_run(task: Served) -> None:
    """Withdraw the run that waits, if one does."""
    task.runner.withdraw()


@router.get("/tasks/{task}/runs/{run}", tags=["runs"])
def get_run(task: Served, run: int) -> RunInfo:
    """Its state and progress now."""
    return RunInfo.of(task.record(run))


@router.get("/tasks/{task}/runs/{run}/iterations", tags=["runs"], response_model=list[IterationSummary])
def list_iterations(task: Served, run: int) -> Any:
    """Those that are stored so far."""
    return task.store.summaries(task.record(run).id)


@router.post("/tasks/{task}/runs/{run}/cancel", tags=["runs"])
def cancel_run(task: Served, run: int) -> RunInfo:
    """Stop a run. It can be resumed."""
    return RunInfo.of(task.runner.cancel(task.record(run).id))


@router.get("/tasks/{task}/report", tags=["reports"])
def get_report(task: Served, run: RunQuery = None) -> Report:
    """What `bootstrap report --json` prints."""
    return run_report(task.workspace, task.run(run).id)


@router.get("/tasks/{task}/reports", tags=["reports"])
def list_reports(task: Served) -> tuple[TrendPoint, ...]:
    """The periodic reports, oldest first."""
    return trend(task.store, task.name)


@router.post("/tasks/{task}/reports", tags=["reports"], status_code=201)
async def report_on_batch(task: Served, body: schemas.BatchBody, run: RunQuery = None) -> Report:
    """Score the model on a batch, and store the report. `passed` says whether the gates held."""
    return await work.in_turn(work.report_on, task, run, body)


@router.get("/tasks/{task}/review/{queue}", tags=["review"])
def get_queue(task: Served, queue: QueueName, skip: Skip, count: Count = 1, run: RunQuery = None) -> Standing:
    """The next questions, and what an audit has measured."""
    return task.run(run).queues.standing(queue, count, skip)


@router.post("/tasks/{task}/review/{queue}", tags=["review"])
def answer_queue(
    task: Served, queue: QueueName, body: schemas.AnswersBody, count: Count = 1, run: RunQuery = None
) -> Standing:
    """Store all of the labels or none. An audit's must be for the questions at its start."""
    queues = task.run(run).queues
    queues.answer(queue, body.labels)
    return queues.standing(queue, count)


@router.post("/tasks/{task}/review/{queue}/undo", tags=["review"])
def undo_answer(task: Served, queue: QueueName, count: Count = 1, run: RunQuery = None) -> Standing:
    """Take back the queue's latest answer."""
    queues = task.run(run).queues
    queues.undo(queue)
    return queues.standing(queue, count)


@router.get("/tasks/{task}/labels", tags=["review"], response_model=schemas.LabelRows)
def export_labels(task: Served) -> Response:
    """Every queue's answers, in the form that importing takes."""
    return as_json({"labels": list(label_rows(task.store.labels(task.name)))})


@router.post("/tasks/{task}/labels", tags=["review"])
def post_labels(task: Served, body: schemas.LabelRows) -> schemas.Imported:
    """Import labels, all or none."""
    return schemas.Imported(**import_labels(task.workspace, body.labels)._asdict())
