"""The figures that are kept for each iteration."""

import numpy as np

from bootstrap.core.arrays import Floats
from bootstrap.core.classes import Classes
from bootstrap.core.dataset import Dataset, Holdout
from bootstrap.core.iteration import Iteration, Scores
from bootstrap.core.votes import Votes
from bootstrap.evaluation.analysis import FunctionRow, function_table
from bootstrap.evaluation.metrics import (
    METRICS,
    ClassMetrics,
    Metrics,
    Predictions,
    Record,
    by_class,
    measure,
)


class IterationSummary(Record):
    """Metrics are the holdout's, and None without one. ``f1`` and its like are the final model's."""

    iteration: int
    promoted: int
    demoted: int
    accepted: int
    """Rows with a given or promoted class but ``none``."""
    churn: float
    change: float | None
    seed_recall: float | None
    held_back: int = 0
    """How many seeds ``seed_recall`` rests on."""
    positive_share: float
    chance_recall: float = 0
    """The seed recall of labelling as many rows at random."""
    disagreement: float | None
    unreliable: str | None
    conflicts: int
    cutoff: float | None
    functions: tuple[FunctionRow, ...] = ()
    majority: Metrics | None = None
    label_model: Metrics | None = None
    raw: Metrics | None = None
    """The final model's decisions, with its scores before calibration."""
    final: Metrics | None = None
    exported: Metrics | None = None
    """The final model with the votes' evidence joined in, as on the run's own corpus."""
    classes: tuple[ClassMetrics, ...] = ()
    accuracy: float | None = None
    precision: float | None = None
    recall: float | None = None
    f1: float | None = None
    ece: float | None = None


def summarise(
    iteration: Iteration, dataset: Dataset, holdout: Holdout, holdout_scores: Scores
) -> IterationSummary:
    """``holdout_scores`` are the final model's for the holdout's rows, as ``predict`` would give them."""
    classes = dataset.classes
    summary = IterationSummary(
        iteration=iteration.number,
        promoted=len(iteration.promotions),
        demoted=len(iteration.demotions),
        accepted=int(classes.positive[iteration.accepted[iteration.accepted >= 0]].sum()),
        churn=iteration.churn,
        change=iteration.change,
        seed_recall=iteration.seed_recall,
        held_back=iteration.held_back,
        positive_share=iteration.positive_share,
        chance_recall=iteration.positive_share / len(classes.labels),
        disagreement=iteration.disagreement,
        unreliable=iteration.unreliable,
        conflicts=len(iteration.conflicts),
        cutoff=iteration.cutoff,
        functions=tuple(function_table(iteration.votes, classes, holdout)),
    )
    if not len(holdout.rows):
        return summary
    final = decided(classes, holdout_scores.probabilities, iteration.cutoff)
    exported = decided(classes, iteration.probabilities[holdout.rows], iteration.cutoff)
    majority = vote_shares(classes, iteration.votes.take(holdout.rows))
    label_model = iteration.label_probabilities[holdout.rows]
    models = {
        "majority": likeliest(classes, majority),
        "label_model": likeliest(classes, label_model),
        "raw": Predictions(final.labels, holdout_scores.raw),
        "final": final,
        "exported": exported,
    }
    measured = {name: measure(classes, said, holdout, dataset.candidates) for name, said in models.items()}
    plain = {name: measured["final"][name].value for name in METRICS if name != "brier"}
    each = {"classes": tuple(by_class(classes, final.labels, holdout))}
    return summary.model_copy(update=measured | plain | each)


def decided(classes: Classes, probabilities: Floats, cutoff: float | None) -> Predictions:
    return Predictions(classes.decide(probabilities, cutoff), probabilities)


def likeliest(classes: Classes, probabilities: Floats) -> Predictions:
    """The likeliest relation or ``none``, then its likelier direction. Ties go to the first."""
    of_best = classes.group_of[: len(classes.names)] == classes.by_group(probabilities).argmax(1)[:, None]
    return Predictions(np.where(of_best, probabilities, -1).argmax(1), probabilities)


def vote_shares(classes: Classes, votes: Votes) -> Floats:
    """Majority vote over ``Classes.names``. A vote with no direction counts half for each.

    A row without votes is ``none`` in a relation task, and any class alike in a text task.
    """
    n_names, n_votes = len(classes.names), len(classes.vote_names)
    cells = votes.matrix.indices.astype(np.int64) * n_votes + votes.matrix.data - 1
    counts = np.bincount(cells, minlength=len(votes) * n_votes).reshape(-1, n_votes)
    halves = (classes.group_of[n_names:, None] == classes.group_of[:n_names]) / 2
    shares = counts[:, :n_names] + counts[:, n_names:] @ halves
    shares[shares.sum(1) == 0] = ~classes.positive if classes.kind == "relation" else 1
    return np.asarray(shares / shares.sum(1, keepdims=True))
