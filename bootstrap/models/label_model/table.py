"""Checks the votes that a label model is given, and reads them a block of rows at a time."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from bootstrap.core.arrays import Floats, Ints
from bootstrap.core.errors import InputError
from bootstrap.core.hashing import draw
from bootstrap.core.votes import Votes

AnyVotes = Votes | ArrayLike
"""Named votes, or Snorkel's layout: rows x functions, -1 abstains."""

BLOCK_CELLS = 2**17
"""A block this small stays in the processor's cache from one step to the next."""
MOST_PATTERNS = SAMPLE_ROWS = 30_000
"""Past this many distinct rows of votes, a fit reads a sample of this size."""
MOST_CLASSES = 1000


class Patterns(NamedTuple):
    """The distinct rows of votes, as `indicators` lays them out, and how many rows each stands for."""

    indicators: sparse.csr_array
    counts: Floats


def whole_numbers(values: ArrayLike, name: str, ndim: int) -> Ints:
    """`values` as an integer array, not copied where it is one already."""
    shape = "a table of rows x functions" if ndim == 2 else "a list with one item a row"
    try:
        array = np.asarray(values)
        if array.dtype.kind == "O":
            array = array.astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be {shape}, of class numbers.") from error
    if array.ndim != ndim:
        raise InputError(f"{name} must be {shape}, but its shape is {array.shape}.")
    if array.dtype.kind == "i":
        return array
    if array.dtype.kind not in "uf" or not np.isfinite(array).all() or (array % 1).any():
        raise InputError(f"{name} must hold whole numbers: a class's number from 0, or -1 for none.")
    return array.astype(np.int64)


def class_numbers(y: ArrayLike, name: str, n_rows: int, n_classes: int, labels: Sequence[str]) -> Ints:
    """Each row's true class, -1 where unknown, from class numbers or from names among `labels`."""
    values: Any = np.asarray(y)
    if values.dtype.kind in "OU" and values.ndim == 1 and labels:
        places: dict[object, int] = {label: at for at, label in enumerate(labels)} | {None: -1}
        if unknown := sorted({v for v in values.tolist() if isinstance(v, str) and v not in places}):
            raise InputError(f"{name} holds {unknown[0]!r}, but the labels are: {', '.join(labels)}.")
        values = [places.get(v, v) if v == v else -1 for v in values.tolist()]  # NaN is unequal to itself
    elif values.dtype.kind == "f":
        values = np.where(np.isnan(values), -1, values)
    numbers = whole_numbers(values, name, 1)
    if len(numbers) != n_rows:
        raise InputError(f"{name} has {len(numbers)} labels for {n_rows} rows. Use -1 for a row without one.")
    if len(wrong := np.flatnonzero((numbers < -1) | (numbers >= n_classes))):
        raise InputError(
            f"{name}[{wrong[0]}] is {numbers[wrong[0]]}, but classes run from 0 to {n_classes - 1}."
        )
    return numbers


def check_range(block: Ints, n_classes: int, first_row: int = 0) -> None:
    if block.size and (block.min() < -1 or block.max() >= n_classes):
        row, column = np.argwhere((block < -1) | (block >= n_classes))[0]
        raise InputError(
            f"Row {first_row + row}, column {column} of the votes is {block[row, column]}. "
            f"With {n_classes} classes a vote is 0 to {n_classes - 1}, or -1 to abstain."
        )


def indicators(table: Ints | sparse.csr_array, n_classes: int) -> sparse.csr_array:
    """Rows x (functions x classes): 1 where that function voted for that class."""
    n_rows, n_functions = table.shape
    if isinstance(table, np.ndarray):
        cells = np.flatnonzero(table >= 0)
        starts = np.searchsorted(cells, np.arange(n_rows + 1) * n_functions)
        firsts = np.repeat(np.arange(n_rows) * n_functions, np.diff(starts))
        columns = (cells - firsts) * n_classes + table.take(cells)
    else:
        starts, columns = table.indptr, table.indices * n_classes + table.data - 1
    return sparse.csr_array((np.ones(len(columns)), columns, starts), shape=(n_rows, n_functions * n_classes))


