"""What the corpus layer asks of a plugin's readers and finders."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bootstrap.core.settings.inputs import FileSettings, LimitSettings

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span

    from bootstrap.core.settings.task import Task

Rows = Iterable[tuple[int, dict[str, Any]]]
"""Each row's line number, for messages, and its values by column."""


@dataclass(frozen=True)
class Source:
    """A file to read, with the settings of the task file's section that names it."""

    path: Path
    section: str
    settings: FileSettings
    limits: LimitSettings
    headers: tuple[tuple[str, ...], ...] = ()
    """The header is the row that has all the columns of one of these sets."""
    name: str = ""
    """The path as the task knows it, which stays the same when the task's folder moves."""


Reader = Callable[[Source], Rows]
"""Reads one format. A reader named ``xml`` is used for ``.xml`` files, and where ``format = "xml"``."""

MentionFinder = Callable[["Doc"], Iterable["Span"]]
"""A document's mentions. A span's ``label_`` is its type, and its ``kb_id_`` the name that it stands for."""

Finder = Callable[["Task"], MentionFinder]
"""Prepares a task's mention finder, once. The result must survive cloudpickle."""
