"""The default label model."""

import numpy as np

from bootstrap.core.arrays import Floats
from bootstrap.core.classes import NONE
from bootstrap.models.label_model.additive import AdditiveModel, LabelledVotes, VoteWeights
from bootstrap.models.label_model.estimate import TINY, estimate
from bootstrap.models.label_model.gold import correct
from bootstrap.models.label_model.table import Patterns
from bootstrap.models.logistic import softmax


class LabelModel(AdditiveModel):
    """Learns how far to believe each function, for each class, and turns votes into probabilities.

    >>> votes = np.array([[1, 1, -1], [-1, 0, 0], [1, -1, -1], [-1, -1, 0]])
    >>> LabelModel(n_classes=2).fit(votes).predict(votes).tolist()
    [1, 0, 1, 0]
    """

    def _estimate(
        self, patterns: Patterns, gold: LabelledVotes | None, class_balance: Floats | None
    ) -> VoteWeights:
        fit = estimate(patterns, self.n_classes, class_balance)
        if gold is not None:
            fit = correct(fit, gold)
            if class_balance is None:
                # The gold has shown the class balance, on which every weight depends.
                shares = np.average(softmax(fit.scores(patterns.indicators)), 0, patterns.counts) + TINY
                fit = correct(estimate(patterns, self.n_classes, shares / shares.sum()), gold)
        return _silence_claims_nothing(fit) if self.labels[:1] == (NONE,) else fit

    def _probabilities(self, scores: Floats) -> Floats:
        return softmax(scores)


def _silence_claims_nothing(fit: VoteWeights) -> VoteWeights:
    """Hold each relation at or below its share on a row without votes."""
    silent = np.minimum(softmax(fit.bias[None])[0], fit.class_balance)
    silent[0] = 1 - silent[1:].sum()
    return fit._replace(bias=np.log(silent.clip(1e-300)))
