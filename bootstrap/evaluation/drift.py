"""How a new batch differs from the corpus that a run was fitted on. Needs no labels."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from bootstrap.core.arrays import Floats
from bootstrap.core.candidate import Candidate
from bootstrap.core.classes import Classes
from bootstrap.core.hashing import draw
from bootstrap.core.votes import Votes
from bootstrap.evaluation.metrics import Predictions, Record

CHANCE = 3.0
"""Standard errors that a sample of the same corpus hardly ever exceeds."""
KS_CHANCE = 1.82
"""The same rarity on the scale of the Kolmogorov-Smirnov distance."""
NOTABLE = 0.05
"""The drift from which a report warns."""
_MOST_DOCUMENTS = 20_000
_WORD = re.compile(r"\w+")


class Sample(NamedTuple):
    candidates: Sequence[Candidate]
    predicted: Predictions
    votes: Votes | None
    """Of the fixed functions, where there are any."""


class Shift(Record):
    """One share in the run and in the batch; for probabilities, their mean."""

    kind: str
    """``coverage``, ``class``, ``probability`` or ``vocabulary``."""
    name: str
    run: float
    batch: float
    size: float
    """Their difference; for probabilities, the Kolmogorov-Smirnov distance."""
    chance: float
    """How large a shift sampling alone could give."""

    @property
    def excess(self) -> float:
        return max(self.size - self.chance, 0.0)


def shifts(classes: Classes, run: Sample, batch: Sample) -> list[Shift]:
    # The rows of one document rise and fall together, so documents are what was sampled.
    documents = _documents(run.candidates), _documents(batch.candidates)
    sizes = len(documents[0]), len(documents[1])
    found = []
    if run.votes and batch.votes and run.votes.functions:
        before, after = _coverages(run.votes), _coverages(batch.votes)
        found += [_of_shares("coverage", name, before[name], after.get(name, 0), sizes) for name in before]
    groups = [classes.group_of[side.predicted.labels] for side in (run, batch)]
    for at, name in enumerate(classes.groups):
        found.append(_of_shares("class", name, (groups[0] == at).mean(), (groups[1] == at).mean(), sizes))
    old, new = (classes.by_group(side.predicted.probabilities) for side in (run, batch))
    found += [
        _of_probabilities(name, old[:, at], new[:, at], sizes)
        for at, name in enumerate(classes.groups)
        if name in classes.labels
    ]
    return found + _of_vocabulary(*documents)


def drift_figures(found: Sequence[Shift]) -> dict[str, float | None]:
    """For gates: each kind's largest shift beyond chance, and ``drift``, the largest of all."""
    figures = {
        f"{kind}_shift": max((shift.excess for shift in found if shift.kind == kind), default=None)
        for kind in ("coverage", "class", "probability", "vocabulary")
    }
    return figures | {"drift": max(shift.excess for shift in found)}


def _coverages(votes: Votes) -> dict[str, float]:
    each = zip(votes.functions, np.diff(votes.matrix.indptr) / len(votes), strict=True)
    return {"(any function)": np.count_nonzero(np.bincount(votes.matrix.indices)) / len(votes), **dict(each)}


def _of_shares(kind: str, name: str, run: float, batch: float, sizes: tuple[int, int]) -> Shift:
    both = (run * sizes[0] + batch * sizes[1]) / sum(sizes)
    # Half a row on each side allows for the steps in which a small sample's share moves.
    chance = CHANCE * (both * (1 - both) * _spread(sizes)) ** 0.5 + _spread(sizes) / 2
    return Shift(kind=kind, name=name, run=run, batch=batch, size=abs(batch - run), chance=chance)


def _of_probabilities(name: str, run: Floats, batch: Floats, sizes: tuple[int, int]) -> Shift:
    # Read in steps of 0.02: a move from 0.001 to 0.002 changes nothing for a user.
    edges = np.linspace(0, 1, 51)
    below = [np.histogram(side.clip(0, 1), edges)[0].cumsum() / len(side) for side in (run, batch)]
    return Shift(
        kind="probability",
        name=name,
        run=float(run.mean()),
        batch=float(batch.mean()),
        size=float(np.abs(below[0] - below[1]).max()),
        chance=KS_CHANCE * _spread(sizes) ** 0.5,
    )


def _of_vocabulary(run: Sequence[str], batch: Sequence[str]) -> list[Shift]:
    """The share of a document's words that the run has not seen, in any other document for its own."""
    old, new = (
        [words for text in _some(side) if (words := {*_WORD.findall(text.casefold())})]
        for side in (run, batch)
    )
    if not old or not new:
        return []
    seen = Counter(chain.from_iterable(old))
    before = np.array([sum(seen[word] == 1 for word in words) / len(words) for words in old])
    after = np.array([sum(word not in seen for word in words) / len(words) for words in new])
    chance = CHANCE * float(np.concatenate([before, after]).std()) * _spread((len(old), len(new))) ** 0.5
    size = max(float(after.mean() - before.mean()), 0)  # The run's own texts, sent again, are no drift.
    return [
        Shift(
            kind="vocabulary",
            name="new words",
            run=before.mean(),
            batch=after.mean(),
            size=size,
            chance=chance,
        )
    ]


def _documents(candidates: Sequence[Candidate]) -> list[str]:
    texts = defaultdict(set)
    for x in candidates:
        texts[x.doc_id or x.text].add(x.text)
    return [" ".join(sorted(parts)) for parts in texts.values()]


def _some(documents: Sequence[str]) -> list[str]:
    return [documents[at] for at in np.argsort(draw(documents, 0, "vocabulary"))[:_MOST_DOCUMENTS]]


def _spread(sizes: tuple[int, int]) -> float:
    return 1 / sizes[0] + 1 / sizes[1]
