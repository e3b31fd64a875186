"""Turns one corpus row into a candidate, or into a document whose candidates are yet to be found."""

import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import orjson

from bootstrap.core.candidate import Candidate, Mention
from bootstrap.core.classes import BACKWARD, FORWARD
from bootstrap.core.errors import InputError
from bootstrap.core.settings.task import Task
from bootstrap.corpus.files import past_limit
from bootstrap.corpus.tables import Shape, cell_text

SPAN_COLUMNS = tuple(side + part for side in ("e1", "e2") for part in ("", "_start", "_end"))
MENTION_COLUMNS = (*SPAN_COLUMNS, "e1_type", "e2_type", "e1_entity", "e2_entity", "mentions")
CORPUS = Shape("corpus", ("text", "id", "doc_id", "votes", *MENTION_COLUMNS), (("text",),))
NOTHING: Mapping[str, Any] = {}
"""Shared, as a million empty dicts would cost more than the ids."""

TAG = re.compile(r"<(/?)(e[12])>", re.IGNORECASE)
SPAN = re.compile(r"[\[(]?\s*(\d{1,12})(?:\.0+)?\s*[,;:\s-]\s*(\d{1,12})(?:\.0+)?\s*[\])]?")
UNSTORABLE = re.compile("[\0\ud800-\udfff]")


@dataclass(slots=True)
class Document:
    """``mentions`` is None where they are to be found."""

    id: str
    text: str
    doc_id: str | None
    columns: Mapping[str, Any]
    votes: Mapping[str, str]
    mentions: list[Mention] | None


Item = Candidate | Document
Texts = TypeVar("Texts", bound=Item)


def batches(items: Iterable[Texts], chars: int, rows: int | None = None) -> Iterator[list[Texts]]:
    """The items in order, in lists that end on reaching so many characters or rows."""
    batch, size = [], 0
    for item in items:
        batch.append(item)
        if (size := size + len(item.text)) >= chars or len(batch) == rows:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


class RowParser:
    """Its errors say what is wrong; the caller adds where."""

    def __init__(self, task: Task) -> None:
        self.task, self.classes = task, task.classes
        self.relation, self.limit = task.kind == "relation", task.limits.document_chars
        self.swapped = False
        """Whether the last row's ``e1`` came after its ``e2``."""
        self._labels: dict[str, str] = {}

    def parse(self, row: dict[str, Any]) -> Item:
        """Takes the row's own columns out of it. The id is empty where the row has none."""
        text, name, doc_id = row.pop("text"), row.pop("id", None), row.pop("doc_id", None)
        if type(text) is not str:
            if isinstance(text, list | dict):
                raise InputError(f"the text is a {type(text).__name__}. Join it into one string.")
            text = cell_text(text)
        if len(text) > self.limit:
            raise past_limit("text", "its length", "document_chars", self.limit)
        if "\0" in text or not text.isascii():
            text = UNSTORABLE.sub("\ufffd", text)
        name = name.strip() if type(name) is str else _id(name)
        doc_id = None if doc_id is None else sys.intern(_id(doc_id)) or None
        votes = self._votes(row.pop("votes")) if "votes" in row else NOTHING
        if not self.relation:
            return Candidate(name, _composed(text), None, None, doc_id, 0, dict(row) or NOTHING, votes)

        first, second, listed = take_span(row, "e1"), take_span(row, "e2"), row.pop("mentions", None)
        if first is None and second is None and TAG.search(text):
            text, first, second = strip_tags(text)
        if first is None and second is None:
            mentions = None if listed in (None, "") else _listed_mentions(text, listed)
            columns = {key: value for key, value in row.items() if key not in MENTION_COLUMNS}
            return Document(name, text, doc_id, columns or NOTHING, votes, mentions)
        e1 = mention_at(text, first, "e1", row.pop("e1_type", None), row.pop("e1_entity", None))
        e2 = mention_at(text, second, "e2", row.pop("e2_type", None), row.pop("e2_entity", None))
        self.swapped = e2.start < e1.start
        if self.swapped:
            e1, e2, votes = e2, e1, {function: turned(label) for function, label in votes.items()}
        if e2.start < e1.end:
            raise InputError(f"the mentions {e1.text!r} and {e2.text!r} overlap. Give two separate spans.")
        if not text.isascii() and not unicodedata.is_normalized("NFC", text):
            text, (e1, e2) = _composed(text), _in_composed(text, [e1, e2])
        return Candidate(name, text, e1, e2, doc_id, 0, dict(row) or NOTHING, votes)

    def _votes(self, cell: Any) -> Mapping[str, str]:
        votes = json_cell(cell)
        if not votes:
            return NOTHING
        if not isinstance(votes, dict):
            raise InputError(
                f'votes is {str(cell)[:40]!r}, not labels by function, such as {{"rule": "spam"}}. '
                'If the column means something else, rename it, or set corpus.columns.votes = "".'
            )
        return {
            sys.intern(name): self._label(name, v) for name, v in votes.items() if v not in (None, "", -1)
        }

    def _label(self, function: str, vote: Any) -> str:
        if (typed := cell_text(vote)) not in self._labels:
            at = self.classes.parse(typed, where=f"the vote of {function!r}", open_direction=True)
            self._labels[typed] = self.classes.vote_names[at]
        return self._labels[typed]


