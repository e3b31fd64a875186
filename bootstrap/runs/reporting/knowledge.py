"""Scores a run's facts against a knowledge base."""

from contextlib import suppress
from copy import copy
from pathlib import Path

from bootstrap.core.errors import InputError
from bootstrap.corpus.loading import open_inputs
from bootstrap.corpus.seeds import find_seeds, read_seeds
from bootstrap.evaluation.result import RunResult
from bootstrap.evaluation.scorers import Fact, Scorer, aggregate_on_knowledge, fact_of
from bootstrap.runs.wiring import reading_plugins
from bootstrap.store.stored_run import StoredRun


def score_against(path: str | Path, run: StoredRun, result: RunResult) -> Scorer:
    """The file is laid out as seeds are, and its names are matched as theirs are."""
    if run.task.kind != "relation":
        raise InputError(f"A knowledge base holds pairs, and {run.task.name!r} is a text task. Leave it out.")
    classes, candidates = run.classes, run.candidates
    inputs = open_inputs(run.task, reading_plugins(run.task, run.details.reading_plugins))
    matches = find_seeds(inputs, [copy(x) for x in candidates], path).matches
    stated = ((candidates[row], label) for row, label in zip(matches.rows, matches.labels, strict=True))
    known = {fact_of(classes, x.e1.key, x.e2.key, label) for x, label in stated if x.e1 and x.e2}
    found = set(matches.keys)
    known |= {
        Fact(head, tail, classes.groups.index(label))
        for head, tail, label in read_seeds(inputs, path)
        if label in classes.labels and f"{head}\t{tail}" not in found
    }
    if not any(fact.relation for fact in known):
        raise InputError(f"{path} holds no fact of this task's relations. Give it head,tail,label rows.")
    seeded = []
    with suppress(InputError):  # A run outlives its files, and knows by itself the seeds that it found.
        seeded = [(seed.head, seed.tail) for seed in read_seeds(inputs)]
    return aggregate_on_knowledge(result, known, seeded)
