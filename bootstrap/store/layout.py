"""How a run's values for each row are laid out as NumPy archives, and read back."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from bootstrap.core.arrays import Ints
from bootstrap.core.candidate import Candidate
from bootstrap.core.classes import Classes
from bootstrap.core.dataset import Dataset, Holdout, SeedMatches
from bootstrap.core.iteration import Iteration, Pattern, Promotion, Scores
from bootstrap.core.votes import Votes
from bootstrap.store.blobs import pack_arrays, pack_json, unpack_arrays, unpack_json

_SCALARS = (
    "number",
    "cutoff",
    "seed_recall",
    "positive_share",
    "churn",
    "change",
    "held_back",
    "step",
    "disagreement",
    "unreliable",
)


class Known(NamedTuple):
    """A run's inputs, but for its votes."""

    dataset: Dataset
    holdout: Holdout
    file_order: Ints
    pairs: frozenset[tuple[str, str, str]]


def pack_known(known: Known) -> memoryview:
    """All but the candidates, which have blobs of their own."""
    seeds, holdout = known.dataset.seeds, known.holdout
    numbers = {"gold": known.dataset.gold, "picked": known.dataset.picked, "file_order": known.file_order}
    numbers |= {"seed_rows": seeds.rows, "seed_labels": seeds.labels, "seeds": seeds.seeds}
    numbers |= {"holdout_rows": holdout.rows, "holdout_labels": holdout.labels}
    arrays: dict[str, Any] = {name: np.asarray(array, np.int32) for name, array in numbers.items()}
    if holdout.weights is not None:
        arrays["holdout_weights"] = holdout.weights
    return _pack(
        arrays, {"seed_keys": list(seeds.keys), "missed": holdout.missed, "pairs": sorted(known.pairs)}
    )


def unpack_known(data: bytes, classes: Classes, candidates: Sequence[Candidate]) -> Known:
    arrays, rest = _unpack(data)
    seeds = SeedMatches(arrays["seed_rows"], arrays["seed_labels"], arrays["seeds"], rest["seed_keys"])
    holdout = Holdout(
        arrays["holdout_rows"], arrays["holdout_labels"], arrays.get("holdout_weights"), rest["missed"]
    )
    dataset = Dataset(classes, candidates, seeds, arrays["gold"], arrays["picked"].tolist())
    return Known(dataset, holdout, arrays["file_order"], frozenset(map(tuple, rest["pairs"])))


def pack_iteration(iteration: Iteration, holdout_scores: Scores) -> memoryview:
    """All but its promotions, which have a table. Probabilities keep every bit: labels turn on them."""
    matrix = iteration.votes.matrix
    arrays = {
        "vote_labels": matrix.data,
        "vote_rows": matrix.indices.astype(np.int32, copy=False),
        "vote_starts": matrix.indptr,
        "label_probabilities": iteration.label_probabilities,
        "model_raw": iteration.model_scores.raw,
        "model_probabilities": iteration.model_scores.probabilities,
        "probabilities": iteration.probabilities,
        "holdout_raw": holdout_scores.raw,
        "holdout_probabilities": holdout_scores.probabilities,
        "accepted": np.asarray(iteration.accepted, np.int32),
        "demotions": np.asarray(iteration.demotions, np.int32),
        "conflicts": np.asarray(iteration.conflicts, np.int32),
    }
    rest = {
        "scalars": {name: getattr(iteration, name) for name in _SCALARS},
        "functions": iteration.votes.functions,
        "labels": iteration.votes.labels,
        "function_weights": iteration.function_weights,
        "patterns": list(iteration.patterns),
    }
    return _pack(arrays, rest)


def unpack_iteration(data: bytes, promotions: Sequence[Promotion]) -> tuple[Iteration, Scores]:
    arrays, rest = _unpack(data)
    parts = arrays["vote_labels"], arrays["vote_rows"], arrays["vote_starts"]
    matrix = sparse.csc_array(parts, shape=(len(arrays["accepted"]), len(rest["functions"])))
    iteration = Iteration(
        **rest["scalars"],
        votes=Votes(tuple(rest["functions"]), tuple(rest["labels"]), matrix),
        function_weights=rest["function_weights"],
        label_probabilities=arrays["label_probabilities"],
        model_scores=Scores(arrays["model_raw"], arrays["model_probabilities"]),
        probabilities=arrays["probabilities"],
        accepted=arrays["accepted"],
        promotions=promotions,
        demotions=arrays["demotions"],
        patterns=[Pattern(*pattern) for pattern in rest["patterns"]],
        conflicts=arrays["conflicts"].tolist(),
    )
    return iteration, Scores(arrays["holdout_raw"], arrays["holdout_probabilities"])


def _pack(arrays: dict[str, Any], rest: dict[str, Any]) -> memoryview:
    return pack_arrays(arrays | {"rest": np.frombuffer(pack_json(rest), np.uint8)})


def _unpack(data: bytes) -> tuple[dict[str, Any], dict[str, Any]]:
    arrays = unpack_arrays(data)
    return arrays, unpack_json(arrays.pop("rest").tobytes())
