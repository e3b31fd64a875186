"""Array types and the one sentinel that they share."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Arrays = Mapping[str, np.ndarray]

ABSTAIN = -1
"""In an array of class numbers: no vote, no label, not accepted."""
