"""Turns a relation's standardised score into a probability, with or without gold."""

from functools import cache

import numpy as np

from bootstrap.core.arrays import Floats
from bootstrap.models.logistic import sigmoid

GRID = np.linspace(-4, 10, 113)
WRONG_SEEDS = 0.05
SLOPE, SLOPE_SPREAD = 2.0, 0.3
SHARE, SHARE_SPREAD = 0.08, 0.9


@cache
def _family() -> tuple[Floats, Floats, Floats, Floats]:
    """Every curve that is considered, on the grid; their logs, for true and for false; and their prior."""
    slopes, centres = (
        axis.reshape(-1, 1) for axis in np.meshgrid(np.geomspace(0.3, 6, 18), np.arange(-1, 8, 0.125))
    )
    curves = sigmoid(slopes * (GRID - centres)).clip(1e-5, 0.995)
    return (
        curves,
        np.log(curves),
        np.log1p(-curves),
        -0.5 * (np.log(slopes[:, 0] / SLOPE) / SLOPE_SPREAD) ** 2,
    )


def histogram(scores: Floats, weights: Floats | None = None) -> Floats:
    places = np.rint((scores - GRID[0]) / (GRID[1] - GRID[0])).clip(0, len(GRID) - 1).astype(int)
    return np.bincount(places, weights, len(GRID)).astype(float)


def fit_curve(corpus: Floats, seeds: Floats, true: Floats, false: Floats, share: float | None) -> Floats:
    """The probability at each score of the grid: a mean of sigmoids, weighted by how well each explains the data.

    The arguments are histograms of scores. Seeds are a sample of the true rows, so a curve explains
    them by how much likelier it makes them than an average row. ``true`` and ``false`` are gold.
    """
    curves, log_true, log_false, fit = _family()
    shares = curves @ (corpus / corpus.sum())
    expected, spread = (SHARE, SHARE_SPREAD) if share is None else (share, 0.1)
    fit = fit - 0.5 * ((_logit(shares) - _logit(np.array(expected))) / spread) ** 2
    fit -= 0.5 * (np.log(shares * corpus.sum() / (seeds.sum() + 1e-9)).clip(max=0) / 0.1) ** 2
    used = seeds > 0
    fit += np.log((1 - WRONG_SEEDS) * curves[:, used] / shares[:, None] + WRONG_SEEDS) @ seeds[used]
    fit += log_true @ true + log_false @ false
    weights = np.exp(fit - fit.max())
    return np.asarray(weights @ curves / weights.sum())


def apply_curve(curve: Floats, scores: Floats) -> Floats:
    return np.interp(scores, GRID, curve).astype(scores.dtype)


def _logit(p: Floats) -> Floats:
    p = p.clip(1e-6, 1 - 1e-6)
    return np.log(p / (1 - p))
