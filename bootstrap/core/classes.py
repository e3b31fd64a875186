"""A task's classes, and how votes, relations and directions map onto them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from bootstrap.core.arrays import Bools, Floats, Ints
from bootstrap.core.errors import InputError, suggest
from bootstrap.core.text import fold

NONE = "none"
FORWARD, BACKWARD = "(e1,e2)", "(e2,e1)"


@dataclass(frozen=True)
class Classes:
    """Three vocabularies. For a text task all three are its labels.

    ``names``       what a candidate can be: ``none``, ``R(e1,e2)``, ``R(e2,e1)``, a symmetric ``S``.
    ``vote_names``  ``names``, then each directed ``R`` with its direction left open.
    ``groups``      what the label model decides between: ``none`` and each relation.
    """

    kind: Literal["relation", "text"]
    labels: tuple[str, ...]
    symmetric: tuple[str, ...] = ()

    @cached_property
    def directed(self) -> tuple[str, ...]:
        return tuple(r for r in self.labels if self.kind == "relation" and r not in self.symmetric)

    @cached_property
    def groups(self) -> tuple[str, ...]:
        return (NONE, *self.labels) if self.kind == "relation" else self.labels

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(
            g + d for g in self.groups for d in ((FORWARD, BACKWARD) if g in self.directed else ("",))
        )

    @cached_property
    def vote_names(self) -> tuple[str, ...]:
        return self.names + self.directed

    @cached_property
    def direction_of(self) -> Ints:
        """For each vote name: 1 where e1 is the head, -1 where e2 is, 0 where neither is said."""
        signs = {r + d: sign for r in self.directed for d, sign in ((FORWARD, 1), (BACKWARD, -1))}
        return np.array([signs.get(name, 0) for name in self.vote_names])

    @cached_property
    def group_of(self) -> Ints:
        """For each vote name, its place in ``groups``."""
        named = zip(self.vote_names, self.direction_of, strict=True)
        return np.array([self.groups.index(name[: -len(FORWARD)] if sign else name) for name, sign in named])

    @cached_property
    def positive(self) -> Bools:
        """For each of ``names``: is it any class but ``none``?"""
        return np.array([name != NONE for name in self.names])

    def by_group(self, probabilities: Floats) -> Floats:
        """Sum columns laid out as ``names`` into columns laid out as ``groups``."""
        membership = np.eye(len(self.groups), dtype=probabilities.dtype)[self.group_of[: len(self.names)]]
        return probabilities @ membership

    def decide(self, probabilities: Floats, cutoff: float | None) -> Ints:
        """Each row's class. With a cut-off, the best relation wins if both directions together reach it."""
        if cutoff is None or self.kind == "text":
            return np.asarray(probabilities.argmax(1))
        relations = self.by_group(probabilities)[:, 1:]
        of_best = self.group_of[: len(self.names)] == relations.argmax(1)[:, None] + 1
        return np.where(relations.max(1) >= cutoff, np.where(of_best, probabilities, -1).argmax(1), 0)

    def parse(self, label: str, *, where: str, open_direction: bool = False) -> int:
        """The place in ``vote_names`` of a label as a person typed it."""
        allowed = self.vote_names if open_direction else self.names
        found = self._by_spelling.get(fold(label).replace(" ", ""))
        if found is None or found >= len(allowed):
            raise InputError(f"{where}: {label!r} is not a label of this task. {suggest(label, allowed)}")
        return found

    @cached_property
    def _by_spelling(self) -> dict[str, int]:
        return {fold(name).replace(" ", ""): at for at, name in enumerate(self.vote_names)}
