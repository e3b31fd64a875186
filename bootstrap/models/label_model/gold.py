"""Corrects a label model with labelled rows."""

import numpy as np
from scipy import sparse

from bootstrap.models.label_model.additive import LabelledVotes, VoteWeights
from bootstrap.models.logistic import softmax

FUNCTION_SPREAD, WEIGHT_SPREAD, BIAS_SPREAD = 0.3, 0.8, 0.5
"""The prior's standard deviation for a function's scale, for one weight in log odds, and for the bias."""
STEPS = 60


def correct(fit: VoteWeights, gold: LabelledVotes) -> VoteWeights:
    """Logistic regression on the gold, with the fit from the votes as its prior."""
    (x, counts), (m, k, _) = gold.patterns, fit.weights.shape
    weights = fit.weights - fit.weights.mean(2, keepdims=True)
    owners = np.arange(weights.size), np.arange(m).repeat(k * k)
    by_function = sparse.coo_array((weights.ravel(), owners), shape=(weights.size, m))
    to_weights = sparse.hstack(
        [FUNCTION_SPREAD * by_function, WEIGHT_SPREAD * sparse.eye_array(weights.size)]
    )
    to_parameters = sparse.block_diag([to_weights, BIAS_SPREAD * sparse.eye_array(k)], "csr")
    with_bias = sparse.hstack([x, np.ones((len(counts), 1))])
    to_scores = sparse.kron(with_bias, sparse.eye_array(k), "csr") @ to_parameters
    from_scores = to_scores.T

    # Nesterov's method, with steps that a bound on the curvature makes safe. SciPy's optimisers take longer
    # to import than this takes to run.
    curvature = 1 + abs(from_scores) @ (abs(to_scores).sum(1) * counts.repeat(k)) / 2
    scores, truth = fit.scores(x), np.eye(k)[gold.labels]
    change = ahead = np.zeros(to_scores.shape[1])
    for step in range(STEPS):
        errors = (softmax(scores + (to_scores @ ahead).reshape(-1, k)) - truth) * counts[:, None]
        last, change = change, ahead - (from_scores @ errors.ravel() + ahead) / curvature
        ahead = change + step / (step + 3) * (change - last)
    moved = to_parameters @ change
    return VoteWeights(fit.weights + moved[:-k].reshape(m, k, k), fit.bias + moved[-k:], fit.class_balance)
