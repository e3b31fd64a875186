"""Multinomial logistic regression on soft targets, for all folds at once."""

from collections.abc import Callable
from itertools import accumulate

import numpy as np

from bootstrap.core.arrays import Floats
from bootstrap.models.linear import Linear
from bootstrap.models.space.space import Points

STEPS, MEMORY, TOLERANCE = 40, 5, 3e-4


def softmax(scores: Floats) -> Floats:
    """Over the second axis, that of the classes."""
    odds = np.exp(scores - scores.max(1, keepdims=True))
    return np.asarray(odds / odds.sum(1, keepdims=True))


def sigmoid(x: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(0.5 * x))


def fit_logistic(
    points: Points, targets: Floats, penalties: dict[str, float], start: Linear | None
) -> Linear:
    """``targets`` is rows x classes x folds; its sum over the classes is the row's weight in that fold."""
    targets = targets.astype(np.float32)
    views = {name: points.views[name] for name in penalties if name in points.views}
    shape, weight = targets.shape[1:], targets.sum(1, keepdims=True)
    outputs = shape[0] * shape[1]
    ends = list(accumulate(x.shape[1] for x in views.values()))
    penalty = np.concatenate([*(np.full(x.shape[1], penalties[n]) for n, x in views.items()), [1e-3]])
    penalty = penalty.astype(np.float32)[:, None]
    mean_weight = weight.mean((1, 2))
    curvature = np.concatenate([*((x * x).T @ mean_weight for x in views.values()), [mean_weight.sum()]])

    def unpack(flat: Floats) -> Linear:
        *weights, bias = np.split(flat.reshape(-1, *shape), ends)
        return Linear(dict(zip(views, weights, strict=True)), bias[0])

    def loss(flat: Floats) -> tuple[float, Floats]:
        p = softmax(unpack(flat)(points))
        error = (p * weight - targets).reshape(points.n_rows, outputs)
        gradient = np.vstack([*(x.T @ error for x in views.values()), error.sum(0)])
        shrink = penalty * flat
        return float(np.vdot(shrink, flat) / 2 - np.vdot(targets, np.log(p + 1e-30))), gradient + shrink

    flat = np.zeros((len(penalty), outputs), np.float32)
    if start:
        flat = np.concatenate([*(start.weights[name] for name in views), start.bias[None]]).reshape(
            flat.shape
        )
    return unpack(minimise(loss, flat, 1 / (penalty + 0.3 / shape[0] * curvature[:, None])))


def minimise(loss: Callable[[Floats], tuple[float, Floats]], x: Floats, scale: Floats | float) -> Floats:
    """L-BFGS from a diagonal guess at the inverse curvature.

    SciPy's takes no such guess and works in double precision, which costs several times as long here.
    """
    value, gradient = loss(x)
    history: list[tuple[Floats, Floats, float]] = []
    for _ in range(STEPS):
        direction, amounts = gradient.copy(), []
        for moved, turned, product in reversed(history):
            amounts.append(np.vdot(moved, direction) / product)
            direction -= amounts[-1] * turned
        direction *= scale
        if history:
            _, turned, product = history[-1]
            direction *= product / np.vdot(turned, scale * turned)
        for (moved, turned, product), amount in zip(history, reversed(amounts), strict=True):
            direction += (amount - np.vdot(turned, direction) / product) * moved
        for _ in range(12):
            new_value, new_gradient = loss(x - direction)
            if new_value <= value:
                break
            direction *= 0.3
        else:
            break
        if (product := float(np.vdot(direction, gradient - new_gradient))) > 1e-12:
            history = [*history[1 - MEMORY :], (-direction, new_gradient - gradient, product)]
        x, gain, value, gradient = x - direction, value - new_value, new_value, new_gradient
        if gain <= TOLERANCE * abs(value):
            break
    return x
