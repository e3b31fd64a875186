"""A report's blocks on the terminal."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from rich.console import Group
from rich.table import Table as RichTable
from rich.text import Text

from bootstrap.core.text import counted
from bootstrap.reports import terminal
from bootstrap.reports.document import Cell, Document, Note, Table
from bootstrap.reports.terminal import console, printable, safe

STYLES = {"plain": "", "good": "green", "warning": "yellow", "bad": "red", "strong": "bold", "quiet": "dim"}


def print_document(document: Document, *, full: bool = False) -> None:
    console.print(safe(document.title, "bold"))
    terminal.say(document.subtitle, "dim")
    _print_blocks(document.alerts, full)
    for section in document.sections:
        blocks = [block for block in section.blocks if isinstance(block, Table | Note)]
        if not blocks or (section.detail and not full):
            continue
        console.print()
        console.print(safe(section.title, "bold underline"))
        _print_blocks(blocks, full)
    if not full and (hidden := [s.title.lower() for s in document.sections if s.detail and s.blocks]):
        console.print()
        terminal.say(f"--full adds: {', '.join(hidden)}.", "dim")


def rich_table(table: Table) -> Group:
    """The caption takes the screen's width, not that of a narrow table."""
    return Group(_grid(table), *([safe(table.caption, "dim")] if table.caption else []))


def _grid(table: Table) -> RichTable:
    """A cell's details stand beside it where the screen has room, else under it."""
    beside = _lay_out(table, beside=True)
    fits = console.measure(beside, options=console.options.update_width(10_000)).maximum <= console.width
    return beside if fits else _lay_out(table, beside=False)


def _lay_out(table: Table, *, beside: bool) -> RichTable:
    shown = terminal.table()
    rows = table.cells
    columns = [_column([row[at] for row in rows], beside) for at in range(len(table.headers))]
    for at, (header, cells) in enumerate(zip(table.headers, columns, strict=True)):
        if at in table.text_columns:
            shown.add_column(safe(header), overflow="fold")
        else:  # Where room is short, names wrap and numbers stay whole.
            words = [*header.split(), *(line for cell in cells for line in cell.plain.split("\n"))]
            width = min(max(map(len, words), default=0), 16)
            shown.add_column(Text(printable(header)), justify="right", overflow="fold", min_width=width)
    for row in zip(*columns, strict=True):
        shown.add_row(*row)
    return shown


def _column(cells: Sequence[Cell], beside: bool) -> list[Text]:
    widths = [max(map(len, parts)) for parts in zip_longest(*(cell.detail for cell in cells), fillvalue="")]
    texts = []
    for cell in cells:
        padded = [
            part.rjust(width)
            for part, width in zip([*cell.detail, *[""] * len(widths)], widths, strict=False)
        ]
        details = (safe(part, "dim") for part in (padded if beside else cell.detail))
        texts.append(Text(" " if beside else "\n").join([safe(cell.text, STYLES[cell.tone]), *details]))
    return texts


def _print_blocks(blocks: Sequence[Table | Note], full: bool) -> None:
    for block in blocks:
        console.print()
        if isinstance(block, Note):
            console.print(_note(block), soft_wrap=not console.is_terminal)
        else:
            _print_table(block, None if full else block.brief)


def _print_table(table: Table, limit: int | None) -> None:
    if table.title:
        console.print(safe(table.title, "bold"))
    console.print(_grid(replace(table, rows=table.rows[:limit])))
    if limit and len(table.rows) > limit:
        terminal.say(f"--full shows {counted(len(table.rows) - limit, 'more row')}.", "dim")
    if table.caption:
        terminal.say(table.caption, "dim")


def _note(note: Note) -> Text:
    if not note.lead:
        return safe(note.text, STYLES[note.tone])
    return Text.assemble(safe(note.lead, f"bold {STYLES[note.tone]}"), " ", safe(note.text))
