"""What a report shows, apart from how: the terminal, Markdown and HTML all walk these blocks."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

from bootstrap.evaluation.metrics import Figure
from bootstrap.reports.terminal import UNDEFINED, number, percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Tone = Literal["plain", "good", "warning", "bad", "strong", "quiet"]
COMMAND = re.compile(r"`(bootstrap [\w .-]+)`")
"""Splits prose from the commands in it, which a page sets as code."""


class Cell(NamedTuple):
    text: str
    detail: tuple[str, ...] = ()
    """Smaller print, such as an interval and a count."""
    tone: Tone = "plain"


@dataclass(frozen=True)
class Table:
    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[Cell | str]]
    caption: str = ""
    text_columns: Sequence[int] = (0,)
    """These are aligned left and may wrap; the rest hold numbers."""
    brief: int | None = None
    """The terminal shows only this many rows, unless asked for all."""

    @property
    def cells(self) -> list[list[Cell]]:
        return [[Cell(cell) if isinstance(cell, str) else cell for cell in row] for row in self.rows]


class Note(NamedTuple):
    text: str
    tone: Tone = "plain"
    lead: str = ""
    """Opening words in bold."""


class Plot(NamedTuple):
    """Shown on the page alone. ``draw`` is not called for the terminal, which so needs no matplotlib."""

    title: str
    draw: Callable[["Axes"], None]


Block = Table | Note | Plot


class Section(NamedTuple):
    title: str
    blocks: Sequence[Block]
    detail: bool = False
    """The terminal shows it only on request."""


class Document(NamedTuple):
    title: str
    subtitle: str
    sections: Sequence[Section]
    headline: Sequence[tuple[str, Cell]] = ()
    """The few figures that the page shows large. Its tables hold them too."""
    alerts: Sequence[Note] = ()
    """What a reader must know before any figure."""


def share(value: float | None) -> str:
    """
    >>> share(0.256), share(0.004), share(0)
    ('26%', '0.4%', '0%')
    """
    return percent(value, 1 if value and value < 0.1 else 0)


def signed(value: float | None, digits: int = 2) -> str:
    return UNDEFINED if value is None else f"{value:+z.{digits}f}"


def figure(shown: Figure, tone: Tone = "plain") -> Cell:
    """A value above its interval and its count."""
    if shown.value is None:
        return Cell(UNDEFINED, tone="quiet")
    count = f"n={shown.count:,}" if shown.hits is None else f"{shown.hits:,}/{shown.count:,}"
    ends = ["-".join(number(end).removeprefix("0") for end in shown.interval)] if shown.interval else []
    return Cell(number(shown.value), (*ends, count), tone)
