"""Readable patterns, generalised from the context of accepted candidates."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from bootstrap.core.arrays import ABSTAIN, Floats, Ints
from bootstrap.core.iteration import LoopState, Pattern, Revote
from bootstrap.core.words import PATH, WHOLE, Words
from bootstrap.labeling.builtin.lookups import Echo

LEAST_SUPPORT, LEAST_PRECISION, MOST_PATTERNS = 2, 0.8, 40
FIRST_GUESS = 0.05
"""The share of the corpus that a relation is taken to have before any fit."""


@dataclass(frozen=True)
class _Index:
    """Which distinct rows hold each term that could be a pattern."""

    words: Words
    rows: Ints
    terms: Ints
    holds: sparse.csc_array

    @classmethod
    def of(cls, words: Words, original: Ints) -> "_Index":
        rows = np.flatnonzero(original == np.arange(len(original)))
        counts = words.counts[rows]
        common = np.flatnonzero(
            np.bincount(counts.indices, minlength=counts.shape[1]) > LEAST_SUPPORT
        ).tolist()
        usable = (
            at for at in common if "\t" not in words.terms[at] or words.terms[at].startswith((WHOLE, PATH))
        )
        terms = np.array(sorted(usable, key=lambda at: (words.terms[at].count(" "), words.terms[at])), int)
        return cls(words, rows, terms, counts[:, terms].tocsc().sign())


class LearnedPatterns(Echo):
    """Votes where a row's wording is one whose other rows are nearly all of one class."""

    name = "patterns"

    def __init__(self) -> None:
        self._index: _Index | None = None

    def revote(self, state: LoopState) -> Revote:
        dataset, classes = state.dataset, state.dataset.classes
        votes, patterns = np.full(len(dataset), ABSTAIN), []
        if state.words is None:
            return Revote(votes)
        if self._index is None or self._index.words is not state.words:
            self._index = _Index.of(state.words, dataset.original)
        index, best = self._index, np.zeros(len(dataset))
        accepted, matches = state.accepted[index.rows], np.diff(index.holds.indptr)
        for label in np.flatnonzero(classes.positive):
            own = accepted == label
            if state.probabilities is None:
                expected = FIRST_GUESS * len(own)
            else:
                expected = float(state.probabilities[index.rows, label].sum())
            # The accepted rows are only a part of the true ones, so each stands for several.
            stands_for = max(expected / max(own.sum(), 1), 1)
            needed = 1 - (1 - LEAST_PRECISION) * (1 - expected / len(own))
            support = index.holds.T @ own.astype(np.float32)
            good = np.flatnonzero(
                (support >= LEAST_SUPPORT) & (_precision(support, matches, stands_for) >= needed)
            )
            covered, found = np.zeros(len(own), bool), 0
            for term in good[np.argsort(-support[good], kind="stable")][: 10 * MOST_PATTERNS]:
                rows = index.holds.indices[index.holds.indptr[term] : index.holds.indptr[term + 1]]
                if found == MOST_PATTERNS or covered[rows].mean() > 0.75:
                    continue
                covered[rows], found = True, found + 1
                others = support[term] - own[rows]
                precision = _precision(others, len(rows) - 1, stands_for) * (others >= LEAST_SUPPORT)
                wins = (precision >= needed) & (precision > best[index.rows[rows]])
                votes[index.rows[rows[wins]]], best[index.rows[rows[wins]]] = label, precision[wins]
                text = _readable(state.words.terms[index.terms[term]], classes.kind == "relation")
                patterns.append(Pattern(text, classes.names[label], int(support[term]), len(rows)))
        return Revote(votes[dataset.original], sorted(patterns, key=lambda pattern: -pattern.support))


def _precision(support: Floats, matches: Ints | int, stands_for: float) -> Floats:
    """Cautious where the support is small. One match is taken to be true; the rest are scaled up."""
    return np.asarray(
        (1 + (support - np.sqrt(support) * (stands_for > 1.5) - 1).clip(0) * stands_for) / (matches + 1)
    )


def _readable(term: str, between_mentions: bool) -> str:
    """``caused by >`` reads ``e1 … caused by e2``, and for a text ``… caused by``."""
    if term.startswith(WHOLE):
        return " ".join(["e1", *term.removeprefix(WHOLE).split(), "e2"])
    if term.startswith(PATH):
        return f"path: {term.removeprefix(PATH)}"
    starts, ends = term.startswith("< "), term.endswith(" >")
    words = " ".join(term.split()[starts : -1 if ends else None])
    if between_mentions:
        return " ".join(f"e1 {'' if starts else '…'} {words} {'' if ends else '…'} e2".split())
    return f"{'' if starts else '… '}{words}{'' if ends else ' …'}"
