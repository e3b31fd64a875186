"""Writes a run's predictions, labels or facts to a file."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from bootstrap.core.classes import NONE
from bootstrap.core.errors import InputError
from bootstrap.core.protocols import Progress, no_progress
from bootstrap.core.settings.task import Task
from bootstrap.corpus.files import expand
from bootstrap.corpus.writers import write_rows
from bootstrap.runs.rows import Row
from bootstrap.store.stored_run import StoredRun


class Written(NamedTuple):
    path: Path
    labels: Counter[str]
    """How many of the rows written have each label."""
    seen: int
    """How many rows there were before the filter."""


def write_output(
    rows: Iterable[Row],
    path: str | Path,
    inputs: Iterable[Path],
    *,
    min_probability: float = 0,
    positives: bool = False,
    progress: Progress = no_progress,
) -> Written:
    if not 0 <= min_probability <= 1:
        raise InputError(f"The least probability runs from 0 to 1; it cannot be {min_probability:g}.")
    labels, seen = Counter[str](), 0

    def kept() -> Iterator[Row]:
        nonlocal seen
        for seen, row in enumerate(rows, 1):
            if seen % 1000 == 0:
                progress("Labelling", seen, None)
            if row["probability"] >= min_probability and not (positives and row["label"] == NONE):
                labels[row["label"]] += 1
                yield row

    progress("Labelling", 0, None)
    write_rows(kept(), path := Path(path).expanduser(), inputs=list(inputs))
    return Written(path, labels, seen)


def inputs_of(run: StoredRun | None, task: Task, source: str | None = None) -> list[Path]:
    """What an output must not replace: the run's inputs, the task's present ones, and ``source``."""
    paths = [Path(path) for path in run.details.input_paths] if run else []
    for named in (*task.corpus.paths, *task.seeds.paths, *task.seeds.aliases, *task.gold.paths):
        with suppress(InputError):  # A stored run outlives its files.
            paths += expand([named], task.folder, "paths")
    return paths + (expand([source], Path(), "FILE") if source else [])
