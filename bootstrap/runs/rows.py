"""The row that `predict`, `export`, Python and the service all give for a labelled candidate."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from bootstrap.core.arrays import Floats, Ints
from bootstrap.core.candidate import Candidate
from bootstrap.core.classes import Classes
from bootstrap.core.errors import InputError
from bootstrap.core.iteration import Scores
from bootstrap.store.stored_run import StoredRun

Row = dict[str, Any]
DIGITS = 8


def choose_cutoff(run: StoredRun, cutoff: float | None) -> float | None:
    """The one asked for, or else the run's own."""
    if cutoff is None:
        return run.summaries[-1].cutoff
    if run.classes.kind == "text":
        raise InputError(
            "A cut-off is for relations: a text gets its likeliest class. "
            "To keep only confident rows, use --min-probability."
        )
    if not 0 <= cutoff <= 1:
        raise InputError(f"The cut-off is a probability from 0 to 1, not {cutoff:g}.")
    return cutoff


def label_probability(classes: Classes, probabilities: Floats, labels: Ints) -> Floats:
    """A relation's two directions count together, as they do at the cut-off."""
    return classes.by_group(probabilities)[np.arange(len(labels)), classes.group_of[labels]]


def labelled_rows(
    run: StoredRun, candidates: Iterable[Candidate], labels: Ints, scores: Scores
) -> Iterator[Row]:
    classes, names = run.classes, run.classes.names
    backward = (classes.direction_of < 0).tolist()
    warning = {"unreliable": True} if run.record.unreliable else {}
    figures = np.minimum(label_probability(classes, scores.probabilities, labels), 1), *scores
    rounded = (np.asarray(figure, float).round(DIGITS).tolist() for figure in figures)
    for x, label, probability, raw, probabilities in zip(candidates, labels.tolist(), *rounded, strict=True):
        row: Row = {"id": x.id, "label": names[label], "probability": probability}
        if x.e1 and x.e2:
            row["head"], row["tail"] = (x.e2.text, x.e1.text) if backward[label] else (x.e1.text, x.e2.text)
        row["text"] = x.text
        row["probabilities"] = dict(zip(names, probabilities, strict=True))
        row["raw_scores"] = dict(zip(names, raw, strict=True))
        yield row | place_of(x) | warning


def place_of(x: Candidate) -> Row:
    """Where a candidate is. ``e1`` and ``e2`` are spans of its text; the sources, of its document."""
    place: Row = {"doc_id": x.doc_id, "offset": x.offset}
    if x.e1 and x.e2:
        for side, mention in (("e1", x.e1), ("e2", x.e2)):
            place[side] = [mention.start, mention.end]
            if mention.type:
                place[f"{side}_type"] = mention.type
            if mention.source:
                place[f"{side}_source"] = list(mention.source)
    return place
