"""Orders a run's rows by how much their labels would teach the next run."""

from collections.abc import Iterator

import numpy as np

from bootstrap.core.arrays import Bools, Floats
from bootstrap.store.stored_run import StoredRun

POOL = 3000


class Teacher:
    def __init__(self, run: StoredRun) -> None:
        self._run, classes, last = run, run.classes, run.iteration
        ranked = np.sort(classes.by_group(last.probabilities), 1)
        self._doubt: Floats = 1 - (ranked[:, -1] - ranked[:, -2])

    def choose(self, open_rows: Bools, answered: list[int]) -> Iterator[tuple[int, str]]:
        rows = np.flatnonzero(open_rows)
        for row in rows[np.argsort(-self._doubt[rows], kind="stable")].tolist():
            yield row, "The run is unsure of it."
