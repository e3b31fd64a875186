"""The `bootstrap` command. Each command imports what it needs when it is called, so start-up is quick."""

import errno
import gc
import io
import os
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from bootstrap.core.errors import BootstrapError, InputError
from bootstrap.core.secrets import hide_passwords

# Each has `register(app)`. Their order is that of the commands in the help.
COMMAND_MODULES = ("running", "reporting", "review", "serve", "authoring", "plugins", "housekeeping")
INTERRUPTED, CLOSED_PIPE = 130, 141


class Commands(TyperGroup):
    """Ends every failure with one message and the exit status for its kind."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        for command in self.commands.values():  # A long summary wraps, where it would have been cut short.
            command.short_help = (command.help or "").partition("\n")[0]
        super().format_commands(ctx, formatter)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except BootstrapError as error:
            raise _fail(f"Error: {error}", error.exit_status, error) from None
        except KeyboardInterrupt as error:
            raise _fail("Interrupted.", INTERRUPTED, error) from None
        except MemoryError as error:
            raise _fail("Error: the machine ran out of memory.", BootstrapError.exit_status, error) from None
        except BrokenPipeError:  # As after `| head`. Typer's own status, 1, would read as a failed gate.
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
            raise typer.Exit(CLOSED_PIPE) from None
        except OSError as error:
            raise _fail(*_describe(error), error) from None
        except Exception as error:
            if isinstance(vars(error).get("message"), str):  # A usage error quotes the arguments.
                vars(error)["message"] = hide_passwords(vars(error)["message"])
            raise


def _describe(error: OSError) -> tuple[str, int]:
    about = f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror or error)
    if isinstance(error, FileExistsError | NotADirectoryError):
        return f"Error: {error.filename}: a file is where a folder is needed.", InputError.exit_status
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        advice = "Free some space (`bootstrap cache info` shows what the cache takes), then try again."
        return f"Error: {about}. {advice}", BootstrapError.exit_status
    return f"Error: {about}.", (InputError if error.filename else BootstrapError).exit_status


def _fail(message: str, status: int, error: BaseException) -> typer.Exit:
    from bootstrap.reports.terminal import messages, say

    if os.environ.get("BOOTSTRAP_DEBUG"):
        _print_traceback()
    say(hide_passwords("\n".join([message, *getattr(error, "__notes__", ())])), "red", to=messages)
    return typer.Exit(status)


def _print_traceback() -> None:
    import traceback

    sys.stderr.write(hide_passwords(traceback.format_exc()))


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(version("weak-bootstrap"))
        raise typer.Exit


app = typer.Typer(
    cls=Commands,
    name="bootstrap",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Labelled data, a model and quality figures from a corpus and a few seeds or rules.

    Try `bootstrap run causality`, or start a task of your own with `bootstrap init task DIR`.
    """


for _name in COMMAND_MODULES:
    import_module(f"bootstrap.cli.{_name}").register(app)


def main() -> None:
    # Imports and corpora make many objects and few cycles, so frequent searches for cycles are wasted.
    gc.set_threshold(500_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except Exception:
        # A fault of ours. Python's own status, 1, would read as a failed quality gate.
        _print_traceback()
        sys.exit(BootstrapError.exit_status)
    finally:
        gc.freeze()  # And so is the last one, on the way out.
