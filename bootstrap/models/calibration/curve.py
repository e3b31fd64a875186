"""Turns a relation's standardised score into a probability, with or without gold."""

from functools import cache
from typing import NamedTuple

import numpy as np

from bootstrap.core.arrays import Floats
from bootstrap.models.logistic import sigmoid

GRID = np.linspace(-4, 12, 129)
WRONG_SEEDS = 0.03
SHARE = 0.07
"""The share of true rows that is expected before any evidence."""
SLOPE, SLOPE_SPREAD, SLOPE_BY_SPLIT, USUAL_SPLIT = 2.05, 0.15, 2.2, 0.65
"""The prior on the log of the slope. It is steeper where the corpus's scores fall into two clear groups."""
DIRECTION_SLOPE, DIRECTION_SPREAD = 2.0, 0.4
WORDS_SLOPE, WORDS_SLOPE_BY_SPLIT, CLEAN_SPLIT = 1.15, 12.0, 0.83
"""Scores from words alone fall into groups by wording, true or not, so only a clean split says anything."""


class Prior(NamedTuple):
    share: float
    spread: float
    """Of the share, in log odds."""
    encoded: bool


class Curves(NamedTuple):
    """Every curve that is considered, on the grid."""

    log_slopes: Floats
    values: Floats
    log_true: Floats
    log_false: Floats


@cache
def _curves() -> Curves:
    mesh = np.meshgrid(np.geomspace(0.4, 8, 20), np.arange(-1.5, 6, 0.125))
    slopes, centres = (axis.reshape(-1, 1) for axis in mesh)
    bent = 3 * np.arcsinh(GRID / 3)  # far out in the tail, a higher score says less and less
    values = (0.99 * sigmoid(slopes * (bent - centres))).clip(1e-5)
    return Curves(np.log(slopes[:, 0]), values, np.log(values), np.log1p(-values))


def histogram(scores: Floats, weights: Floats | None = None) -> Floats:
    places = np.rint((scores - GRID[0]) / (GRID[1] - GRID[0])).clip(0, len(GRID) - 1).astype(int)
    return np.bincount(places, weights, len(GRID)).astype(float)


def fit_curve(corpus: Floats, seeds: Floats, true: Floats, false: Floats, prior: Prior) -> Floats:
    """The probability at each score of the grid: a mean of sigmoids, weighted by how well each fits.

    The arguments are histograms of scores. Seeds are a sample of the true rows, so a curve explains
    them by how much likelier it makes them than an average row. ``true`` and ``false`` are gold.
    """
    curves, density = _curves(), corpus / corpus.sum()
    shares = curves.values @ density
    if prior.encoded:
        slope = np.log(SLOPE) + SLOPE_BY_SPLIT * (_split(density) - USUAL_SPLIT)
    else:
        slope = np.log(WORDS_SLOPE) + WORDS_SLOPE_BY_SPLIT * max(_split(density) - CLEAN_SPLIT, 0)
    fit = -0.5 * ((curves.log_slopes - slope) / SLOPE_SPREAD) ** 2
    fit -= 0.5 * ((_logit(shares) - _logit(np.array(prior.share))) / prior.spread) ** 2
    # There are no fewer true rows than seeds.
    fit -= 0.5 * (np.log(shares * corpus.sum() / (seeds.sum() + 1e-9)).clip(max=0) / 0.1) ** 2
    used = seeds > 0
    fit += np.log((1 - WRONG_SEEDS) * curves.values[:, used] / shares[:, None] + WRONG_SEEDS) @ seeds[used]
    fit += curves.log_true @ true + curves.log_false @ false
    weights = np.exp(fit - fit.max())
    return np.asarray(weights @ curves.values / weights.sum())


def fit_slope(agreement: Floats, weights: Floats) -> float:
    """How sure each unit of a direction's score is, from how far held-back labels lean the right way."""
    slopes = np.geomspace(0.5, 8, 17)
    fit = np.log(WRONG_SEEDS + sigmoid(slopes[:, None] * agreement)) @ weights
    fit -= 0.5 * (np.log(slopes / DIRECTION_SLOPE) / DIRECTION_SPREAD) ** 2
    return float(np.exp(np.average(np.log(slopes), weights=np.exp(fit - fit.max()))))


def apply_curve(curve: Floats, scores: Floats) -> Floats:
    return np.interp(scores, GRID, curve).astype(scores.dtype)


def _split(density: Floats) -> float:
    """Sarle's bimodality coefficient: a third for one normal group, one for two points."""
    centred = GRID - density @ GRID
    second, third, fourth = (float(density @ centred**power) + 1e-9 for power in (2, 3, 4))
    return (third**2 / second**3 + 1) / max(fourth / second**2, 1)


def _logit(p: Floats) -> Floats:
    p = p.clip(1e-6, 1 - 1e-6)
    return np.log(p / (1 - p))
