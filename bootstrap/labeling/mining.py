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
    while len(chosen) < limit:
        reach = [(o, int(unreached[o.rows[labels[o.rows] == o.label]].sum())) for o in options]
        reach = [(option, new) for option, new in reach if new >= LEAST_NEW_ROWS]
        if not reach:
            break
        (text, label, rows, _), new = max(reach, key=lambda pair: pair[1] * pair[0].trust ** 2)
        chosen.append(Phrase(text, label, rows, new))
        unreached[rows[labels[rows] == label]] = False
        options = [option for option, _ in reach]
    return chosen


class _Option(NamedTuple):
    text: str
    label: int
    rows: Ints
    trust: float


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
