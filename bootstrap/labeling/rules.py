"""Rules: regular expressions and keywords, which are declared and so can run in bulk."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from operator import attrgetter

from bootstrap.core.candidate import Candidate
from bootstrap.core.errors import InputError
from bootstrap.labeling.functions import Function


@dataclass(frozen=True, eq=False)
class Rule(Function):
    pattern: re.Pattern[str]
    label: str
    on: str = "text"

    def __call__(self, x: Candidate) -> str | None:
        return self.label if self.pattern.search(part_reader(self.on)(x)) else None


def regex(
    name: str, pattern: str | re.Pattern[str], label: str, *, on: str = "text", ignore_case: bool = False
) -> Rule:
    """Vote ``label`` where ``re.search`` finds the pattern.

    ``on`` is ``text``, ``before``, ``between``, ``after``, ``e1``, ``e2`` or a column's name.
    """
    source, flags = (pattern.pattern, pattern.flags) if isinstance(pattern, re.Pattern) else (pattern, 0)
    if not isinstance(source, str):
        raise InputError(f"Rule {name!r}: the pattern must be a string, not {source!r}.")
    try:
        return Rule(name, re.compile(source, flags | (re.IGNORECASE if ignore_case else 0)), label, on)
    except (re.error, OverflowError, RecursionError) as error:
        raise InputError(f"Rule {name!r}: {source!r} is not a regular expression: {error}.") from None


def keywords(
    name: str, words: Iterable[str], label: str, *, on: str = "text", ignore_case: bool = True
) -> Rule:
    """Vote ``label`` where any of the words or phrases occurs whole: ``rain`` is not in ``train``."""
    listed = [words] if isinstance(words, str) else list(words)
    if not listed or not all(isinstance(word, str) and word.strip() for word in listed):
        raise InputError(f"Rule {name!r}: keywords must be one or more words or phrases, none of them empty.")
    spellings = {unicodedata.normalize(form, word.strip()) for word in listed for form in ("NFC", "NFD")}
    return regex(name, "|".join(map(_whole, sorted(spellings))), label, on=on, ignore_case=ignore_case)


def _whole(phrase: str) -> str:
    body = r"\s+".join(map(re.escape, phrase.split()))
    return _edge(phrase[0]) + re.sub("['’]", "['’]", body) + _edge(phrase[-1])


def _edge(character: str) -> str:
    """Symbols have no word boundary, and nor have scripts that are written without spaces."""
    unspaced = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")
    bounded = re.match(r"\w", character) and not unicodedata.name(character, "").startswith(unspaced)
    return r"\b" if bounded else ""


def part_reader(on: str) -> Callable[[Candidate], str]:
    """Gives the part of a candidate that a rule looks at."""
    if on == "text":
        return attrgetter(on)

    def of_pair(x: Candidate) -> str:
        if x.e1 is None:
            raise InputError(f"on={on!r} needs two mentions, and row {x.id!r} has none. Use on='text'.")
        part = getattr(x, on)
        return str(getattr(part, "text", part))

    def column(x: Candidate) -> str:
        value = x.columns.get(on)
        return "" if is_missing(value) else str(value)

    return of_pair if on in PAIR_PARTS else column


PAIR_PARTS = ("before", "between", "after", "e1", "e2")


def is_missing(value: object) -> bool:
    """None, NaN or one of pandas' missing values, without importing pandas."""
    return (
        value is None
        or type(value).__name__ in ("NAType", "NaTType")
        or (isinstance(value, float) and value != value)
    )
