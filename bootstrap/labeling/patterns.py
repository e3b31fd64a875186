"""Functions made of spaCy's token and dependency patterns."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from bootstrap.core.candidate import Candidate
from bootstrap.core.errors import InputError, suggest
from bootstrap.labeling.functions import RowFunction
from bootstrap.labeling.rules import PAIR_PARTS

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span

SpacyPattern = Sequence[Mapping[str, Any]]
_NEEDS_PIPELINE = 'needs a trained spaCy pipeline. Set nlp.pipeline = "en_core_web_sm", or another.'


def token_pattern(name: str, pattern: SpacyPattern, label: str, *, on: str = "text") -> RowFunction:
    """Vote ``label`` where a pattern for spaCy's ``Matcher`` matches within one part of the candidate."""
    if on not in (parts := ("text", *PAIR_PARTS)):
        raise InputError(f"Rule {name!r}: a token pattern cannot look at {on!r}. {suggest(on, parts)}")
    matcher = _Matcher("Matcher", pattern)
    return RowFunction(name, lambda x: label if matcher.find(_tokens(x, on)) else None, label=label)


def dependency_pattern(name: str, pattern: SpacyPattern, label: str) -> RowFunction:
    """Vote ``label`` where a pattern for spaCy's ``DependencyMatcher`` matches.

    A node whose ``RIGHT_ID`` is ``e1`` or ``e2`` must be a token of that mention.
    """
    matcher = _Matcher("DependencyMatcher", pattern)
    nodes = [
        (at, node["RIGHT_ID"]) for at, node in enumerate(pattern) if node.get("RIGHT_ID") in ("e1", "e2")
    ]

    def vote(x: Candidate) -> str | None:
        if len(x.doc) and not x.doc.has_annotation("DEP"):
            raise InputError(f"a dependency pattern {_NEEDS_PIPELINE}")
        for _, tokens in matcher.find(x.doc):
            if all(x.doc[tokens[at]] in _tokens(x, mention) for at, mention in nodes):
                return label
        return None

    return RowFunction(name, vote, label=label)


def _tokens(x: Candidate, on: str) -> "Doc | Span":
    if on == "text":
        return x.doc
    if x.e1 is None or x.e2 is None:
        raise InputError(f"{on!r} needs two mentions, and row {x.id!r} has none.")
    e1, e2 = x.span(x.e1), x.span(x.e2)
    bounds = {
        "before": (0, e1.start),
        "e1": (e1.start, e1.end),
        "between": (e1.end, max(e1.end, e2.start)),
        "e2": (e2.start, e2.end),
        "after": (e2.end, len(x.doc)),
    }
    return x.doc[slice(*bounds[on])]


class _Matcher:
    """Built on first use, since it needs the vocabulary of the task's pipeline."""

    def __init__(self, kind: str, pattern: SpacyPattern) -> None:
        if not pattern or not all(isinstance(node, Mapping) for node in pattern):
            raise InputError(f"A spaCy pattern is a list with one dict for each token, not {pattern!r}.")
        self._kind, self._pattern = kind, pattern
        asked = (key for node in pattern for key in node.get("RIGHT_ATTRS", node))
        self._on_entities = any(str(key).upper().startswith("ENT_") for key in asked)
        self._built: Any = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _Matcher, (self._kind, self._pattern)

    def find(self, tokens: "Doc | Span") -> list[Any]:
        if not len(tokens):
            return []
        # spaCy refuses a pattern on tags that a text lacks, but lets one on entities find nothing.
        if self._on_entities and not tokens.doc.has_annotation("ENT_IOB"):
            raise InputError(f"a pattern on entities {_NEEDS_PIPELINE}")
        if self._built is None or self._built.vocab is not tokens.vocab:
            import spacy.matcher

            built = getattr(spacy.matcher, self._kind)(tokens.vocab, validate=True)
            try:
                built.add("pattern", [[dict(node) for node in self._pattern]])
            except (ValueError, TypeError) as error:
                raise InputError(f"spaCy does not accept the pattern. {error}") from None
            self._built = built
        try:
            return list(self._built(tokens))
        except ValueError as error:
            if str(error).startswith(("[E155]", "[E156]")):
                raise InputError(f"a pattern on tags, lemmas or dependencies {_NEEDS_PIPELINE}") from None
            raise
