"""Cached votes of functions that have a version, row by row."""

from collections.abc import Iterable, Mapping
from hashlib import blake2b

import numpy as np
from filelock import FileLock

from bootstrap.cache import cache_folder, load_arrays, save_arrays
from bootstrap.core.arrays import ABSTAIN, Ints
from bootstrap.core.candidate import Candidate

UNKNOWN = -3
"""In a column of votes: the cache has no answer for this row."""
_SECTION = "votes"


def row_keys(candidates: Iterable[Candidate]) -> np.ndarray:
    """A hash of all that a function can read of each candidate."""
    rows = (
        (x.id, x.text, x.e1, x.e2, x.doc_id, x.offset, _in_full(x.columns), _in_full(x.votes))
        for x in candidates
    )
    return np.array([blake2b(repr(row).encode(), digest_size=16).digest() for row in rows], "S16")


def _in_full(value: object) -> object:
    """NumPy's repr rounds, and leaves out the middle of a long array."""
    if isinstance(value, str):
        return value
    if isinstance(value, Mapping):
        return sorted((str(key), _in_full(item)) for key, item in value.items())
    if isinstance(value, list | tuple):
        return [_in_full(item) for item in value]
    return _in_full(value.tolist()) if isinstance(value, np.ndarray) else value


def recall(cache_key: str, keys: np.ndarray) -> Ints:
    entry = load_arrays(_SECTION, cache_key)
    if entry is None or not len(entry["keys"]):
        return np.full(len(keys), UNKNOWN, np.int16)
    places = np.searchsorted(entry["keys"], keys).clip(max=len(entry["keys"]) - 1)
    return np.where(entry["keys"][places] == keys, entry["votes"][places], UNKNOWN).astype(np.int16)


def remember(cache_key: str, keys: np.ndarray, votes: Ints) -> None:
    """Failures are left out, so that they are tried again."""
    keys, votes = keys[votes >= ABSTAIN], votes[votes >= ABSTAIN]
    if not len(keys):
        return
    with FileLock(cache_folder(_SECTION) / f"{cache_key}.lock"):
        if entry := load_arrays(_SECTION, cache_key):
            keys, votes = np.concatenate([entry["keys"], keys]), np.concatenate([entry["votes"], votes])
        keys, first = np.unique(keys, return_index=True)
        save_arrays(_SECTION, cache_key, {"keys": keys, "votes": votes[first]})
