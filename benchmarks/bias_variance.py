"""Bias and variance of no loop, hard promotion and the default loop, on a synthetic relation.

Usage: python benchmarks/bias_variance.py [--out FILE] [--rows N] [--resamples N]

Each column of the plot varies one property of the corpus, and keeps the others at their middle value.
"""

import argparse
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from bootstrap.core.task_file import make_task, with_settings
from bootstrap.evaluation.bias_variance import BiasVariance
from bootstrap.runs.preparing import Given, prepare
from bootstrap.runs.reporting.resampling import Experiment

METHODS = {"no loop": {"loop.iterations": 0}, "hard promotion": {"loop.soft": False}, "default": {}}
LEVELS = {
    "group_size": (1, 4, 16),
    "linkage": (0.3, 0.6, 0.9),
    "autocorrelation": (0.5, 0.8, 1.0),
    "labelled_share": (0.05, 0.15, 0.45),
}
PARTS = [(source, part) for source in ("learning", "inference") for part in ("bias", "variance")] + [
    ("total", "error")
]
POSITIVE, PHRASES, TESTED = 0.25, 30, 0.2


@dataclass(frozen=True)
class World:
    group_size: int = 4
    """How many sentences mention each pair."""
    linkage: float = 0.6
    """The chance that a sentence uses a phrase that other pairs of its class use too, and not its own."""
    autocorrelation: float = 0.8
    """The chance that a sentence takes its pair's class, and not one drawn afresh."""
    labelled_share: float = 0.15
    """The share of true pairs that are seeds."""

    def generate(self, count: int, seed: int = 0) -> tuple[list[dict], list[dict], dict[str, int]]:
        """Rows, seeds, and each id's true class."""
        random, rows, truth = np.random.default_rng(seed), [], {}
        related = random.random(count // self.group_size) < POSITIVE
        common = 1 / np.arange(1, PHRASES + 1)
        for number in range(len(related) * self.group_size):
            group, name = number // self.group_size, f"{number:06}"
            holds = related[group] if random.random() < self.autocorrelation else random.random() < POSITIVE
            shared = f"{'yes' if holds else 'no'}{random.choice(PHRASES, p=common / common.sum())}"
            phrase = shared if random.random() < self.linkage else f"own{number}"
            head, tail, (filler, ending) = f"head{group}", f"tail{group}", random.integers(20, size=2)
            start = f"{head} {phrase} filler{filler} "
            spans = {"e1": [0, len(head)], "e2": [len(start), len(start) + len(tail)]}
            rows.append({"id": name, "text": f"{start}{tail} ending{ending}"} | spans)
            truth[name] = int(holds)
        true = np.flatnonzero(related)
        known = true[: max(2, round(self.labelled_share * len(true)))]
        return (
            rows,
            [{"head": f"head{group}", "tail": f"tail{group}", "label": "r"} for group in known],
            truth,
        )


def measure(world: World, count: int, resamples: int) -> dict[str, BiasVariance]:
    rows, seeds, labels = world.generate(count)
    settings = {"name": "synthetic", "kind": "relation", "labels": ["r"], "symmetric": ["r"]}
    prepared = prepare(make_task(settings, {"features.encoder": "none"}), given=Given(rows, seeds))
    dataset = prepared.dataset
    truth = np.array([labels[x.id] for x in dataset.candidates])
    test = np.flatnonzero((np.random.default_rng(1).random(len(truth)) < TESTED) & (dataset.given < 0))
    base = Experiment(
        prepared.task, prepared.plugins, dataset, prepared.features, prepared.cast.votes, truth, test
    )
    return {
        name: replace(base, task=with_settings(base.task, changes)).measure(resamples)
        for name, changes in METHODS.items()
    }


def plot(results: dict[World, dict[str, BiasVariance]], path: Path) -> None:
    figure = Figure((12, 11), layout="constrained")
    grid = figure.subplots(len(PARTS), len(LEVELS), sharex="col", sharey="row")
    for row, (source, part) in zip(grid, PARTS, strict=True):
        row[0].set_ylabel(f"{source} {part}")
        for axes, (knob, levels) in zip(row, LEVELS.items(), strict=True):
            for method, style in zip(METHODS, ("o-", "s--", "^:"), strict=True):
                found = [results[World(**{knob: level})][method] for level in levels]
                values = [getattr(getattr(parts, source), part) for parts in found]
                axes.plot(list(map(str, levels)), values, style, label=method)
            axes.grid(axis="y", alpha=0.3)
    for axes, knob in zip(grid[-1], LEVELS, strict=True):
        axes.set_xlabel(knob.replace("_", " "))
    grid[0, 0].legend()
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("bias_variance.png"))
    parser.add_argument("--rows", type=int, default=1600)
    parser.add_argument("--resamples", type=int, default=3)
    args = parser.parse_args()
    results = {}
    for world in dict.fromkeys(World(**{knob: level}) for knob in LEVELS for level in LEVELS[knob]):
        results[world] = measure(world, args.rows, args.resamples)
        print(world)
        for method, found in results[world].items():
            parts = (f"{s} {p} {getattr(getattr(found, s), p):.4f}" for s, p in PARTS)
            print(f"  {method:<15}{', '.join(parts)}", flush=True)
    plot(results, args.out)


if __name__ == "__main__":
    main()
