"""Two ways to score relations: each mention against its label, and each fact against what is known."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cache
from typing import Literal, NamedTuple

import numpy as np

from bootstrap.core.arrays import Bools, Floats, Ints
from bootstrap.core.classes import Classes
from bootstrap.core.text import fold
from bootstrap.evaluation.facts import fact_doubt
from bootstrap.evaluation.metrics import Figure, Record, share, weights_of
from bootstrap.evaluation.result import RunResult, confidence

_CURVE_POINTS = 200

Pair = tuple[str, str]
_Mentions = list[tuple[float, str]]
"""Probability and text, the likeliest first."""


class Fact(NamedTuple):
    """Head and tail are mention keys; ``relation`` is a place in ``Classes.groups``."""

    head: str
    tail: str
    relation: int

    @property
    def pair(self) -> Pair:
        return _unordered(self.head, self.tail)


class CurvePoint(Record):
    probability: float
    precision: float
    recall: float


class OperatingPoint(Record):
    probability: float
    precision: Figure
    recall: Figure


class LostRecall(Record):
    """What became of each true mention or fact."""

    found: int
    below_cutoff: int
    wrong_class: int
    """Given another relation or direction."""
    no_candidate: int


class Scorer(Record):
    name: Literal["sentential", "aggregate"]
    against: Literal["holdout", "knowledge base"]
    """A knowledge base lacks some true facts, so against it precision is a lower bound."""
    at_cutoff: OperatingPoint
    at_highest_recall: OperatingPoint | None
    curve: tuple[CurvePoint, ...]
    lost: LostRecall


def fact_of(classes: Classes, first: str, second: str, label: int) -> Fact:
    """The fact that a class states about two mentions, in the order of the text."""
    direction = classes.direction_of[label]
    head, tail = (second, first) if direction < 0 or (direction == 0 and second < first) else (first, second)
    return Fact(head, tail, int(classes.group_of[label]))


def sentential(run: RunResult) -> Scorer | None:
    holdout, probabilities = run.holdout, run.on_holdout.probabilities
    if not len(holdout.rows):
        return None
    right, true = run.classes.decide(probabilities, 0) == holdout.labels, holdout.labels > 0
    best = confidence(run.classes, probabilities)
    ranking = _Ranking(best, best, right, true, holdout.weights, holdout.missed)
    return _scorer("sentential", "holdout", ranking, run.last.cutoff or 0)


def aggregate_on_holdout(run: RunResult) -> Scorer | None:
    """A fact is true if any holdout mention of its pair states it. Other pairs are not judged."""
    taught = _taught_pairs(run)
    labelled = zip(_facts(run, run.holdout.rows, run.holdout.labels), weights_of(run.holdout), strict=True)
    withheld = [(fact, weight) for fact, weight in labelled if fact.pair not in taught]
    if not withheld:
        return None
    weights = {fact.pair: float(weight) for fact, weight in sorted(withheld, key=lambda item: -item[1])}
    extracted = _extracted(run, weights.__contains__)
    true = {fact for fact, _ in withheld if fact.relation}
    ranking = _rank(extracted, true, None if run.holdout.weights is None else weights, run.holdout.missed)
    return _scorer("aggregate", "holdout", ranking, run.last.cutoff or 0)


def aggregate_on_knowledge(run: RunResult, known: Iterable[Fact], seeded: Collection[Pair] = ()) -> Scorer:
    """``seeded`` are the seed pairs, of which the dataset knows only those found in the corpus."""
    taught = _taught_pairs(run) | {_unordered(*pair) for pair in seeded}
    extracted = _extracted(run, lambda pair: pair not in taught)
    true, in_corpus = {f for f in known if f.relation and f.pair not in taught}, {f.pair for f in extracted}
    reachable = {fact for fact in true if fact.pair in in_corpus}
    ranking = _rank(extracted, reachable, None, len(true) - len(reachable))
    return _scorer("aggregate", "knowledge base", ranking, run.last.cutoff or 0)


def _unordered(first: str, second: str) -> Pair:
    return (first, second) if first <= second else (second, first)


def _facts(run: RunResult, rows: Ints, labels: Ints) -> list[Fact]:
    candidates = (run.dataset.candidates[row] for row in rows)
    mentions = zip(candidates, labels.tolist(), strict=True)
    return [fact_of(run.classes, x.e1.key, x.e2.key, label) for x, label in mentions if x.e1 and x.e2]


def _taught_pairs(run: RunResult) -> set[Pair]:
    """The pairs of the seeds and of the training gold: finding these again proves nothing."""
    rows = np.flatnonzero(run.dataset.given >= 0)
    return {fact.pair for fact in _facts(run, rows, run.dataset.given[rows])}


def _extracted(run: RunResult, wanted: Callable[[Pair], bool]) -> dict[Fact, _Mentions]:
    """The wanted pairs' mentions, each under its best fact."""
    classes, probabilities, key = run.classes, run.exported.probabilities, cache(fold)
    best, labels = confidence(classes, probabilities).tolist(), classes.decide(probabilities, 0).tolist()
    found = defaultdict(list)
    for x, label, probability in zip(run.dataset.candidates, labels, best, strict=True):
        if x.e1 and x.e2:
            names = key(x.e1.entity or x.e1.text), key(x.e2.entity or x.e2.text)
            if wanted(_unordered(*names)):
                found[fact_of(classes, *names, label)].append((probability, x.text))
    return {fact: sorted(mentions, reverse=True) for fact, mentions in found.items()}


