"""Functions that look a candidate up among the seeds and the accepted pairs."""

from collections import defaultdict
from itertools import count

import numpy as np

from bootstrap.core.arrays import ABSTAIN, Ints
from bootstrap.core.dataset import Dataset
from bootstrap.core.iteration import LoopState, Revote


class Echo:
    """Marks a function that only repeats the seeds and the accepted set.

    The classifier has seen those already, so such votes count on the run's own corpus but make no
    targets. That also keeps a held-back seed from reaching its fold through them.
    """


class SeedWords:
    """Votes for one class of a text task on the texts that hold its seed words."""

    def __init__(self, label: str) -> None:
        self.name, self.label = f"seeds:{label}", label

    def revote(self, state: LoopState) -> Revote:
        seeds, label = state.dataset.seeds, state.dataset.classes.names.index(self.label)
        votes = np.full(len(state.dataset), ABSTAIN)
        votes[seeds.rows[seeds.labels == label]] = label
        return Revote(votes)


class AcceptedPairs(Echo):
    """Votes on a seed pair's mentions, and on a pair that was accepted in most of its other mentions."""

    name = "known_pairs"

    def __init__(self) -> None:
        self._indexed: tuple[Dataset, Ints, Ints] | None = None

    def revote(self, state: LoopState) -> Revote:
        dataset, classes = state.dataset, state.dataset.classes
        pair, order = self._index(dataset)
        distinct = dataset.original == np.arange(len(dataset))
        accepted = np.where(distinct, state.accepted, ABSTAIN)
        others = np.bincount(pair, distinct)[pair] - 1
        votes, most = np.full(len(dataset), ABSTAIN), others / 2
        for group in range(1, len(classes.groups)):
            own = (accepted >= 0) & (classes.group_of[accepted] == group)
            support = np.bincount(pair, own)[pair] - own
            turn = own * order * classes.direction_of[accepted]
            direction = np.sign(np.bincount(pair, turn)[pair] - turn) * order
            wins = (support >= most) & (support > 0)
            most = np.where(wins, support, most)
            for name in np.flatnonzero(classes.group_of == group):
                votes[wins & (direction == classes.direction_of[name])] = name
        votes = votes[dataset.original]
        votes[dataset.seeds.rows[::-1]] = dataset.seeds.labels[::-1]
        return Revote(votes)

    def _index(self, dataset: Dataset) -> tuple[Ints, Ints]:
        """For each row, a number for its pair, and 1 or -1 for the order in which it names the two."""
        if self._indexed is None or self._indexed[0] is not dataset:
            number_of: defaultdict[str, int] = defaultdict(count().__next__)
            keys = (number_of[mention.key] for x in dataset.candidates for mention in (x.e1, x.e2) if mention)
            first, second = np.fromiter(keys, np.int64).reshape(-1, 2).T
            pairs = np.minimum(first, second) * len(number_of) + np.maximum(first, second)
            self._indexed = dataset, np.unique(pairs, return_inverse=True)[1], np.sign(second - first)
        return self._indexed[1:]
