"""What an audit samples, a run's rows or its pairs, with what the run says of each."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from bootstrap.core.arrays import Bools, Floats, Ints
from bootstrap.core.candidate import Candidate
from bootstrap.core.errors import InputError
from bootstrap.core.hashing import draw
from bootstrap.core.text import fold
from bootstrap.corpus.rows import turned
from bootstrap.evaluation.result import confidence
from bootstrap.runs.review.answers import detail, find_rows
from bootstrap.store.records import ReviewLabel
from bootstrap.store.stored_run import StoredRun

EVIDENCE = 5
"""The most sentences shown for a fact."""
Pair = tuple[str, str]


class ReviewRows:
    """Holdout rows are labelled here as the others are, with their votes, since they stand for those."""

    def __init__(self, run: StoredRun) -> None:
        self.run, given = run, run.dataset.given
        self.probabilities: Floats = run.iteration.probabilities.copy()
        self.probabilities[given >= 0] = np.eye(len(run.classes.names))[given[given >= 0]]
        self.said: Ints = run.classes.decide(self.probabilities, run.iteration.cutoff)
        self.confidence: Floats = confidence(run.classes, self.probabilities)

    @cached_property
    def names(self) -> list[str]:
        return [x.id for x in self.run.candidates]

    def within(self, side: Bools, showable: Bools) -> Bools:
        return side & showable

    def shown(self, unit: int, showable: Bools) -> list[int]:
        return [unit]

    def find(self, answers: Sequence[ReviewLabel]) -> list[int | None]:
        return find_rows(answers, self.run.candidates)

    def label_of(self, answer: ReviewLabel) -> str:
        return answer.label

    def document(self, unit: int) -> str | None:
        return self.run.candidates[unit].doc_id


class Pairs:
    """The pairs of which the run was told nothing, each with the label of its likeliest mention.

    A pair's e1 is the mention whose key sorts first.
    """

    def __init__(self, rows: ReviewRows) -> None:
        run, names = rows.run, rows.run.classes.names
        if run.classes.kind != "relation":
            raise InputError(f"Facts are pairs, and {run.task.name!r} is a text task. Use the queue audit.")
        self.run = run
        keys, mentions = list(map(pair_of, run.candidates)), defaultdict[Pair, list[int]](list)
        for row in np.argsort(-rows.confidence, kind="stable").tolist():
            mentions[_ordered(keys[row])].append(row)
        for row in np.flatnonzero(run.dataset.given >= 0).tolist():
            mentions.pop(_ordered(keys[row]), None)
        self._units = {pair: unit for unit, pair in enumerate(mentions)}
        self._mentions = list(mentions.values())
        best = [found[0] for found in self._mentions]
        said = (_oriented(names[rows.said[row]], keys[row]) for row in best)
        self.names = ["\t".join(pair) for pair in mentions]
        self.said: Ints = np.array([names.index(label) for label in said], int)
        self.confidence: Floats = rows.confidence[best]
        # A pair takes the side of one of its mentions, so that every pair has the same chance of each.
        lots = draw(rows.names, 0, "pair")
        self._homes = [min(found, key=lambda row: lots[row]) for found in self._mentions]

    def within(self, side: Bools, showable: Bools) -> Bools:
        return (side & showable)[self._homes]

    def shown(self, unit: int, showable: Bools) -> list[int]:
        """Its likeliest distinct sentences."""
        distinct: dict[str, int] = {}
        for row in self._mentions[unit]:
            if showable[row] and len(distinct) < EVIDENCE:
                distinct.setdefault(fold(self.run.candidates[row].text), row)
        return list(distinct.values())

    def find(self, answers: Sequence[ReviewLabel]) -> list[int | None]:
        return [self._units.get(_ordered(detail(answer, "pair"))) for answer in answers]

    def label_of(self, answer: ReviewLabel) -> str:
        return _oriented(answer.label, detail(answer, "pair"))

    def document(self, unit: int) -> str | None:
        return self.run.candidates[self._homes[unit]].doc_id


def pair_of(x: Candidate) -> Pair:
    assert x.e1 and x.e2
    return x.e1.key, x.e2.key


def _ordered(pair: Sequence[str]) -> Pair:
    return min(pair), max(pair)


def _oriented(label: str, pair: Sequence[str]) -> str:
    return turned(label) if pair[0] > pair[1] else label
