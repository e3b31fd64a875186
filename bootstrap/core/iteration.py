"""What one turn of the loop reads and leaves behind."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from bootstrap.core.arrays import Floats, Ints
from bootstrap.core.dataset import Dataset
from bootstrap.core.votes import Votes
from bootstrap.core.words import Words


@dataclass(frozen=True)
class LoopState:
    """What a function that votes anew in each iteration may look at."""

    iteration: int
    dataset: Dataset
    accepted: Ints
    """For each row, its given or promoted class, or -1."""
    probabilities: Floats | None
    """Rows x classes from the last iteration; None in iteration 0."""
    random_seed: int
    words: Words | None = None
    """Each row's terms, as the classifier sees them."""


class Pattern(NamedTuple):
    """A readable rule learned from accepted candidates."""

    text: str
    label: str
    support: int
    matches: int


@dataclass(frozen=True)
class Revote:
    """One function's votes in one iteration: for each row a place in ``Classes.vote_names``, or -1."""

    votes: Ints
    patterns: Sequence[Pattern] = ()


class Promotion(NamedTuple):
    """``parent`` is the accepted row that this one most resembles; -1 where votes alone led here."""

    row: int
    label: int
    probability: float
    reason: str
    parent: int


class Scores(NamedTuple):
    """Rows x classes: the classifier's own output, and that output calibrated."""

    raw: Floats
    probabilities: Floats


@dataclass(frozen=True)
class Iteration:
    """Probabilities are rows x ``Classes.names``. Nothing here has seen a holdout label."""

    number: int
    votes: Votes
    """Every function's votes, in ``Classes.vote_names``."""
    function_weights: Mapping[str, float]
    """How much each function's vote counts, as log odds."""
    label_probabilities: Floats
    """The label model's."""
    model_scores: Scores
    """The final model's, each row scored without its own target."""
    probabilities: Floats
    """The final model's with the votes' evidence joined in: what is promoted and exported."""
    cutoff: float | None
    """For ``Classes.decide``; None for a text task."""
    accepted: Ints
    promotions: Sequence[Promotion]
    demotions: Ints
    patterns: Sequence[Pattern]
    seed_recall: float | None
    """The share of seeds that are found again by a fit that was not told of them."""
    positive_share: float
    """The share of rows given a class other than ``none``. Seed recall means something only beside it."""
    churn: float
    """Promotions and demotions, over the rows accepted before or after."""
    change: float | None
    """How far the probabilities moved, to compare with ``loop.tolerance``; None in iteration 0."""
    held_back: int = 0
    """How many seeds ``seed_recall`` rests on."""
    step: float = 1.0
    """How far this iteration trusted the last one's probabilities. It halves when a full step does harm."""
    disagreement: float | None = None
    """How far the fits of the folds differ on the rows they call positive, from 0 to 1."""
    unreliable: str | None = None
    """Why the probabilities should not be believed, and what would help."""
    conflicts: Sequence[int] = field(default_factory=tuple)
    """Rows given as ``none`` that the votes or the model would have promoted."""


class Stop(NamedTuple):
    reason: Literal["settled", "harm", "limit", "no_signal"]
    message: str
