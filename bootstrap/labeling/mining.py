"""Finds short phrases that go with one class, to be written as keyword rules."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bootstrap.core.arrays import Bools, Ints

LONGEST_PHRASE = 3
LEAST_NEW_ROWS = 3
LEAST_PRECISION = 0.85
LEAST_GAIN = 0.6
_ARTICLES = ("a", "an", "the")
_RUNS_OF_WORDS = re.compile(r"\w+(?:(?:['’]|\s+)\w+)*")


class Phrase(NamedTuple):
    text: str
    label: int
    rows: Ints
    """The rows that have it."""
    new: int
    """How many sought rows it reaches that no phrase before it does."""


def mine_phrases(texts: Sequence[str], labels: Ints, sought: Bools, limit: int) -> list[Phrase]:
    """Choose, one at a time, the precise phrase that reaches the most ``sought`` rows still unreached."""
    options = list(_precise_phrases(texts, labels, sought))
    unreached = sought.copy()
    chosen: list[Phrase] = []
    while options and len(chosen) < limit:
        gains = [int(unreached[rows[labels[rows] == label]].sum()) for _, label, rows, _ in options]
        options, gains = _keep(options, gains)
        if options:
            best = int(
                np.argmax([gain * option.trust**2 for gain, option in zip(gains, options, strict=True)])
            )
            text, label, rows, _ = options.pop(best)
            chosen.append(Phrase(text, label, rows, gains[best]))
            unreached[rows[labels[rows] == label]] = False
    return chosen


class _Option(NamedTuple):
    text: str
    label: int
    rows: Ints
    trust: float


def _keep(options: list[_Option], gains: list[int]) -> tuple[list[_Option], list[int]]:
    kept = [at for at, gain in enumerate(gains) if gain >= LEAST_NEW_ROWS]
    return [options[at] for at in kept], [gains[at] for at in kept]


def _precise_phrases(texts: Sequence[str], labels: Ints, sought: Bools) -> Iterator[_Option]:
    counts = Counter(phrase for row in np.flatnonzero(sought).tolist() for phrase in _phrases(texts[row]))
    common = {phrase for phrase, count in counts.items() if count >= LEAST_NEW_ROWS}
    having = defaultdict(list)
    for row, text in enumerate(texts):
        for phrase in _phrases(text) & common:
            having[phrase].append(row)
    shares = np.bincount(labels) / max(len(labels), 1)
    # Of two phrases with the same rows, the longer is the safer on new text.
    for phrase in sorted(having, key=lambda phrase: (-phrase.count(" "), phrase)):
        rows = np.array(having[phrase])
        tally = np.bincount(labels[rows])
        label = int(tally.argmax())
        # A word that every class uses is "precise" for a large class, so it must close most of the gap to 1.
        gain = (tally[label] / (len(rows) + 1) - shares[label]) / max(1 - shares[label], 1e-9)
        if tally[label] / len(rows) >= LEAST_PRECISION and gain >= LEAST_GAIN:
            yield _Option(phrase, label, rows, float(gain))


def _phrases(text: str) -> set[str]:
    runs = [run.split() for run in _RUNS_OF_WORDS.findall(text.lower())]
    return {
        " ".join(words[start : start + length])
        for words in runs
        for length in range(1, LONGEST_PHRASE + 1)
        for start in range(len(words) - length + 1)
        if words[start + length - 1] not in _ARTICLES
    }
