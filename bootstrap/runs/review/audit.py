"""Draws an audit's sample one unit at a time, and measures a run against the answers so far."""

from collections.abc import Iterator, Sequence
from hashlib import blake2b

import numpy as np

from bootstrap.core.arrays import Bools, Floats, Ints
from bootstrap.core.classes import Classes
from bootstrap.core.dataset import Holdout
from bootstrap.core.hashing import draw
from bootstrap.evaluation.audit import Audit, measure_sample
from bootstrap.runs.review.answers import audit_weights, detail, in_queue
from bootstrap.runs.review.units import Pairs, ReviewRows
from bootstrap.store.records import ReviewLabel
from bootstrap.store.stored_run import StoredRun

EDGES = (0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9)
"""A stratum is one label, between two of these probabilities."""
UNFORESEEN = 0.02
"""The share of misses allowed for among rows that the run is sure are `none`."""
GOLDEN = (5**0.5 - 1) / 2


class Sampler:
    def __init__(self, units: ReviewRows | Pairs) -> None:
        cells = units.said * (len(EDGES) + 1) + np.digitize(units.confidence, EDGES)
        strata = np.unique(cells, return_inverse=True)[1]
        rates = _rates(units.run.classes, units.said, units.confidence)
        self._rates = np.bincount(strata, rates) / np.bincount(strata)
        # Other strata get other lots: what an earlier run's draws left behind is not in a random order.
        salt, seed = blake2b(cells.astype("<i4").tobytes()).hexdigest(), units.run.task.random_seed
        order = np.lexsort((draw(units.names, seed, salt), strata))
        self._members = np.split(order, np.bincount(strata).cumsum()[:-1])
        self._start = float(draw(["start"], seed, salt)[0])

    def draws(self, open_units: Bools, made: int) -> Iterator[tuple[int, float]]:
        """The units that follow ``made`` earlier draws, each with one over its chance in its draw."""
        left = [members[open_units[members]] for members in self._members]
        while (mass := np.cumsum(self._rates * [len(members) for members in left])).any():
            # Steps of the golden ratio keep every stratum close to its share, wherever the audit stops.
            stratum = int(np.searchsorted(mass, (self._start + made * GOLDEN) % 1 * mass[-1], "right"))
            yield int(left[stratum][0]), float(mass[-1] / self._rates[stratum])
            left[stratum], made = left[stratum][1:], made + 1


def _rates(classes: Classes, said: Ints, confidence: Floats) -> Floats:
    """Half of the draws test precision, and half look for misses where those are likelier.

    Without a class ``none``, small classes get more than their share, as the metrics count each alike.
    """
    if classes.positive.all():
        return 1 / np.sqrt(np.bincount(said)[said])
    claimed = classes.positive[said]
    doubt = confidence if classes.kind == "relation" else 1 - confidence
    search = np.sqrt(doubt.clip(0) + UNFORESEEN) * ~claimed
    return np.where(claimed, 1 / max(claimed.sum(), 1), search / (search.sum() or 1))


def measure_audit(units: ReviewRows | Pairs, answers: Sequence[ReviewLabel]) -> Audit:
    """``answers`` are one queue's, in the order of their draws."""
    run, names = units.run, units.run.classes.names
    usable = [
        (at, unit, names.index(label))
        for at, (answer, unit) in enumerate(zip(answers, units.find(answers), strict=True))
        if unit is not None and (label := units.label_of(answer)) in names
    ]
    usable.sort(key=lambda item: (units.said[item[1]], units.confidence[item[1]]))
    places, found, labels = np.array(usable, int).reshape(-1, 3).T
    truth = Holdout(found, labels, audit_weights(answers)[places])
    documents = [units.document(unit) for unit in found.tolist()]
    claimed = run.classes.positive[units.said]
    sampled_share = claimed[found].sum() / max(claimed.sum(), 1)
    precision, recall, f1 = measure_sample(run.classes, units.said[found], truth, documents, sampled_share)
    sizes = (detail(answers[at], "corpus_rows") for at in places)
    return Audit(
        unit="facts" if isinstance(units, Pairs) else "rows",
        answers=len(usable),
        precision=precision,
        recall=recall,
        f1=f1,
        unused=len(answers) - len(usable),
        from_smaller_corpus=sum(size is not None and size < len(run.candidates) for size in sizes),
    )


def audits_of(run: StoredRun, answers: Sequence[ReviewLabel]) -> tuple[Audit, ...]:
    """One for each of the audit's queues that has answers."""
    on_rows, on_facts = in_queue(answers, "audit"), in_queue(answers, "audit-facts")
    audits = [measure_audit(ReviewRows(run), on_rows)] if on_rows else []
    if on_facts and run.classes.kind == "relation":
        audits.append(measure_audit(Pairs(ReviewRows(run)), on_facts))
    return tuple(audits)
