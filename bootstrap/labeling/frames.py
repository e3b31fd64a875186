"""Candidates as a DataFrame, and back."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from bootstrap.core.candidate import Candidate, Mention
from bootstrap.core.collector import collector_paused
from bootstrap.core.errors import InputError
from bootstrap.labeling.rules import is_missing

if TYPE_CHECKING:
    import pandas as pd

_NO_VOTES: Mapping[str, str] = {}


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
            keyed = zip(data.index.tolist(), _records(data), strict=True)
            return [_candidate(row, key, text_column) for key, row in keyed]
        return [
            row
            if isinstance(row, Candidate)
            else _candidate(row if isinstance(row, Mapping) else {text_column: row}, key, text_column)
            for key, row in enumerate(data)
        ]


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
    x = Candidate(str(row.get("id", key)), text, None, None, row.get("doc_id"), 0, row, _NO_VOTES)
    if "e1" in row and "e2" in row:
        x.e1, x.e2 = sorted((_mention(x, "e1"), _mention(x, "e2")), key=lambda mention: mention.start)
    return x


def _mention(x: Candidate, name: str) -> Mention:
    try:
        start, end = map(int, x[name])
    except (TypeError, ValueError):
        start = end = 0
    if isinstance(x[name], str) or not 0 <= start < end <= len(x.text):
        raise InputError(f"Row {x.id!r}: {name} must be [start, end] within its text, not {x[name]!r}.")
    kind = x.columns.get(f"{name}_type")
    return Mention(x.text[start:end], start, end, None if is_missing(kind) else str(kind))
