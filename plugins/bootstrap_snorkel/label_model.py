"""Snorkel's label model, behind the interface that the loop uses."""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from snorkel.labeling.model import LabelModel

from bootstrap import Votes

_FEWEST_FUNCTIONS = 3


class SnorkelLabelModel:
    def __init__(self, n_classes: int, epochs: int, random_seed: int) -> None:
        self._n_classes, self._epochs, self._seed = n_classes, epochs, random_seed % 2**32

    def fit(
        self,
        L: Votes,
        *,
        L_gold: Votes | None = None,
        y_gold: NDArray[Any] | None = None,
        class_balance: Sequence[float] | None = None,
    ) -> Self:
        """Snorkel learns only the class balance from gold, and only if the gold has every class."""
        complete = y_gold is not None and len(np.unique(y_gold)) == self._n_classes
        self._functions = L.functions
        self._model = LabelModel(cardinality=self._n_classes, verbose=False)
        with _global_randomness_kept():
            self._model.fit(
                self._matrix(L),
                Y_dev=y_gold if complete else None,
                class_balance=None if class_balance is None else list(class_balance),
                n_epochs=self._epochs,
                seed=self._seed,
                progress_bar=False,
            )
        return self

    def predict_proba(self, L: Votes) -> NDArray[np.float64]:
        if not len(L):
            return np.empty((0, self._n_classes))
        return np.asarray(self._model.predict_proba(self._matrix(L)))

    def _matrix(self, votes: Votes) -> NDArray[Any]:
        """Snorkel refuses fewer than three functions, so silent ones make up the number."""
        missing = max(0, _FEWEST_FUNCTIONS - len(self._functions))
        return np.pad(votes.select(self._functions).to_numpy(), ((0, 0), (0, missing)), constant_values=-1)


@contextmanager
def _global_randomness_kept() -> Iterator[None]:
    """Snorkel seeds the global generators, which belong to the caller."""
    python_state, numpy_state = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        with import_module("torch").random.fork_rng(devices=[]):
            yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)  # noqa: NPY002
