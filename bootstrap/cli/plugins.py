"""`plugins list` and `init plugin`."""

import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from bootstrap.cli.options import JsonOption, init

plugins = typer.Typer(help="See which plugins there are.", no_args_is_help=True)


@plugins.command("list")
def list_(
    task: Annotated[
        str | None, typer.Argument(metavar="[TASK]", help="Also list the local files that this task names.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show each plugin's origin, version and hooks, or why it does not load."""
    from bootstrap.core.task_file import load_task
    from bootstrap.reports.terminal import console, filled, print_json, say
    from bootstrap.runs.authoring.listing import list_plugins

    entries = list_plugins(load_task(task) if task else None)
    if as_json:
        print_json([asdict(entry) for entry in entries])
        return
    rows = (
        (e.name, e.origin, e.version, "does not load" if e.error else ", ".join(e.hooks) or "functions only")
        for e in entries
    )
    console.print(filled(["Plugin", "Origin", "Version", "Hooks"], rows))
    for entry in entries:
        if entry.error:
            say(f"\n{entry.error}", "yellow")


@init.command("plugin")
def init_plugin(folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder to write.")]) -> None:
    """Write an installable plugin, named after DIR, with one function and its tests."""
    from bootstrap.reports.terminal import say
    from bootstrap.runs.authoring.scaffold import write_plugin

    name, files = write_plugin(folder)
    say("Wrote" + "".join(f"\n  {file}" for file in files))
    path = str(folder if folder.is_absolute() else f"./{folder}")
    say(
        f"Install and test it:\n  pip install -e {shlex.quote(path + '[test]')}\n  pytest {shlex.quote(path)}"
    )
    say(f'Then add "{name}" to plugins in a task file.')


def register(app: typer.Typer) -> None:
    app.add_typer(plugins, name="plugins")
