"""A linear function of a candidate's views."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from bootstrap.core.arrays import Floats
from bootstrap.models.space.space import Points


@dataclass(frozen=True)
class Linear:
    """Weights are columns x outputs for each view; while fitting, a last axis runs over the folds."""

    weights: Mapping[str, Floats]
    bias: Floats

    def __call__(self, points: Points) -> Floats:
        total = np.tile(self.bias.ravel(), (points.n_rows, 1))
        for view, weights in self.weights.items():
            total = total + points.views[view] @ weights.reshape(len(weights), -1)
        return total.reshape(points.n_rows, *self.bias.shape)

    def __add__(self, other: "Linear") -> "Linear":
        shared = {
            view: weights + other.weights[view]
            for view, weights in self.weights.items()
            if view in other.weights
        }
        return Linear({**self.weights, **other.weights, **shared}, self.bias + other.bias)

    def __mul__(self, factor: float | Floats) -> "Linear":
        return Linear({view: weights * factor for view, weights in self.weights.items()}, self.bias * factor)

    def over_folds(self) -> "Linear":
        return Linear({view: weights.mean(-1) for view, weights in self.weights.items()}, self.bias.mean(-1))

    def masked(self, share: float, passes: int) -> "Linear":
        """With a new last axis: in each pass, another fixed share of the columns is dropped."""
        random = np.random.default_rng(0)
        kept = {
            view: random.random((len(self.weights[view]), 1, passes)) >= share
            for view in sorted(self.weights)
        }
        weights = {view: self.weights[view][..., None] * mask / (1 - share) for view, mask in kept.items()}
        return Linear(weights, np.repeat(self.bias[..., None], passes, -1))
