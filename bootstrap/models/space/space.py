"""A corpus's views: each a matrix with a row for every candidate."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from scipy import sparse

from bootstrap.cache import cached
from bootstrap.core.arrays import Arrays, Floats, Ints
from bootstrap.core.hashing import digest
from bootstrap.models.features import Features
from bootstrap.models.features.vectors import Vectors
from bootstrap.models.space.neighbours import Links, Reference
from bootstrap.models.space.projection import Projection
from bootstrap.models.space.vocabulary import VIEWS, Vocabulary

VERSION = 1
"""Part of the cache key. Raise it when the projection or the neighbours change."""
PROJECTION_ROWS, REFERENCE_ROWS = 8192, 20_000
DENSE_VIEWS = ("context", "mentions", "roles")

Matrix: TypeAlias = Floats | sparse.csr_array


@dataclass(frozen=True)
class Points:
    views: Mapping[str, Matrix]
    n_rows: int
    links: Links | None = None

    def take(self, rows: Ints) -> "Points":
        return Points({name: view[rows] for name, view in self.views.items()}, len(rows))


@dataclass(frozen=True)
class Space:
    """All that is learned from a corpus without any label."""

    vocabularies: Sequence[Vocabulary]
    projection: Projection | None = None
    reference: Reference | None = None

    def place(self, features: Features) -> Points:
        """In double precision, so that a row's scores do not depend on the batch that it came in."""
        dense = None
        if self.projection and features.vectors:
            dense = self.projection.transform(features.vectors, np.float64)
        points = self._points(features, dense, np.float64)
        return (
            replace(points, links=self.reference.link(dense))
            if self.reference and dense is not None
            else points
        )

    def _points(self, features: Features, dense: Floats | None, dtype: type[np.floating]) -> Points:
        views: dict[str, Matrix] = {v.view: v.transform(features.words, dtype) for v in self.vocabularies}
        if dense is not None:
            views |= {DENSE_VIEWS[at]: np.ascontiguousarray(dense[:, at]) for at in range(dense.shape[1])}
        return Points(views, len(features))


def fit_space(features: Features, order: Ints, *, linked: bool) -> tuple[Space, Points]:
    """The space and the corpus's own points. Samples are the first rows in ``order``."""
    vocabularies = [fitted for view in VIEWS if (fitted := Vocabulary.fit(view, features.words)).names]
    if not (vectors := features.vectors):
        space = Space(vocabularies)
        return space, space._points(features, None, np.float32)
    if fingerprint := vectors.fingerprint:
        key = digest(VERSION, fingerprint, order[:REFERENCE_ROWS].tobytes(), linked)
        made = cached("projections", key, lambda: _factorise(vectors, order, linked))
    else:
        made = _factorise(vectors, order, linked)
    dense, rows = made["dense"], np.sort(order[:REFERENCE_ROWS])
    projection = Projection(made["mean"], made["scale"], made["centres"], made["axes"])
    space = Space(vocabularies, projection, Reference.of(dense, rows) if linked else None)
    points = space._points(features, dense, np.float32)
    return space, replace(points, links=Links(made["nearest"], made["weights"])) if linked else points


def _factorise(vectors: Vectors, order: Ints, linked: bool) -> Arrays:
    projection = Projection.fit(vectors.take(np.sort(order[:PROJECTION_ROWS])).read())
    dense = projection.transform(vectors, np.float32)
    links = Reference.of(dense, np.sort(order[:REFERENCE_ROWS])).link(dense)._asdict() if linked else {}
    return {"dense": dense, **vars(projection), **links}
