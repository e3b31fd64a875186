"""Precision and recall for a whole corpus, from a sample in which rows had unequal chances."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from bootstrap.core.arrays import Bools, Floats, Ints
from bootstrap.core.classes import Classes
from bootstrap.core.dataset import Holdout
from bootstrap.evaluation.metrics import (
    Figure,
    Predictions,
    Record,
    effective_size,
    measure,
    subset,
    weights_of,
    wilson,
)

DRAWS = 1000
IMAGINED = 0.5
"""Jeffreys' prior for each outcome. A few misses among many unlikely rows can escape the sample."""
CAUTION = 1.5
"""Keeps a small sample from claiming much gain from its strata."""


class Audit(Record):
    """A run's labels for its own corpus, measured against the answers to a random sample."""

    unit: Literal["rows", "facts"]
    answers: int
    precision: Figure
    recall: Figure
    f1: Figure
    unused: int
    """Answers whose row or class the run does not have."""
    from_smaller_corpus: int
    """Answers drawn before rows were added, which so say nothing of those."""


def measure_sample(
    classes: Classes, said: Ints, truth: Holdout, documents: Sequence[str | None], sampled_share: float
) -> tuple[Figure, Figure, Figure]:
    """Precision, recall and F1. The rows come in the order of their strata.

    ``sampled_share`` is the part of the corpus's claims that the sample holds.
    """
    metrics = measure(classes, Predictions(said, np.eye(len(classes.names))[said]), truth)
    figures = [metrics.precision, metrics.recall, metrics.f1]
    if not len(said):
        return metrics.precision, metrics.recall, metrics.f1
    if not classes.positive.all():
        _, *others = _resample(classes, said, truth, np.arange(len(said)))
        claims = subset(truth, claimed := classes.positive[said])
        ends = _stratified(said[claimed] == claims.labels, weights_of(claims), sampled_share), *others
        figures = [_with_interval(figure, new) for figure, new in zip(figures, ends, strict=True)]
    named = [f"row {at}" if name is None else f"document {name}" for at, name in enumerate(documents)]
    if len(set(named)) < len(named):  # The rows of one document err alike, so they tell less.
        by_document = _resample(classes, said, truth, np.unique(named, return_inverse=True)[1])
        figures = [
            _with_interval(figure, (*ends, *(figure.interval or ())))
            for figure, ends in zip(figures, by_document, strict=True)
        ]
    return figures[0], figures[1], figures[2]


def _stratified(right: Bools, weights: Floats, sampled_share: float) -> Sequence[float]:
    """Wilson's interval for an even sample of the size that would tell as much."""
    if not len(right):
        return ()
    value, size = np.average(right, weights=weights), effective_size(weights)
    # Neighbours share a stratum, so their differences show the variance that stratifying leaves.
    within, overall = np.count_nonzero(np.diff(right)) / 2, right.var() * len(right)
    size /= min((within + CAUTION) / (overall + CAUTION), 1) * (1 - min(sampled_share, 0.5))
    return wilson(value * size, size) or ()


def _resample(classes: Classes, said: Ints, truth: Holdout, groups: Ints) -> list[list[float]]:
    """The intervals of precision, recall and F1 under a Bayesian bootstrap of the groups."""
    random, weights, one_hot = np.random.default_rng(0), weights_of(truth), np.eye(len(classes.names))
    drawn = random.exponential(size=(DRAWS, groups.max() + 1))[:, groups] * weights
    claims, actual = drawn @ one_hot[said], drawn @ one_hot[truth.labels]
    hits = drawn @ (one_hot[said] * one_hot[truth.labels])
    if not classes.positive.all():
        hits, claims, actual = (x[:, classes.positive].sum(1, keepdims=True) for x in (hits, claims, actual))
        claimed = classes.positive[said]
        hit, false, miss = (
            _typical(weights[rows], weights.sum()) * random.gamma(IMAGINED, size=(DRAWS, 1))
            for rows in (claimed, claimed, ~claimed)
        )
        hits, claims, actual = hits + hit, claims + hit + false, actual + hit + miss
    present = actual[0] > 0
    ratios = (claims, present & (claims[0] > 0)), (actual, present), ((claims + actual) / 2, present)
    values = [(hits[:, kept] / total[:, kept]).sum(1) / max(kept.sum(), 1) for total, kept in ratios]
    ends: list[list[float]] = np.quantile(values, [0.025, 0.975], axis=1).T.tolist()
    return ends


def _typical(weights: Floats, otherwise: float) -> float:
    return float(weights.mean() if len(weights) else otherwise)


def _with_interval(figure: Figure, ends: Sequence[float]) -> Figure:
    if figure.value is None:
        return figure
    return figure.model_copy(update={"interval": (min(*ends, figure.value), max(*ends, figure.value))})
