"""One worker against two, on Python labeling functions. The workers' start-up counts.

The ratio is of each side's best of three runs.

Usage: python benchmarks/workers.py [ROWS]
"""

import random
import sys
from difflib import SequenceMatcher
from time import perf_counter

import bootstrap
from bootstrap.core.task_file import make_task
from bootstrap.engine import Engine
from bootstrap.labeling.voting import cast_votes
from bootstrap.runs.wiring import plugins_for

WORDS = ["claim", "your", "free", "prize", "now", "see", "you", "at", "lunch", "call", "me", "back", "today"]


def resembles(phrase):
    def vote(x):
        return "spam" if SequenceMatcher(None, phrase, x.text).ratio() > 0.5 else None

    return bootstrap.labeling_function(vote, name=phrase)


def main(rows=200_000):
    rng = random.Random(0)
    candidates = [bootstrap.Candidate(str(at), " ".join(rng.choices(WORDS, k=12))) for at in range(rows)]
    functions = [resembles(" ".join(rng.sample(WORDS, 5))) for _ in range(5)]
    times, votes = {1: [], 2: []}, {}
    for workers in (1, 2) * 3:
        task = make_task(
            {"name": "w", "kind": "text", "labels": ["ham", "spam"], "engine": {"workers": workers}}
        )
        plugins, started = plugins_for(task), perf_counter()
        with Engine(task.engine) as engine:
            votes[workers] = cast_votes(task, plugins, candidates, functions, engine).votes.to_numpy()
        times[workers].append(perf_counter() - started)
        print(f"engine.workers = {workers}: {times[workers][-1]:.1f} s")
    ratio = min(times[1]) / min(times[2])
    print(f"{ratio:.2f}x on {rows:,} rows; same votes: {(votes[1] == votes[2]).all()}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
