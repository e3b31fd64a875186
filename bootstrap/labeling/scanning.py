"""Searches many texts for many patterns, with one pass of RE2 over each text."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
import re2

from bootstrap.core.arrays import Bools
from bootstrap.labeling.translate import is_plain, translate

Patterns = tuple[re.Pattern[str], ...]


def scan(patterns: Patterns, texts: Sequence[str]) -> Bools:
    """Patterns x texts: would ``pattern.search(text)`` find something?"""
    found = np.zeros((len(patterns), len(texts)), bool)
    plain = np.fromiter(map(is_plain, texts), bool, len(texts))
    for wide, rows in ((False, np.flatnonzero(plain)), (True, np.flatnonzero(~plain))):
        if len(rows):
            found[:, rows] = _scanner(patterns, wide).scan([texts[row] for row in rows.tolist()])
    return found


class _Scanner:
    def __init__(self, patterns: Patterns, wide: bool) -> None:
        options = re2.Options()
        options.encoding, options.log_errors, options.max_mem = re2.Options.Encoding.LATIN1, False, 64 << 20
        self.patterns, self.set = patterns, re2.Set.SearchSet(options)
        self.exact = np.zeros(len(patterns), bool)
        owners = []
        for at, pattern in enumerate(patterns):
            alternatives, self.exact[at] = translate(pattern, wide=wide)
            for alternative in alternatives:
                owners.append(at)
                try:
                    self.set.Add(alternative.encode())
                except re2.error:
                    self.set.Add(b"")
                    self.exact[at] = False
        # Out of memory, RE2 reports no match. A pattern that always matches tells the two apart.
        self.set.Add(rb"\A")
        self.owners = np.array([*owners, len(patterns)])
        try:
            self.set.Compile()
        except re2.error:
            self.set = None

    def scan(self, texts: Sequence[str]) -> Bools:
        found = np.zeros((len(self.patterns) + 1, len(texts)), bool)
        if self.set is not None:
            match = self.set.Match
            hits = [match(text.encode("utf-8", "surrogatepass")) or () for text in texts]
            rows = np.repeat(np.arange(len(texts)), list(map(len, hits)))
            found[self.owners[np.fromiter(chain.from_iterable(hits), int)], rows] = True
        found, failed = found[:-1], ~found[-1]
        which, where = np.nonzero(found & ~self.exact[:, None] | failed)
        doubts = zip(which.tolist(), where.tolist(), strict=True)
        found[which, where] = [self.patterns[at].search(texts[row]) is not None for at, row in doubts]
        return found


_scanner = lru_cache(maxsize=16)(_Scanner)
