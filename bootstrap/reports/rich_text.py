"""A report's blocks as Rich renderables."""

from rich import box
from rich.table import Table as RichTable
from rich.text import Text

from bootstrap.reports.document import Cell, Table

STYLES = {"plain": "", "good": "green", "warning": "yellow", "bad": "red", "strong": "bold", "quiet": "dim"}


def rich_table(table: Table) -> RichTable:
    shown = RichTable(
        title=Text(table.title, "bold") if table.title else None,
        caption=Text(table.caption, "dim") if table.caption else None,
        title_justify="left",
        caption_justify="left",
        box=box.SIMPLE_HEAD,
        show_edge=False,
        pad_edge=False,
        collapse_padding=True,
    )
    for at, header in enumerate(table.headers):
        shown.add_column(
            Text(header), justify="left" if at in table.text_columns else "right", overflow="fold"
        )
    for row in table.cells:
        shown.add_row(*map(_cell, row))
    return shown


def _cell(cell: Cell) -> Text:
    return Text.assemble((cell.text, STYLES[cell.tone]), *(("\n" + line, "dim") for line in cell.detail))
