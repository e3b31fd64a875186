"""The console, and the few ways in which every command puts things on it."""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from typing import Any, TextIO

from rich import box
from rich.console import Console, Group, JustifyMethod
from rich.table import Table
from rich.text import Text

UNDEFINED = "-"
# Control codes, line separators, overrides of the writing direction, and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_json_stream: ContextVar[TextIO] = ContextVar("json_stream")


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # Rich would end the process, with the status of a failed gate.


# Both look up their stream on each use, and read no markup: `[red]` in a plain string shows as typed.
console = _Console(markup=False, highlight=False, emoji=False)
messages = _Console(markup=False, highlight=False, emoji=False, stderr=True)
"""For progress and errors, so that piped output holds only the result."""


def printable(text: object) -> str:
    r"""Spell out the characters that a terminal would obey. Line breaks and tabs stay.

    >>> printable("a\x1b[2Jb")
    'a\\x1b[2Jb'
    """
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def safe(text: object, style: str = "", limit: int | None = None) -> Text:
    """A user's text as one line that shows as typed, cut to ``limit`` characters."""
    line = printable(re.sub(r"\r\n|[\r\n\t]", " ", str(text)))
    return Text(line if limit is None or len(line) <= limit else f"{line[: limit - 1]}…", style)


def say(text: object = "", style: str = "", *, to: Console = console) -> None:
    """Print a paragraph. It wraps on a terminal, and stays one line when piped."""
    to.print(Text(printable(text), style), soft_wrap=not to.is_terminal)


def heading(text: object) -> None:
    console.print()
    say(text, "bold")


def table() -> Table:
    """An empty table in the house style."""
    return Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)


def filled(columns: Iterable[str], rows: Iterable[Iterable[object]], title: str | None = None) -> Group:
    """A column whose name starts with ``>`` is aligned right. Numbers are formatted, and text made safe."""
    made = table()
    for name in columns:
        justify: JustifyMethod = "right" if name.startswith(">") else "left"
        made.add_column(safe(name.removeprefix(">")), justify=justify, overflow="fold")
    for row in rows:
        made.add_row(*map(_cell, row))
    return Group(safe(title, "bold"), made) if title else Group(made)


def _cell(value: object) -> Text:
    if isinstance(value, Text):
        return value
    return safe(number(value) if value is None or isinstance(value, int | float) else value)


def number(value: float | None, digits: int = 2) -> str:
    """A count with separators, or a figure to ``digits`` places. An undefined one is never shown as 0."""
    if value is None or value != value:
        return UNDEFINED
    return f"{value:,}" if isinstance(value, int) else f"{value:.{digits}f}"


def percent(share: float | None, digits: int = 0) -> str:
    return UNDEFINED if share is None or share != share else f"{share:.{digits}%}"


@contextmanager
def only_json() -> Iterator[None]:
    """Keep standard output for ``print_json``. All else, such as a plugin's prints, joins the messages."""
    token = _json_stream.set(sys.stdout)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _json_stream.reset(token)


def print_json(value: Any) -> None:
    """Write what `--json` asks for. It is ASCII, so no text in it can reach the terminal as a code."""
    stream = _json_stream.get(sys.stdout)
    stream.write(json.dumps(value, indent=2, default=_plain) + "\n")
    stream.flush()


def _plain(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if hasattr(value, "tolist"):
        return value.tolist()
    return value.isoformat() if hasattr(value, "isoformat") else str(value)
