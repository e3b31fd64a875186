"""Each candidate's nearest others in the corpus."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from bootstrap.core.arrays import Floats, Ints
from bootstrap.models.space.projection import unit

NEIGHBOURS, COMPONENTS, SHARPNESS, CONTEXT_WEIGHT = 15, 64, 15.0, 1.4
SAME = 0.9995
"""At this cosine a neighbour is the row itself or a copy, and has no say."""
CHUNK = 256


class Links(NamedTuple):
    """Rows x neighbours: places in the reference, and weights that sum to one."""

    nearest: Ints
    weights: Floats

    def average(self, values: Floats) -> Floats:
        """For each row, the mean of its neighbours' values."""
        n_rows, width = self.nearest.shape
        parts = self.weights.ravel(), self.nearest.ravel(), np.arange(n_rows + 1) * width
        means = sparse.csr_array(parts, shape=(n_rows, len(values))) @ values.reshape(len(values), -1)
        return np.asarray(means).reshape(n_rows, *values.shape[1:])


@dataclass(frozen=True)
class Reference:
    """The corpus rows that may be neighbours, and where they lie."""

    rows: Ints
    positions: Floats

    @classmethod
    def of(cls, dense: Floats, rows: Ints) -> "Reference":
        return cls(rows, _position(dense[rows]).astype(np.float16))

    @cached_property
    def _widened(self) -> Floats:
        return np.ascontiguousarray(self.positions.T, np.float64)

    def link(self, dense: Floats) -> Links:
        known = self._widened.astype(dense.dtype, copy=False)
        width = min(NEIGHBOURS, len(self.rows))
        nearest, weights = np.empty((len(dense), width), np.int32), np.empty((len(dense), width), dense.dtype)
        for start in range(0, len(dense), CHUNK):
            rows = slice(start, start + CHUNK)
            cosines = _position(dense[rows]) @ known
            cosines[cosines > SAME] = -np.inf
            nearest[rows] = np.argpartition(cosines, -width, axis=1)[:, -width:]
            weights[rows] = np.exp(SHARPNESS * np.take_along_axis(cosines, nearest[rows], 1))
        return Links(nearest, weights / np.maximum(weights.sum(1, keepdims=True), 1e-20))


def _position(dense: Floats) -> Floats:
    strongest = dense[:, :, :COMPONENTS].copy()
    strongest[:, 0] *= CONTEXT_WEIGHT
    return unit(strongest.reshape(len(dense), -1))
