"""Stored answers, and the rows that they belong to in a corpus that may have changed."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, Literal, get_args

import numpy as np

from bootstrap.core.arrays import Bools, Floats
from bootstrap.core.candidate import Candidate, Mention
from bootstrap.core.dataset import copy_key
from bootstrap.core.errors import InputError, suggest
from bootstrap.core.hashing import draw
from bootstrap.core.text import fold
from bootstrap.corpus.holdout import Reviewed, ties_of
from bootstrap.evaluation.metrics import effective_size
from bootstrap.store.records import Queue, ReviewLabel

QueueName = Literal["improve", "audit", "audit-facts"]
QUEUES: tuple[QueueName, ...] = get_args(QueueName)
AGAIN = "\u2032"
"""Added to an id that the store has an answer for already."""
BY_LOT = 0.3


def parse_queue(typed: str) -> QueueName:
    for queue in QUEUES:
        if fold(typed) == queue:
            return queue
    raise InputError(f"There is no queue {typed!r}. {suggest(typed, QUEUES)}")


def detail(answer: ReviewLabel, name: str) -> Any:
    """Any answer may have ``doc_id``. An audit's has its ``draw`` and the ``corpus_rows`` of that time.

    An answer on a fact has the ``pair`` of its mentions' keys, and the ``evidence`` that was shown
    with its own text, as ``[doc_id, text]``.
    """
    return (answer.details or {}).get(name)


def queue_of(answer: ReviewLabel) -> QueueName:
    return "audit-facts" if detail(answer, "pair") else answer.queue


def in_queue(answers: Iterable[ReviewLabel], queue: QueueName) -> list[ReviewLabel]:
    """An audit's are in the order of their draws, which a correction does not change."""
    return sorted((a for a in answers if queue_of(a) == queue), key=lambda a: detail(a, "draw") or 0)


def answer_on(
    x: Candidate, queue: Queue, label: str, weight: float | None = None, details: dict[str, Any] | None = None
) -> ReviewLabel:
    spans = [[mention.start, mention.end] for mention in (x.e1, x.e2) if mention] or None
    return ReviewLabel(x.id, queue, label, x.text, spans, weight, {"doc_id": x.doc_id} | (details or {}))


def unused_id(answer: ReviewLabel, taken: set[str]) -> ReviewLabel:
    """The store keeps one answer for an id, which a fact or a row that has since gone may hold already."""
    name = answer.candidate_id
    while name in taken:
        name += AGAIN
    taken.add(name)
    return replace(answer, candidate_id=name)


def as_candidate(answer: ReviewLabel) -> Candidate:
    mentions = [Mention(answer.text[start:end], start, end) for start, end in answer.spans or ()]
    e1, e2 = mentions or (None, None)
    return Candidate(answer.candidate_id.rstrip(AGAIN), answer.text, e1, e2, detail(answer, "doc_id"))


def ties_of_answers(answers: Iterable[ReviewLabel]) -> set[str]:
    """The documents and texts that were shown, none of which the other queue may show."""
    shown = []
    for answer in answers:
        shown.append(as_candidate(answer))
        shown += [Candidate("", text, doc_id=doc_id) for doc_id, text in detail(answer, "evidence") or ()]
    return {tie for x in shown for tie in ties_of(x)}


def find_rows(answers: Sequence[ReviewLabel], candidates: Sequence[Candidate]) -> list[int | None]:
    """Each answer's row: that with its id if it still has the same text and mentions, else one that has."""
    wanted = list(map(as_candidate, answers))
    keys, rows = list(map(copy_key, wanted)), list[int | None]()
    for x, key in zip(wanted, keys, strict=True):
        row = bisect_left(candidates, x.id, key=lambda other: other.id)
        same = row < len(candidates) and candidates[row].id == x.id and copy_key(candidates[row]) == key
        rows.append(row if same else None)
    if not (moved := {key for key, row in zip(keys, rows, strict=True) if row is None}):
        return rows
    free, taken = defaultdict(list), set(rows)
    for row, x in enumerate(candidates):
        if row not in taken and (key := copy_key(x)) in moved:
            free[key].append(row)
    for at, x in enumerate(wanted):
        if rows[at] is None and (copies := free[keys[at]]):
            rows[at] = row = min(copies, key=lambda row: candidates[row].doc_id != x.doc_id)
            copies.remove(row)
    return rows


def asked_at_random(candidates: Sequence[Candidate]) -> Bools:
    """Which rows Improve asks about only by lot, so that a text task's label model gets a fair sample."""
    texts = np.array([x.e1 is None for x in candidates], bool)
    return np.asarray(texts & (draw((fold(x.text) for x in candidates), 0, "improve") < BY_LOT))


def audit_weights(answers: Sequence[ReviewLabel]) -> Floats:
    """How many rows each of an audit's answers stands for, given in the order of their draws.

    An answer's own ``weight`` is one over the chance that its draw had of picking it. So each draw gives
    an estimate for the corpus, with the earlier answers standing for themselves, and these weights
    average the estimates (Des Raj's estimator). That holds after any number of draws, from any runs.
    """
    drawn = np.array([answer.weight or 1.0 for answer in answers])
    return np.asarray((drawn + np.arange(len(answers))[::-1]) / max(len(answers), 1))


def for_run(answers: Sequence[ReviewLabel], candidates: Sequence[Candidate]) -> Reviewed:
    """Improve's answers as training gold, and Audit's as holdout. Those on facts label no single row."""
    taught, audited = in_queue(answers, "improve"), in_queue(answers, "audit")
    weights = audit_weights(audited)
    if audited:
        # Beside a holdout of gold, whose rows weigh 1, the audit counts by how much it tells.
        weights = weights * effective_size(weights) / weights.sum()
    rows = find_rows([*audited, *taught], candidates)
    held = {row: at for at, row in enumerate(rows[: len(audited)]) if row is not None}
    gold = {row: a.label for row, a in zip(rows[len(audited) :], taught, strict=True) if row is not None}
    by_lot = asked_at_random([candidates[row] for row in gold])
    return Reviewed(
        gold=gold,
        picked=tuple(row for row, fair in zip(gold, by_lot, strict=True) if not fair),
        holdout={row: audited[at].label for row, at in held.items()},
        weights={row: float(weights[at]) for row, at in held.items()},
        unmatched=rows.count(None),
    )
