"""Asks a run's review queues for questions, and stores the answers."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from threading import RLock
from typing import Any, NamedTuple

import numpy as np

from bootstrap.core.arrays import Bools
from bootstrap.core.errors import InputError
from bootstrap.evaluation.audit import Audit
from bootstrap.evaluation.metrics import Record
from bootstrap.runs.review.answers import QueueName, answer_on, find_rows, in_queue, queue_of, unused_id
from bootstrap.runs.review.audit import Sampler, measure_audit
from bootstrap.runs.review.improve import Teacher
from bootstrap.runs.review.questions import Question, question
from bootstrap.runs.review.sides import Sides
from bootstrap.runs.review.units import Pairs, ReviewRows, pair_of
from bootstrap.store.records import ReviewLabel
from bootstrap.store.store import Store
from bootstrap.store.stored_run import StoredRun


class Standing(Record):
    """A queue as it is now."""

    run: int
    queue: QueueName
    answers: int
    audit: Audit | None
    """What an audit's answers measure."""
    questions: tuple[Question, ...]


class _Draw(NamedTuple):
    rows: list[int]
    weight: float


class Queues:
    """Keeps no answers itself, so that any number of terminals and pages can share a store."""

    def __init__(self, store: Store, run: StoredRun) -> None:
        self.run, self._store, self._task, self._lock = run, store, run.task.name, RLock()
        self._samplers: dict[QueueName, Sampler] = {}

    def standing(self, queue: QueueName, count: int = 1, skip: Collection[str] = ()) -> Standing:
        """With the next ``count`` questions, but for the ids in ``skip``."""
        if skip and queue != "improve":
            raise InputError("An audit skips no row: leaving out the hard ones would flatter the run.")
        with self._lock:
            answers = self._store.labels(self._task)
            own = in_queue(answers, queue)
            questions = (asked for asked in self._questions(queue, answers) if asked.id not in skip)
            return Standing(
                run=self.run.id,
                queue=queue,
                answers=len(own),
                audit=measure_audit(self._units(queue), own) if queue != "improve" and own else None,
                questions=tuple(islice(questions, count)),
            )

    def answer(self, queue: QueueName, labels: Mapping[str, str]) -> None:
        """Store a label for each question's id, all or none. A second answer replaces the first."""
        classes, names = self.run.classes, self.run.classes.names
        given = {
            self.run.row_of(name): names[classes.parse(label, where=f"The answer to {name!r}")]
            for name, label in labels.items()
        }
        with self._lock:
            answers = self._store.labels(self._task)
            own = in_queue(answers, queue)
            earlier = dict(zip(find_rows(own, self.run.candidates), own, strict=True))
            new = {row: label for row, label in given.items() if row not in earlier}
            made = self._taught(new, answers) if queue == "improve" else self._audited(queue, new, answers)
            taken = {answer.candidate_id for answer in answers}
            stored = [unused_id(answer, taken) for answer in made]
            stored += [
                replace(earlier[row], label=label, made_at=None)
                for row, label in given.items()
                if row in earlier and earlier[row].label != label
            ]
            self._store.add_labels(self._task, stored)

    def undo(self, queue: QueueName) -> ReviewLabel | None:
        """Take back the queue's latest answer, and return it."""
        with self._lock:
            own = [answer for answer in self._store.labels(self._task) if queue_of(answer) == queue]
            if not own:
                return None
            self._store.remove_label(self._task, own[-1].candidate_id)
            return own[-1]

    @cached_property
    def _sides(self) -> Sides:
        return Sides(self.run)

    @cached_property
    def _teacher(self) -> Teacher:
        dataset = self.run.dataset
        rows = np.flatnonzero(self._sides.improve & self._sides.apart_from_holdout([]))
        originals, first = np.unique(dataset.original[rows], return_index=True)
        return Teacher(self.run, rows[first[~np.isin(originals, dataset.original[dataset.given >= 0])]])

    @cached_property
    def _rows(self) -> ReviewRows:
        return ReviewRows(self.run)

    @cached_property
    def _pairs(self) -> Pairs:
        return Pairs(self._rows)

    def _units(self, queue: QueueName) -> ReviewRows | Pairs:
        return self._pairs if queue == "audit-facts" else self._rows

    def _questions(self, queue: QueueName, answers: Sequence[ReviewLabel]) -> Iterator[Question]:
        classes, candidates, dataset = self.run.classes, self.run.candidates, self.run.dataset
        if queue != "improve":
            for drawn in self._draws(queue, answers):
                yield question(classes, [candidates[row] for row in drawn.rows])
            return
        done = [row for row in find_rows(in_queue(answers, queue), candidates) if row is not None]
        open_rows = self._sides.apart_from_holdout(answers)
        open_rows &= ~np.isin(dataset.original, dataset.original[done])
        for row in self._teacher.order():
            if open_rows[row]:
                yield question(classes, [candidates[row]], self._teacher.reason(row))

    def _draws(self, queue: QueueName, answers: Sequence[ReviewLabel]) -> Iterator[_Draw]:
        units, own = self._units(queue), in_queue(answers, queue)
        if queue not in self._samplers:
            self._samplers[queue] = Sampler(units)
        showable: Bools = self._sides.apart_from_training(answers)
        open_units = units.within(self._sides.audit, showable)
        open_units[[unit for unit in units.find(own) if unit is not None]] = False
        for unit, weight in self._samplers[queue].draws(open_units, len(own)):
            yield _Draw(units.shown(unit, showable), round(weight, 4))  # Digits that a spreadsheet keeps.

    def _taught(self, labels: Mapping[int, str], answers: Sequence[ReviewLabel]) -> Iterator[ReviewLabel]:
        """Any row may be taught that is no part of the holdout, also one that the queue did not offer."""
        allowed = self._sides.apart_from_holdout(answers)
        for row, label in labels.items():
            if not allowed[row]:
                raise InputError(
                    f"The row {self.run.candidates[row].id!r} shares its text or document with the holdout "
                    "or an audit, so it cannot be trained on. Answer the rows that the queue offers."
                )
            yield answer_on(self.run.candidates[row], "improve", label)

    def _audited(
        self, queue: QueueName, labels: Mapping[int, str], answers: Sequence[ReviewLabel]
    ) -> Iterator[ReviewLabel]:
        candidates, made = self.run.candidates, len(in_queue(answers, queue))
        draws = list(islice(self._draws(queue, answers), len(labels)))
        if strays := sorted(labels.keys() - {drawn.rows[0] for drawn in draws}):
            raise InputError(
                f"The row {candidates[strays[0]].id!r} is not the audit's next. The sample is random only "
                "if none is left out: ask for the queue again, and answer from its start."
            )
        for number, ((row, *others), weight) in enumerate(draws, made + 1):
            details: dict[str, Any] = {"draw": number, "corpus_rows": len(candidates)}
            if queue == "audit-facts":
                details["pair"] = list(pair_of(candidates[row]))
                details["evidence"] = [[candidates[other].doc_id, candidates[other].text] for other in others]
            yield answer_on(candidates[row], "audit", labels[row], weight, details)
