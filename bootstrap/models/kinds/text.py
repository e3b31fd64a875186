"""Fits a text task. docs/method.md explains each step."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bootstrap.core.arrays import Bools, Floats, Ints
from bootstrap.core.iteration import Scores
from bootstrap.core.settings.fitting import LoopSettings
from bootstrap.core.votes import Votes
from bootstrap.models.kinds.training import Doubt, Evidence, Fit, Training, disagreement, soft_targets
from bootstrap.models.linear import Linear
from bootstrap.models.logistic import fit_logistic, softmax
from bootstrap.models.space.space import Points

PENALTIES = {"context": 2.0, "words": 3.0}
WORDS_ALONE = {"words": 1.0}
SURER_THAN_VOTES = 1.4
"""The classifier is right more often than the noisy votes that it is checked against."""
GOLD_WEIGHT, GROWN = 5.0, 0.3
LARGEST_SHIFT = 0.4
"""How far a class's log odds may move to meet a share that was only estimated from the votes."""
FEWEST_ROWS, ENOUGH_GOLD, SHARE_ROWS = 3, 20, 10_000
MOST_ROWS = 50_000
"""The classifier learns from a sample of this many rows, and all the gold."""


@dataclass(frozen=True)
class TextClassifier:
    linear: Linear
    sharpness: float

    def score(self, points: Points) -> Scores:
        logits = self.linear(points)
        return Scores(softmax(logits), softmax(self.sharpness * logits))

    def output_of(self, points: Points, label: int) -> tuple[int, int]:
        return label, 1

    def other_contributions(self, points: Points, output: int) -> list[tuple[str, float]]:
        return []


class State(NamedTuple):
    linear: Linear
    shares: Floats


