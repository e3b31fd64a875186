"""The default label model."""

import numpy as np

from bootstrap.core.arrays import Floats
from bootstrap.models.label_base import AdditiveModel, Fit, Gold
from bootstrap.models.label_input import Patterns


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(1, keepdims=True))
    return np.asarray(odds / odds.sum(1, keepdims=True))


class LabelModel(AdditiveModel):
    """Weighs each vote by the precision that its breadth and its class's share allow."""

    def _estimate(self, patterns: Patterns, gold: Gold | None, class_balance: Floats | None) -> Fit:
        k = self.n_classes
        rate = (patterns.indicators.T @ patterns.counts).reshape(-1, k) / patterns.counts.sum() + 1e-9
        prior = class_balance
        if prior is None:
            prior = rate.sum(0) + 0.05
            if (rate.sum(0) < 1e-6).any():
                prior = np.where(rate.sum(0) < 1e-6, 1.0, prior)
            prior = prior / prior.sum()
        precision = np.minimum(np.maximum(0.85, 1 - (1 - prior) / 4), 0.8 * prior / rate)
        lead = np.log(precision / (1 - precision) * (1 - prior) / prior).clip(0)
        return Fit(lead[:, :, None] * np.eye(k), np.log(prior), prior)

    def _probabilities(self, scores: Floats) -> Floats:
        return softmax(scores)
