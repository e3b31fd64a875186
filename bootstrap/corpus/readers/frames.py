"""Rows that are already in memory: a DataFrame, or a list of dicts or texts."""

import math
from collections.abc import Iterable, Mapping
from datetime import date, time
from typing import Any

from bootstrap.core.errors import InputError
from bootstrap.core.sources import Rows
from bootstrap.corpus.columns import header_names


def plain(value: Any) -> Any:
    """A cell as JSON could hold it, so that the store gives back what functions saw."""
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, bytes):  # some writers of Parquet, and some databases, hold text this way
        return value.decode(errors="replace")
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return plain(value.tolist()) if hasattr(value, "tolist") else str(value)


def read_memory(table: Any, name: str, text_column: str) -> Rows:
    if hasattr(table, "itertuples"):
        if table.index.name is not None and table.index.name not in table.columns:
            table = table.reset_index()
        names = header_names(list(table.columns), name)
        for number, cells in enumerate(table.itertuples(index=False, name=None), 1):
            row = dict(zip(names, map(plain, cells), strict=True))
            if any(value is not None for value in row.values()):
                yield number, row
        return
    if not isinstance(table, Iterable) or isinstance(table, Mapping):
        raise InputError(f"{name} must be a path, a DataFrame or a list of rows, not {type(table).__name__}.")
    for number, item in enumerate(table, 1):
        if not isinstance(item, str | Mapping):
            if plain(item) is None:  # an empty row, as in a DataFrame
                continue
            raise InputError(
                f"{name}, row {number}: a row must be a text or a dict, not {type(item).__name__}."
            )
        yield number, {text_column: item} if isinstance(item, str) else plain(item)
