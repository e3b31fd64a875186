"""Settings for labeling functions."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from bootstrap.core.settings.section import Section


class RuleSettings(Section):
    name: str = Field(min_length=1)
    """The function's name in reports."""
    label: str
    """The vote that it casts where it matches."""
    regex: str | None = None
    """A regular expression, as Python's `re.search` reads it."""
    keywords: list[str] | None = None
    """Words or phrases, of which any one must occur whole."""
    tokens: list[dict[str, Any]] | None = None
    """A pattern for spaCy's `Matcher`."""
    on: str = "text"
    """Where to look: `text`, `before`, `between`, `after`, `e1`, `e2` or a column."""
    ignore_case: bool | None = None
    """By default keywords ignore letter case, and a regular expression does not."""

    @model_validator(mode="after")
    def _has_one_kind(self) -> Self:
        if sum(kind is not None for kind in (self.regex, self.keywords, self.tokens)) != 1:
            raise ValueError(f"rule {self.name!r} needs exactly one of regex, keywords and tokens")
        if self.tokens is not None and self.ignore_case is not None:
            raise ValueError(f"rule {self.name!r}: for tokens, match on LOWER in place of ignore_case")
        return self


class FunctionSettings(Section):
    on_error: Literal["stop", "skip"] = "stop"
    """Whether a function that raises stops the run, or abstains on that row and is counted."""
