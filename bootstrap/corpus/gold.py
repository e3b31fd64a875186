"""Reads gold labels, given by id, by spans or as pairs, and finds the candidates that they describe."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from bootstrap.core.candidate import Candidate, Mention
from bootstrap.core.classes import BACKWARD, FORWARD, NONE
from bootstrap.core.errors import InputError
from bootstrap.core.settings.task import Task
from bootstrap.core.text import fold
from bootstrap.corpus.rows import SPAN_COLUMNS, json_cell, parse_span, take_span, turned
from bootstrap.corpus.seeds import name_key
from bootstrap.corpus.tables import Inputs, Shape, cell_text

GOLD = Shape(
    "gold",
    ("id", "label", "doc_id", "head", "tail", *SPAN_COLUMNS),
    (
        ("id", "label"),
        ("head", "tail", "label"),
        ("doc_id", "e1", "e2", "label"),
        ("doc_id", "e1_start", "e1_end", "e2_start", "e2_end", "label"),
    ),
)


class Lost(NamedTuple):
    """A gold span or pair that is no candidate."""

    key: str
    doc_id: str | None


class LabelParser:
    """The task's spelling of labels as people type them, after ``gold.rename``."""

    def __init__(self, task: Task) -> None:
        self.classes = task.classes
        self.renamed = {fold(theirs): ours for theirs, ours in task.gold.rename.items()}
        self.parsed: dict[tuple[str, bool], str] = {}

    def __call__(self, typed: str, where: str, open_direction: bool = False) -> str:
        if (typed, open_direction) not in self.parsed:
            at = self.classes.parse(self._renamed(typed), where=where, open_direction=open_direction)
            self.parsed[typed, open_direction] = self.classes.vote_names[at]
        return self.parsed[typed, open_direction]

    def _renamed(self, typed: str) -> str:
        label = fold(typed)
        way = next((way for way in (FORWARD, BACKWARD) if label.replace(" ", "").endswith(way)), "")
        stem = label[: label.rindex("(")].strip() if way else label
        known = {fold(group): group for group in self.classes.groups}
        group = self.renamed.get(stem) or known.get(stem) or self.renamed.get("*")
        if label in self.renamed or group is None:
            return self.renamed.get(label, typed)
        return group + (way if group in self.classes.directed else "")


