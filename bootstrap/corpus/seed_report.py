"""What became of the seeds: the sentences that each matched, or the corpus's nearest spellings."""

import heapq
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from bootstrap.core.candidate import Candidate
from bootstrap.core.classes import NONE
from bootstrap.core.errors import InputError
from bootstrap.core.text import counted, fold

if TYPE_CHECKING:
    from bootstrap.corpus.seeds import Seed

LISTED = 25
"""How many matched seeds, and how many unmatched ones, a report describes."""
SEARCHED_DOCUMENTS = 20_000


class MatchedSeed(NamedTuple):
    seed: str
    label: str
    candidates: int
    sentences: list[str]


class UnmatchedSeed(NamedTuple):
    seed: str
    label: str
    reason: str


@dataclass(frozen=True)
class SeedReport:
    total: int = 0
    matched: int = 0
    candidates: int = 0
    """The candidates that some seed matches."""
    found: Sequence[MatchedSeed] = ()
    unmatched: Sequence[UnmatchedSeed] = ()
    contradicted: Sequence[str] = ()
    """Pairs that are both a seed and a negative seed."""

    @property
    def summary(self) -> str:
        seeds, verb = counted(self.total, "seed"), "matches" if self.matched == 1 else "match"
        return f"{self.matched:,} of {seeds} {verb} {counted(self.candidates, 'candidate')}."

    def lines(self, sentences: bool = False) -> list[str]:
        """The summary and the unmatched seeds; with ``sentences``, each matched seed's too."""
        if not self.total:
            return []
        lines = [self.summary]
        for seed in self.found if sentences else ():
            lines += [f"  {seed.seed} ({seed.candidates:,})", *(f"      {text}" for text in seed.sentences)]
        lines += [f"  No match for {seed.seed}: {seed.reason}" for seed in self.unmatched]
        if (more := self.total - self.matched - len(self.unmatched)) > 0:
            lines.append(f"  No match for {more:,} more.")
        return lines + [
            f"  {pair} is a negative seed too, so it counts as none." for pair in self.contradicted
        ]

    def require_match(self) -> None:
        """For a task that has no other supervision."""
        if self.total and not self.matched:
            advice = "Spell the seeds as the corpus does, or list other spellings in seeds.aliases."
            raise InputError("\n".join(["No seed is found in the corpus.", *self.lines()[1:], advice]))


@dataclass
class SeedTally:
    """Counts seeds as they stream past, in little memory."""

    candidates: Sequence[Candidate]
    documents: Sequence[str]
    names: set[str] = field(default_factory=set)
    """The folded names of the corpus's mentions."""
    overruled: set["Seed"] = field(default_factory=set)
    _seen: set[int] = field(default_factory=set)
    _possible: list["Seed"] = field(default_factory=list)
    _missing: list["Seed"] = field(default_factory=list)

    def is_new(self, seed: "Seed") -> bool:
        count = len(self._seen)
        self._seen.add(hash(seed))
        return len(self._seen) > count

    def may_be_missing(self, seed: "Seed", certain: bool = False) -> None:
        (self._missing if certain else self._possible).append(seed)
        if len(self._missing) > 10_000:
            self._missing = heapq.nsmallest(LISTED, self._missing)

    def report(self, found: Sequence[tuple[int, str, "Seed"]]) -> SeedReport:
        rows_of: dict[Seed, set[int]] = defaultdict(set)
        for row, _, seed in found:
            rows_of[seed].add(row)
        matched = rows_of.keys() | self.overruled
        missing = heapq.nsmallest(LISTED, self._missing + [s for s in self._possible if s not in matched])
        if matched and len(self._seen) - len(matched) > LISTED:
            missing = missing[:3]  # most of a knowledge base is absent from any corpus
        if missing and not missing[0].tail:
            self.names = {word for x in self.candidates[:20_000] for word in re.findall(r"\w+", fold(x.text))}
        denied = {row for row, name, _ in found if name == NONE}
        pairs = sorted(
            s for s, rows in rows_of.items() if s.tail and s.label not in (NONE, "") and rows & denied
        )
        return SeedReport(
            total=len(self._seen),
            matched=len(matched),
            candidates=len({row for row, _, _ in found}),
            found=[
                MatchedSeed(_shown(seed), seed.label or NONE, len(rows_of[seed]), self._texts(rows_of[seed]))
                for seed in heapq.nsmallest(LISTED, rows_of, key=lambda s: (-len(rows_of[s]), s))
            ],
            unmatched=[UnmatchedSeed(_shown(s), s.label or NONE, self._why_missing(s)) for s in missing],
            contradicted=[_shown(seed) for seed in pairs[:LISTED]],
        )

    def _texts(self, rows: set[int]) -> list[str]:
        texts = dict.fromkeys(self.candidates[row].text for row in sorted(rows)[:20])
        return [" ".join(text.split())[:300] for text in list(texts)[:2]]

    def _why_missing(self, seed: "Seed") -> str:
        absent = [name for name in (seed.head, seed.tail) if name and name not in self.names]
        if seed.tail and not absent:
            return "both are mentioned, but never as a pair in one sentence."
        return " ".join(self._nearest(name) for name in absent) or "it is not in the corpus."

    @cached_property
    def _words(self) -> str:
        return f" {' '.join(_spaced(text) for text in self.documents[:SEARCHED_DOCUMENTS])} "

    def _nearest(self, name: str) -> str:
        # A cheap first cut keeps difflib from comparing a name with a million others.
        pieces = {piece for word in name.split() for piece in (word[:3], word[-3:])}
        related = re.compile("|".join(map(re.escape, sorted(pieces) + ([name[0]] if len(name) < 6 else []))))
        pool = heapq.nsmallest(
            3000, filter(related.search, self.names), key=lambda other: (abs(len(other) - len(name)), other)
        )
        longer = [other for other in pool if re.search(rf"\b{re.escape(name)}\b", other)]
        nearest = longer[:3] or get_close_matches(name, pool, n=3, cutoff=0.7)
        listed = ", ".join(map(repr, nearest))
        if self.documents and f" {_spaced(name)} " in self._words:
            if longer:
                return f"{name!r} is found only within {listed}."
            return f"{name!r} is in the text, but the finder missed, mistyped or could not pair it."
        return f"the nearest to {name!r}: {listed}." if nearest else f"nothing like {name!r} is found."


def _spaced(text: str) -> str:
    return " ".join(re.findall(r"\w+", fold(text)))


def _shown(seed: "Seed") -> str:
    return " / ".join(filter(None, seed[:2]))
