"""Squared error split into bias and variance, and each into learning and inference.

After Neville and Jensen's framework for models that infer related rows together.
"""

import numpy as np

from bootstrap.core.arrays import Floats, Ints
from bootstrap.evaluation.metrics import Record


class Parts(Record):
    """``error``, the mean Brier score of the fits, is ``bias`` (squared) plus ``variance``."""

    bias: float
    variance: float
    error: float


class BiasVariance(Record):
    test_rows: int
    total_fits: int
    learning_fits: int
    total: Parts
    """The loop inferred the other rows' labels."""
    learning: Parts | None
    """The loop was given them. None without a labelled corpus."""
    inference: Parts | None
    """Total less learning."""


def decompose(fits: Floats, labels: Ints) -> Parts:
    """``fits`` holds probabilities, as fits x test rows x classes."""
    fits = fits.astype(float)
    truth, mean = np.eye(fits.shape[2])[labels], fits.mean(0)

    def loss(gaps: Floats) -> float:
        return float(np.square(gaps).sum(-1).mean() / 2)

    return Parts(bias=loss(mean - truth), variance=loss(fits - mean), error=loss(fits - truth))


def bias_variance(total_fits: Floats, learning_fits: Floats | None, labels: Ints) -> BiasVariance:
    total = decompose(total_fits, labels)
    learning = None if learning_fits is None else decompose(learning_fits, labels)
    return BiasVariance(
        test_rows=len(labels),
        total_fits=len(total_fits),
        learning_fits=0 if learning_fits is None else len(learning_fits),
        total=total,
        learning=learning,
        inference=learning and Parts(**{name: value - getattr(learning, name) for name, value in total}),
    )
