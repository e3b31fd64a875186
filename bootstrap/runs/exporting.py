"""A run's labels for its own corpus."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bootstrap.core.arrays import Ints
from bootstrap.core.iteration import Scores
from bootstrap.runs.rows import Row, choose_cutoff, labelled_rows
from bootstrap.store.stored_run import StoredRun

SOURCES = ("model", "promoted", "seed", "gold")
GIVEN = SOURCES.index("seed")
"""Sources from this one on are labels that the user gave."""
CHUNK = 5000


class Labelling(NamedTuple):
    """For each row of the corpus. A source is a place in ``SOURCES``."""

    labels: Ints
    sources: Ints
    scores: Scores


def label_corpus(run: StoredRun, cutoff: float | None = None) -> Labelling:
    """Holdout rows get just what `predict` would give them, so the run's metrics can be worked out again."""
    last, held, given = run.iteration, run.holdout.rows, run.dataset.given.copy()
    raw, probabilities = last.model_scores.raw.copy(), last.probabilities.copy()
    raw[held], probabilities[held] = run.holdout_scores
    given[held] = -1
    decided = run.classes.decide(probabilities, choose_cutoff(run, cutoff))
    sources = np.select([run.dataset.gold >= 0, given >= 0, last.accepted == decided], [3, 2, 1], 0)
    sources[held] = 0
    return Labelling(np.where(given >= 0, given, decided), sources, Scores(raw, probabilities))


def exported_rows(run: StoredRun, cutoff: float | None = None) -> Iterator[Row]:
    """In the order of the corpus. A given label has `probability` 1, beside the model's `probabilities`."""
    labels, sources, scores = label_corpus(run, cutoff)
    held = set(run.holdout.rows.tolist())
    for start in range(0, len(labels), CHUNK):
        rows = run.file_order[start : start + CHUNK]
        numbers, chunk_scores = rows.tolist(), Scores(scores.raw[rows], scores.probabilities[rows])
        written = labelled_rows(run, map(run.candidates.__getitem__, numbers), labels[rows], chunk_scores)
        for number, source, row in zip(numbers, sources[rows].tolist(), written, strict=True):
            row["split"], row["source"] = "holdout" if number in held else "train", SOURCES[source]
            if source >= GIVEN:
                row["probability"] = 1.0
            yield row