class _Ranking(NamedTuple):
    """One item for each mention or fact that was claimed or is true."""

    probabilities: Floats
    """NaN for a true fact whose pair was only ever given another class."""
    best_mention: Floats
    """What the run's cut-off is applied to."""
    right: Bools
    true: Bools
    weights: Floats | None
    missed: int

    def at(self, cutoff: float, scores: Floats) -> OperatingPoint:
        claimed, weights = scores >= cutoff, self.weights
        return OperatingPoint(
            probability=cutoff,
            precision=share(self.right[claimed], None if weights is None else weights[claimed]),
            recall=share(
                (self.right & claimed)[self.true],
                None if weights is None else weights[self.true],
                self.missed,
            ),
        )

    def curve(self) -> list[CurvePoint]:
        """A point for each distinct probability down to the last hit, thinned evenly if there are many."""
        if not self.right.any():
            return []
        weights = np.ones(len(self.right)) if self.weights is None else self.weights
        counted = self.probabilities >= self.probabilities[self.right].min()
        levels, level_of = np.unique(-self.probabilities[counted], return_inverse=True)
        claims, hits = (np.bincount(level_of, w[counted]).cumsum() for w in (weights, weights * self.right))
        total = weights[self.true].sum() + self.missed
        # Even steps of recall keep the head of a long ranking, where precision changes most.
        steps = np.searchsorted(hits, np.linspace(0, hits[-1], _CURVE_POINTS))
        return [
            CurvePoint(probability=-levels[at], precision=hits[at] / claims[at], recall=hits[at] / total)
            for at in (np.unique(steps) if len(levels) > _CURVE_POINTS else range(len(levels)))
        ]


def _rank(
    extracted: dict[Fact, _Mentions], true: set[Fact], weights: dict[Pair, float] | None, missed: int
) -> _Ranking:
    facts = [*extracted, *sorted(true - extracted.keys())]
    probabilities, best = np.full((2, len(facts)), np.nan)
    probabilities[: len(extracted)] = [1 - fact_doubt(mentions) for mentions in extracted.values()]
    best[: len(extracted)] = [mentions[0][0] for mentions in extracted.values()]
    is_true = np.array([fact in true for fact in facts], bool)
    by_fact = None if weights is None else np.array([weights[fact.pair] for fact in facts])
    return _Ranking(probabilities, best, is_true & ~np.isnan(probabilities), is_true, by_fact, missed)


def _scorer(
    name: Literal["sentential", "aggregate"],
    against: Literal["holdout", "knowledge base"],
    ranking: _Ranking,
    cutoff: float,
) -> Scorer:
    curve, below = ranking.curve(), ranking.best_mention < cutoff
    lost = LostRecall(
        found=int((ranking.right & ~below).sum()),
        below_cutoff=int((ranking.right & below).sum()),
        wrong_class=int((ranking.true & ~ranking.right).sum()),
        no_candidate=ranking.missed,
    )
    return Scorer(
        name=name,
        against=against,
        at_cutoff=ranking.at(cutoff, ranking.best_mention),
        at_highest_recall=ranking.at(curve[-1].probability, ranking.probabilities) if curve else None,
        curve=tuple(curve),
        lost=lost,
    )