def turned(label: str) -> str:
    """The same label with e1 and e2 exchanged."""
    for one, other in (FORWARD, BACKWARD), (BACKWARD, FORWARD):
        if label.endswith(one):
            return label.removesuffix(one) + other
    return label


def json_cell(cell: Any) -> Any:
    """A table's cell may hold a list or object as JSON text."""
    try:
        return orjson.loads(cell) if isinstance(cell, str) else cell
    except orjson.JSONDecodeError:
        return cell.strip()


def take_span(row: dict[str, Any], side: str) -> Any:
    """A span from one column, or from two, or None."""
    span = row.pop(side, None)
    if type(span) is list:
        return span
    ends = [cell_text(row.pop(f"{side}_start", None)), cell_text(row.pop(f"{side}_end", None))]
    return ends if any(ends) else span if cell_text(span) else None


def parse_span(span: Any, side: str) -> tuple[int, int]:
    if span is None:
        raise InputError(f"{side} is missing. Give both mentions, or neither to have them found.")
    typed = ",".join(map(cell_text, span)) if isinstance(span, list) else cell_text(span)
    if not (match := SPAN.fullmatch(typed)):
        raise InputError(f"{side} is {str(span)[:40]!r}. Give it as [start, end], in characters from 0.")
    return int(match[1]), int(match[2])


def mention_at(text: str, span: Any, side: str, kind: Any = None, entity: Any = None) -> Mention:
    if type(span) is list and len(span) == 2 and type(span[0]) is type(span[1]) is int:
        start, end = span
    else:
        start, end = parse_span(span, side)
    if not 0 <= start < end <= len(text):
        raise InputError(
            f"{side} = [{start}, {end}] is not a span of its text, which has {len(text)} characters. "
            "Count characters from 0, and end after the mention's last one."
        )
    if (words := text[start:end]).isspace():
        raise InputError(f"{side} = [{start}, {end}] holds only space. Count characters from 0.")
    kind = None if kind is None else sys.intern(cell_text(kind)) or None
    return Mention(words, start, end, kind, None if entity is None else cell_text(entity) or None)


def strip_tags(tagged: str) -> tuple[str, list[int], list[int]]:
    """The text without its ``<e1>`` and ``<e2>`` tags, and the spans that they marked."""
    places, removed, tags = {}, 0, list(TAG.finditer(tagged))
    for tag in tags:
        places[tag[0].lower()] = tag.start() - removed
        removed += len(tag[0])
    if len(tags) != 4 or len(places) != 4:
        raise InputError("the tags are incomplete or repeated. Mark one <e1>...</e1> and one <e2>...</e2>.")
    text, spans = TAG.sub("", tagged), []
    for side in "e1", "e2":
        start, end = places[f"<{side}>"], places[f"</{side}>"]
        inner = text[start:end]
        spans.append([end - len(inner.lstrip()), start + len(inner.rstrip())] if inner else [start, end])
    return text, spans[0], spans[1]


def _listed_mentions(text: str, cell: Any) -> list[Mention]:
    listed = json_cell(cell)
    if not isinstance(listed, list) or not all(isinstance(item, list) for item in listed):
        raise InputError("mentions must be a list of [start, end, type, name]; the last two are optional.")
    return [mention_at(text, item[:2], "a mention", *item[2:4]) for item in listed]


def _id(value: Any) -> str:
    if isinstance(value, list | dict) or (isinstance(value, float) and abs(value) > 2**53):
        raise InputError(f"{str(value)[:40]} cannot be an id. Write ids as text.")
    return cell_text(value)


def _composed(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def cuts_a_word(text: str, mention: Mention) -> bool:
    """The usual sign of offsets that were counted in another way."""
    pairs = text[max(mention.start - 1, 0) : mention.start + 1], text[mention.end - 1 : mention.end + 1]
    return mention.text != mention.text.strip() or any(
        len(p) == 2 and p.isalpha() and p < "\u0e00" for p in pairs
    )


def _in_composed(text: str, mentions: list[Mention]) -> list[Mention]:
    """Spans may count a decomposed accent or not. The reading that gives whole words is the one meant."""
    composed, moved = _composed(text), []
    for mention in mentions:
        start, end = len(_composed(text[: mention.start])), len(_composed(text[: mention.end]))
        moved.append(mention._replace(text=composed[start:end], start=start, end=end, source=mention[1:3]))
    if mentions[-1].end > len(composed):
        return moved
    unmoved = [mention._replace(text=composed[mention.start : mention.end]) for mention in mentions]
    return min(moved, unmoved, key=lambda reading: sum(cuts_a_word(composed, mention) for mention in reading))
