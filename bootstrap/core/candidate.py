"""The thing to be labelled: a text, or two mentions in a sentence."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from bootstrap.core.nlp import load_pipeline
from bootstrap.core.text import fold

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span


class Mention(NamedTuple):
    """A span of a candidate's text. ``entity`` is the full name that it stands for, where one is known."""

    text: str
    start: int
    end: int
    type: str | None = None
    entity: str | None = None
    source: tuple[int, int] | None = None
    """Where a mention found in raw text stands in its document, before that was cleaned."""

    @property
    def key(self) -> str:
        """Equal for mentions of the same thing."""
        return fold(self.entity or self.text)


class MissingColumn(AttributeError, KeyError):
    """Either kind of error, because a column can be read as ``x.name`` or as ``x["name"]``."""

    __str__ = Exception.__str__


@dataclass(slots=True)
class Candidate:
    """``e1`` is the mention that comes first. ``offset`` is where ``text`` starts in its document.

    The row's other columns read as ``x.subject`` or ``x["subject"]``.
    """

    id: str
    text: str
    e1: Mention | None = None
    e2: Mention | None = None
    doc_id: str | None = None
    offset: int = 0
    columns: Mapping[str, Any] = field(default_factory=dict)
    votes: Mapping[str, str] = field(default_factory=dict)

    @property
    def before(self) -> str:
        """The text before the first mention."""
        return self.text[: self.e1.start] if self.e1 else ""

    @property
    def between(self) -> str:
        """The text between the mentions."""
        return self.text[self.e1.end : self.e2.start] if self.e1 and self.e2 else ""

    @property
    def after(self) -> str:
        """The text after the second mention."""
        return self.text[self.e2.end :] if self.e2 else ""

    @property
    def types(self) -> tuple[str | None, str | None]:
        """The mentions' entity types, in capitals however the corpus spells them."""
        first, second = (m.type.upper() if m and m.type else None for m in (self.e1, self.e2))
        return first, second

    @property
    def doc(self) -> "Doc":
        """The text as spaCy reads it. In a run it comes from ``nlp.pipeline``, and is made once."""
        return parse("blank:en", self.text)

    def span(self, mention: Mention) -> "Span":
        """The tokens of ``doc`` that a mention touches."""
        doc = self.doc
        return doc.char_span(mention.start, mention.end, alignment_mode="expand") or doc[:0]

    def __getitem__(self, column: str) -> Any:
        try:
            return self.columns[column]
        except KeyError:
            if column in ("id", "text", "doc_id"):
                return getattr(self, column)
            known = ", ".join(map(str, dict.fromkeys(("id", "text", *self.columns))))
            raise MissingColumn(f"The row has no column {column!r}. Its columns are: {known}.") from None

    def __contains__(self, column: str) -> bool:
        return column in self.columns

    def __reduce__(self) -> tuple[Any, ...]:
        """Several times faster to send to workers than the default for slots."""
        plain = self.id, self.text, self.e1, self.e2, self.doc_id, self.offset
        return Candidate, (*plain, dict(self.columns), dict(self.votes))

    def __getattr__(self, column: str) -> Any:
        # Python's own probes, and a field that was deleted, are not columns.
        if column.startswith("__") or column in Candidate.__slots__:
            raise AttributeError(column)
        return self[column]


@lru_cache(maxsize=64)
def parse(pipeline: str, text: str) -> "Doc":
    """For candidates outside a run, such as those in a plugin's tests."""
    return load_pipeline(pipeline)(text)
