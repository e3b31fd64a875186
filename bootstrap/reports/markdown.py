"""A document as GitHub-flavoured Markdown, without its plots."""

import re
from collections.abc import Iterable

from bootstrap.reports.document import COMMAND, Cell, Document, Note, Table
from bootstrap.reports.terminal import printable

# An underscore inside a word is no markup.
_MARKUP = re.compile(r"[\\`*\[\]<>|&#~$]|(?<![^\W_])_|_(?![^\W_])")


def render_markdown(document: Document) -> str:
    parts = [f"# {_text(document.title)}", _text(document.subtitle), *map(_note, document.alerts)]
    for section in document.sections:
        blocks = [block for block in section.blocks if isinstance(block, Table | Note)]
        parts += [f"## {_text(section.title)}"] if blocks else []
        for block in blocks:
            parts += _table(block) if isinstance(block, Table) else [_note(block)]
    return "\n\n".join(part for part in parts if part) + "\n"


def _note(note: Note) -> str:
    return f"{_bold(note.lead)} {_prose(note.text)}".strip()


def _table(table: Table) -> list[str]:
    rules = [":--" if at in table.text_columns else "--:" for at in range(len(table.headers))]
    rows = [_row(map(_text, table.headers)), _row(rules), *(_row(map(_cell, row)) for row in table.cells)]
    return [_bold(table.title), "\n".join(rows), _prose(table.caption)]


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _cell(cell: Cell) -> str:
    text = _bold(cell.text) if cell.tone in ("strong", "bad") else _text(cell.text)
    return f"{text} ({_text(', '.join(cell.detail))})" if cell.detail else text


def _bold(text: str) -> str:
    return text and f"**{_text(text)}**"


def _prose(text: str) -> str:
    return "".join(f"`{part}`" if at % 2 else _text(part) for at, part in enumerate(COMMAND.split(text)))


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(re.sub(r"\s+", " ", text)))
