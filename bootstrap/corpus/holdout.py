"""Splits the gold into training labels and the holdout, without looking at any label."""

import re
import sqlite3
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np

from bootstrap.core.arrays import ABSTAIN, Ints
from bootstrap.core.candidate import Candidate
from bootstrap.core.classes import NONE
from bootstrap.core.dataset import Holdout, copy_key
from bootstrap.core.errors import InputError
from bootstrap.core.hashing import draw
from bootstrap.core.settings.task import Task
from bootstrap.core.text import counted, fold
from bootstrap.corpus.gold import Gold
from bootstrap.corpus.tables import cell_text

READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE}
UNREPEATABLE = {"random", "randomblob"}


class Reviewed(NamedTuple):
    """Labels from the review queues, by row."""

    gold: Mapping[int, str] = {}
    picked: tuple[int, ...] = ()
    """The rows of ``gold`` that were chosen for being hard."""
    holdout: Mapping[int, str] = {}
    weights: Mapping[int, float] = {}
    unmatched: int = 0
    """How many more there are, whose row is not in the corpus."""


def split_gold(gold: Gold, reviewed: Reviewed, notes: list[str]) -> tuple[Ints, Holdout]:
    """Each row's training label or -1, and the holdout. Reviewed labels outrank those of the files."""
    task, candidates, rows = gold.task, gold.candidates, sorted(gold.labels)

    def ties(row: int) -> list[str]:
        # The mentions of one gold pair share its label, so they would give it away to each other.
        return ties_of(candidates[row]) + [f"pair {pair}" for pair in gold.pairs.get(row, ())]

    if task.gold.holdout_query is None:
        chosen = _choose_groups(list(map(ties, rows)), task.gold.holdout_fraction, task.random_seed)
        sides = {candidates[row].doc_id: out for row, out in zip(rows, chosen, strict=True)}
        if len(set(chosen)) == 1 and 0 < task.gold.holdout_fraction < 1:
            notes.append(
                f"{'All' if chosen[0] else 'None'} of the gold is held out, as a document's rows and copies "
                "of a text go to one side. Label rows from more documents."
            )
    else:
        ids = _query_ids(task, task.gold.holdout_query, candidates)
        chosen = [candidates[row].id in ids for row in rows]
        sides = {x.doc_id: True for x in candidates if x.id in ids}
        if not any(chosen):
            notes.append("gold.holdout_query selects no labelled row, so nothing is held out.")
    held = {row: gold.labels[row] for row, out in zip(rows, chosen, strict=True) if out}
    missed = _count_missed(gold, sides)
    audited, taught = (
        {row: label for row, label in side.items() if label in task.classes.names}
        for side in (reviewed.holdout, reviewed.gold)
    )
    if unused := reviewed.unmatched + len(reviewed.holdout) + len(reviewed.gold) - len(audited) - len(taught):
        notes.append(f"{unused:,} reviewed labels are unused: their row or class is no longer in the task.")
    held |= audited
    training = {row: label for row, label in (gold.labels | taught).items() if row not in held}

    if audited or taught or task.gold.holdout_query is not None:
        taken = {tie for row in held for tie in ties(row)}
        if leaks := [row for row in training if not taken.isdisjoint(ties(row))]:
            notes.append(
                f"Unused: {counted(len(leaks), 'label')} whose document or text is also in the holdout."
            )
            for row in leaks:
                del training[row]

    notes += _training_notes(task, candidates, training)
    places = {name: at for at, name in enumerate(task.classes.names)}
    labels = np.full(len(candidates), ABSTAIN)
    labels[list(training)] = [places[label] for label in training.values()]
    out = sorted(held)
    weights = np.array([reviewed.weights.get(row, 1.0) for row in out]) if reviewed.weights else None
    return labels, Holdout(np.array(out, int), np.array([places[held[r]] for r in out], int), weights, missed)


