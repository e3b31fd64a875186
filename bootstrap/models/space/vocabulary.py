"""Weighs terms by how rare they are, and sorts them into views."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from bootstrap.core.arrays import Floats
from bootstrap.core.words import FIRST, SECOND, TYPES, Words

MOST_TERMS = 50_000
Signed = tuple[str, int] | None


def _context(term: str) -> Signed:
    return None if term.startswith((FIRST, SECOND, TYPES)) else (term, 1)


def _mentions(term: str) -> Signed:
    return (f"mention\t{term[len(FIRST) :]}", 1) if term.startswith((FIRST, SECOND)) else None


def _roles(term: str) -> Signed:
    if not term.startswith((FIRST, SECOND)):
        return None
    return f"first, not second\t{term[len(FIRST) :]}", 1 if term.startswith(FIRST) else -1


def _types(term: str) -> Signed:
    return (TYPES + " and ".join(sorted(term.split("\t")[1:])), 1) if term.startswith(TYPES) else None


def _type_order(term: str) -> Signed:
    types = term.split("\t")[1:] if term.startswith(TYPES) else []
    if len(set(types)) < 2:
        return None
    return TYPES + " before ".join(sorted(types)), 1 if types[0] < types[1] else -1


VIEWS: dict[str, Callable[[str], Signed]] = {
    "words": _context,
    "mention words": _mentions,
    "role words": _roles,
    "types": _types,
    "type order": _type_order,
}
"""For each view, the column that a term counts towards and with which sign."""


@dataclass(frozen=True)
class Vocabulary:
    """One view's columns. Terms found in a single row say nothing about any other, and are left out."""

    view: str
    names: Sequence[str]
    rarity: Floats

    @classmethod
    def fit(cls, view: str, words: Words) -> "Vocabulary":
        rows_with: dict[str, int] = {}
        frequency = np.bincount(words.counts.indices, minlength=len(words.terms)).tolist()
        for signed, count in zip(map(VIEWS[view], words.terms), frequency, strict=True):
            if signed:
                rows_with[signed[0]] = rows_with.get(signed[0], 0) + count
        kept = sorted((-count, name) for name, count in rows_with.items() if count > 1)[:MOST_TERMS]
        counts = -np.array([count for count, _ in kept], np.float32)
        return cls(view, [name for _, name in kept], np.log1p(words.counts.shape[0] / counts))

    @cached_property
    def _column_of(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.names)}

    def transform(self, words: Words, dtype: type[np.floating]) -> sparse.csr_array:
        """TF-IDF rows of length one."""
        columns, signs = np.zeros(len(words.terms), np.int32), np.zeros(len(words.terms), dtype)
        for at, signed in enumerate(map(VIEWS[self.view], words.terms)):
            if signed and (column := self._column_of.get(signed[0])) is not None:
                columns[at], signs[at] = column, signed[1]
        counts = words.counts
        kept = (signs != 0)[counts.indices]
        terms = counts.indices[kept]
        values = (1 + np.log(counts.data[kept])) * (signs * self.rarity[columns])[terms]
        ends = np.concatenate([[0], kept.cumsum()]).astype(np.int32)[counts.indptr]
        x = sparse.csr_array((values, columns[terms], ends), shape=(counts.shape[0], len(self.names)))
        x.sum_duplicates()
        lengths = np.sqrt(x.power(2) @ np.ones(x.shape[1], dtype) + 1e-12)
        x.data /= np.repeat(lengths, np.diff(x.indptr))
        return x
