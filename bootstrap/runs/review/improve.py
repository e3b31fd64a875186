"""Orders a run's rows by how much their labels would teach the next run."""

from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest

import numpy as np

from bootstrap.core.arrays import Floats, Ints
from bootstrap.core.text import fold
from bootstrap.models.features import Featurizer
from bootstrap.runs.authoring.examples import shuffled
from bootstrap.runs.review.answers import asked_at_random
from bootstrap.store.stored_run import StoredRun

POOL = 800
"""Rows are compared this many at a time, the most doubtful first."""
VIEWS = {"context": 1.0, "mentions": 1.0, "words": 0.2, "mention words": 0.05}
"""Each view's part in how alike two rows are."""
NOISE = 0.5
DISPUTED = 0.5
"""The least doubt about a row on which the votes and the model disagree."""
COMMON_WORDING = 3


class Teacher:
    """The order is worked out only as far as it is read, and answers do not change it."""

    def __init__(self, run: StoredRun, rows: Ints) -> None:
        self._run, classes, last = run, run.classes, run.iteration
        self._voted = classes.by_group(last.label_probabilities).argmax(1)
        self._modelled = classes.group_of[classes.decide(last.model_scores.probabilities, last.cutoff)]
        self._disputed = np.zeros(len(run.candidates), bool)
        self._disputed[last.votes.select(run.details.fixed_functions).matrix.indices] = True
        self._disputed &= self._voted != self._modelled
        self._doubt = np.maximum(self._closeness(), DISPUTED * self._disputed)

        by_lot = asked_at_random([run.candidates[row] for row in rows])
        self._random, rows = dict.fromkeys(shuffled(rows[by_lot], run.dataset).tolist()), rows[~by_lot]
        self._rows = rows[np.argsort(-self._doubt[rows], kind="stable")]
        undecided = np.argsort(-self._doubt, kind="stable")[: min(2 * POOL, (self._doubt >= 0.5).sum())]
        self._wordings = Counter(fold(run.candidates[row].between) for row in undecided.tolist())
        self._order: list[int] = []
        self._rest: Iterator[int] = iter(())

    def order(self) -> Iterator[int]:
        """Picked rows take turns with random ones, where the task has those."""
        turns = zip_longest(self._picked(), self._random)
        return (row for turn in turns for row in turn if row is not None)

    def _picked(self) -> Iterator[int]:
        for at in range(len(self._rows)):
            if at == len(self._order):
                if at % POOL == 0:
                    self._rest = self._most_telling(pool := self._rows[at : at + POOL], self._likeness(pool))
                self._order.append(next(self._rest))
            yield self._order[at]

    def reason(self, row: int) -> str:
        groups, wording = self._run.classes.groups, fold(self._run.candidates[row].between)
        if row in self._random:
            return "A random row, to learn how often each function is right."
        if self._disputed[row]:
            return f"The votes say {groups[self._voted[row]]}, and the model {groups[self._modelled[row]]}."
        if wording and self._wordings[wording] >= COMMON_WORDING:
            return f"{self._wordings[wording]:,} undecided rows share the wording “{wording}”."
        if self._doubt[row] >= 0.5:
            return "The run is unsure of it, and of rows like it."
        return "The run is fairly sure of it: the doubtful rows are done."

    def _closeness(self) -> Floats:
        """1 where a row's two best classes tie at the cut-off, and 0 where one is certain."""
        last = self._run.iteration
        chances = self._run.classes.by_group(last.probabilities).astype(float) + 1e-9
        if last.cutoff is not None:
            chances[:, 0] *= last.cutoff / max(1 - last.cutoff, 1e-3)
        second, best = np.sort(chances, 1)[:, -2:].T
        return np.asarray(4 * best * second / (best + second) ** 2)

    def _most_telling(self, rows: Ints, shared: Floats) -> Iterator[int]:
        """Next is always the row whose label would remove most doubt from the others.

        Scores are taken as a Gaussian process, so a pattern with many undecided rows comes early,
        and once it is asked about, rows like it have little left to tell.
        """
        weights = self._doubt[rows].astype(np.float32) ** 2 + 1e-6
        noise, left = NOISE / weights, np.ones(len(rows), bool)
        while left.any():
            own = shared.diagonal()
            gain = (np.square(shared) @ weights - own**2 * weights) / (own + noise)
            best = int(np.where(left, gain, -np.inf).argmax())
            shared = shared - np.outer(shared[best], shared[best] / (own[best] + noise[best]))
            left[best] = False
            yield int(rows[best])

    def _likeness(self, rows: Ints) -> Floats:
        """Rows x rows: cosines in the classifier's own space."""
        features = Featurizer(self._run.task).transform([self._run.candidates[row] for row in rows])
        products = np.zeros((len(rows), len(rows)), np.float32)
        for name, view in self._run.model.space.place(features).views.items():
            if name in VIEWS:
                product = view @ view.T
                products += VIEWS[name] * (product if isinstance(product, np.ndarray) else product.toarray())
        lengths = np.sqrt(products.diagonal()) + 1e-9
        return np.asarray(products / np.outer(lengths, lengths))
