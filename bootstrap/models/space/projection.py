"""Reduces pooled vectors to their principal components, one view at a time."""

from dataclasses import dataclass

import numpy as np

from bootstrap.core.arrays import Floats
from bootstrap.models.features.vectors import Vectors

CHUNK = 2048
STATIC = 0.6
"""The weight of static word vectors beside those in context."""
OPENING = 0.6
"""The weight of a text's opening beside the whole."""
RELATION_COMPONENTS, TEXT_COMPONENTS = 128, 256


@dataclass(frozen=True)
class Projection:
    """A text has one view. A pair has three: the words between, the mentions' sum and their difference."""

    mean: Floats
    scale: Floats
    centres: Floats
    axes: Floats
    """Views x inputs x components, the strongest component first."""

    @classmethod
    def fit(cls, sample: Floats) -> "Projection":
        mean, scale = sample.mean(0), sample.std(0) + 1e-6
        if is_pair := sample.shape[1] > 4:
            for mentions in ([0, 1], [3, 4]):  # either mention may be the head, so both get one scale
                mean[mentions], scale[mentions] = mean[mentions].mean(0), scale[mentions].mean(0)
        views = _views(sample, mean, scale)
        centres = np.stack([view.mean(0) for view in views])
        size = RELATION_COMPONENTS if is_pair else TEXT_COMPONENTS
        axes = [_principal_axes(view - centre, size) for view, centre in zip(views, centres, strict=True)]
        return cls(mean, scale, centres, np.stack(axes))

    def transform(self, vectors: Vectors, dtype: type[np.floating]) -> Floats:
        """Rows x views x components."""
        n_rows = len(vectors.place_of)
        axes = self.axes.astype(dtype)
        result = np.empty((n_rows, len(axes), axes.shape[2]), dtype)
        for start in range(0, n_rows, CHUNK):
            rows = slice(start, start + CHUNK)
            for at, view in enumerate(_views(vectors.take(rows).read(), self.mean, self.scale)):
                result[rows, at] = (view - self.centres[at]) @ axes[at]
        return result


def unit(x: Floats) -> Floats:
    """Each row at length one."""
    return np.asarray(x / np.sqrt(np.einsum("...i,...i->...", x, x) + 1e-12)[..., None])


def _views(pooled: Floats, mean: Floats, scale: Floats) -> list[Floats]:
    blocks = unit((pooled - mean) / scale)
    spans = blocks.shape[1] // 2
    if spans == 2:
        return [np.hstack([blocks[:, 0], OPENING * blocks[:, 1]])]
    blocks[:, spans:] *= STATIC
    first, second, between = (blocks[:, at::spans].reshape(len(blocks), -1) for at in range(spans))
    return [between, (first + second) * 0.5**0.5, (first - second) * 0.5**0.5]


def _principal_axes(centred: Floats, size: int) -> Floats:
    """By subspace iteration from a fixed start, which costs a tenth of a full decomposition."""
    width = min(size + 16, *centred.shape)
    basis = np.random.default_rng(0).standard_normal((centred.shape[1], width), np.float32)
    for _ in range(2):
        basis = np.linalg.qr(centred.T @ (centred @ basis))[0]
    reduced = centred @ basis
    rotation = np.linalg.eigh(reduced.T @ reduced)[1]
    return np.asarray(basis @ rotation[:, ::-1][:, :size])
