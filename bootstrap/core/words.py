"""Sparse counts of terms, with the vocabulary that names their columns."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np
from scipy import sparse

from bootstrap.core.arrays import Arrays, Ints

# A plain term is a word, or two in a row, with "<" and ">" for the ends of the text between the
# mentions. Any other starts with one of these, which no word can: a tab is white space.
WHOLE, LENGTH, PATH, TYPES, FIRST, SECOND = "between\t", "length\t", "path\t", "types\t", "e1\t", "e2\t"


@dataclass(frozen=True)
class Words:
    counts: sparse.csr_array
    terms: Sequence[str]

    @classmethod
    def count(cls, rows: Iterable[Sequence[str]]) -> "Words":
        column_of: defaultdict[str, int] = defaultdict(count().__next__)
        columns: list[int] = []
        ends = [0]
        for terms in rows:
            columns += map(column_of.__getitem__, terms)
            ends.append(len(columns))
        parts = np.ones(len(columns), np.float32), np.array(columns, np.int32), np.array(ends, np.int32)
        counts = sparse.csr_array(parts, shape=(len(ends) - 1, len(column_of)))
        counts.sum_duplicates()
        return cls(counts, list(column_of))

    @classmethod
    def stack(cls, parts: Iterable["Words"]) -> "Words":
        column_of: defaultdict[str, int] = defaultdict(count().__next__)
        blocks = []
        for part in parts:
            moved = np.fromiter(map(column_of.__getitem__, part.terms), np.int32, len(part.terms))
            blocks.append((part.counts.data, moved[part.counts.indices], part.counts.indptr))
        matrices = [sparse.csr_array(block, shape=(len(block[2]) - 1, len(column_of))) for block in blocks]
        return cls(sparse.vstack(matrices, format="csr"), list(column_of))

    def take(self, rows: Ints | slice) -> "Words":
        return Words(self.counts[rows], self.terms)

    @cached_property
    def rows_with(self) -> Ints:
        """For each term, how many rows hold it."""
        return np.bincount(self.counts.indices, minlength=len(self.terms))

    @cached_property
    def by_prefix(self) -> dict[str, list[int]]:
        """The columns in use, by their terms' prefix; plain terms are under ""."""
        columns = defaultdict(list)
        for column in np.flatnonzero(self.rows_with).tolist():
            term = self.terms[column]
            columns[term[: term.find("\t") + 1]].append(column)
        return columns

    def to_arrays(self) -> Arrays:
        counts = self.counts
        return {
            "data": counts.data,
            "indices": counts.indices,
            "indptr": counts.indptr,
            "terms": pack(self.terms),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Words":
        terms, ends = unpack(arrays["terms"]), arrays["indptr"]
        return cls(
            sparse.csr_array((arrays["data"], arrays["indices"], ends), (len(ends) - 1, len(terms))), terms
        )


def pack(terms: Sequence[str]) -> Ints:
    """Terms as bytes, a line each. Folded text holds no line break."""
    return np.frombuffer("".join(f"{term}\n" for term in terms).encode(errors="replace"), np.uint8)


def unpack(packed: Ints) -> list[str]:
    return packed.tobytes().decode().split("\n")[:-1]
