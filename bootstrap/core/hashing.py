"""Stable hashes: the only source of randomness, and of ids, fingerprints and cache keys."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np

from bootstrap.core.arrays import Floats


def digest(*parts: object) -> str:
    """32 hex digits for strings, numbers, and tuples or lists of them."""
    return blake2b(repr(parts).encode(), digest_size=16).hexdigest()


def draw(keys: Iterable[str], random_seed: int, purpose: str) -> Floats:
    """A number in [0, 1) for each key, whatever the other keys and their order."""
    salt = f"{random_seed}:{purpose}:"
    raw = b"".join(
        blake2b((salt + key).encode(errors="surrogatepass"), digest_size=8).digest() for key in keys
    )
    return np.asarray((np.frombuffer(raw, "<u8") >> 11) / 2.0**53)
