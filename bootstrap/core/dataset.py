"""A corpus with what is known about it. Row numbers everywhere are places in ``Dataset.candidates``."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bootstrap.core.arrays import ABSTAIN, Ints
from bootstrap.core.candidate import Candidate
from bootstrap.core.classes import Classes
from bootstrap.core.text import fold


@dataclass(frozen=True)
class SeedMatches:
    """Parallel arrays, one item for each time a seed was found in a candidate, sorted by row.

    A label is a place in ``Classes.names``; a negative seed has that of ``none``. ``seeds`` holds
    places in ``keys``, the sorted, folded spellings of the seeds that were found.
    """

    rows: Ints
    labels: Ints
    seeds: Ints
    keys: Sequence[str]


@dataclass(frozen=True)
class Dataset:
    """All that fitting may see. Candidates are sorted by id, so their order in a file never matters."""

    classes: Classes
    candidates: Sequence[Candidate]
    seeds: SeedMatches
    gold: Ints
    """For each row, its training label as a place in ``Classes.names``, or -1."""
    picked: Sequence[int] = ()
    """The gold rows that were chosen for being hard, and so are no fair sample."""

    def __len__(self) -> int:
        return len(self.candidates)

    @cached_property
    def given(self) -> Ints:
        """For each row, the label that it keeps whatever the model says, or -1.

        Gold outranks a negative seed, which outranks a seed pair. A text task's seeds only suggest
        a class, so they vote and fix nothing.
        """
        given = np.full(len(self), ABSTAIN)
        if self.classes.kind == "relation":
            lowest = np.full(len(self), len(self.classes.names))
            np.minimum.at(lowest, self.seeds.rows, self.seeds.labels)
            given[self.seeds.rows] = lowest[self.seeds.rows]
        return np.where(self.gold >= 0, self.gold, given)

    @cached_property
    def original(self) -> Ints:
        """For each row, the first row with the same text and mentions: itself, unless it is a copy."""
        first: dict[str, int] = {}
        return np.array([first.setdefault(copy_key(x), row) for row, x in enumerate(self.candidates)], int)


def copy_key(x: Candidate) -> str:
    """Equal for candidates that differ only in letter case, spacing, id or columns."""
    if x.e1 is None or x.e2 is None:
        return fold(x.text)
    parts = x.text[: x.e1.start], x.e1.text, x.between, x.e2.text, x.text[x.e2.end :]
    return fold(" \0 ".join(parts))


@dataclass(frozen=True)
class Holdout:
    """Labels that reach a run's metrics and nothing else."""

    rows: Ints
    labels: Ints
    weights: np.ndarray | None = None
    """How many corpus rows each stands for, where they were not sampled evenly."""
    missed: int = 0
    """True facts on the holdout's side that never became a candidate: lost recall."""
