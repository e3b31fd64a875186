"""From votes, through the label model, to evidence about each row."""

from dataclasses import dataclass
from itertools import compress

import numpy as np

from bootstrap.core.arrays import Floats, Ints
from bootstrap.core.classes import Classes
from bootstrap.core.protocols import VoteModelFactory
from bootstrap.core.votes import Votes
from bootstrap.models.kinds.training import UNFAIR, Evidence, Learner, Training
from bootstrap.models.logistic import sigmoid

LEAST_TRUST = 0.05
"""A function trusted less than this is left out of the label model."""
NEW_EVIDENCE = 0.5
"""The classifier learned from the votes, so only this part of what they say is news to it."""


@dataclass(frozen=True)
class Reading:
    evidence: Evidence
    weights: dict[str, float]
    """For each function, the log odds that a vote of its alone adds to its class."""


def read_votes(
    votes: Votes, trust: Floats, training: Training, learner: Learner, make_model: VoteModelFactory
) -> Reading:
    classes, weights = training.classes, dict.fromkeys(votes.functions, 0.0)
    heard = (trust >= LEAST_TRUST) & (np.diff(votes.matrix.indptr) > 0)
    votes, trust = votes.select(list(compress(votes.functions, heard))), trust[heard]
    grouped = votes.relabel(classes.group_of, classes.groups)
    balance, shape = learner.balance(grouped), (len(votes), len(classes.groups))
    row_trust, direction = np.zeros(len(votes)), np.zeros(shape, np.float32)
    if not votes.functions:
        prior = np.broadcast_to(balance or 1 / shape[1], shape)
        return Reading(Evidence(prior, np.zeros(shape), row_trust, direction), weights)

    gold = _fair_gold(grouped, training)
    known = (grouped.take(gold), classes.group_of[training.gold[gold]]) if len(gold) else (None, None)
    model = make_model(shape[1]).fit(grouped, L_gold=known[0], y_gold=known[1], class_balance=balance)
    usual = np.zeros(len(trust), int)
    for function in range(len(trust)):
        rows, said = votes.cast(function)
        row_trust[rows] = np.maximum(row_trust[rows], trust[function])
        direction[rows, classes.group_of[said]] += trust[function] * classes.direction_of[said]
        usual[function] = np.bincount(classes.group_of[said]).argmax()
    alone = _log(model.predict_proba(_lone_votes(grouped, usual)))
    odds = alone - np.log1p(-np.exp(alone))
    gains = trust * (odds[1:] - odds[0])[np.arange(len(trust)), usual]
    weights |= dict(zip(votes.functions, gains.tolist(), strict=True))
    probabilities = model.predict_proba(grouped)
    lift = (_log(probabilities) - alone[0]) * (NEW_EVIDENCE * row_trust[:, None])
    return Reading(Evidence(probabilities, lift, row_trust, direction), weights)


def _fair_gold(votes: Votes, training: Training) -> Ints:
    """The gold rows for the label model, which takes the classes' shares from them.

    None, if they get each class's votes at rates far from the corpus's: such gold was chosen, not drawn.
    """
    gold = np.setdiff1d(np.flatnonzero((training.gold >= 0) & training.seen().any(1)), training.picked)
    voted = np.zeros((len(votes), len(votes.labels)), bool)
    voted[votes.matrix.indices, votes.matrix.data - 1] = True
    rates = voted.mean(0)
    errors = (voted[gold].sum(0) - len(gold) * rates) / np.sqrt(len(gold) * rates * (1 - rates) + 1)
    return gold if np.abs(errors).max() < UNFAIR else gold[:0]


def _lone_votes(votes: Votes, labels: Ints) -> Votes:
    """A row without votes, then for each function a row on which it votes alone."""
    size = len(labels) + 1
    columns = (
        (name, np.where(np.arange(size) == at + 1, labels[at], -1)) for at, name in enumerate(votes.functions)
    )
    return Votes.from_columns(columns, votes.labels, size)


def _log(probabilities: Floats) -> Floats:
    return np.log(np.clip(probabilities, 1e-3, 1 - 1e-3))


def label_probabilities(classes: Classes, evidence: Evidence) -> Floats:
    """The label model's probabilities, with each relation's split between its directions by the votes."""
    return _over_classes(classes, evidence.probabilities, 1, sigmoid(4 * _turned(classes, evidence)))


def join(classes: Classes, probabilities: Floats, evidence: Evidence) -> Floats:
    """The classifier's probabilities, updated by the votes."""
    groups = classes.by_group(probabilities) * np.exp(evidence.lift)
    return _over_classes(
        classes,
        groups / groups.sum(1, keepdims=True),
        probabilities + 1e-9,
        np.exp(_turned(classes, evidence)),
    )


def _turned(classes: Classes, evidence: Evidence) -> Floats:
    """Rows x classes: how far the votes favour each class's direction."""
    named = slice(len(classes.names))
    return np.clip(evidence.direction[:, classes.group_of[named]], -3, 3) * classes.direction_of[named]


def _over_classes(classes: Classes, groups: Floats, prior: Floats | int, favour: Floats) -> Floats:
    group_of, within = classes.group_of[: len(classes.names)], prior * favour
    return np.asarray(groups[:, group_of] * within / classes.by_group(within)[:, group_of], np.float32)
