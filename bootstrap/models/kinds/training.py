"""What a kind is given and what it gives back. Rows here are distinct: copies count once."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from bootstrap.core.arrays import Bools, Floats, Ints
from bootstrap.core.classes import Classes
from bootstrap.core.dataset import SeedMatches
from bootstrap.core.iteration import Scores
from bootstrap.core.votes import Votes
from bootstrap.models.space.space import Points, Space

if TYPE_CHECKING:
    from bootstrap.models.kinds.relation_classifier import RelationClassifier
    from bootstrap.models.kinds.text import TextClassifier

FOLDS = 5
UNFAIR = 4.0
"""Gold that lies this many standard errors from the corpus was chosen, not drawn."""
CALIBRATION_FOLD = FOLDS
"""The fold of the gold rows that no fit sees."""


@dataclass(frozen=True)
class Training:
    classes: Classes
    space: Space
    points: Points
    order: Ints
    """The rows in a random order, for samples."""
    fold: Ints
    gold: Ints
    picked: Ints
    """The gold rows that were chosen for being hard."""
    seeds: SeedMatches
    shares: Mapping[str, float]
    gold_is_sample: bool = True
    """False where the gold was chosen by its labels, and so says nothing of how common they are."""

    def __len__(self) -> int:
        return self.points.n_rows

    def seen(self, rows: Ints | slice = slice(None)) -> Bools:
        """Rows x folds: may that fold's fit use the row's label?"""
        fold = self.fold[rows, None]
        return np.asarray((fold != np.arange(FOLDS)) & (fold != CALIBRATION_FOLD))

    def unseen_values(self, by_fold: Floats, rows: Ints) -> Floats:
        """From rows x ... x folds, each row's values under the fit that never saw its label."""
        return np.asarray(by_fold[rows, ..., self.fold[rows] % FOLDS])

    @property
    def calibration_rows(self) -> Ints:
        """The gold set aside for the calibrator or, where gold is scarce, all of it."""
        if not self.gold_is_sample:
            return np.zeros(0, int)
        aside = np.flatnonzero(self.fold == CALIBRATION_FOLD)
        return aside if len(aside) else np.flatnonzero(self.gold >= 0)


@dataclass(frozen=True)
class Evidence:
    """What the votes say of each row."""

    probabilities: Floats
    """Rows x groups, from the label model."""
    lift: Floats
    """Rows x groups: the log odds that the row's votes add to the classifier's."""
    trust: Floats
    """For each row, from 0 to 1, how far its best voter has earned a say; 0 without votes."""
    direction: Floats
    """Rows x groups: the votes for e1 as the head, less those for e2."""


@dataclass(frozen=True)
class Fit:
    classifier: "RelationClassifier | TextClassifier"
    scores: Scores
    """Each row's, made without its own target."""
    merit: Floats
    """How well each held-back label was predicted, as a log likelihood."""
    disagreement: float
    state: Any
    """The kind's own, for its next fit."""


class Learner(Protocol):
    training: Training

    def trust(self, votes: Votes) -> Floats:
        """For each function, how far its votes count, from 0 to 1."""

    def balance(self, votes: Votes) -> list[float] | None:
        """The groups' shares, for the label model."""

    def fit(self, evidence: Evidence, previous: Fit | None, step: float) -> Fit:
        """``step``, from 0 to 1, is how far the previous fit's probabilities are trusted."""

    def seed_recall(self, said: Ints) -> tuple[float | None, int]:
        """The share of held-back seeds that got their class, and how many there are."""

    def cutoff(self, probabilities: Floats) -> float | None: ...

    def doubt(self, evidence: Evidence, fit: Fit) -> "Doubt | None": ...


@dataclass(frozen=True)
class Doubt:
    """Why the probabilities cannot be believed, and what would help."""

    message: str
    promote: Bools | bool = True
    """Whether rows may still be promoted: for all labels, or for each."""
    go_on: bool = True


def soft_targets(probabilities: Floats, threshold: float, soft: bool) -> Floats:
    """Accepted rows count in full; the rest at their probability, or not at all."""
    return np.where(probabilities >= threshold, 1, probabilities * soft)


def disagreement(probabilities: Floats) -> float:
    """From rows x ... x folds: of the labels that some fold is sure of, the share that another denies."""
    sure, denied = probabilities.max(-1) >= 0.7, probabilities.min(-1) < 0.3
    return float((sure & denied).sum() / max(sure.sum(), 1))
