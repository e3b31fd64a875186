"""The arguments and options that commands share."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from bootstrap.core.errors import InputError

_TASK_HELP = "A task file, its folder, or the name of a starter task."


def _keep_output_for_json(ctx: typer.Context, asked: bool) -> bool:
    if asked:
        from bootstrap.reports.terminal import only_json

        ctx.find_root().with_resource(only_json())  # only the root is closed after a usage error
    return asked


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
ReadingOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="How to read the new file, as in corpus.text_column=body."
    ),
]
JsonOption = Annotated[
    bool, typer.Option("--json", callback=_keep_output_for_json, help="Print JSON in place of tables.")
]

init = typer.Typer(help="Write a working task folder, or an installable plugin.", no_args_is_help=True)
"""The `init` group, to which more than one module adds a command."""


@contextmanager
def reading_new_file() -> Iterator[None]:
    """A reader's errors name a setting, but an edit to the task file would not reach a stored run."""
    try:
        yield
    except InputError as error:
        if named := re.search(r" ((corpus|limits)\.(?!paths)[a-z_]+)(?= to| =|[.,]( |$)|$)", str(error)):
            error.add_note(f"A run keeps the settings that it had, so give it here: --set {named[1]}=VALUE.")
        raise
