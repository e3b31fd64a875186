"""The confidence calibrator: corrects probabilities by what labels unseen by the classifier show."""

from dataclasses import dataclass

import numpy as np

from bootstrap.core.arrays import Floats, Ints
from bootstrap.models.logistic import minimise, softmax

SCORE_SPREAD, MARGIN_SPREAD, DROPOUT_SPREAD, CLASS_SPREAD = 0.15, 0.04, 0.06, 0.1
"""The prior on each correction. All start at zero, so one that does not help changes nothing."""


@dataclass(frozen=True)
class Rescorer:
    """Sharpens or flattens each row's probabilities, by an amount that depends on its margin and spread."""

    sharpening: Floats
    shifts: Floats
    typical: Floats

    @classmethod
    def fit(cls, probabilities: Floats, spread: Floats, gold: Ints) -> "Rescorer":
        logs, signs = _logs(probabilities), _signs(probabilities, spread)
        typical = np.stack([signs.mean(0), signs.std(0) + 1e-3])
        inputs = _inputs(signs, typical)
        truth = np.eye(n_classes := logs.shape[1])[gold]
        precision = np.array([SCORE_SPREAD, MARGIN_SPREAD, DROPOUT_SPREAD, *[CLASS_SPREAD] * n_classes]) ** -2

        def loss(x: Floats) -> tuple[float, Floats]:
            sharpened = logs * np.exp(inputs @ x[:3])[:, None]
            p = softmax(sharpened + x[3:])
            error = p - truth
            gradient = np.concatenate([(error * sharpened).sum(1) @ inputs, error.sum(0)])
            return float(precision @ x**2 / 2 - np.vdot(truth, np.log(p + 1e-30))), gradient + precision * x

        x = minimise(loss, np.zeros(len(precision)), 1 / (precision + len(gold) / 4))
        return cls(x[:3], x[3:], typical)

    def __call__(self, probabilities: Floats, spread: Floats) -> Floats:
        sharpness = np.exp(_inputs(_signs(probabilities, spread), self.typical) @ self.sharpening)
        return softmax(_logs(probabilities) * sharpness[:, None] + self.shifts).astype(probabilities.dtype)


def _logs(probabilities: Floats) -> Floats:
    return np.log(np.maximum(probabilities, 1e-7))


def _signs(probabilities: Floats, spread: Floats) -> Floats:
    second, first = np.partition(probabilities, -2, axis=1)[:, -2:].T
    return np.stack([first - second, spread], 1)


def _inputs(signs: Floats, typical: Floats) -> Floats:
    return np.hstack([np.ones((len(signs), 1)), ((signs - typical[0]) / typical[1]).clip(-3, 3)])
