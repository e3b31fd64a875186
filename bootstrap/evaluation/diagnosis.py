"""Why a run falls short: the likely causes, the evidence for each, and the next step."""

from typing import Literal

import numpy as np

from bootstrap.evaluation.metrics import Figure, Record, share
from bootstrap.evaluation.result import RunResult, confidence

UNDECIDED = 0.4, 0.6
MOST_UNDECIDED = 0.45
"""Of the rows that reach 0.4, the share that may stay undecided."""
FEWEST_EXAMPLES = 5
"""Distinct rows with a seed, gold label or vote, for each label."""
MOST_OVERCLAIM = 0.15
"""How far the confident rows' mean probability may lie above the top of their precision's interval."""
LEAST_LEAD = 0.1
"""How far held-back seed recall must lie above what chance gives."""
MOST_DISAGREEMENT = 1 / 3
MOST_DRIFT = 0.15
"""How far a figure that the loop should keep may fall from its best."""
STRAY_SEEDS = 2.5
"""A held-back seed or two may cross the cut-off in any iteration."""

Cause = Literal["features", "positive_evidence", "negative_evidence", "convergence", "local_optimum", "drift"]


class Diagnosis(Record):
    cause: Cause
    title: str
    evidence: str
    next_step: str


def diagnose(run: RunResult) -> list[Diagnosis]:
    """Causes come before the faults that they could explain. A healthy run has none."""
    checks = _positive_evidence, _negative_evidence, _features, _drift, _local_optimum, _convergence
    return [found for check in checks if (found := check(run))]


def _positive_evidence(run: RunResult) -> Diagnosis | None:
    classes, dataset = run.classes, run.dataset
    given = np.flatnonzero(dataset.given >= 0)
    said = [(given, dataset.given[given]), (dataset.seeds.rows, dataset.seeds.labels)]
    said += [run.votes.cast(at) for at in range(len(run.votes.functions))]
    supported = np.zeros((len(dataset), len(classes.groups)), bool)
    for rows, labels in said:
        supported[dataset.original[rows], classes.group_of[labels]] = True
    counts = dict(zip(classes.groups, supported.sum(0).tolist(), strict=True))
    if scarce := [f"{name} ({counts[name]})" for name in classes.labels if counts[name] < FEWEST_EXAMPLES]:
        evidence = (
            f"Fewer than {FEWEST_EXAMPLES} distinct rows have a seed, gold label or vote for: "
            f"{', '.join(scarce)}."
        )
    elif run.stop.reason == "no_signal":
        evidence = run.stop.message
    elif (recall := run.last.seed_recall) is not None and recall - run.last.chance_recall < LEAST_LEAD:
        evidence = (
            f"The seeds teach little about each other: {recall:.0%} are found again when held back, "
            f"where chance would give {run.last.chance_recall:.0%}."
        )
    else:
        return None
    return Diagnosis(
        cause="positive_evidence",
        title="Too little positive evidence",
        evidence=evidence,
        next_step="Add typical seeds that occur in the corpus, "
        "or a labeling function that votes for the label.",
    )


def _negative_evidence(run: RunResult) -> Diagnosis | None:
    """Without negatives that resemble the positives, a model claims too much and is too sure of it."""
    classes, holdout = run.classes, run.holdout
    if classes.kind != "relation":
        return None
    best = confidence(classes, run.on_holdout.probabilities)
    sure = best >= UNDECIDED[1]
    real = share(holdout.labels[sure] > 0, None if holdout.weights is None else holdout.weights[sure])
    negatives = int((run.dataset.given == 0).sum()), int((run.votes.matrix.data == 1).sum())
    if real.interval and best[sure].mean() - real.interval[1] > MOST_OVERCLAIM:
        evidence = (
            f"The {real.count:,} holdout rows above {UNDECIDED[1]} have a mean probability of "
            f"{best[sure].mean():.2f}, but only {real.value:.0%} of them state a relation."
        )
    elif (
        not len(holdout.rows)
        and not any(negatives)
        and run.last.positive_share > 1 - 0.5 ** len(classes.labels)
    ):
        evidence = (
            f"{run.last.positive_share:.0%} of all rows are labelled positive, which is rarely true of pairs."
        )
    else:
        return None
    return Diagnosis(
        cause="negative_evidence",
        title="Too little or biased negative evidence",
        evidence=f"{evidence} Training had {negatives[0]:,} rows given as none and {negatives[1]:,} "
        "votes for it.",
        next_step="Add negative seeds, or a function that votes none, "
        "for rows that look like the relation but are "
        "not (`bootstrap errors` lists them). If you know how rare the relation is, set class_balance.",
    )


