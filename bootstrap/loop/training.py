"""Reduces a dataset to its distinct rows, and deals them into folds."""

from dataclasses import dataclass

import numpy as np

from bootstrap.core.arrays import ABSTAIN, Floats, Ints
from bootstrap.core.dataset import Dataset, SeedMatches
from bootstrap.core.hashing import draw
from bootstrap.core.settings.task import Task
from bootstrap.core.votes import Votes
from bootstrap.models.features import Features
from bootstrap.models.kinds.training import CALIBRATION_FOLD, FOLDS, Training
from bootstrap.models.space.space import fit_space

CALIBRATION_ROWS = 200
"""Gold is set aside for the calibrator only if that gives it this many rows; else it is cross-fitted."""


@dataclass(frozen=True)
class Copies:
    """``rows`` has one row for each distinct candidate; ``place`` gives every row's among them."""

    rows: Ints
    place: Ints

    @classmethod
    def of(cls, dataset: Dataset) -> "Copies":
        rows, place = np.unique(dataset.original, return_inverse=True)
        return cls(rows, place)

    def first(self, labels: Ints) -> Ints:
        """For each distinct row, the first label that any of its copies has, or -1."""
        found = np.full(len(self.rows), ABSTAIN)
        labelled = np.flatnonzero(labels >= 0)
        places, earliest = np.unique(self.place[labelled], return_index=True)
        found[places] = labels[labelled[earliest]]
        return found

    def merge(self, votes: Votes) -> Votes:
        """Votes on the distinct rows."""
        if len(self.rows) == len(self.place):
            return votes
        columns = (votes.select([name]).to_numpy()[:, 0] for name in votes.functions)
        merged = zip(votes.functions, map(self.first, columns), strict=True)
        return Votes.from_columns(merged, votes.labels, len(self.rows))


def make_training(
    task: Task, dataset: Dataset, features: Features, copies: Copies, *, linked: bool
) -> Training:
    draws = draw((dataset.candidates[row].id for row in copies.rows.tolist()), task.random_seed, "order")
    order = np.argsort(draws, kind="stable")
    space, points = fit_space(features.take(copies.rows), order, linked=linked)

    gold = copies.first(dataset.gold)
    found = dataset.seeds
    matches = np.unique(np.stack([copies.place[found.rows], found.labels, found.seeds]).astype(int), axis=1)
    seeds = SeedMatches(matches[0], matches[1], matches[2], found.keys)

    fold = _deal(draws, gold)
    if dataset.classes.kind == "relation" and len(seeds.rows):  # a seed's mentions are held back together
        relation = np.zeros(len(seeds.keys), int)
        relation[seeds.seeds] = dataset.classes.group_of[seeds.labels]
        fold[seeds.rows] = _deal(draw(seeds.keys, task.random_seed, "fold"), relation)[seeds.seeds]
    gold_rows = order[gold[order] >= 0]
    if (aside := round(task.calibration.fraction * len(gold_rows))) >= CALIBRATION_ROWS:
        fold[gold_rows[:aside]] = CALIBRATION_FOLD
    picked = copies.place[list(dataset.picked)]
    return Training(dataset.classes, space, points, order, fold, gold, picked, seeds, task.class_balance)


def _deal(draws: Floats, strata: Ints) -> Ints:
    """Folds in turn, in the order of the draws, so that each has its share of every stratum."""
    fold = np.empty(len(draws), int)
    fold[np.lexsort((draws, strata))] = np.arange(len(draws)) % FOLDS
    return fold
