"""A report's blocks on the terminal."""

from dataclasses import replace

from rich.table import Table as RichTable
from rich.text import Text

from bootstrap.reports import terminal
from bootstrap.reports.document import Cell, Document, Note, Table
from bootstrap.reports.terminal import console, counted, safe

STYLES = {"plain": "", "good": "green", "warning": "yellow", "bad": "red", "strong": "bold", "quiet": "dim"}


def print_document(document: Document, *, full: bool = False) -> None:
    console.print(safe(document.title, "bold"))
    terminal.say(document.subtitle, "dim")
    for section in document.sections:
        blocks = [block for block in section.blocks if isinstance(block, Table | Note)]
        if not blocks or (section.detail and not full):
            continue
        console.print()
        console.print(safe(section.title, "bold underline"))
        for block in blocks:
            console.print()
            if isinstance(block, Note):
                console.print(_note(block), soft_wrap=not console.is_terminal)
            else:
                _print_table(block, None if full else block.brief)
    if not full and (hidden := [s.title.lower() for s in document.sections if s.detail and s.blocks]):
        console.print()
        terminal.say(f"--full adds: {', '.join(hidden)}.", "dim")


def rich_table(table: Table) -> RichTable:
    headers = [name if at in table.text_columns else f">{name}" for at, name in enumerate(table.headers)]
    shown = terminal.table(*headers, title=table.title, caption=table.caption)
    rows = [[_cell(cell) for cell in row] for row in table.cells]
    for at, column in enumerate(shown.columns):
        if at in table.text_columns:
            column.header = safe(table.headers[at])
        else:  # Where room is short, names wrap and numbers stay whole.
            lines = [
                *table.headers[at].split(),
                *(line for row in rows for line in row[at].plain.split("\n")),
            ]
            column.min_width = min(max(map(len, lines), default=0), 16)
    for row in rows:
        shown.add_row(*row)
    return shown


def _print_table(table: Table, limit: int | None) -> None:
    """Title and caption take the screen's width, not that of a narrow table."""
    if table.title:
        console.print(safe(table.title, "bold"))
    console.print(rich_table(replace(table, title="", caption="", rows=table.rows[:limit])))
    if limit and len(table.rows) > limit:
        terminal.say(f"--full shows {counted(len(table.rows) - limit, 'more row')}.", "dim")
    if table.caption:
        terminal.say(table.caption, "dim")


def _note(note: Note) -> Text:
    if not note.lead:
        return safe(note.text, STYLES[note.tone])
    return Text.assemble(safe(note.lead, f"bold {STYLES[note.tone]}"), " ", safe(note.text))


def _cell(cell: Cell) -> Text:
    return Text("\n").join([safe(cell.text, STYLES[cell.tone]), *(safe(line, "dim") for line in cell.detail)])