def _training_notes(task: Task, candidates: Sequence[Candidate], labels: Mapping[int, str]) -> Iterator[str]:
    if task.kind == "relation" and labels and NONE not in labels.values():
        yield (
            "No gold row to train on is none, so the gold cannot show where a relation ends. "
            "Add rows labelled none, or give these pairs as seeds."
        )
    first: dict[str, int] = {}
    for row in sorted(labels):
        x = candidates[row]
        other = first.setdefault(copy_key(x), row)
        if labels[other] != labels[row]:
            yield (
                f"Copies of a text differ in their gold, such as {candidates[other].id!r} ({labels[other]}) "
                f"and {x.id!r} ({labels[row]}). The model learns only the first. Make them agree."
            )
            return


def ties_of(x: Candidate) -> list[str]:
    """Rows that share any of these belong on one side."""
    return ([] if x.doc_id is None else [f"document {x.doc_id}"]) + [f"text {fold(x.text)}"]


def _count_missed(gold: Gold, sides: Mapping[str | None, bool]) -> int:
    """Lost facts follow their document, or else their own hash. They never move the other rows' split."""
    task, lost = gold.task, [item for item, label in gold.lost.items() if label != NONE]
    share = task.gold.holdout_fraction if task.gold.holdout_query is None else 0
    drawn = draw((item.doc_id or item.key for item in lost), task.random_seed, "holdout") < share
    return sum(
        bool(out if item.doc_id is None else sides.get(item.doc_id, out))
        for item, out in zip(lost, drawn, strict=True)
    )


def _choose_groups(ties: Sequence[Sequence[str]], fraction: float, random_seed: int) -> list[bool]:
    """Take whole groups, in the order of their hashes, until the fraction is reached."""
    parent: dict[str, str] = {}

    def root(tie: str) -> str:
        while (above := parent.get(tie, tie)) != tie:
            parent[tie] = parent.get(above, above)
            tie = parent[tie]
        return tie

    for item in ties:
        first, *others = sorted(map(root, item))
        parent.update((other, first) for other in others if other != first)
    groups = [root(item[0]) for item in ties]
    sizes, room, chosen = Counter(groups), fraction * len(ties), set()
    for _, group in sorted(zip(draw(sizes, random_seed, "holdout").tolist(), sizes, strict=True)):
        if sizes[group] / 2 <= room:
            chosen.add(group)
            room -= sizes[group]
    return [group in chosen for group in groups]


def _sql_type(ids: Iterable[str | None]) -> str:
    """Ids that are all plain whole numbers compare as numbers: as text, 100 would be less than 30."""
    whole = re.compile(r"0|-?[1-9][0-9]{0,17}").fullmatch
    return "INTEGER" if all(name is None or whole(name) for name in ids) else "TEXT"


def _query_ids(task: Task, query: str, candidates: Sequence[Candidate]) -> set[str]:
    """Run the query on a copy of the candidates in memory, which it may only read."""
    with closing(sqlite3.connect(":memory:")) as database:
        of_id, of_doc = _sql_type(x.id for x in candidates), _sql_type(x.doc_id for x in candidates)
        database.execute(
            f"CREATE TABLE candidates (id {of_id}, doc_id {of_doc}, text TEXT, e1 TEXT, e2 TEXT)"
        )
        rows = ((x.id, x.doc_id, x.text, x.e1 and x.e1.text, x.e2 and x.e2.text) for x in candidates)
        database.executemany("INSERT INTO candidates VALUES (?, ?, ?, ?, ?)", rows)
        deadline = time.monotonic() + task.limits.query_seconds
        database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, min(8 * task.limits.document_chars + 4096, 10**9))
        database.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
        database.set_authorizer(
            lambda action, _, name, *__: (
                sqlite3.SQLITE_OK if action in READING and name not in UNREPEATABLE else sqlite3.SQLITE_DENY
            )
        )
        known, ids = {x.id for x in candidates}, set()
        try:
            for value, *_ in database.execute(query):
                if (name := cell_text(value)) not in known:
                    raise InputError(
                        f"gold.holdout_query returns {name[:40]!r}, which is no id. Select id first."
                    )
                ids.add(name)
        except sqlite3.Error as error:
            cause = "it ran past limits.query_seconds" if time.monotonic() > deadline else error
            raise InputError(
                f"gold.holdout_query failed: {cause}. Write one SELECT of ids, without random(), "
                "from the table candidates (id, doc_id, text, e1, e2)."
            ) from error
    return ids
