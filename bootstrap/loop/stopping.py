"""When an iteration has done harm, and when the probabilities have settled."""

import numpy as np

from bootstrap.core.arrays import Bools, Floats
from bootstrap.core.iteration import Scores

STANDARD_ERRORS, LEAST_LOSS = 1.5, 1.0


def does_harm(merit: Floats, best: Floats) -> bool:
    """Are the held-back labels predicted worse than by the best fit so far, by more than chance?"""
    change = merit - best
    return len(change) > 2 and bool(
        -change.sum() > max(STANDARD_ERRORS * change.std() * len(change) ** 0.5, LEAST_LOSS)
    )


def movement(last: Scores, now: Scores, positive: Bools) -> float:
    """How much of the probability on classes other than ``none`` has moved, from 0 to 1."""
    before, after = last.probabilities[:, positive], now.probabilities[:, positive]
    return float(np.abs(after - before).sum() / (after.sum() + before.sum() + 1e-9))
