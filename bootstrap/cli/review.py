"""`review`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bootstrap.cli.options import DbOption, JsonOption, RunOption, TaskArgument
from bootstrap.core.errors import InputError

if TYPE_CHECKING:
    from bootstrap.runs.review.answers import QueueName
    from bootstrap.runs.review.queues import Queues
    from bootstrap.runs.workspace import Workspace


def register(app: typer.Typer) -> None:
    app.command()(review)


def review(
    task: TaskArgument,
    queue: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="improve gathers training gold; audit and audit-facts measure precision and recall.",
        ),
    ] = "improve",
    export_to: Annotated[
        Path | None, typer.Option("--export", metavar="FILE", help="Write every queue's labels, and stop.")
    ] = None,
    import_from: Annotated[
        Path | None, typer.Option("--import", metavar="FILE", help="Store a file's labels, and stop.")
    ] = None,
    run_id: RunOption = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Label rows one key at a time, to improve the next run or to measure this one."""
    from bootstrap.reports.review import show_standing
    from bootstrap.reports.terminal import print_json
    from bootstrap.runs.review.answers import parse_queue
    from bootstrap.runs.review.queues import Queues
    from bootstrap.runs.workspace import open_task

    name, workspace = parse_queue(queue), open_task(task, db)
    if export_to or import_from:
        return _transfer(workspace, import_from, export_to, as_json)
    queues = Queues(workspace.store, workspace.run(run_id))
    if as_json:
        return print_json(queues.standing(name))
    skipped = _ask(queues, name)
    typer.echo()
    show_standing(workspace.task.name, queues.standing(name, skip=skipped))


def _transfer(workspace: "Workspace", source: Path | None, target: Path | None, as_json: bool) -> None:
    from bootstrap.core.text import counted
    from bootstrap.reports.terminal import print_json, say
    from bootstrap.runs.review.transfer import export_labels, import_labels

    counts = import_labels(workspace, source)._asdict() if source else {}
    written = {"written": export_labels(workspace, target)} if target else {}
    if as_json:
        return print_json(counts | written)
    if source:
        say(f"Labels in {source}: {', '.join(f'{count:,} {what}' for what, count in counts.items())}.")
    if target:
        say(f"Wrote {counted(written['written'], 'label')} to {target}.")


def _ask(queues: "Queues", queue: "QueueName") -> list[str]:
    """Go on until the user quits or the queue is empty, and return the ids that were skipped."""
    from bootstrap.reports.review import show_question
    from bootstrap.runs.review.questions import QUIT, SKIP, UNDO

    skipped, steps, remark = list[str](), list[str](), ""
    while (standing := queues.standing(queue, skip=skipped)).questions:
        show_question(queues.run.task.name, standing, remark)
        asked = standing.questions[0]
        labels = {choice.key: choice.label for choice in asked.choices}
        if (key := _read_key()) in ("", QUIT, QUIT.upper()):
            break
        try:
            if key in labels or key == "/":
                label = labels.get(key) or typer.prompt("Label")
                queues.answer(queue, {asked.id: label})
                steps.append(key)
                remark = f"Stored {label} for {asked.id}."
            elif key == SKIP and queue == "improve":
                skipped.append(asked.id)
                steps.append(key)
                remark = f"Skipped {asked.id}."
            elif key == UNDO and steps and steps.pop() == SKIP:
                remark = f"Back at {skipped.pop()}."
            elif key == UNDO:
                undone = queues.undo(queue)
                remark = f"Took back the answer {undone.label}." if undone else "There is nothing to undo."
            else:
                remark = "Press one of the keys above."
        except InputError as error:  # A mistyped label, or another reviewer got there first.
            remark = str(error)
    return skipped


def _read_key() -> str:
    """Empty at the end of the input. Keys can also be piped in."""
    if not sys.stdin.isatty():
        return next((key for key in iter(lambda: sys.stdin.read(1), "") if not key.isspace()), "")
    try:
        return typer.getchar()
    except (EOFError, KeyboardInterrupt):
        return ""
