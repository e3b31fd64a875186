"""Scores a pair of mentions for each relation: does it hold, and which mention is the head?"""

from dataclasses import dataclass

import numpy as np

from bootstrap.core.arrays import Floats
from bootstrap.core.classes import Classes
from bootstrap.core.iteration import Scores
from bootstrap.models.calibration.curve import apply_curve
from bootstrap.models.linear import Linear
from bootstrap.models.logistic import sigmoid
from bootstrap.models.ridge import inverse_size
from bootstrap.models.space.space import Points

CLEAR_DIRECTION = 0.65
"""A pair whose mentions clearly fit the two roles is likelier to hold the relation."""


@dataclass(frozen=True)
class Scales:
    """Joins the two raw scores into one, in standard deviations from the corpus's mean."""

    holds: Floats
    direction: Floats
    centre: Floats
    joined: Floats

    @classmethod
    def fit(cls, holds: Floats, direction: Floats) -> "Scales":
        partial = cls(
            inverse_size(holds), inverse_size(direction), np.zeros_like(holds[0]), np.ones_like(holds[0])
        )
        centre = (scores := partial.standardise(holds, direction)).mean(0)
        return cls(partial.holds, partial.direction, centre, inverse_size(scores - centre))

    def standardise(self, holds: Floats, direction: Floats) -> Floats:
        scores = holds * self.holds + CLEAR_DIRECTION * np.abs(direction * self.direction)
        return (scores - self.centre) * self.joined

    def __call__(self, holds: Floats, direction: Floats) -> tuple[Floats, Floats]:
        """Each relation's score, and how far e1 looks like its head."""
        return self.standardise(holds, direction), direction * self.direction


@dataclass(frozen=True)
class RelationClassifier:
    """Each score is a linear function of the row, plus the mean of its neighbours' earlier scores."""

    classes: Classes
    linear: Linear
    direction: Linear
    neighbours: Floats | None
    """Reference rows x (holds, direction) x relations."""
    scales: Scales
    curves: Floats
    direction_slopes: Floats

    def score(self, points: Points) -> Scores:
        holds, direction = self.linear(points), self.direction(points)
        if self.neighbours is not None and points.links:
            around = points.links.average(self.neighbours)
            holds, direction = holds + around[:, 0], direction + around[:, 1]
        return self.calibrate(*self.scales(holds, direction))

    def calibrate(self, scores: Floats, leaning: Floats) -> Scores:
        forward = sigmoid(self.direction_slopes * leaning)
        raw = share_out(sigmoid(2 * scores - 3))
        calibrated = probabilities_of(self.curves, scores)
        return Scores(
            spread_over_classes(self.classes, raw, forward),
            spread_over_classes(self.classes, calibrated, forward),
        )

    def output_of(self, points: Points, label: int) -> tuple[int, int]:
        """The relation whose score speaks for a class, and the sign: ``none`` is the best one's opposite."""
        if label:
            return int(self.classes.group_of[label]) - 1, 1
        return int(self.classes.by_group(self.score(points).probabilities)[0, 1:].argmax()), -1

    def other_contributions(self, points: Points, output: int) -> list[tuple[str, float]]:
        if self.neighbours is None or not points.links:
            return []
        return [
            ("its nearest rows in the corpus", float(points.links.average(self.neighbours)[0, 0, output]))
        ]


def probabilities_of(curves: Floats, scores: Floats) -> Floats:
    return share_out(np.stack([apply_curve(curve, scores[:, at]) for at, curve in enumerate(curves)], 1))


def share_out(holds: Floats) -> Floats:
    """A candidate has one class, so relations compete for it, and the strongest claim takes the most."""
    if holds.shape[1] == 1:
        return holds
    claims = (holds / (1.001 - holds)) ** 2 + 1e-12
    any_holds = 1 - (1 - holds).prod(1, keepdims=True)
    return np.asarray(claims / claims.sum(1, keepdims=True) * any_holds.clip(max=0.995))


def spread_over_classes(classes: Classes, holds: Floats, forward: Floats) -> Floats:
    """From rows x relations to rows x ``classes.names``."""
    named = slice(1, len(classes.names))
    relation, sign = classes.group_of[named] - 1, classes.direction_of[named].astype(holds.dtype)
    share = np.where(sign == 0, 1, 0.5 + sign * (forward[:, relation] - 0.5))
    return np.hstack([1 - holds.sum(1, keepdims=True), holds[:, relation] * share])
