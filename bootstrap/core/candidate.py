"""The thing to be labelled: a text, or two mentions in a sentence."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bootstrap.core.text import fold


class Mention(NamedTuple):
    """A span of a candidate's text. ``entity`` is the full name that it stands for, where one is known."""

    text: str
    start: int
    end: int
    type: str | None = None
    entity: str | None = None

    @property
    def key(self) -> str:
        """Equal for mentions of the same thing."""
        return fold(self.entity or self.text)


@dataclass(slots=True)
class Candidate:
    """``e1`` is the mention that comes first. ``offset`` is where ``text`` starts in its document."""

    id: str
    text: str
    e1: Mention | None = None
    e2: Mention | None = None
    doc_id: str | None = None
    offset: int = 0
    columns: Mapping[str, Any] = field(default_factory=dict)
    votes: Mapping[str, str] = field(default_factory=dict)

    @property
    def between(self) -> str:
        """The text between the mentions."""
        return self.text[self.e1.end : self.e2.start] if self.e1 and self.e2 else ""
