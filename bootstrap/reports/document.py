"""What a report shows, apart from how: the terminal, Markdown and HTML all walk these blocks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from bootstrap.evaluation.metrics import Figure

Tone = Literal["plain", "good", "warning", "bad", "strong", "quiet"]
UNDEFINED = "–"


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

    @property
    def cells(self) -> list[list[Cell]]:
        return [[Cell(cell) if isinstance(cell, str) else cell for cell in row] for row in self.rows]


class Note(NamedTuple):
    text: str
    tone: Tone = "plain"
    lead: str = ""
    """Opening words in bold."""


def number(value: float | None, spec: str = ".2f") -> str:
    """
    >>> number(0.456), number(None), number(12345, ",")
    ('0.46', '–', '12,345')
    """
    return UNDEFINED if value is None else format(value, spec if spec == "," else _unsigned_zero(spec))


def _unsigned_zero(spec: str) -> str:
    return spec.replace(".", "z.")


def percent(value: float | None) -> str:
    return number(value, ".1%" if value and value < 0.1 else ".0%")


def figure(shown: Figure, tone: Tone = "plain") -> Cell:
    """A value above its interval and its count."""
    if shown.value is None:
        return Cell(UNDEFINED, tone="quiet")
    count = f"n={shown.count:,}" if shown.hits is None else f"{shown.hits:,}/{shown.count:,}"
    ends = ["–".join(number(end).removeprefix("0") for end in shown.interval)] if shown.interval else []
    return Cell(number(shown.value), (*ends, count), tone)
