"""Settings for the corpus, seeds, gold and text processing."""

import re
from typing import Any

from pydantic import Field, field_serializer

from bootstrap.core.settings.section import Section


class FileSettings(Section):
    paths: list[str] = Field(default_factory=list)
    """Files, folders or globs to read, relative to the task file."""
    format: str | None = None
    """The reader to use. By default each file's suffix decides."""
    encoding: str = "utf-8"
    """The encoding of text files that have no byte-order mark."""
    names: list[str] = Field(default_factory=list)
    """The columns, in order, of files that have no header."""
    columns: dict[str, str] = Field(default_factory=dict)
    """The file's own name for a column, such as `{ id = "Ticket" }`."""
    sheet: str | None = None
    """The sheet of an Excel file. By default, the only one that has the needed columns."""


class CorpusSettings(FileSettings):
    text_column: str = "text"
    """The column that holds the text."""
    unescape: bool = False
    """Whether `\\n`, `\\r` and `\\t` in raw text stand for line breaks and tabs."""
    query: str | None = None
    """A SQL query whose rows join the corpus."""
    database: str | None = None
    """Where `query` runs: a SQLite file, a SQLAlchemy URL, or `$NAME` for a variable that holds a URL."""

    @field_serializer("database")
    def _without_password(self, database: str | None) -> str | None:
        return database and re.sub(r"(://[^:/]*:).*(?=@)|(?i:(password=))[^&]*", r"\1\2***", database)


class TokenPattern(Section):
    type: str
    """The type of the mentions that it finds."""
    pattern: list[dict[str, Any]]
    """A spaCy `Matcher` pattern."""


class CandidateSettings(Section):
    finders: list[str] = Field(default_factory=list)
    """Any of `terms`, `patterns`, `entities`, `noun_chunks`, `names`, `phrases` and plugins' finders.
    By default they follow from the other settings and the seeds."""
    terms: dict[str, str] = Field(default_factory=dict)
    """For each type of mention, a file with one term on a line."""
    inline_terms: dict[str, list[str]] = Field(default_factory=dict)
    """For each type of mention, the terms themselves. A run moves the lines of the `terms` files here,
    so that it predicts without them."""
    patterns: list[TokenPattern] = Field(default_factory=list)
    """Token patterns that find mentions."""
    extra_terms: list[str] = Field(default_factory=list)
    """More terms, without a type. Where a run chooses a plain finder, it adds the seeds' names here."""
    head_types: list[str] = Field(default_factory=list)
    """The types that a relation's head may have. By default they follow from the seeds."""
    tail_types: list[str] = Field(default_factory=list)
    """The types that a relation's tail may have. By default they follow from the seeds."""
    max_distance: int = Field(default=25, ge=0)
    """The most tokens between two mentions that make a pair."""
    max_between: int | None = Field(default=None, ge=0)
    """The most mentions of those types between the two of a pair. By default it follows from the seeds."""
    link: bool = True
    """Whether a surname or abbreviation stands for its full name in the same document."""


class SeedSettings(FileSettings):
    aliases: list[str] = Field(default_factory=list)
    """Files of `name,alias` rows: other spellings of the seeds' names."""
    incompatible: list[str] = Field(default_factory=list)
    """Labels in the seed files that are not the task's, and whose pairs become negative seeds."""


class GoldSettings(FileSettings):
    column: str | None = None
    """A corpus column to take as gold."""
    rename: dict[str, str] = Field(default_factory=dict)
    """The task's label for a label in the gold, such as `{ 1 = "spam" }`. `"*"` is any unknown label."""
    overlap: float = Field(default=0.5, gt=0, le=1)
    """The share of their joint length that a gold span and a mention must have in common."""
    holdout_fraction: float = Field(default=0.25, ge=0, le=1)
    """The share of the gold that is kept for metrics alone."""
    holdout_query: str | None = None
    """A read-only SQL query for the holdout's ids. It replaces the fraction."""


class NlpSettings(Section):
    pipeline: str = "blank:en"
    """A spaCy pipeline. A trained one, such as `en_core_web_sm`, adds parses and named entities."""


class LimitSettings(Section):
    row_chars: int = Field(default=20_000_000, ge=1)
    """The most characters in one line or record of a file."""
    document_chars: int = Field(default=5_000_000, ge=1)
    """The most characters in one text."""
    decompressed_bytes: int = Field(default=4_000_000_000, ge=1)
    """The most bytes that one compressed file may hold."""
    json_chars: int = Field(default=500_000_000, ge=1)
    """The most characters in a `.json` file, which is read whole. JSON Lines has no such limit."""
    json_depth: int = Field(default=64, ge=2, le=200)
    """The deepest nesting of JSON lists and objects."""
    sentence_mentions: int = Field(default=1000, ge=2)
    """The most mentions in one sentence."""
    query_seconds: float = Field(default=60, gt=0)
    """The longest that `gold.holdout_query` may run."""
