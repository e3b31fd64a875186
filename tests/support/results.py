"""Finished runs made by hand, so that a test decides every probability."""

import numpy as np

from bootstrap.core.candidate import Candidate, Mention
from bootstrap.core.dataset import Dataset, Holdout, SeedMatches
from bootstrap.core.iteration import Iteration, Scores, Stop
from bootstrap.core.settings.task import Task
from bootstrap.core.votes import Votes
from bootstrap.evaluation.result import RunResult
from bootstrap.evaluation.summary import decided, summarise

SPAM = Task(name="mail", kind="text", labels=["ham", "spam"])
CAUSES = Task(name="causes", kind="relation", labels=["causes"])


def two_way(positive):
    """Probabilities of ham and spam."""
    return np.column_stack([1 - np.asarray(positive, float), positive])


def forward(positive):
    """Probabilities of none, causes(e1,e2) and causes(e2,e1)."""
    return np.column_stack([two_way(positive), np.zeros(len(positive))])


def pair(name, first, second):
    text = f"{first} and {second} ({name})"
    start = len(first) + 5
    return Candidate(name, text, Mention(first, 0, len(first)), Mention(second, start, start + len(second)))


def run_result(
    task,
    probabilities,
    *,
    holdout=None,
    gold=None,
    seeds=None,
    votes=None,
    pairs=None,
    columns=None,
    label_probabilities=None,
    weights=None,
    missed=0,
    steps=({},),
    stop="settled",
    run=1,
):
    """Labels are given as {row: class number}. Each of ``steps`` overrides fields of one iteration."""
    count, classes = len(probabilities), task.classes
    if task.kind == "relation":
        pairs = pairs or [(f"a{row}", f"b{row}") for row in range(count)]
        candidates = [pair(f"{row:05}", *names) for row, names in enumerate(pairs)]
    else:
        candidates = [Candidate(f"{row:05}", f"text {row}") for row in range(count)]
    for x, extra in zip(candidates, columns or (), strict=False):
        x.columns = extra
    training = np.full(count, -1)
    training[list(gold or {})] = list((gold or {}).values())
    rows, labels = _arrays(seeds)
    dataset = Dataset(
        classes, candidates, SeedMatches(rows, labels, np.arange(len(rows)), [str(r) for r in rows]), training
    )
    held = Holdout(*_arrays(holdout), weights, missed)
    table = Votes.from_columns(
        [(name, np.array(said)) for name, said in (votes or {}).items()], classes.vote_names, count
    )
    summaries = []
    for number, step in enumerate(steps):
        scores = Scores(*[step.get("probabilities", probabilities)] * 2)
        fields = {
            "number": number,
            "votes": table,
            "function_weights": {},
            "model_scores": scores,
            "label_probabilities": probabilities if label_probabilities is None else label_probabilities,
            "probabilities": probabilities,
            "cutoff": 0.5 if task.kind == "relation" else None,
            "accepted": dataset.given,
            "promotions": [],
            "demotions": np.array([], int),
            "patterns": [],
            "seed_recall": None,
            "positive_share": 0.1,
            "churn": 0.0,
            "change": 0.0,
        }
        iteration = Iteration(**fields | step)
        summaries.append(summarise(iteration, dataset, held, Scores(*(side[held.rows] for side in scores))))
    return RunResult(
        run,
        task,
        dataset,
        held,
        summaries,
        Stop(stop, "It stopped."),
        table,
        probabilities,
        decided(classes, probabilities, summaries[-1].cutoff),
    )


def _arrays(labels):
    return np.array(list(labels or {}), int), np.array(list((labels or {}).values()), int)
