"""A relation task's seeds and gold, as targets that each fold sees a part of."""

import numpy as np

from bootstrap.core.arrays import Floats, Ints
from bootstrap.models.kinds.training import FOLDS, Training

FREQUENT_PAIR = 0.75
"""A seed's mentions together weigh their number to the power of one minus this."""


class Labels:
    """Parallel arrays: one item for each mention of a seed pair, and each gold row that states a relation."""

    def __init__(self, training: Training) -> None:
        self.training, classes, seeds = training, training.classes, training.seeds
        self.gold_rows = np.flatnonzero(training.gold >= 0)
        open_to_seeds = training.gold[seeds.rows] < 0
        self.denied = np.unique(seeds.rows[open_to_seeds & (seeds.labels == 0)])
        kept = open_to_seeds & ~np.isin(seeds.rows, self.denied)
        true_gold = np.flatnonzero(training.gold > 0)

        self.rows = np.concatenate([seeds.rows[kept], true_gold])
        labels = np.concatenate([seeds.labels[kept], training.gold[true_gold]])
        self.relation, self.sign = classes.group_of[labels] - 1, classes.direction_of[labels]
        self.is_seed = np.arange(len(labels)) < kept.sum()
        sources = np.concatenate([seeds.seeds[kept], len(seeds.keys) + np.arange(len(true_gold))])
        _, self.source = np.unique(sources * len(classes.labels) + self.relation, return_inverse=True)
        self.mentions = np.bincount(self.source)[self.source]
        self.share = 1 / self.mentions
        """A pair found ten times is still one seed."""
        self.counts = np.bincount(self.relation, self.share, len(classes.labels))

        self.settled = np.concatenate([self.gold_rows, self.denied])
        """The rows whose class is known for every relation: gold, and negative seeds."""

    def truth(self, rows: Ints) -> Floats:
        """Rows x relations, for settled rows."""
        classes = self.training.classes
        groups = classes.group_of[self.training.gold[rows].clip(0)]
        return np.eye(len(classes.groups), dtype=np.float32)[groups, 1:]

    def targets(self, believed: Floats | None) -> tuple[Floats, Floats]:
        """Rows x relations x folds, for "holds" and for the direction.

        A known pair says that at least one of its mentions states the relation, so once there
        are probabilities, its weight moves to the likelier ones.
        """
        weights = np.ones((len(self.rows), FOLDS))
        if believed is not None:
            weights = 0.3 + believed[self.rows, self.relation]
            totals = np.zeros((self.source.max(initial=0) + 1, FOLDS))
            np.add.at(totals, self.source, weights)
            weights *= self.mentions[:, None] / totals[self.source]
        weights *= self.training.seen(self.rows) * self.mentions[:, None] ** -FREQUENT_PAIR
        holds, direction = np.zeros((2, len(self.training), len(self.counts), FOLDS), np.float32)
        holds[self.rows, self.relation] = weights
        np.add.at(direction, (self.rows, self.relation), weights * self.sign[:, None])
        return holds, direction

    def held_back(self, by_fold: Floats) -> Floats:
        """From rows x relations x folds, each item's value under the fit that never saw it."""
        return np.asarray(
            self.training.unseen_values(by_fold, self.rows)[np.arange(len(self.rows)), self.relation]
        )

    def by_source(self, values: Floats) -> Floats:
        """The mean over each seed's mentions."""
        return np.bincount(self.source, values * self.share).astype(float)
