"""What the cache takes on disk, and clearing it."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from bootstrap.cache import cache_folder
from bootstrap.core.errors import InputError, suggest

# BOOTSTRAP_CACHE may name a folder that holds other things, so only these are ever counted or deleted.
SECTIONS = {
    "encoders": "encoders, converted to 8 bits",
    "projections": "each corpus's vectors, reduced and factorised",
    "sentences": "candidates found in raw text",
    "vectors": "the encoder's vectors for each row",
    "votes": "the answers of costly and versioned functions",
    "words": "the word features of each corpus",
}
PAID_FOR = "votes"
"""These may have cost money, so they go only when named."""


class Section(NamedTuple):
    name: str
    files: int
    bytes: int
    holds: str


def cache_usage() -> tuple[Path, list[Section]]:
    """The cache's folder, and each section that holds something."""
    root = cache_folder()
    sizes = {name: _sizes(root / name) for name in SECTIONS}
    return root, [Section(name, len(s), sum(s), SECTIONS[name]) for name, s in sizes.items() if s]


def clear_cache(sections: Sequence[str] = ()) -> int:
    """Return the bytes freed."""
    for name in sections:
        if name not in SECTIONS:
            raise InputError(f"The cache has no section {name!r}. {suggest(name, SECTIONS)}")
    freed = 0
    for name in sections or SECTIONS.keys() - {PAID_FOR}:
        if (folder := cache_folder() / name).exists():
            freed += sum(_sizes(folder))
            shutil.rmtree(folder)
    return freed


def _sizes(folder: Path) -> list[int]:
    sizes = []
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):  # A run that is under way renames its files.
            sizes += [path.stat().st_size] if path.is_file() else []
    return sizes
