"""Functions that look a candidate up in a list of names or of known pairs."""

import re
from collections.abc import Iterable

from bootstrap.core.candidate import Candidate
from bootstrap.core.classes import BACKWARD, FORWARD, NONE
from bootstrap.core.errors import InputError
from bootstrap.core.text import fold
from bootstrap.labeling.functions import RowFunction
from bootstrap.labeling.rules import part_reader

_words = re.compile(r"\w+|[^\w\s]").findall


def gazetteer(name: str, terms: Iterable[str], label: str, *, on: str = "text") -> RowFunction:
    """Vote ``label`` where a term occurs as whole words or, with ``on="e1"`` or ``"e2"``, is the mention.

    Letter case and spacing do not matter, and the time for a row does not grow with the list.
    """
    if isinstance(terms, str):
        raise InputError(f"Function {name!r}: terms must be a list of names, not the one string {terms!r}.")
    known = {tuple(_words(fold(term))) for term in terms} - {()}
    starts, longest = {term[0] for term in known}, max(map(len, known), default=0)
    read = part_reader(on)

    def is_mention(x: Candidate) -> str | None:
        spellings = read(x), getattr(x, on).key
        return label if any(tuple(_words(fold(spelling))) in known for spelling in spellings) else None

    def occurs(x: Candidate) -> str | None:
        words = tuple(_words(fold(read(x))))
        for at, word in enumerate(words):
            if word in starts and any(words[at : at + n] in known for n in range(1, longest + 1)):
                return label
        return None

    return RowFunction(name, is_mention if on in ("e1", "e2") else occurs, label=label)


def knowledge_base(name: str, pairs: Iterable[tuple[str, str]], label: str) -> RowFunction:
    """Vote for the relation ``label``, with its direction, where the mentions are a ``(head, tail)``."""
    try:
        known = {(fold(head), fold(tail)) for head, tail in pairs}
    except (TypeError, ValueError):
        raise InputError(f"Function {name!r}: pairs must be a list of (head, tail), both text.") from None
    forward, backward = (label, label) if label == NONE else (label + FORWARD, label + BACKWARD)

    def vote(x: Candidate) -> str | None:
        if x.e1 is None or x.e2 is None:
            raise InputError(f"a knowledge base needs two mentions, and row {x.id!r} has none.")
        first, second = x.e1.key, x.e2.key
        if (first, second) in known:
            return label if (second, first) in known else forward
        return backward if (second, first) in known else None

    return RowFunction(name, vote, label=label)
