"""Pooled vectors on disk, in memory-mapped shards, found by a hash of their row."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import numpy as np

from bootstrap.cache import cache_folder, load_arrays, save_arrays
from bootstrap.core.arrays import Floats, Ints
from bootstrap.core.hashing import digest


@dataclass(frozen=True)
class Vectors:
    """Rows x blocks x width. Rows are read from their shards only when asked for."""

    shards: Sequence[Floats]
    shard_of: Ints
    place_of: Ints

    @classmethod
    def of(cls, array: Floats) -> "Vectors":
        return cls([array], np.zeros(len(array), int), np.arange(len(array)))

    def take(self, rows: Ints | slice) -> "Vectors":
        return Vectors(self.shards, self.shard_of[rows], self.place_of[rows])

    @property
    def fingerprint(self) -> str | None:
        """Names these very vectors, since a shard never changes; None for vectors in memory."""
        files = [str(shard.filename) for shard in self.shards if isinstance(shard, np.memmap)]
        return digest(files, self.shard_of.tobytes(), self.place_of.tobytes()) if files else None

    def read(self) -> Floats:
        array = np.empty((len(self.place_of), *self.shards[0].shape[1:]), np.float32)
        for shard in np.unique(self.shard_of):
            rows = np.flatnonzero(self.shard_of == shard)
            array[rows] = self.shards[shard][self.place_of[rows]]
        return array


class Shelf:
    """One encoder's shards. A shard counts once its index, written last, lists its keys and checksum."""

    def __init__(self, key: str) -> None:
        self.section = f"vectors/{key}"
        self.shards: list[Floats] = []
        self.places: dict[bytes, tuple[int, int]] = {}

    def open(self, keys: Sequence[bytes]) -> None:
        """Map the sound shards that hold any of these keys."""
        wanted = set(keys)
        for path in sorted(cache_folder(self.section).glob("*.npz")):
            index = load_arrays(self.section, path.stem)
            if index is None or wanted.isdisjoint(held := index["keys"].tolist()):
                continue
            if _checksum(path.with_suffix(".npy")) == index["checksum"]:
                self._map(path.with_suffix(".npy"), held)
                wanted.difference_update(held)
            else:
                path.unlink(missing_ok=True)
                path.with_suffix(".npy").unlink(missing_ok=True)

    def add(self, keys: Sequence[bytes], vectors: Floats) -> None:
        path = cache_folder(self.section) / f"{uuid4().hex}.npy"
        np.save(path, vectors)
        save_arrays(self.section, path.stem, {"keys": np.array(keys), "checksum": np.array(_checksum(path))})
        self._map(path, keys)

    def vectors(self, keys: Sequence[bytes]) -> Vectors:
        return Vectors(self.shards, *np.array([self.places[key] for key in keys]).T)

    def _map(self, path: Path, keys: Sequence[bytes]) -> None:
        self.places |= {key: (len(self.shards), place) for place, key in enumerate(keys)}
        self.shards.append(np.load(path, mmap_mode="r"))


def _checksum(path: Path) -> int | None:
    try:
        return zlib.crc32(path.read_bytes())
    except FileNotFoundError:
        return None
