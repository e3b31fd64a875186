"""Fits a text task. docs/method.md explains each step."""

from dataclasses import dataclass

import numpy as np

from bootstrap.core.arrays import Floats, Ints
from bootstrap.core.iteration import Scores
from bootstrap.core.settings.fitting import LoopSettings
from bootstrap.core.votes import Votes
from bootstrap.models.kinds.training import FOLDS, Doubt, Evidence, Fit, Training, disagreement
from bootstrap.models.linear import Linear
from bootstrap.models.logistic import fit_logistic, softmax
from bootstrap.models.space.space import Points

PENALTIES = {"context": 1.0, "words": 2.0}
GOLD_WEIGHT, BALANCE, SELF, SHARP = 5.0, 1.0, 0.5, 2.0
VOTES_IN_CALIBRATOR = 0
MOST_ROWS = 50_000
"""The classifier learns from a sample of this many rows, and all the gold."""


@dataclass(frozen=True)
class TextClassifier:
    linear: Linear

    def score(self, points: Points) -> Scores:
        probabilities = softmax(self.linear(points))
        return Scores(probabilities, probabilities)

    def output_of(self, points: Points, label: int) -> tuple[int, int]:
        return label, 1

    def other_contributions(self, points: Points, output: int) -> list[tuple[str, float]]:
        return []


class TextLearner:
    linked, vote_share = False, 1.0

    def __init__(self, training: Training, settings: LoopSettings) -> None:
        self.training, self.settings = training, settings
        self.gold_rows = np.flatnonzero(training.gold >= 0)
        self.one_hot = np.eye(len(training.classes.names), dtype=np.float32)

    def trust(self, votes: Votes) -> Floats:
        return np.ones(len(votes.functions))

    def balance(self, votes: Votes) -> list[float] | None:
        stated, names = self.training.shares, self.training.classes.names
        rest = max(1 - sum(stated.values()), 1e-3) / max(len(names) - len(stated), 1)
        shares = [stated.get(name, rest) for name in names]
        return [share / sum(shares) for share in shares] if stated else None

    def fit(self, evidence: Evidence, previous: Fit | None, step: float) -> Fit:
        training = self.training
        targets = evidence.probabilities**SHARP
        targets = targets / targets.sum(1, keepdims=True) * evidence.trust[:, None]
        if previous:
            believed = previous.scores.probabilities * np.exp(evidence.lift)
            believed /= believed.sum(1, keepdims=True)
            accepted = believed.max(1, keepdims=True) >= self.settings.threshold
            believed = np.where(accepted, self.one_hot[believed.argmax(1)], believed * self.settings.soft)
            targets += SELF * step * (believed - targets)
        targets[self.gold_rows] = GOLD_WEIGHT * self.one_hot[training.gold[self.gold_rows]]
        rows = np.union1d(training.order[targets.any(1)[training.order]][:MOST_ROWS], self.gold_rows)
        sizes = targets[rows].sum(0) + 1
        targets = targets[rows] * (sizes.mean() / sizes) ** BALANCE  # small classes must not starve
        by_fold = targets[..., None] * training.seen(rows)[:, None]
        linear = fit_logistic(
            training.points.take(rows), by_fold, PENALTIES, previous.state if previous else None
        )

        logits = linear(training.points)
        probabilities = softmax(training.unseen_values(logits, np.arange(len(training))))
        merit = np.log(probabilities[self.gold_rows, training.gold[self.gold_rows]] + 0.05)
        said = logits == logits.max(1, keepdims=True)
        classifier = TextClassifier(linear.over_folds())
        return Fit(classifier, Scores(probabilities, probabilities), merit, disagreement(said), linear)

    def observations(self, evidence: Evidence) -> tuple[Ints, Floats, Floats]:
        rows = self.training.calibration_rows
        return rows, self.one_hot[self.training.gold[rows]], np.ones(len(rows))

    def seed_recall(self, said: Ints) -> tuple[None, int]:
        return None, 0

    def cutoff(self, probabilities: Floats) -> None:
        return None

    def doubt(self, evidence: Evidence, fit: Fit) -> Doubt | None:
        return None
