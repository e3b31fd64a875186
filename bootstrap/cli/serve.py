"""`serve`."""

import os
from contextlib import suppress
from typing import Annotated

import typer

from bootstrap.cli.options import DbOption


def register(app: typer.Typer) -> None:
    app.command()(serve)


def serve(
    tasks: Annotated[
        list[str], typer.Argument(metavar="TASK...", help="Task files, their folders, or starter tasks.")
    ],
    host: Annotated[
        str,
        typer.Option(metavar="ADDRESS", help="Where to listen. Off loopback, BOOTSTRAP_TOKEN must be set."),
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="0 takes any free port.")] = 8000,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Also answer under this name, as behind a proxy. Needs the token."),
    ] = None,
    db: DbOption = None,
) -> None:
    """Serve predictions, runs, reports and review over HTTP, with pages for a browser."""
    from bootstrap.reports.terminal import say
    from bootstrap.service.access import TOKEN_VARIABLE, Access

    # Taken out of the environment, which runs and their plugins inherit.
    access = Access(host, os.environ.pop(TOKEN_VARIABLE, None), allow_host or ())

    from bootstrap.service.app import create_app
    from bootstrap.service.server import listen, make_server
    from bootstrap.service.tasks import open_tasks

    served = open_tasks(tasks, db)
    with listen(access.address, port) as socket, suppress(KeyboardInterrupt):
        for task in served.values():
            say(f"{task.name}: {task.warm_up()}")
        name = f"[{access.address}]" if ":" in access.address else access.address
        say(f"Listening on http://{name}:{socket.getsockname()[1]} (Ctrl-C stops it).", "bold")
        make_server(create_app(served, access)).run([socket])