def column_names(votes: AnyVotes) -> tuple[str, ...]:
    """The functions' names, where the votes are named or are a DataFrame with a name for each column."""
    names = votes.functions if isinstance(votes, Votes) else tuple(getattr(votes, "columns", ()))
    if len(set(names)) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        raise InputError(f"Two columns of the votes are called {repeated!r}. Rename one.")
    return names if all(isinstance(name, str) for name in names) else ()


class VoteTable:
    """Either form of votes behind one interface. A plain matrix's functions are named by their place."""

    def __init__(self, votes: AnyVotes, n_classes: int) -> None:
        self.n_classes = n_classes
        self.labels: tuple[str, ...] = ()
        self.table: Ints | sparse.csr_array
        if isinstance(votes, Votes):
            if len(votes.labels) != n_classes:
                raise InputError(
                    f"The votes have {len(votes.labels)} labels ({', '.join(votes.labels)}), "
                    f"but the label model has {n_classes} classes. Set n_classes={len(votes.labels)}."
                )
            self.table, self.functions, self.labels = votes.matrix.tocsr(), votes.functions, votes.labels
        else:
            self.table = whole_numbers(votes, "The votes", 2)
            self.functions = column_names(votes) or tuple(map(str, range(self.table.shape[1])))

    def __len__(self) -> int:
        return int(self.table.shape[0])

    def blocks(self) -> Iterator[tuple[slice, Ints | sparse.csr_array]]:
        # The size of a sparse table is that of its stored votes.
        step = max(BLOCK_CELLS * len(self) // max(self.table.size, len(self), 1), 1)
        for start in range(0, len(self), step):
            rows = slice(start, start + step)
            block = self.table[rows]
            if isinstance(block, np.ndarray):
                check_range(block, self.n_classes, start)
            yield rows, block

    def distinct(self, labels: Ints | None = None) -> tuple[Ints, Floats]:
        """One row for each set of equal rows, and the set's size; with `labels`, among the labelled rows.

        Of very many distinct rows an even sample is kept. It is the same whatever their order.
        """
        multipliers = (draw(self.functions, 0, "vote patterns") * 2.0**53).astype(np.int64)
        offset = multipliers.sum() if isinstance(self.table, np.ndarray) else 0
        keys = np.empty(len(self), np.int64)
        for rows, block in self.blocks():
            keys[rows] = block @ multipliers + offset
        if labels is None:
            order = np.argsort(keys)
        else:
            keys += labels
            known = np.flatnonzero(labels >= 0)
            order = known[np.argsort(keys[known])]
        if np.count_nonzero(np.diff(keys[order])) > MOST_PATTERNS:
            order = order[:: -(-len(order) // SAMPLE_ROWS)]
        _, first, counts = np.unique(keys[order], return_index=True, return_counts=True)
        return order[first], counts.astype(float)

    def patterns(self) -> Patterns:
        rows, counts = self.distinct()
        return Patterns(indicators(self.table[rows], self.n_classes), counts)


def name_votes(matrix: ArrayLike, gold: ArrayLike | None = None) -> Votes:
    """A plain matrix as named votes. Its classes, and those of `gold`, go by their numbers."""
    table = whole_numbers(matrix, "The votes", 2)
    highest = max(table.max(initial=1), 1 if gold is None else whole_numbers(gold, "gold", 1).max(initial=1))
    if highest >= MOST_CLASSES:
        raise InputError(
            f"The votes or the gold hold {highest}. Number the classes from 0, below {MOST_CLASSES}."
        )
    view = VoteTable(table, int(highest) + 1)
    columns = np.empty(table.shape[::-1], np.int8 if highest < 127 else np.int16)
    for rows, block in view.blocks():
        columns[:, rows] = block.T
    labels = [str(label) for label in range(view.n_classes)]
    return Votes.from_columns(
        zip(column_names(matrix) or view.functions, columns, strict=True), labels, len(table)
    )
