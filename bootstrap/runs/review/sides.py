"""Divides a corpus between the queues, so that they never share a text or a document."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from bootstrap.core.arrays import Bools
from bootstrap.core.hashing import draw
from bootstrap.corpus.holdout import ties_of
from bootstrap.runs.review.answers import in_queue, ties_of_answers
from bootstrap.store.records import ReviewLabel
from bootstrap.store.stored_run import StoredRun

FEWEST_DOCUMENTS = 20
"""Half of fewer would not stand for the corpus, so each then goes to the queue that reaches it first."""


class Sides:
    """A hash gives each document to one queue. Were Improve free to choose, what it left would be skewed."""

    def __init__(self, run: StoredRun) -> None:
        self._run, self._rows_with = run, defaultdict[str, list[int]](list)
        self._ties = [ties_of(x) for x in run.candidates]
        for row, ties in enumerate(self._ties):
            for tie in ties:
                self._rows_with[tie].append(row)
        homes = [ties[0] for ties in self._ties]
        self.audit: Bools = np.ones(len(homes), bool)
        self.improve: Bools = self.audit
        if len(set(homes)) >= FEWEST_DOCUMENTS:
            # No `random_seed` here: the sides must outlast a change of settings.
            self.audit = draw(homes, 0, "review") < 0.5
            self.improve = ~self._tied(self._ties_of_rows(np.flatnonzero(self.audit)))

    def apart_from_training(self, answers: Sequence[ReviewLabel]) -> Bools:
        """The rows that an audit may show."""
        gold = self._ties_of_rows(np.flatnonzero(self._run.dataset.gold >= 0))
        return ~self._tied(gold | ties_of_answers(in_queue(answers, "improve")))

    def apart_from_holdout(self, answers: Sequence[ReviewLabel]) -> Bools:
        """The rows whose labels a run may train on."""
        audited = ties_of_answers(answer for answer in answers if answer.queue == "audit")
        return ~self._tied(self._ties_of_rows(self._run.holdout.rows) | audited)

    def _ties_of_rows(self, rows: Iterable[int]) -> set[str]:
        return {tie for row in rows for tie in self._ties[row]}

    def _tied(self, ties: Iterable[str]) -> Bools:
        tied = np.zeros(len(self._ties), bool)
        tied[[row for tie in ties for row in self._rows_with.get(tie, ())]] = True
        return tied