@dataclass
class Gold:
    """Labels by row, gathered from every source. Two that disagree are an error."""

    task: Task
    candidates: Sequence[Candidate]
    swapped: set[str]
    """The ids of rows whose e1 came after their e2."""
    labels: dict[int, str] = field(default_factory=dict)
    lost: dict[Lost, str] = field(default_factory=dict)
    pairs: dict[int, set[str]] = field(default_factory=dict)
    """For a row that was labelled as a pair, that pair."""
    unknown_ids: list[str] = field(default_factory=list)
    blank: int = 0
    _origins: dict[int, str] = field(default_factory=dict)

    @cached_property
    def parse(self) -> LabelParser:
        return LabelParser(self.task)

    def row_of(self, name: str) -> int | None:
        row = bisect_left(self.candidates, name, key=lambda x: x.id)
        return row if row < len(self.candidates) and self.candidates[row].id == name else None

    def read(self, inputs: Inputs, given: Any) -> None:
        self.__dict__.pop("_by_pair", None)  # the seeds' aliases may have renamed mentions since
        for table in inputs.tables(GOLD, self.task.gold, given):
            for line, row in table.rows:
                self._add_row(row, table.where(line))
        if self.unknown_ids and not self.labels:
            raise InputError(
                f"No gold id is in the corpus: the first is {self.unknown_ids[0]}, and the corpus has ids "
                f"such as {self.candidates[0].id!r}. Set corpus.columns.id, or give gold as head,tail,label."
            )

    def add_column(self, labels: Mapping[str, str], facts: Sequence[tuple[str, Any]]) -> None:
        """``gold.column``: a row's label, or all the facts of a document, whose other pairs are ``none``."""
        where = f"the column {self.task.gold.column!r}"
        if labels:
            for row, x in enumerate(self.candidates):
                if x.id in labels:
                    self._set(row, labels[x.id], where)
        for doc_id, cell in facts:
            listed, place = json_cell(cell), f"{where} of document {doc_id!r}"
            if not isinstance(listed, list) or not all(isinstance(f, list) and len(f) == 3 for f in listed):
                raise InputError(
                    f"{place}: one label cannot describe every pair in a text. "
                    "Give the row e1 and e2, or list its facts as [head, tail, label]."
                )
            for head, tail, label in listed:
                self._add_pair(cell_text(head), cell_text(tail), cell_text(label), doc_id, place)
        for row in {row for doc_id, _ in facts for row in self._by_document.get(doc_id, ())}:
            self.labels.setdefault(row, NONE)

    def _add_row(self, row: dict[str, Any], where: str) -> None:
        typed, name, doc_id = (cell_text(row.get(key)) for key in ("label", "id", "doc_id"))
        head, tail = cell_text(row.get("head")), cell_text(row.get("tail"))
        spans = take_span(row, "e1"), take_span(row, "e2")
        if name.endswith(".0") and self.row_of(name) is None:
            name = name.removesuffix(".0")  # a column of whole numbers that was saved as decimals
        if not typed:
            self.blank += 1
        elif (at := self.row_of(name)) is not None:
            label = self.parse(typed, where)
            self._set(at, turned(label) if name in self.swapped else label, where)
        elif doc_id and any(spans):
            self._add_spans(spans, self.parse(typed, where), doc_id, where)
        elif head and tail:
            self._add_pair(head, tail, typed, doc_id or None, where)
        elif name:
            self.parse(typed, where)
            self.unknown_ids.append(f"{name!r} ({where})")
        else:
            raise InputError(f"{where}: the label has no id, pair or spans. Fill them in, or delete the row.")

    def _set(self, row: int, label: str, where: str) -> None:
        if self.labels.setdefault(row, label) != label:
            raise InputError(
                f"{where}: {self.candidates[row].id!r} is labelled {label!r}, but {self.labels[row]!r} "
                f"in {self._origins.get(row, 'the corpus')}. Keep one of them."
            )
        self._origins.setdefault(row, where)

    def _add_spans(self, typed: tuple[Any, Any], label: str, doc_id: str, where: str) -> None:
        try:
            first, second = parse_span(typed[0], "e1"), parse_span(typed[1], "e2")
        except InputError as error:
            raise InputError(f"{where}: {error}") from error
        if second < first:
            first, second, label = second, first, turned(label)
        scored = [
            (min(_overlap(first, self.candidates[row].e1), _overlap(second, self.candidates[row].e2)), -row)
            for row in self._by_document.get(doc_id, ())
        ]
        overlap, row = max(scored, default=(0, 0))
        if overlap >= self.task.gold.overlap:
            self._set(-row, label, where)
        else:
            self.lost[Lost(f"{first} {second}", doc_id)] = label

    def _add_pair(self, head: str, tail: str, typed: str, doc_id: str | None, where: str) -> None:
        """The head is named, so the direction follows from the order in which each mention has them."""
        label = self.parse(typed, where, open_direction=True).removesuffix(FORWARD).removesuffix(BACKWARD)
        head, tail, directed = name_key(head), name_key(tail), label in self.parse.classes.directed
        ways = [(FORWARD, (head, tail))] + ([(BACKWARD, (tail, head))] if head != tail else [])
        found = [(row, way) for way, pair in ways for row in self._by_pair.get((doc_id, *pair), ())]
        key = "\t".join(sorted((head, tail)))
        for row, way in found:
            if doc_id is None:
                self.pairs.setdefault(row, set()).add(key)
            self._set(row, label + way if directed else label, where)
        if not found:
            self.lost[Lost(key, doc_id)] = label

    @cached_property
    def _by_document(self) -> dict[str | None, list[int]]:
        rows = defaultdict(list)
        for row, x in enumerate(self.candidates):
            rows[x.doc_id].append(row)
        return rows

    @cached_property
    def _by_pair(self) -> dict[tuple[str | None, str, str], list[int]]:
        rows = defaultdict(list)
        for row, x in enumerate(self.candidates):
            for key in {(doc, a, b) for a in _names(x.e1) for b in _names(x.e2) for doc in (None, x.doc_id)}:
                rows[key].append(row)
        return rows

    def notes(self) -> Iterator[str]:
        if self.blank:
            yield f"{self.blank:,} gold rows have no label, and stay unlabelled."
        if self.unknown_ids:
            yield f"{len(self.unknown_ids):,} gold ids are not in the corpus, such as {self.unknown_ids[0]}."
        if self.lost:
            yield f"{len(self.lost):,} gold pairs match no candidate. True ones count as lost recall."


def _names(mention: Mention | None) -> list[str]:
    return [name_key(name) for name in (mention.text, mention.entity) if name] if mention else []


def _overlap(span: tuple[int, int], mention: Mention | None) -> float:
    if mention is None:
        return 0
    start, end = mention.source or (mention.start, mention.end)
    return (min(end, span[1]) - max(start, span[0])) / (max(end, span[1]) - min(start, span[0]))
