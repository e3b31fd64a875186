"""How the mentions of a pair add up to the probability of its fact."""

from collections.abc import Sequence
from math import prod

from bootstrap.core.text import fold

DAMPING = 0.8
"""Sentences about one pair share their errors, so each counts for this much of the one before it."""
SENTENCES = 40
"""The most that count for a fact. Later ones are damped to nearly nothing."""
FAINT = 0.05
"""A mention that is less likely than this adds nothing to its fact."""


def fact_doubt(mentions: Sequence[tuple[float, str]]) -> float:
    """The chance that no sentence states the fact, from each mention's probability and text, likeliest first.

    >>> round(fact_doubt([(0.5, "A"), (0.5, "a"), (0.5, "b")]), 2)
    0.3
    """
    chances = (mentions[at][0] for at in distinct_sentences([text for _, text in mentions]))
    return prod(1 - chance * DAMPING**at for at, chance in enumerate(chances) if not at or chance >= FAINT)


def distinct_sentences(texts: Sequence[str]) -> list[int]:
    """The places of their first copies: a sentence counts once, however many mentions it has."""
    if len(texts) == 1:
        return [0]
    first: dict[str, int] = {}
    for at, text in enumerate(texts):
        first.setdefault(fold(text), at)
        if len(first) == SENTENCES:
            break
    return list(first.values())
