"""Runs a function over partitions of the work."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Part = TypeVar("Part")
Result = TypeVar("Result")


class Engine:
    def map(self, work: Callable[[Part], Result], parts: Iterable[Part]) -> Iterator[Result]:
        """Yield each part's result, in order. ``work`` and the parts must survive cloudpickle."""
        return map(work, parts)
