"""Weighs terms by how rare they are, and sorts them into views."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np
from scipy import sparse

from bootstrap.core.arrays import Floats
from bootstrap.core.words import FIRST, LENGTH, PATH, SECOND, TYPES, WHOLE, Words

MOST_TERMS = 50_000
VIEWS = {
    "words": ("", WHOLE, LENGTH),
    "paths": (PATH,),
    "mention words": (FIRST, SECOND),
    "role words": (FIRST, SECOND),
    "types": (TYPES,),
    "type order": (TYPES,),
}
"""The prefixes of the terms in each view."""


def _names_and_signs(view: str, terms: list[str]) -> tuple[list[str], Sequence[int] | int]:
    """The column that each term counts towards. Views of direction change sign when the mentions swap."""
    if view == "mention words":
        return [f"mention\t{term[len(FIRST) :]}" for term in terms], 1
    if view == "role words":
        signs = [1 if term.startswith(FIRST) else -1 for term in terms]
        return [f"first mention\t{term[len(FIRST) :]}" for term in terms], signs
    if view in ("types", "type order"):
        pairs = [term.split("\t")[1:] for term in terms]
        names = [TYPES + (" and " if view == "types" else " before ").join(sorted(pair)) for pair in pairs]
        return names, 1 if view == "types" else [(a < b) - (a > b) for a, b in pairs]
    return terms, 1


def _columns_in(view: str, words: Words) -> list[int]:
    return [column for prefix in VIEWS[view] for column in words.by_prefix.get(prefix, ())]


@dataclass(frozen=True)
class Vocabulary:
    """One view's columns. Terms found in a single row say nothing about any other, and are left out."""

    view: str
    names: Sequence[str]
    rarity: Floats

    @classmethod
    def fit(cls, view: str, words: Words) -> "Vocabulary":
        columns = np.array(_columns_in(view, words), int)
        if view == "words":  # nearly all terms are here, and most occur once
            columns = columns[words.rows_with[columns] > 1]
        names, _ = _names_and_signs(view, [words.terms[column] for column in columns.tolist()])
        rows_with: Counter[str] = Counter()
        for name, count in zip(names, words.rows_with[columns].tolist(), strict=True):
            rows_with[name] = rows_with.get(name, 0) + count
        kept = sorted((-count, name) for name, count in rows_with.items() if count > 1)[:MOST_TERMS]
        counts = -np.array([count for count, _ in kept], np.float32)
        return cls(view, [name for _, name in kept], np.log1p(words.counts.shape[0] / counts))

    @cached_property
    def _place_of(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}

    def transform(self, words: Words, dtype: type[np.floating]) -> sparse.csr_array:
        """TF-IDF rows of length one."""
        columns = _columns_in(self.view, words)
        names, signs = _names_and_signs(self.view, [words.terms[column] for column in columns])
        places, factors = np.zeros(len(words.terms), np.int32), np.zeros(len(words.terms), dtype)
        places[columns] = found = np.fromiter(
            map(self._place_of.get, names, repeat(-1)), np.int32, len(names)
        )
        factors[columns] = self.rarity[found] * (found >= 0) * np.array(signs)
        counts = words.counts
        kept = (factors != 0)[counts.indices]
        terms = counts.indices[kept]
        values = (1 + np.log(counts.data[kept])) * factors[terms]
        ends = np.concatenate([[0], kept.cumsum(dtype=np.int32)], dtype=np.int32)[counts.indptr]
        x = sparse.csr_array((values, places[terms], ends), shape=(counts.shape[0], len(self.names)))
        x.sum_duplicates()
        lengths = np.sqrt(x.power(2) @ np.ones(x.shape[1], dtype) + 1e-12)
        x.data /= np.repeat(lengths, np.diff(x.indptr))
        return x
