"""Values that can be made again, kept on disk under a key of all that they depend on."""

import os
from collections.abc import Callable
from pathlib import Path
from tempfile import NamedTemporaryFile
from zipfile import BadZipFile

import numpy as np
from platformdirs import user_cache_path

from bootstrap.core.arrays import Arrays


def cache_folder(section: str = "") -> Path:
    folder = Path(os.environ.get("BOOTSTRAP_CACHE") or user_cache_path("bootstrap")) / section
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def load_arrays(section: str, key: str) -> Arrays | None:
    """The entry, or None if it is absent or fails its checksums."""
    try:
        with (cache_folder(section) / f"{key}.npz").open("rb") as file, np.load(file) as entry:
            return dict(entry)
    except (OSError, ValueError, EOFError, BadZipFile):
        return None


def save_arrays(section: str, key: str, arrays: Arrays) -> None:
    """Other processes see the whole entry or none of it."""
    folder = cache_folder(section)
    with NamedTemporaryFile(dir=folder, suffix=".part", delete=False) as file:
        try:
            np.savez(file, allow_pickle=False, **arrays)
            file.close()
            Path(file.name).replace(folder / f"{key}.npz")
        finally:
            Path(file.name).unlink(missing_ok=True)


def cached(section: str, key: str, make: Callable[[], Arrays]) -> Arrays:
    if (arrays := load_arrays(section, key)) is None:
        save_arrays(section, key, arrays := make())
    return arrays
