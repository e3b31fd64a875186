"""The label model's quality beside majority vote and Snorkel, on real and on simulated votes.

Usage: python benchmarks/label_model.py [--gold N] [--matrices DIR]

Each line is a mean over the cases of one family: metric / Brier score / calibration error. The metric
is accuracy, or the F1 of class 1 where that class is rare. Snorkel is left out where it is not installed.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np
from cases import SHARED

from bootstrap.models.label_model import LabelModel, MajorityVote

MATRICES = SHARED / "data" / "matrices"
DRAWS = 3


class Split(NamedTuple):
    votes: np.ndarray
    labels: np.ndarray

    def take(self, rows: np.ndarray) -> "Split":
        return Split(self.votes[rows], self.labels[rows])


class Case(NamedTuple):
    family: str
    n_classes: int
    metric: str
    train: Split
    gold: Split
    test: Split


def resample(split: Split, shares: np.ndarray, size: int, rng: np.random.Generator) -> Split:
    chance = (shares / np.bincount(split.labels, minlength=len(shares)).clip(1))[split.labels]
    return split.take(rng.choice(len(chance), size, p=chance / chance.sum()))


def real_cases(folder: Path) -> Iterator[Case]:
    """Each matrix as published; then with fewer functions, skewed classes and a rare class."""
    for path in sorted(folder.glob("*.npz")):
        data, rng = np.load(path), np.random.default_rng(0)
        k, metric = int(data["n_classes"]), str(data["metric"])
        train, valid, test = (
            Split(data[f"L_{part}"].astype(int), data[f"y_{part}"].astype(int))
            for part in ("train", "valid", "test")
        )
        valid = valid.take(np.random.default_rng(0).permutation(len(valid.labels)))
        yield Case("published", k, metric, train, valid, test)
        for _ in range(DRAWS):
            m = train.votes.shape[1]
            kept = rng.permutation(m)[: max(m // 3, 2)]
            thinned = (Split(s.votes[:, kept], s.labels) for s in (train, valid, train))
            yield Case("a third of the functions", k, metric, *thinned)
        for _ in range(DRAWS):
            shares = rng.permutation(np.geomspace(1, 4, k))
            skewed = (resample(train, shares, size, rng) for size in (3000, 500, 2000))
            yield Case("skewed classes", k, "accuracy", *skewed)
        if k == 2:
            rare = (resample(train, np.array([0.96, 0.04]), size, rng) for size in (5000, 500, 5000))
            yield Case("4% positives", k, "f1", *rare)
        for c in range(2 * (k == 2)):
            for_c = np.flatnonzero((train.votes == c).any(0) & ~(train.votes == 1 - c).any(0))
            for _ in range(DRAWS * (len(for_c) > 2)):
                dropped = rng.permutation(for_c)[1:]
                lopsided = (Split(np.delete(s.votes, dropped, 1), s.labels) for s in (train, valid, train))
                yield Case("one function for a class", k, metric, *lopsided)


def simulate(
    rng: np.random.Generator,
    shares: np.ndarray,
    voted: np.ndarray,
    precision: tuple[float, float],
    echoes: int = 0,
) -> list[Split]:
    """One-way functions for the classes in `voted`, and `echoes` that partly repeat one of them."""
    n, k = 7000, len(shares)
    labels = rng.choice(k, n, p=shares)
    columns = []
    for c in voted:
        recall, right = np.exp(rng.uniform(np.log(0.04), np.log(0.5))), rng.uniform(*precision)
        right = max(right, shares[c] + (1 - shares[c]) * right**2)
        confusion = rng.gamma(1, size=k) * (np.arange(k) != c)  # errors favour some classes
        chance = confusion / (confusion @ shares) * recall * shares[c] * (1 - right) / right
        chance[c] = recall
        columns.append(np.where(rng.random(n) < chance[labels], c, -1))
    for source in rng.integers(3, size=echoes):
        columns.append(np.where(rng.random(n) < 0.8, columns[source], -1))
    whole = Split(np.column_stack(columns), labels)
    return [whole.take(rows) for rows in np.split(np.arange(n), [4000, 4500])]


def simulated_cases() -> Iterator[Case]:
    for seed in range(2 * DRAWS):
        rng = np.random.default_rng(seed)
        ten, four = rng.dirichlet(np.full(10, 2.0)), rng.dirichlet(np.full(4, 8.0))
        even, rare = np.array([0.55, 0.45]), np.array([0.92, 0.08])
        families = {
            "ten classes, weak": (ten, np.arange(30) % 10, (0.25, 0.7), 0),
            "four classes": (four, np.arange(12) % 4, (0.6, 0.95), 0),
            "correlated": (even, np.arange(8) % 2, (0.55, 0.9), 6),
            "8% positives": (rare, np.arange(10) % 2, (0.3, 0.95), 0),
            "only positive votes": (rare, np.ones(5, int), (0.4, 0.95), 0),
        }
        for family, (shares, *recipe) in families.items():
            metric = "f1" if shares is rare else "accuracy"
            yield Case(f"simulated: {family}", len(shares), metric, *simulate(rng, shares, *recipe))


def judge(p: np.ndarray, case: Case) -> tuple[float, float, float]:
    """Metric, Brier score and calibration error. Tied classes share the credit."""
    truth, top = np.eye(case.n_classes)[case.test.labels], p.max(1)
    said = p >= top[:, None] - 1e-9
    said = said / said.sum(1, keepdims=True)
    right = (said * truth).sum(1)
    f1 = 2 * (said[:, 1] @ truth[:, 1]) / (said[:, 1].sum() + truth[:, 1].sum())
    gaps = np.bincount((top * 10).astype(int).clip(max=9), top - right)
    brier = np.square(p - truth).sum(1).mean() / 2
    return f1 if case.metric == "f1" else right.mean(), brier, np.abs(gaps).sum() / len(p)


def ours(case: Case, gold: Split) -> np.ndarray:
    model = LabelModel(case.n_classes).fit(case.train.votes, L_gold=gold.votes, y_gold=gold.labels)
    return model.predict_proba(case.test.votes)


def majority(case: Case, gold: Split) -> np.ndarray:
    return MajorityVote(case.n_classes).fit(case.train.votes).predict_proba(case.test.votes)


def snorkel(case: Case, gold: Split) -> np.ndarray:
    """Snorkel's defaults. Gold gives it the class balance, which is all that it takes from labels."""
    from snorkel.labeling.model import LabelModel as Peer

    def padded(votes: np.ndarray) -> np.ndarray:  # it refuses fewer than three functions
        return np.pad(votes, [(0, 0), (0, max(3 - votes.shape[1], 0))], constant_values=-1)

    counts = np.bincount(gold.labels, minlength=case.n_classes) + 1
    model = Peer(cardinality=case.n_classes, verbose=False)
    model.fit(padded(case.train.votes), class_balance=counts / counts.sum(), seed=0, progress_bar=False)
    return model.predict_proba(padded(case.test.votes))


def measure(folder: Path = MATRICES, n_gold: int = 0) -> dict[str, dict[str, np.ndarray]]:
    """For each family and model, the means of `judge`."""
    models: list[Callable[[Case, Split], np.ndarray]] = [ours, majority]
    if find_spec("snorkel"):
        models.append(snorkel)
    found: dict[str, dict[str, list]] = defaultdict(lambda: defaultdict(list))
    for case in (*real_cases(folder), *simulated_cases()):
        for model in models:
            found[case.family][model.__name__].append(judge(model(case, case.gold.take(slice(n_gold))), case))
    return {family: {name: np.mean(f, 0) for name, f in row.items()} for family, row in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gold", type=int, default=0, help="how many labelled rows the models get")
    parser.add_argument("--matrices", type=Path, default=MATRICES, help="a folder of .npz vote matrices")
    options = parser.parse_args()
    results = measure(options.matrices, options.gold)
    print(" " * 32 + "".join(f"{name:>24}" for name in next(iter(results.values()))))
    for family, row in results.items():
        cells = (" / ".join(f"{figure:.3f}" for figure in figures) for figures in row.values())
        print(f"{family:32}" + "".join(f"{cell:>24}" for cell in cells))


if __name__ == "__main__":
    main()
