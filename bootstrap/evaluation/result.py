"""What a finished run offers to those who judge it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bootstrap.core.arrays import Floats
from bootstrap.core.classes import Classes
from bootstrap.core.dataset import Dataset, Holdout
from bootstrap.core.iteration import Stop
from bootstrap.core.settings.task import Task
from bootstrap.core.votes import Votes
from bootstrap.evaluation.metrics import Predictions
from bootstrap.evaluation.summary import IterationSummary, decided


@dataclass(frozen=True)
class RunResult:
    """Votes and probabilities are the last iteration's, for every row."""

    run: int
    task: Task
    dataset: Dataset
    holdout: Holdout
    iterations: Sequence[IterationSummary]
    stop: Stop
    votes: Votes
    """Of the task's own functions. The built-in ones only repeat what was accepted."""
    model_probabilities: Floats
    """The final model's: for holdout rows as ``predict`` gives them, for the rest without their own label."""
    exported: Predictions
    """With the votes' evidence joined in, and given labels kept."""

    @property
    def classes(self) -> Classes:
        return self.dataset.classes

    @property
    def last(self) -> IterationSummary:
        return self.iterations[-1]

    @cached_property
    def predicted(self) -> Predictions:
        return decided(self.classes, self.model_probabilities, self.last.cutoff)

    @cached_property
    def on_holdout(self) -> Predictions:
        return self.predicted.take(self.holdout.rows)

    @cached_property
    def training_gold(self) -> Holdout:
        rows = np.flatnonzero(self.dataset.gold >= 0)
        return Holdout(rows, self.dataset.gold[rows])


def confidence(classes: Classes, probabilities: Floats) -> Floats:
    """Each row's probability of its best class but ``none``, both directions summed."""
    groups = classes.by_group(probabilities)
    return np.asarray((groups[:, 1:] if classes.kind == "relation" else groups).max(1))
