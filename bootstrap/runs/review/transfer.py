"""Answers as rows of a file, and back."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from bootstrap.core.candidate import Candidate
from bootstrap.core.dataset import copy_key
from bootstrap.core.errors import InputError
from bootstrap.core.settings.inputs import FileSettings
from bootstrap.corpus.files import suffix_of
from bootstrap.corpus.loading import open_inputs
from bootstrap.corpus.readers.delimited import FORMULA
from bootstrap.corpus.reading import content_id
from bootstrap.corpus.rows import SPAN_COLUMNS, json_cell, mention_at, take_span
from bootstrap.corpus.tables import Shape, cell_text
from bootstrap.corpus.writers import write_rows
from bootstrap.runs.outputs import inputs_of
from bootstrap.runs.review import answers as stored
from bootstrap.runs.review.answers import answer_on, as_candidate, detail, queue_of, ties_of_answers
from bootstrap.runs.rows import Row
from bootstrap.runs.workspace import Workspace
from bootstrap.store.records import ReviewLabel
from bootstrap.store.stored_run import StoredRun

_SAMPLING = ("weight", "draw", "corpus_rows")
_LABELS = Shape(
    "labels",
    ("id", "queue", "label", "text", "doc_id", *SPAN_COLUMNS, *_SAMPLING, "e1_key", "e2_key", "evidence"),
    (("id", "label"), ("text", "label")),
)


class Imported(NamedTuple):
    added: int
    changed: int
    unchanged: int
    blank: int


def label_rows(answers: Sequence[ReviewLabel]) -> Iterator[Row]:
    for answer in answers:
        x = as_candidate(answer)
        row = {"id": x.id, "queue": queue_of(answer), "label": answer.label, "text": x.text}
        more: Row = {"doc_id": x.doc_id, "weight": answer.weight}
        more |= dict(zip(("e1", "e2"), answer.spans or (), strict=False))
        more |= dict(zip(("e1_key", "e2_key"), detail(answer, "pair") or (), strict=False))
        more |= {name: detail(answer, name) or None for name in ("draw", "corpus_rows", "evidence")}
        yield row | {name: value for name, value in more.items() if value is not None}


def export_labels(workspace: Workspace, path: str | Path) -> int:
    """Write every answer, with all that another store needs to go on from them, and return how many."""
    task, path = workspace.task, Path(path).expanduser()
    if not (answers := workspace.store.labels(task.name)):
        raise InputError(f"{task.name} has no review labels in {workspace.store.name}. Check --db.")
    if suffix_of(path) == "spacy":
        raise InputError(f"{path}: write labels as .csv, .tsv, .xlsx, .jsonl or .parquet.")
    return write_rows(label_rows(answers), path, inputs_of(None, task))


def import_labels(workspace: Workspace, source: Any) -> Imported:
    """``source`` is a path, a DataFrame or a list of rows. All of its labels are stored, or none."""
    task, answers = workspace.task, workspace.store.labels(workspace.task.name)
    known, taken = {_identity(a): a for a in answers}, {answer.candidate_id for answer in answers}
    ties = {side: ties_of_answers(a for a in answers if a.queue == side) for side in ("improve", "audit")}
    reader, read, blank = _Reader(workspace), dict[tuple[str, ...], ReviewLabel](), 0
    for table in open_inputs(task, None, for_run=False).tables(_LABELS, FileSettings(), source):
        marked = suffix_of(Path(table.name)) in ("csv", "tsv")
        for line, cells in table.rows:
            row = {name: _unmarked(cell) for name, cell in cells.items()} if marked else cells
            if not cell_text(row.get("label")):
                blank += 1
                continue
            try:
                answer = reader.answer(row)
                _keep_apart(answer, ties)
                if (first := read.setdefault(_identity(answer), answer)).label != answer.label:
                    raise InputError(f"an earlier line gives this row the label {first.label!r}. Keep one.")
            except InputError as error:
                raise InputError(f"{table.where(line)}: {error}") from error
    added = [stored.unused_id(answer, taken) for key, answer in read.items() if key not in known]
    changed = [
        replace(known[key], label=answer.label, made_at=None)
        for key, answer in read.items()
        if key in known and known[key].label != answer.label
    ]
    workspace.store.add_labels(task.name, [*added, *changed])
    return Imported(len(added), len(changed), len(read) - len(added) - len(changed), blank)


def _unmarked(cell: str) -> str:
    """Without the mark that kept an exported text from becoming a formula."""
    return cell.removeprefix("'") if FORMULA.match(cell) else cell


def _identity(answer: ReviewLabel) -> tuple[str, ...]:
    """An audit may draw two copies of a text, and each then counts."""
    return queue_of(answer), copy_key(as_candidate(answer)), str(detail(answer, "draw"))


def _keep_apart(answer: ReviewLabel, ties: Mapping[str, set[str]]) -> None:
    own, other = ties_of_answers([answer]), "audit" if answer.queue == "improve" else "improve"
    if not own.isdisjoint(ties[other]):
        raise InputError(f"the queue {other} has this row's text or document already. Delete the line.")
    ties[answer.queue].update(own)


class _Reader:
    """Its errors say what is wrong; the caller adds where."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._classes = workspace, workspace.task.classes

    @cached_property
    def _run(self) -> StoredRun:
        return self._workspace.run()

    def answer(self, row: Row) -> ReviewLabel:
        queue = stored.parse_queue(cell_text(row.get("queue")) or "improve")
        label = self._classes.names[self._classes.parse(cell_text(row["label"]), where="label")]
        x = self._candidate(row)
        if queue == "improve":
            return answer_on(x, queue, label)
        weight, number, size = (_positive(row, name) for name in _SAMPLING)
        details = {"draw": int(number), "corpus_rows": int(size)} | (_fact(row) if queue != "audit" else {})
        return answer_on(x, "audit", label, weight, details)

    def _candidate(self, row: Row) -> Candidate:
        """A row without its text is looked up in the current run."""
        name, text = cell_text(row.get("id")), row.get("text")
        spans = [take_span(row, side) for side in ("e1", "e2")] if self._classes.kind == "relation" else []
        if not cell_text(text) or (name and spans == [None, None]):
            return self._run.candidates[self._run.row_of(name)]
        x = Candidate(name, str(text), doc_id=cell_text(row.get("doc_id")) or None)
        if spans:
            x.e1, x.e2 = mention_at(x.text, spans[0], "e1"), mention_at(x.text, spans[1], "e2")
            if x.e2.start < x.e1.end:
                raise InputError("e1 must end before e2 starts. Exchange them, and the label's direction.")
        x.id = name or content_id(x)
        return x


def _positive(row: Row, name: str) -> float:
    with suppress(ValueError):
        if math.isfinite(value := float(cell_text(row.get(name)))) and 0 < value < 1e12:
            return value
    raise InputError(
        f"an audit's answer needs the {name} that it was exported with, a number above 0. "
        "For labels from elsewhere, use the queue improve or the task's [gold]."
    )


def _fact(row: Row) -> dict[str, Any]:
    pair = [cell_text(row.get(name)) for name in ("e1_key", "e2_key")]
    with suppress(TypeError, ValueError):
        shown = [[doc_id and str(doc_id), str(text)] for doc_id, text in json_cell(row.get("evidence")) or ()]
        if all(pair):
            return {"pair": pair, "evidence": shown}
    raise InputError("an answer on a fact needs the e1_key, e2_key and evidence that it was exported with.")