class TextLearner:
    linked = False

    def __init__(self, training: Training, settings: LoopSettings) -> None:
        self.training, self.settings = training, settings
        self.gold_rows = np.flatnonzero(training.gold >= 0)
        self.one_hot = np.eye(len(training.classes.names), dtype=np.float32)

    def trust(self, votes: Votes) -> Floats:
        return np.ones(len(votes.functions))

    def balance(self, votes: Votes) -> list[float] | None:
        return self._stated()

    def _stated(self) -> list[float] | None:
        """The task's ``class_balance``; classes that it leaves out share the rest equally."""
        stated, names = self.training.shares, self.training.classes.names
        rest = max(1 - sum(stated.values()), 1e-3) / max(len(names) - len(stated), 1)
        shares = [stated.get(name, rest) for name in names]
        return [share / sum(shares) for share in shares] if stated else None

    def fit(self, evidence: Evidence, previous: Fit | None, step: float) -> Fit:
        training, last = self.training, previous.state if previous else None
        shares = self._shares(evidence)
        targets = self._voted(evidence, shares)
        if previous:
            believed = soft_targets(
                previous.scores.probabilities, self.settings.threshold, self.settings.soft
            )
            # Rows with votes keep their targets: relabelling them feeds a broad function's errors back.
            targets += GROWN * step * _beyond(believed, shares) ** 2 * (evidence.trust == 0)[:, None]
        targets[self.gold_rows] = GOLD_WEIGHT * self.one_hot[training.gold[self.gold_rows]]
        rows = np.union1d(training.order[targets[training.order].sum(1) > 0][:MOST_ROWS], self.gold_rows)
        sizes = targets[rows].sum(0) + 1
        targets = targets[rows] * (sizes.mean() / sizes)  # small classes must not starve
        penalties = PENALTIES if training.space.projection else WORDS_ALONE
        by_fold = targets[..., None] * training.seen(rows)[:, None]
        linear = fit_logistic(training.points.take(rows), by_fold, penalties, last and last.linear)

        by_fold = linear(training.points)
        logits = training.unseen_values(by_fold, np.arange(len(training)))
        sample = logits[training.order[:SHARE_ROWS]]
        if last:  # holding the first fit's shares keeps any class from spreading through the corpus
            shares = last.shares
        elif not training.shares:
            # Where few rows have votes, their shares show how broad the functions are, and little else.
            most = LARGEST_SHIFT * min((evidence.trust > 0).mean() ** 2 + len(self.gold_rows) / 100, 1)
            shares = _shares_said(sample + _shift_to(shares, sample).clip(-most, most))
        shift = _shift_to(shares, sample)
        sharpness = self._sharpness(logits + shift, evidence)
        probabilities = softmax(sharpness * (logits + shift))
        merit = np.log(probabilities[self.gold_rows, training.gold[self.gold_rows]] + 0.05)
        return Fit(
            TextClassifier(linear.over_folds() + Linear({}, shift), sharpness),
            Scores(softmax(logits + shift), probabilities),
            merit,
            disagreement(softmax(sharpness * (by_fold + shift[:, None]))),
            State(linear, shares),
        )

    def _sharpness(self, logits: Floats, evidence: Evidence) -> float:
        """Calibration without gold: how sure the classifier must be to agree best with held-back votes."""
        order = self.training.order
        rows = order[evidence.trust[order] > 0][:SHARE_ROWS]
        if not len(rows) or len(np.unique(evidence.lift[rows].argmax(1))) < logits.shape[1]:
            return 1.0
        choices = np.geomspace(0.5, 8, 13)
        fits = [
            np.vdot(evidence.probabilities[rows], np.log(softmax(c * logits[rows]) + 1e-3)) for c in choices
        ]
        return float(choices[np.argmax(fits)]) * SURER_THAN_VOTES

    def _shares(self, evidence: Evidence) -> Floats:
        if self.training.shares or evidence.trust.any():
            return np.asarray(self._stated() or evidence.probabilities.mean(0)).clip(1e-4, 1 - 1e-4)
        counts = self.one_hot[self.training.gold[self.gold_rows]].sum(0) + 1
        return np.asarray(counts / counts.sum())

    def _voted(self, evidence: Evidence, shares: Floats) -> Floats:
        """Rows without votes are left out, unless there is a class that nothing speaks for."""
        voted = evidence.trust > 0
        targets = _beyond(evidence.probabilities, shares) * voted[:, None]
        if (unspoken := self._unspoken(evidence)).any():
            targets[~voted] = unspoken / unspoken.sum()
        return targets

    def _unspoken(self, evidence: Evidence) -> Bools:
        """The classes that no vote speaks for, in a task that has votes, and too little gold to stand in."""
        gold = self.one_hot[self.training.gold[self.gold_rows]].sum(0)
        favoured = np.bincount(evidence.lift[evidence.trust > 0].argmax(1), minlength=len(gold)) > 0
        return np.asarray(~favoured & favoured.any() & (gold < ENOUGH_GOLD))

    def seed_recall(self, said: Ints) -> tuple[None, int]:
        return None, 0

    def cutoff(self, probabilities: Floats) -> None:
        return None

    def doubt(self, evidence: Evidence, fit: Fit) -> Doubt | None:
        targets = self._voted(evidence, self._shares(evidence))
        targets[self.gold_rows] = self.one_hot[self.training.gold[self.gold_rows]]
        names = self.training.classes.names
        if thin := [
            name for name, rows in zip(names, (targets > 0).sum(0), strict=True) if rows < FEWEST_ROWS
        ]:
            return Doubt(
                f"Fewer than {FEWEST_ROWS} rows have a vote or a gold label for {', '.join(thin)}. "
                "Add seed words, rules or gold for each class.",
                promote=len(names) - len(thin) > 1,
            )
        if (unspoken := self._unspoken(evidence)).any() and not self.training.shares:
            return Doubt(
                f"Nothing votes for {', '.join(np.array(names)[unspoken])}, so rows without votes stand in "
                "for it, and other classes' rows may be among them. None is promoted to it. "
                "Add seed words, a rule or gold for it, or state the shares in class_balance.",
                promote=~unspoken,
            )
        return None


def _beyond(probabilities: Floats, shares: Floats) -> Floats:
    """Targets. A row that says no more than the classes' shares do teaches nothing, so it weighs nothing."""
    return np.asarray(((probabilities - shares).clip(0) / (1 - shares)) ** 2, np.float32)


def _shares_said(logits: Floats) -> Floats:
    """Each class's share of the decisions, smoothed so that it changes gradually with the logits."""
    return np.asarray(softmax(3 * logits).mean(0) + 1e-9)


def _shift_to(shares: Floats, logits: Floats) -> Floats:
    shift = np.zeros(len(shares), np.float32)
    for _ in range(30):
        shift += np.log(shares / _shares_said(logits + shift)).clip(-3, 3) / 3
    return np.asarray(shift - shift.mean())
