"""`runs`, `init task` and `cache`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer.core import TyperGroup

from bootstrap.cli.options import DbOption, JsonOption, TaskArgument, init
from bootstrap.core.errors import InputError

if TYPE_CHECKING:
    from bootstrap.store.store import Store

AnyTaskArgument = Annotated[
    str | None,
    typer.Argument(metavar="TASK", help="By default, every task in --db or in the current folder's store."),
]


class ListsByDefault(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        named = args and args[0] in (*self.commands, *ctx.help_option_names)
        return super().parse_args(ctx, args if named else ["list", *args])


runs = typer.Typer(cls=ListsByDefault, help="List stored runs (`bootstrap runs [TASK]`), pin or delete them.")
cache = typer.Typer(help="See or clear the cache of features, votes and encoders.", no_args_is_help=True)


def register(app: typer.Typer) -> None:
    app.add_typer(runs, name="runs")
    app.add_typer(init, name="init")
    app.add_typer(cache, name="cache")


def _open(task: str | None, db: str | None) -> tuple["Store", str | None]:
    from bootstrap.runs.workspace import open_store, open_task

    if task is None:
        return open_store(db), None
    workspace = open_task(task, db)
    return workspace.store, workspace.task.name


@runs.command("list")
def list_runs(task: AnyTaskArgument = None, db: DbOption = None, as_json: JsonOption = False) -> None:
    """List runs, oldest first. The word `list` may be left out."""
    from dataclasses import asdict

    from bootstrap.reports.run_list import show_runs
    from bootstrap.reports.terminal import print_json

    store, name = _open(task, db)
    records = store.runs(name)
    if as_json:
        print_json([asdict(record) | {"resumable": record.resumable} for record in records])
    else:
        show_runs(records, store.name)


@runs.command("use")
def use_run(
    run: Annotated[str, typer.Argument(metavar="ID", help="A run's id, or `latest` to remove the pin.")],
    task: AnyTaskArgument = None,
    db: DbOption = None,
) -> None:
    """Pin a run as its task's current one, whatever runs come later."""
    from bootstrap.reports.terminal import say

    if task and not run.isdecimal() and (task.isdecimal() or task == "latest"):
        run, task = task, run
    store, name = _open(task, db)
    if task is None and not store.runs():
        raise InputError(
            f"There are no runs in {store.name}. Name the task: `bootstrap runs use {run} TASK`."
        )
    if run.isdecimal():
        record = store.pin(int(run[:20]), name)
        say(f"Run {record.id} is now the current run of {record.task}, until `bootstrap runs use latest`.")
        return
    if run != "latest":
        raise InputError(f"{run!r} is not a run. Give a number from `bootstrap runs`, or `latest`.")
    pinned = [record.task for record in store.runs(name) if record.pinned]
    if len(pinned) > 1:
        raise InputError(f"Several tasks have a pinned run: {', '.join(pinned)}. Name one task's file.")
    for name in pinned:
        store.unpin(name)
        current = store.current_id(name)
        say(f"The current run of {name} is now {current}." if current else f"{name} now has no current run.")
    if not pinned:
        say("No run is pinned.")


@runs.command("delete")
def delete_runs(
    task: TaskArgument,
    run_ids: Annotated[list[int] | None, typer.Argument(metavar="ID", help="The runs to delete.")] = None,
    keep: Annotated[
        int | None, typer.Option(metavar="N", min=0, help="Delete all but the latest N, and the current one.")
    ] = None,
    db: DbOption = None,
) -> None:
    """Delete runs for good. Review labels and periodic reports stay."""
    from bootstrap.core.text import counted
    from bootstrap.reports.terminal import say
    from bootstrap.runs import upkeep
    from bootstrap.runs.workspace import open_task

    workspace = open_task(task, db)
    deleted = upkeep.delete_runs(workspace.store, workspace.task.name, run_ids or [], keep)
    which = f": {', '.join(map(str, deleted))}" if deleted else ""
    say(f"Deleted {counted(len(deleted), 'run')} of {workspace.task.name}{which}.")


@init.command("task")
def init_task(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="The folder to write; the task takes its name.")
    ],
    corpus: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="Your corpus: a file or a folder. The task is made to fit it."),
    ] = None,
    seeds: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your table of known pairs, or of words and classes.")
    ] = None,
    kind: Annotated[
        Literal["relation", "text"] | None, typer.Option(help="By default, what the corpus suggests.")
    ] = None,
    labels: Annotated[
        str | None,
        typer.Option(metavar="A,B", help="The relations or classes, if the corpus does not have them."),
    ] = None,
    encoding: Annotated[str, typer.Option(metavar="NAME", help="The files' encoding.")] = "utf-8",
) -> None:
    """Write a task folder that runs: for your corpus, or a small example to edit."""
    import shlex

    from bootstrap.reports.terminal import say
    from bootstrap.runs.scaffold import write_task

    named = [label.strip() for label in (labels or "").split(",") if label.strip()]
    corpus, seeds = corpus and corpus.expanduser(), seeds and seeds.expanduser()
    for line in write_task(folder.expanduser(), corpus, kind, named, encoding, seeds):
        say(line)
    say(f"Next: bootstrap run {shlex.quote(str(folder))}", "bold")


@cache.command("info")
def cache_info(as_json: JsonOption = False) -> None:
    """Show where the cache is, and how much each section takes."""
    from rich.filesize import decimal

    from bootstrap.reports.terminal import console, filled, print_json, say
    from bootstrap.runs.upkeep import cache_usage

    folder, sections = cache_usage()
    total = sum(section.bytes for section in sections)
    if as_json:
        print_json(
            {"folder": folder, "bytes": total, "sections": [section._asdict() for section in sections]}
        )
        return
    say(f"The cache in {folder} takes {decimal(total)}.")
    if sections:
        rows = ((name, files, decimal(size), holds) for name, files, size, holds in sections)
        console.print(filled(("Section", ">Files", ">Size", "Holds"), rows))


@cache.command("clear")
def cache_clear(
    sections: Annotated[
        list[str] | None,
        typer.Argument(metavar="SECTION", help="By default, all but the answers of costly functions."),
    ] = None,
) -> None:
    """Delete cached values. They are made again when needed; stored runs are not touched."""
    from rich.filesize import decimal

    from bootstrap.reports.terminal import say
    from bootstrap.runs.upkeep import cache_usage, clear_cache

    say(f"Freed {decimal(clear_cache(sections or []))}.")
    for kept in [] if sections else cache_usage()[1]:
        say(f"Kept {kept.holds}. `bootstrap cache clear {kept.name}` deletes those too.")
