"""The rows of the `weights` view: what a run was given, and what it learned to trust."""

from collections.abc import Iterator
from math import log
from typing import Any

from bootstrap.core.dataset import Dataset
from bootstrap.core.iteration import Iteration
from bootstrap.core.text import counted
from bootstrap.models.final import FinalModel
from bootstrap.store.records import Weight

WORDS = 500


def weight_rows(dataset: Dataset, iteration: Iteration, model: FinalModel) -> list[Weight]:
    return [Weight(at, *values) for at, values in enumerate(_weights(dataset, iteration, model))]


def _weights(dataset: Dataset, iteration: Iteration, model: FinalModel) -> Iterator[tuple[Any, ...]]:
    gold = int((dataset.gold >= 0).sum())
    # Given labels bypass the label model and count in full.
    for source, count in (("gold", gold), ("seeds", int((dataset.given >= 0).sum()) - gold)):
        if count:
            yield "given", True, 1.0, None, f"{source}: {counted(count, 'row')}", 1.0
    for name, weight in iteration.function_weights.items():
        yield "function", False, 0.0, None, f"function: {name}", float(weight)
    for text, label, support, matches in iteration.patterns:
        # The log odds that a match is an accepted row, smoothed by one on each side.
        yield (
            "pattern",
            False,
            0.0,
            label,
            f"pattern: {text}",
            log((support + 1) / (max(matches - support, 0) + 1)),
        )
    for term, label, weight in model.word_weights(WORDS):
        yield "word", False, 0.0, label, f"word: {term}", float(weight)
