"""JSON Lines, JSON, and WRENCH's layout of JSON."""

import json
import re
from dataclasses import replace
from typing import Any

import orjson

from bootstrap.core.errors import InputError
from bootstrap.core.sources import Rows, Source
from bootstrap.corpus.files import past_limit, read_lines, read_whole

STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|([\[{])|([\]}])', re.DOTALL)


def parse_json(text: str, source: Source, line: int = 1) -> Any:
    limit = source.limits.json_depth
    if text.count("[") + text.count("{") > limit and _deeper_than(text, limit):
        raise past_limit(f"{source.path}, line {line}", "the nesting", "json_depth", limit)
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        pass
    try:
        # Python's own writer emits NaN and halves of emoji, which orjson rejects.
        value = json.loads(text.lstrip("\ufeff"), parse_constant=lambda _: None)
        return json.loads(re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(value, ensure_ascii=False)))
    except ValueError as error:
        at = line + min(getattr(error, "lineno", 1) - 1, text.rstrip().count("\n"))
        raise InputError(
            f"{source.path}, line {at}: this is not valid JSON ({getattr(error, 'msg', error)}). "
            f"Mend the line, or set {source.section}.format if the file is of another kind."
        ) from error


def _deeper_than(text: str, limit: int) -> bool:
    depth = 0
    for match in STRING_OR_BRACKET.finditer(text):
        if match.lastindex and (depth := depth + (1 if match.lastindex == 1 else -1)) > limit:
            return True
    return False


def _not_an_object(source: Source, line: int) -> InputError:
    return InputError(f'{source.path}, line {line}: a row must be an object, such as {{"text": "..."}}.')


def read_jsonl(source: Source) -> Rows:
    started = False
    for line, text in enumerate(read_lines(source), 1):
        if text.isspace():
            continue
        if not started and (text.lstrip().startswith("[") or text.strip() == "{"):
            yield from read_json(source)
            return
        started = True
        row = parse_json(text, source, line)
        if type(row) is not dict:
            raise _not_an_object(source, line)
        if row:
            yield line, row


def read_json(source: Source) -> Rows:
    """A list of rows, an object that holds one, or rows by id. A row's number stands for its line."""
    text = read_whole(source, "json_chars").rstrip()
    if re.match(r"\s*\{[^\n]*\}\s*\n\s*\{", text):
        yield from read_jsonl(source)
        return
    content = parse_json(text, source) if text else []
    if isinstance(content, dict):
        content = _rows_in(content, source)
    for number, row in enumerate(content if isinstance(content, list) else [content], 1):
        if not isinstance(row, dict | str):
            raise _not_an_object(source, number)
        if row:
            yield number, {"text": row} if isinstance(row, str) else row


def _rows_in(content: dict[str, Any], source: Source) -> list[Any]:
    if source.path.name == "label.json" and all(map(str.isdecimal, content)):
        return []  # WRENCH's list of classes, met in a folder
    values = list(content.values())
    if values and all(isinstance(value, dict) for value in values):
        if "weak_labels" in values[0]:
            return _wrench_rows(content, source)
        return [{"id": key} | row for key, row in content.items()]
    tables = [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
    return tables[0] if len(tables) == 1 and "text" not in content else [content]


def _wrench_rows(content: dict[str, Any], source: Source) -> list[dict[str, Any]]:
    """WRENCH numbers its classes, and names them in ``label.json`` beside the rows."""
    listing = replace(source, path=source.path.with_name("label.json"))
    names, split = parse_json(read_whole(listing, "json_chars"), listing), source.path.name.split(".")[0]
    rows = []
    for key, item in content.items():
        try:
            row = dict(item["data"], id=f"{split}-{key}")
            row["label"] = None if item.get("label") in (None, -1) else names[str(item["label"])]
            row["votes"] = {
                f"lf_{at:03}": names[str(v)] for at, v in enumerate(item["weak_labels"]) if v >= 0
            }
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"{source.path}, item {key}: a WRENCH item needs data, and weak_labels that "
                f"{listing.path.name} names. This one fails on {error}."
            ) from error
        if "span1" in row and "span2" in row:
            row["e1"], row["e2"] = row.pop("span1"), row.pop("span2")
        rows.append(row)
    return rows
