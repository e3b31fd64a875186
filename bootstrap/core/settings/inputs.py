"""Settings for the corpus, seeds, gold and text processing."""

from pydantic import Field

from bootstrap.core.settings.section import Section


class CorpusSettings(Section):
    paths: list[str] = Field(default_factory=list)
    """Files to read, relative to the task file."""
    text_column: str = "text"
    """The column that holds the text."""


class CandidateSettings(Section):
    pass


class SeedSettings(Section):
    paths: list[str] = Field(default_factory=list)
    """Files of `head,tail,label` rows, or `text,label` for a text task."""


class GoldSettings(Section):
    paths: list[str] = Field(default_factory=list)
    """Files of `id,label` rows."""
    column: str | None = None
    """A corpus column to take as gold."""
    holdout_fraction: float = Field(0.25, ge=0, le=1)
    """The share of the gold that is kept for metrics alone."""
    holdout_query: str | None = None
    """A read-only SQL query for the holdout's ids. It replaces the fraction."""


class NlpSettings(Section):
    pipeline: str = "blank:en"
    """A spaCy pipeline. A trained one, such as `en_core_web_sm`, adds parses and named entities."""


class LimitSettings(Section):
    pass
