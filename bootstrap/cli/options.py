"""The arguments and options that commands share."""

from typing import Annotated

import typer

_TASK_HELP = "A task file, its folder, or the name of a starter task."

TaskArgument = Annotated[str, typer.Argument(metavar="TASK", help=_TASK_HELP, show_default=False)]
DbOption = Annotated[
    str | None,
    typer.Option(
        "--db",
        metavar="URL",
        help="The store's URL. By default BOOTSTRAP_DB, or else SQLite in .bootstrap/ beside the task file.",
    ),
]
RunOption = Annotated[
    int | None, typer.Option("--run", metavar="ID", help="Use this run, not the task's current one.")
]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Override a setting, as in loop.threshold=0.9."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON in place of tables.")]

init = typer.Typer(help="Write a working task folder, or an installable plugin.", no_args_is_help=True)
"""The `init` group, to which more than one module adds a command."""
