"""Candidates as a DataFrame, and back."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import repeat
from typing import TYPE_CHECKING, Any

import numpy as np

from bootstrap.core.candidate import Candidate
from bootstrap.core.collector import collector_paused
from bootstrap.core.errors import InputError
from bootstrap.corpus.rows import MENTION_COLUMNS, NOTHING, TAG, mention_at, strip_tags, take_span
from bootstrap.labeling.rules import is_missing

if TYPE_CHECKING:
    import pandas as pd


def to_frame(candidates: Sequence[Candidate]) -> "pd.DataFrame":
    """What a batch function is given."""
    import pandas as pd

    return pd.DataFrame(list(map(to_record, candidates)))


def to_record(x: Candidate) -> dict[str, Any]:
    record = {**x.columns, "id": x.id, "text": x.text, "doc_id": x.doc_id}
    if x.e1 and x.e2:
        record |= {"e1": x.e1.text, "e2": x.e2.text, "e1_type": x.types[0], "e2_type": x.types[1]}
        record |= {"before": x.before, "between": x.between, "after": x.after}
    return record


def to_candidates(data: Any, text_column: str = "text") -> list[Candidate]:
    """One candidate for each row, in order. A row without an id takes its index label or its place."""
    if isinstance(data, str | bytes | Mapping) or not hasattr(data, "__iter__"):
        raise InputError(f"Expected a DataFrame, or a list of texts or dicts, not a {type(data).__name__}.")
    with collector_paused():
        if hasattr(data, "iloc") and data.ndim == 2:
            candidates = list(map(_candidate, _records(data), data.index.tolist(), repeat(text_column)))
        else:
            rows = (row if isinstance(row, Candidate | Mapping) else {text_column: row} for row in data)
            candidates = [
                row if isinstance(row, Candidate) else _candidate(row, key, text_column)
                for key, row in enumerate(rows)
            ]
    if candidates and _marks_a_pair(candidates[0]):
        return [x if x.e1 else _with_mentions(x, text_column) for x in candidates]
    return candidates


def _records(frame: "pd.DataFrame") -> list[dict[str, Any]]:
    """Several times faster than ``to_dict("records")``."""
    records: list[dict[str, Any]] = [{} for _ in range(len(frame))]
    for name, column in frame.items():
        key = str(name)
        for record, value in zip(records, column.tolist(), strict=True):
            record[key] = value
    return records


def _candidate(row: Mapping[str, Any], key: object, text_column: str) -> Candidate:
    text = row.get(text_column)
    if type(text) is not str:
        if text_column not in row:
            raise InputError(
                f"Row {key!r} has no column {text_column!r}. "
                f"Set text_column to one of: {', '.join(map(str, row))}."
            )
        text = "" if is_missing(text) else str(text)
    return Candidate(str(row.get("id", key)), text, None, None, row.get("doc_id"), 0, row, NOTHING)


def _marks_a_pair(x: Candidate) -> bool:
    return bool(x.e1 or "e1_start" in x or ("e1" in x and "e2" in x) or len(TAG.findall(x.text)) == 4)


def _with_mentions(x: Candidate, text_column: str) -> Candidate:
    """Read the mentions in any form that a corpus may give them: spans, their four ends, or tags."""
    text, columns = x.text, x.columns
    cells = {
        name: list(cell) if isinstance(cell, tuple | np.ndarray) else cell
        for name in MENTION_COLUMNS
        if not is_missing(cell := columns.get(name))
    }
    try:
        spans = [take_span(cells, "e1"), take_span(cells, "e2")]
        if not any(spans) and TAG.search(text):
            text, *spans = strip_tags(text)
            columns = {**columns, text_column: text} if text_column in columns else columns
        mentions = [
            mention_at(text, span, side, cells.get(f"{side}_type"), cells.get(f"{side}_entity"))
            for side, span in zip(("e1", "e2"), spans, strict=True)
        ]
    except InputError as error:
        raise InputError(f"Row {x.id!r}: {error}") from None
    e1, e2 = sorted(mentions, key=lambda mention: mention.start)
    return replace(x, text=text, e1=e1, e2=e2, columns=columns)
