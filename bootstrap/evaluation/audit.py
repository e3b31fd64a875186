"""Precision and recall for a whole corpus, from a sample in which rows had unequal chances."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from bootstrap.core.arrays import Floats, Ints
from bootstrap.core.classes import Classes
from bootstrap.core.dataset import Holdout
from bootstrap.evaluation.metrics import Figure, Predictions, Record, measure, weights_of

DRAWS = 1000
IMAGINED_MISS = 0.5
"""Jeffreys' prior: a few misses among many unlikely rows can escape the sample, yet halve the recall."""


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
    classes: Classes, said: Ints, truth: Holdout, documents: Sequence[str | None]
) -> tuple[Figure, Figure, Figure]:
    """Precision, recall and F1. Intervals allow for unseen misses, and for a document's rows erring alike."""
    metrics = measure(classes, Predictions(said, np.eye(len(classes.names))[said]), truth)
    figures = metrics.precision, metrics.recall, metrics.f1
    if not len(said):
        return figures
    named = [f"row {at}" if name is None else f"document {name}" for at, name in enumerate(documents)]
    groups = np.unique(named, return_inverse=True)[1]
    shared, has_none = groups.max() + 1 < len(groups), not classes.positive.all()
    precisions, recalls, f1s = _resample(classes, said, truth, groups)
    return (
        _widened(metrics.precision, precisions) if shared else metrics.precision,
        _widened(metrics.recall, recalls) if shared or has_none else metrics.recall,
        _widened(metrics.f1, f1s) if shared or has_none else metrics.f1,
    )


def _resample(classes: Classes, said: Ints, truth: Holdout, groups: Ints) -> list[Floats]:
    """Each figure under a Bayesian bootstrap of the groups: draws x classes, pooled where there is `none`."""
    random, weights, one_hot = np.random.default_rng(0), weights_of(truth), np.eye(len(classes.names))
    drawn = random.exponential(size=(DRAWS, groups.max() + 1))[:, groups] * weights
    claims, actual = drawn @ one_hot[said], drawn @ one_hot[truth.labels]
    hits = drawn @ (one_hot[said] * one_hot[truth.labels])
    if not classes.positive.all():
        hits, claims, actual = (x[:, classes.positive].sum(1, keepdims=True) for x in (hits, claims, actual))
        passed_over = weights[~classes.positive[said]]
        if not len(passed_over):  # Nothing is known of those rows yet.
            passed_over = weights * DRAWS
        typical = np.average(passed_over, weights=passed_over)
        actual += typical * random.gamma(IMAGINED_MISS, size=(DRAWS, 1))
    present = actual[0] > 0
    ratios = (claims, present & (claims[0] > 0)), (actual, present), ((claims + actual) / 2, present)
    return [(hits[:, kept] / total[:, kept]).sum(1) / max(kept.sum(), 1) for total, kept in ratios]


def _widened(figure: Figure, values: Floats) -> Figure:
    if figure.interval is None:
        return figure
    low, high = np.quantile(values, [0.025, 0.975]).tolist()
    interval = min(low, figure.interval[0]), max(min(high, 1), figure.interval[1])
    return figure.model_copy(update={"interval": interval})
