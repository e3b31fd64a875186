"""The baseline label model: every vote counts the same."""

import numpy as np

from bootstrap.core.arrays import Floats
from bootstrap.models.label_model.additive import AdditiveModel, LabelledVotes, VoteWeights
from bootstrap.models.label_model.table import Patterns


class MajorityVote(AdditiveModel):
    """The class with the most votes gets all the probability.

    Tied classes share it, equally or as `class_balance` says. On a row without votes all are tied.
    Gold is not used.
    """

    def _estimate(
        self, patterns: Patterns, gold: LabelledVotes | None, class_balance: Floats | None
    ) -> VoteWeights:
        k = self.n_classes
        shares = np.full(k, 1 / k) if class_balance is None else class_balance
        return VoteWeights(np.tile(np.eye(k), (len(self.functions), 1, 1)), np.zeros(k), shares)

    def _probabilities(self, scores: Floats) -> Floats:
        leaders = (scores == scores.max(1, keepdims=True)) * self.class_balance
        return np.asarray(leaders / leaders.sum(1, keepdims=True))
