"""The label model's and the function analysis's time and memory beside Snorkel's, on 50 functions.

Usage: python benchmarks/label_model_speed.py     (needs the `snorkel` extra)

Times are the least seconds of a few runs, imports aside. Memory is the peak of what the work itself
allocates, as `tracemalloc` counts it: NumPy's and SciPy's arrays, but neither the votes nor torch's tensors.
"""

import time
import tracemalloc
from collections.abc import Callable, Sequence

import numpy as np
from contest import Row, print_rows

import bootstrap

SIZES = (1_000, 20_000, 1_000_000)
FUNCTIONS = 50


def make_votes(n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Two classes; each function votes on 2-20% of the rows, and is right on 60-95% of those."""
    rng = np.random.default_rng(0)
    labels, votes = rng.integers(2, size=n_rows), np.full((n_rows, FUNCTIONS), -1)
    for column in votes.T:
        rows = np.flatnonzero(rng.random(n_rows) < rng.uniform(0.02, 0.2))
        column[rows] = labels[rows] ^ (rng.random(len(rows)) > rng.uniform(0.6, 0.95))
    return votes, labels


def seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def megabytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def compare(n_rows: int) -> list[Row]:
    from snorkel.labeling import LFAnalysis
    from snorkel.labeling.model import LabelModel

    L, y = make_votes(n_rows)

    def our_model() -> object:
        return bootstrap.LabelModel(n_classes=2).fit(L).predict_proba(L)

    def peer_fit() -> LabelModel:
        model = LabelModel(cardinality=2, verbose=False)
        model.fit(L, seed=0, progress_bar=False)
        return model

    def peer_model() -> object:
        return peer_fit().predict_proba(L)

    contests = [
        ("Label model, fit and predict (s)", seconds, our_model, peer_model),
        ("Label model, peak memory (MB)", megabytes, our_model, peer_model),
        ("Function analysis (s)", seconds, lambda: bootstrap.analyze(L), lambda: LFAnalysis(L).lf_summary()),
        (
            # Our table always has them; Snorkel's takes them from a label model that is fitted apart.
            "Function analysis with learned accuracies (s)",
            seconds,
            lambda: bootstrap.analyze(L),
            lambda: LFAnalysis(L).lf_summary(est_weights=peer_fit().get_weights()),
        ),
        (
            "Function analysis with gold (s)",
            seconds,
            lambda: bootstrap.analyze(L, y),
            lambda: LFAnalysis(L).lf_summary(y),
        ),
    ]
    costs = [(work, cost(ours), cost(peer)) for work, cost, ours, peer in contests]
    return [Row(work, n_rows, ours, peer) for work, ours, peer in costs]


def measure(sizes: Sequence[int] = SIZES) -> list[Row]:
    return sorted((row for n_rows in sizes for row in compare(n_rows)), key=lambda row: row.work)


if __name__ == "__main__":
    print_rows(measure())
