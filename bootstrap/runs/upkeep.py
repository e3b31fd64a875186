"""Frees disk space: in the cache, and by deleting runs."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from bootstrap.cache import cache_folder
from bootstrap.core.errors import InputError, suggest

if TYPE_CHECKING:
    from bootstrap.store.store import Store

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


class CacheSection(NamedTuple):
    name: str
    files: int
    bytes: int
    holds: str


def cache_usage() -> tuple[Path, list[CacheSection]]:
    """The cache's folder, and each section that holds something."""
    root = cache_folder()
    sizes = {name: _sizes(root / name) for name in SECTIONS}
    return root, [CacheSection(name, len(s), sum(s), SECTIONS[name]) for name, s in sizes.items() if s]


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


def delete_runs(store: "Store", task: str, run_ids: Sequence[int], keep: int | None) -> list[int]:
    """Delete the runs named, or all but the latest ``keep``. One that is current or running stays."""
    if bool(run_ids) == (keep is not None):
        raise InputError("Give either the ids of the runs to delete, or --keep N to delete all older ones.")
    if keep is None:
        records = [store.record(run_id, task) for run_id in dict.fromkeys(run_ids)]
    else:
        records = [r for r in store.runs(task)[: -keep or None] if not r.current and r.state != "running"]
    for record in records:
        if record.state == "running":
            raise InputError(f"Run {record.id} is still running. Stop it first. Nothing was deleted.")
        if record.current:
            raise InputError(
                f"Run {record.id} is the current run of {task}. Make another one current first, "
                "with `bootstrap runs use ID`. Nothing was deleted."
            )
    if doomed := [record.id for record in records]:
        store.delete(doomed)
    return doomed


def _sizes(folder: Path) -> list[int]:
    sizes = []
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):  # A run that is under way renames its files.
            sizes += [path.stat().st_size] if path.is_file() else []
    return sizes
