"""Matches the column names that people type with those that the task needs."""

import re
from collections.abc import Iterable, Sequence

from bootstrap.core.errors import InputError
from bootstrap.core.text import fold

HEADER_ROWS = 50
"""How far down a file the header is looked for."""


def column_key(name: object) -> str:
    """Equal for ``Doc ID`` and ``doc_id``."""
    return re.sub(r"[ -]", "_", fold(str(name).replace("\ufeff", "")))


def is_header(cells: Iterable[object], headers: Sequence[Sequence[str]]) -> bool:
    keys = {column_key(cell) for cell in cells}
    return any(keys.issuperset(map(column_key, header)) for header in headers)


def header_names(cells: Sequence[object], where: str) -> list[str]:
    """A name for each column. One that the header leaves blank is named by its place."""
    names = ["" if cell is None else str(cell).strip() for cell in cells]
    keys = [column_key(name) for name in names if name]
    if len(set(keys)) < len(keys):
        twice = next(key for key in keys if keys.count(key) > 1)
        raise InputError(f"{where}: two columns are named {twice!r}. Rename one.")
    return [name or f"column_{at}" for at, name in enumerate(names, 1)]


def no_header(
    where: object, section: str, headers: Sequence[Sequence[str]], seen: Iterable[object]
) -> InputError:
    keys = {column_key(cell): str(cell).strip() for cell in seen if cell is not None}
    nearest = max(headers, key=lambda header: sum(column_key(name) in keys for name in header))
    missing = [name for name in nearest if column_key(name) not in keys]
    spare = [name[:40] for key, name in keys.items() if key and key not in map(column_key, nearest)][:20]
    seen_names = ", ".join(map(repr, spare))
    if section == "corpus":
        advice = f"Set corpus.text_column to one of: {seen_names}." if spare else "Add it."
    elif len(spare) >= len(missing) and {"id", "head", "tail", "label", "text"}.issuperset(missing):
        example = ", ".join(f'{ours} = "{theirs}"' for ours, theirs in zip(missing, spare, strict=False))
        advice = f"Say which of {seen_names} is which under [{section}], as in columns = {{ {example} }}."
    else:
        others = f" Its other columns are {seen_names}." if spare else ""
        advice = f"Add it, or correct {section}.columns.{others}"
    return InputError(
        f"{where} has no column {missing[0]!r}. {advice} "
        f"If a table has no header, list its columns in {section}.names."
    )
