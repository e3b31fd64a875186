"""Ridge regression on decorrelated views, which scores each row without that row's target."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from bootstrap.core.arrays import Floats
from bootstrap.models.linear import Linear
from bootstrap.models.space.space import Matrix, Points

WORD_PENALTY = 0.003
"""Terms are treated as uncorrelated, which they are not, so they are held back more."""


@dataclass(frozen=True)
class Scored:
    """A linear function, and its leave-one-out scores on the corpus."""

    linear: Linear
    scores: Floats

    def __add__(self, other: "Scored") -> "Scored":
        return Scored(self.linear + other.linear, self.scores + other.scores)

    def __mul__(self, factor: float | Floats) -> "Scored":
        return Scored(self.linear * factor, self.scores * factor)

    def normalised(self) -> "Scored":
        return self * inverse_size(self.scores)


def column_means(values: Floats) -> Floats:
    """As a matrix product, which is many times faster than ``mean(0)`` on a few long columns."""
    sums = np.ones(len(values), values.dtype) @ values.reshape(len(values), -1)
    return np.asarray(sums.reshape(values.shape[1:]) / len(values))


def inverse_size(scores: Floats) -> Floats:
    """One over the root mean square of each column, or zero for a column that is all zero."""
    size = np.sqrt(np.einsum("i...,i...->...", scores, scores) / len(scores))
    return np.asarray((size > 1e-4) / np.maximum(size, 1e-4), scores.dtype)


class _View:
    def __init__(self, name: str, x: Matrix) -> None:
        self.name, self.x, self.squares = name, x, x * x
        self.mean = np.asarray(x.mean(0), np.float32)
        self.variance = np.maximum(np.asarray(self.squares.mean(0), np.float32) - self.mean**2, 0)
        self.floor = 0.0 if isinstance(x, np.ndarray) else WORD_PENALTY

    def fit(self, targets: Floats, penalty: float) -> Scored:
        flat = targets.reshape(len(targets), -1)
        gain = (self.variance > 1e-7) / (self.variance + np.float32(penalty + self.floor))
        weights = gain[:, None] * (self.x.T @ flat)
        own = self.squares @ gain - 2 * (self.x @ (gain * self.mean)) + gain @ self.mean**2
        scores = self.x @ weights
        scores -= own[:, None] * flat
        scores += (bias := -column_means(scores))
        shape = targets.shape[1:]
        linear = Linear({self.name: weights.reshape(-1, *shape)}, bias.reshape(shape))
        return Scored(linear, scores.reshape(targets.shape))


class Ridge:
    """Fits each view alone and adds the fits at a fixed size each, so that no view drowns another.

    Rows without a target count as zero, which makes the unlabelled corpus the negative class.
    """

    def __init__(self, points: Points) -> None:
        self.views = {name: _View(name, x) for name, x in points.views.items()}

    def fit(self, targets: Floats, shares: Mapping[str, float], penalty: float) -> Scored:
        """Scores have the targets' shape, mean zero and size one."""
        targets = (targets - column_means(targets)).astype(np.float32, copy=False)
        total = Scored(Linear({}, np.zeros(targets.shape[1:], np.float32)), np.zeros_like(targets))
        for name in filter(self.views.__contains__, shares):
            fit = self.views[name].fit(targets, penalty)
            total += fit * (shares[name] * inverse_size(fit.scores))
        return total.normalised()
