"""What the core asks of plugins and of its callers."""

from collections.abc import Callable, Sequence
from typing import Protocol, Self, runtime_checkable

from bootstrap.core.arrays import Floats, Ints
from bootstrap.core.iteration import LoopState, Revote
from bootstrap.core.votes import Votes

Progress = Callable[[str, int, int | None], None]
"""Told a step's name, how many rows are done, and of how many where that is known."""


def no_progress(step: str, done: int, total: int | None) -> None:
    """For callers that show nothing."""


@runtime_checkable
class Revoter(Protocol):
    """A labeling function that votes anew in each iteration."""

    @property
    def name(self) -> str: ...

    def revote(self, state: LoopState) -> Revote: ...


class VoteModel(Protocol):
    """A label model: turns votes into rows x classes probabilities."""

    def fit(
        self,
        L: Votes,
        *,
        L_gold: Votes | None = None,
        y_gold: Ints | None = None,
        class_balance: Sequence[float] | None = None,
    ) -> Self: ...

    def predict_proba(self, L: Votes) -> Floats: ...


VoteModelFactory = Callable[[int], VoteModel]
"""Makes a label model for a number of classes."""
