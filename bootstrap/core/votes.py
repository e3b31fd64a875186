"""What each labeling function said about each candidate."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from bootstrap.core.arrays import Ints


@dataclass(frozen=True)
class Votes:
    """A sparse rows x functions table. A stored value is a place in ``labels``, plus one."""

    functions: tuple[str, ...]
    labels: tuple[str, ...]
    matrix: sparse.csc_array
    versions: Mapping[str, str] = field(default_factory=dict)
    """For the functions that have one, a text that changes when the function does."""

    @classmethod
    def from_columns(cls, columns: Iterable[tuple[str, Ints]], labels: Sequence[str], n_rows: int) -> Votes:
        """Build from each function's name and its label number for every row, -1 to abstain."""
        names, rows, values = [], [np.empty(0, np.int32)], [np.empty(0, np.int16)]
        for name, column in columns:
            names.append(name)
            rows.append(np.flatnonzero(column >= 0).astype(np.int32))
            values.append((column[rows[-1]] + 1).astype(np.int16))
        parts = np.concatenate(values), np.concatenate(rows), np.cumsum([len(r) for r in rows])
        return cls(tuple(names), tuple(labels), sparse.csc_array(parts, shape=(n_rows, len(names))))

    def __len__(self) -> int:
        return int(self.matrix.shape[0])

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), len(self.functions)

    def __repr__(self) -> str:
        return f"<Votes: {self.matrix.nnz:,} from {len(self.functions)} functions on {len(self):,} rows>"

    def cast(self, function: int) -> tuple[Ints, Ints]:
        """The rows on which one function voted, and its label numbers for them."""
        span = slice(*self.matrix.indptr[function : function + 2])
        return self.matrix.indices[span], self.matrix.data[span] - 1

    def take(self, rows: Ints) -> Votes:
        return Votes(self.functions, self.labels, self.matrix[rows], self.versions)

    def select(self, functions: Sequence[str]) -> Votes:
        columns = [self.functions.index(name) for name in functions]
        return Votes(tuple(functions), self.labels, self.matrix[:, columns], self.versions)

    def join(self, other: Votes) -> Votes:
        """These functions and another table's, on the same rows."""
        matrix = sparse.hstack([self.matrix, other.matrix], format="csc")
        return Votes(
            self.functions + other.functions, self.labels, matrix, {**self.versions, **other.versions}
        )

    def relabel(self, new_place: Ints, labels: Sequence[str]) -> Votes:
        """The same votes in another vocabulary, such as relations without their direction."""
        matrix = self.matrix.copy()
        matrix.data = (new_place[matrix.data - 1] + 1).astype(np.int16)
        return Votes(self.functions, tuple(labels), matrix, self.versions)

    def to_numpy(self) -> Ints:
        """Snorkel's layout: rows x functions, -1 abstains."""
        return np.asarray(self.matrix.toarray(order="C"), dtype=np.int64) - 1
