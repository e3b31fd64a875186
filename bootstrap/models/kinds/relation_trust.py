"""How far a relation task's seeds, and each of its functions, have shown that they mean something."""

from collections.abc import Callable

import numpy as np

from bootstrap.core.arrays import Floats
from bootstrap.core.votes import Votes
from bootstrap.models.kinds.relation_labels import Labels
from bootstrap.models.kinds.training import UNFAIR, Doubt, Evidence, Training

SEED_SCORE, SEED_SCORE_WEIGHT = 1.0, 3
"""What held-back seeds usually score, and how many seeds that expectation is worth."""


NO_SIGNAL, WEAK_SIGNAL = 1.0, 2.0
"""Below the first the loop stops; below the second it promotes nothing."""
LEAST_WORTH, MOST_WORTH = 1, 60
"""How many seeds any number of votes is worth."""
ENOUGH_VOTES, ENOUGH_SEEDS, ENOUGH_GOLD = 10, 13, 100
RAREST, COMMONEST = 0.012, 0.55
"""The shares of the corpus between which seeds alone can place a relation."""


def doubt_about(labels: Labels, signal: Floats, votes: Floats, probabilities: Floats) -> Doubt | None:
    """``votes`` is how many seeds each relation's votes are worth."""
    training = labels.training
    classes, names = training.classes, np.array(training.classes.labels)
    by_seeds = votes < ENOUGH_VOTES
    if (weak := by_seeds & (signal < WEAK_SIGNAL)).any():
        count = round(labels.counts[weak].sum())
        return Doubt(
            f"The {count} seeds and gold rows found for {', '.join(names[weak])} are too few, or have too "
            "little in common, to tell from chance, so none of its rows is promoted. "
            "Add pairs that the corpus states in similar words, or a rule.",
            promote=~weak,
            go_on=not (by_seeds & (signal < NO_SIGNAL)).all(),
        )
    if training.gold_is_sample and len(labels.gold_rows) >= ENOUGH_GOLD:
        return None
    shares = classes.by_group(probabilities)[:, 1:].mean(0)
    rare = (shares < RAREST) & (labels.counts < 20)
    unstated = np.array([name not in training.shares for name in names])
    if (everywhere := unstated & (shares > COMMONEST)).any():
        return Doubt(
            f"Most rows score like the seeds of {', '.join(names[everywhere])}. Either most state it, or "
            f"the features cannot tell. State its share in class_balance, or label {ENOUGH_GOLD} "
            "rows as gold."
        )
    if (unsure := unstated & by_seeds & (rare | (labels.counts < ENOUGH_SEEDS))).any():
        return Doubt(
            f"The seeds do not show how rare {', '.join(names[unsure])} is, so its probabilities may be "
            f"far too high. Give 20 seeds or more, label {ENOUGH_GOLD} rows as gold, "
            "or state its share in class_balance."
        )
    return None


def gold_is_sample(training: Training, scores: Floats) -> bool:
    """Gold that is balanced, or only true rows, is a list of examples: it scores far above the corpus."""
    rows = np.setdiff1d(np.flatnonzero(training.gold >= 0), training.picked)
    if not len(rows):
        return True
    standard_errors = training.unseen_values(scores, rows).mean(0) * np.sqrt(len(rows))
    return bool((training.gold == 0).any() and standard_errors.max() < UNFAIR)


def seed_signal(labels: Labels, holds: Floats, direction: Floats) -> Floats:
    """For each relation, how well its seeds predict each other, in standard errors above chance."""
    values = labels.held_back(holds) + labels.sign * labels.held_back(direction)
    counts = labels.counts + 1e-9
    mean = np.bincount(labels.relation, values * labels.share, len(counts)) / counts
    # Each seed both predicts and is predicted, which doubles the variance under chance.
    variance = (
        2 * np.bincount(labels.relation, (1 + labels.sign**2) * labels.share, len(counts)) + 1e-9
    ) / counts**2
    signal = mean / np.sqrt(variance)
    # A common relation's rows are near the average, but they still stand out from the gold negatives.
    false = labels.training.unseen_values(holds, np.flatnonzero(labels.training.gold == 0))
    if len(false):
        signal = np.maximum(signal, (mean - false.mean(0)) / np.sqrt(variance + 1 / len(false)))
    return np.asarray(signal)


def trust_in_functions(
    votes: Votes, labels: Labels, signal: Floats, seed_scores: Floats, predict: Callable[[Floats], Floats]
) -> Floats:
    """A function earns its say by voting for rows that look like the seeds.

    ``seed_scores`` is rows x relations x folds, from the seeds and gold alone. Where a relation's
    seeds are too weak to judge by, the function's own rows must at least predict each other.
    """
    classes, counts = labels.training.classes, labels.counts
    held_back = np.bincount(labels.relation, labels.held_back(seed_scores) * labels.share, len(counts))
    expected = ((held_back + SEED_SCORE * SEED_SCORE_WEIGHT) / (counts + SEED_SCORE_WEIGHT)).clip(0.4)
    likeness = seed_scores.mean(2) / expected
    known = np.bincount(labels.rows, labels.share, len(votes))
    trust = np.zeros(len(votes.functions))
    for function in range(len(trust)):
        rows, said = votes.cast(function)
        relation = classes.group_of[said] - 1
        positive = relation >= 0
        rows, relation, against = rows[positive], relation[positive], rows[~positive]
        if not len(rows):
            by_chance = known.sum() * len(against) / len(votes)
            trust[function] = max(1 - known[against].sum() / (by_chance + 1), 0) ** 2 * bool(len(against))
        elif signal[relation].mean() >= WEAK_SIGNAL:
            trust[function] = likeness[rows, relation].mean().clip(0, 1) ** 2
        else:
            targets = np.zeros(likeness.shape, np.float32)
            targets[rows, relation] = 1
            standard_errors = predict(targets)[rows, relation].mean() * np.sqrt(len(rows) / 2)
            trust[function] = np.clip((standard_errors - WEAK_SIGNAL) / 2, 0, 1) ** 2
    return trust


def votes_as_targets(
    evidence: Evidence, labels: Labels, signal: Floats, predict: Callable[[Floats], Floats]
) -> Floats:
    """Rows x relations, in units of one seed.

    Votes for one wording would bury the seeds' other wordings. So they are worth the more, the
    closer the seeds come to the voted rows' own scores under a fit to the votes.
    """
    trust = evidence.trust[:, None] * (evidence.lift[:, 1:] > evidence.lift[:, :1])
    trust[labels.settled] = trust[labels.rows] = 0
    targets = np.asarray(trust * evidence.probabilities[:, 1:], np.float32)
    if not targets.any():
        return targets
    scores, total = predict(targets), targets.sum(0) + 1e-9
    on_seeds = np.bincount(labels.relation, scores[labels.rows, labels.relation] * labels.share, len(total))
    on_votes = ((scores * targets).sum(0) / total).clip(0.1)
    breadth = np.where(signal >= WEAK_SIGNAL, (on_seeds / on_votes + 1) / (labels.counts + 1), 1)
    worth = (
        (LEAST_WORTH / (1 - breadth.clip(0, 0.99)) ** 2).clip(max=MOST_WORTH)
        * (trust * targets).sum(0)
        / total
    )
    return np.asarray(targets * worth / (worth + total), np.float32)