def _features(run: RunResult) -> Diagnosis | None:
    best = confidence(run.classes, run.model_probabilities)[run.dataset.given < 0]
    # Most pairs are plainly none, so they would hide the undecided ones.
    pool = best[best >= UNDECIDED[0]] if run.classes.kind == "relation" else best
    undecided = int((pool <= UNDECIDED[1]).sum())
    if undecided < 20 or undecided <= MOST_UNDECIDED * len(pool):
        return None
    low, high = UNDECIDED
    evidence = (
        f"{undecided:,} of the {len(pool):,} unlabelled rows that reach {low} stay between {low} and {high}."
        if run.classes.kind == "relation"
        else f"In {undecided:,} of {len(pool):,} unlabelled rows no class gets above {high}."
    )
    encoder = (
        "Turn the encoder on (features.encoder)"
        if run.task.features.encoder == "none"
        else "Try an encoder made for your language and field"
    )
    return Diagnosis(
        cause="features",
        title="Too few features",
        evidence=evidence,
        next_step=f"Read them with `bootstrap errors TASK --between {low} {high}`. {encoder}, "
        "or write a function for what tells them apart.",
    )


def _drift(run: RunResult) -> Diagnosis | None:
    last = run.last
    leads = [(s.seed_recall - s.chance_recall, s) for s in run.iterations if s.seed_recall is not None]
    lead, best = max(leads, key=lambda item: item[0], default=(0, last))
    peak = max(run.iterations, key=lambda s: s.f1 or 0)
    most = max(MOST_DRIFT, last.held_back and STRAY_SEEDS / last.held_back)
    if last.seed_recall is not None and lead - (last.seed_recall - last.chance_recall) > most:
        evidence = (
            f"From iteration {best.iteration} to {last.iteration}, held-back seed recall went from "
            f"{best.seed_recall:.0%} to {last.seed_recall:.0%} and the share labelled positive from "
            f"{best.positive_share:.0%} to {last.positive_share:.0%}."
        )
    elif peak.final and last.final and _clearly_above(peak.final.f1, last.final.f1):
        evidence = f"Holdout F1 fell from {peak.f1:.2f} in iteration {peak.iteration} to {last.f1:.2f}."
    else:
        return None
    return Diagnosis(
        cause="drift",
        title="Drift",
        evidence=evidence,
        next_step="Raise loop.threshold or lower loop.iterations. "
        "`bootstrap explain` traces a wrong promotion "
        "to its seed; a negative seed or gold label stops it.",
    )


def _clearly_above(high: Figure, low: Figure) -> bool:
    """Each lies outside the other's interval."""
    if high.value is None or low.value is None or not high.interval or not low.interval:
        return False
    return high.value > low.interval[1] and low.value < high.interval[0]


def _local_optimum(run: RunResult) -> Diagnosis | None:
    if run.last.disagreement is None or run.last.disagreement <= MOST_DISAGREEMENT:
        return None
    return Diagnosis(
        cause="local_optimum",
        title="A local optimum",
        evidence=f"Fits from different folds of the seeds disagree on {run.last.disagreement:.0%} of "
        "the labels that one of them is sure of.",
        next_step="The result hangs on a few seeds: add varied ones and remove ambiguous ones. "
        "To see how much, run with another random_seed and `bootstrap compare` the two.",
    )


def _convergence(run: RunResult) -> Diagnosis | None:
    loop, change = run.task.loop, run.last.change
    if run.stop.reason != "limit" or change is None or change <= loop.tolerance:
        return None
    return Diagnosis(
        cause="convergence",
        title="The fit did not converge",
        evidence=f"At the limit of loop.iterations = {loop.iterations}, the probabilities still moved by "
        f"{change:.3g}; loop.tolerance is {loop.tolerance:g}.",
        next_step=f"Run again with --set loop.iterations={min(max(2 * loop.iterations, 10), 1000)}.",
    )
