"""Calibrates a relation task on the seeds and gold that each fold was not told of.

Arrays are rows x relations x folds.
"""

import numpy as np

from bootstrap.core.arrays import Floats
from bootstrap.models.calibration.curve import SHARE, Prior, fit_curve, fit_slope, histogram
from bootstrap.models.kinds.relation_labels import Labels
from bootstrap.models.kinds.relation_trust import WEAK_SIGNAL
from bootstrap.models.ridge import column_means

VOTES_AS_SEEDS = 10
"""Voted rows make up a relation's seeds to this number. They are typical rows, so more would mislead."""
STATED_SPREAD, WEAK_SPREAD, OPEN_SPREAD = 0.1, 0.6, 1.8
"""How far the share of true rows may lie from the expected one, in log odds."""


def fit_curves(labels: Labels, scores: Floats, voted: Floats, signal: Floats) -> Floats:
    training = labels.training
    held_back, gold = labels.held_back(scores), training.calibration_rows
    on_gold, truth = training.unseen_values(scores, gold), labels.truth(gold)
    examples, curves = labels.is_seed | (not training.gold_is_sample), []
    for at, name in enumerate(training.classes.labels):
        own, votes = examples & (labels.relation == at), voted[:, at]
        seeds = histogram(held_back[own], labels.share[own])
        if len(rows := np.flatnonzero(votes)):
            missing = min(max(VOTES_AS_SEEDS - labels.counts[at], 0) / votes.sum(), 1)
            seeds += histogram(scores[rows, at].mean(1), votes[rows] * missing)
        true, false = (histogram(on_gold[:, at], weights) for weights in (truth[:, at], 1 - truth[:, at]))
        # Seeds that score like any row suggest a common relation, but only if they mean something.
        spread = OPEN_SPREAD if signal[at] + votes.sum() >= WEAK_SIGNAL else WEAK_SPREAD
        share, spread = (training.shares[name], STATED_SPREAD) if name in training.shares else (SHARE, spread)
        prior = Prior(share, spread, encoded=training.space.projection is not None)
        curves.append(
            fit_curve(histogram(scores[:, at].ravel()) / scores.shape[2], seeds, true, false, prior)
        )
    return np.stack(curves)


def fit_direction_slopes(labels: Labels, leaning: Floats) -> Floats:
    agreement = labels.sign * labels.held_back(leaning)
    own = (labels.relation == at for at in range(len(labels.counts)))
    return np.array([fit_slope(agreement[items], labels.share[items]) for items in own], np.float32)


def merit_of(labels: Labels, probabilities: Floats, forward: Floats) -> Floats:
    """For each seed and gold row: the log of how much likelier its label is found than an average row's."""
    training, shares = labels.training, column_means(probabilities).mean(1)
    turned = np.where(labels.sign == 0, 1, 0.5 + labels.sign * (labels.held_back(forward) - 0.5))
    lift = labels.held_back(probabilities) * turned / shares[labels.relation]
    on_false = training.unseen_values(probabilities, np.flatnonzero(training.gold == 0))
    cleared = (1 - on_false.sum(1)) / (1 - shares.sum())
    return np.concatenate([labels.by_source(np.log(lift + 0.1)), np.log(cleared + 0.1)])
