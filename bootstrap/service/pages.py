"""The pages. They only read: their buttons and keys call the API."""

from functools import cache, lru_cache
from importlib.resources import files
from threading import Lock
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment
from markupsafe import Markup

from bootstrap.core.errors import InputError
from bootstrap.core.text import counted
from bootstrap.evaluation.report import Report
from bootstrap.evaluation.summary import IterationSummary
from bootstrap.reports import html, review
from bootstrap.reports.audit import audit_headline, audit_notes
from bootstrap.reports.authoring import explanation_tables
from bootstrap.reports.iterations import describe_iterations
from bootstrap.reports.quality.run import describe_report
from bootstrap.reports.terminal import number
from bootstrap.runs.authoring.examples import Example
from bootstrap.runs.reporting.report import run_report
from bootstrap.runs.review.answers import QueueName
from bootstrap.runs.rows import Row
from bootstrap.service import routes, work
from bootstrap.service.schemas import RunQuery
from bootstrap.service.tasks import Served

FACTS_ON_A_PAGE = 50
TRIED_CHARS = 4000
router = APIRouter(include_in_schema=False)
_drawing = Lock()
"""matplotlib's settings are global, so plots are drawn one at a time."""


def is_page(request: Request) -> bool:
    return bool(request.scope["path"].startswith("/ui/"))


def problem_page(request: Request, status: int, detail: str) -> Response:
    task = request.app.state.tasks.get(request.path_params.get("task"))
    return _page(request, "problem", status, task=task, detail=detail)


@router.get("/")
def home(request: Request) -> Response:
    return RedirectResponse(f"/ui/{_segment(next(iter(request.app.state.tasks)))}/runs")


@router.get("/service.css")
def styles() -> Response:
    return Response(html.stylesheet() + _own_file("service.css"), media_type="text/css")


@router.get("/service.js")
def script() -> Response:
    return Response(_own_file("service.js"), media_type="text/javascript")


@router.get("/ui/{task}/runs")
def runs_page(request: Request, task: Served) -> Response:
    waiting = task.runner.waiting  # Read first: a run that leaves the queue is in the store by then.
    records = task.store.runs(task.name)[::-1]
    summaries = task.store.summaries(records[0].id) if records else []
    iterations = describe_iterations([IterationSummary.model_validate(summary) for summary in summaries])
    return _page(request, "runs", task=task, records=records, iterations=iterations, waiting=waiting)


@router.get("/ui/{task}/report")
def report_page(request: Request, task: Served, run: RunQuery = None) -> Response:
    report = run_report(task.workspace, task.run(run).id)
    with _drawing:
        body = _report_body(report.model_dump_json())
    return _page(request, "report", task=task, body=body)


@router.get("/ui/{task}/facts")
def facts_page(
    request: Request,
    task: Served,
    search: str = "",
    new: bool = False,
    page: Annotated[int, Query(ge=1)] = 1,
    run: RunQuery = None,
) -> Response:
    facts = work.find_facts(loaded := task.run(run), search, new)
    start = (page - 1) * FACTS_ON_A_PAGE
    shown, total = facts[start : start + FACTS_ON_A_PAGE], len(facts)
    place = {"page": page, "start": start, "total": total, "search": search, "new": new}
    return _page(request, "facts", task=task, run=loaded.stored, facts=shown, **place)


@router.get("/ui/{task}/explanation")
def explanation_page(request: Request, task: Served, id: str, run: RunQuery = None) -> Response:
    why = routes.get_explanation(task, id, run)
    return _page(request, "explanation", task=task, why=why, tables=explanation_tables(why))


@router.get("/ui/{task}/try")
def try_page(
    request: Request,
    task: Served,
    text: Annotated[str, Query(max_length=TRIED_CHARS)] = "",
    run: RunQuery = None,
) -> Response:
    loaded, found, problem = task.run(run), list[Row](), None
    try:
        found = work.predict(task, loaded.id, [text])["predictions"] if text.strip() else []
    except InputError as error:
        problem = str(error).rpartition("row 1: ")[2]
    found.sort(key=lambda row: row["probabilities"].get("none", 0))
    tried = {"text": text, "found": found, "problem": problem, "longest": TRIED_CHARS}
    return _page(request, "try", task=task, run=loaded.stored, **tried)


@router.get("/ui/{task}/review/{queue}")
def review_page(
    request: Request,
    task: Served,
    queue: QueueName,
    skip: routes.Skip,
    run: RunQuery = None,
) -> Response:
    standing = task.run(run).queues.standing(queue, skip=skip)
    audit = standing.audit
    measured = {"headline": audit_headline(audit), "notes": audit_notes(audit)} if audit else None
    return _page(request, "review", task=task, standing=standing, measured=measured, words=review)


def _page(request: Request, name: str, status: int = 200, /, **values: Any) -> Response:
    template = _templates().get_template(f"{name}.html")
    return HTMLResponse(template.render(tasks=request.app.state.tasks, tab=name, **values), status)


@lru_cache(8)
def _report_body(report: str) -> Markup:
    """Drawing the plots takes a second or so."""
    return html.render_body(describe_report(Report.model_validate_json(report)))


@cache
def _templates() -> Environment:
    environment = html.environment("bootstrap.service")
    environment.filters |= {"segment": _segment, "pieces": _pieces, "number": number, "counted": counted}
    return environment


def _segment(name: str) -> str:
    return quote(name, safe="")


def _pieces(row: Example | Row) -> list[tuple[str, str | None]]:
    if not isinstance(row, Example):
        row = Example(id=row["id"], text=row["text"], spans=tuple(row[s] for s in ("e1", "e2") if s in row))
    return list(review.pieces(row))


def _own_file(name: str) -> str:
    return (files(__package__) / "static" / name).read_text("utf-8")
