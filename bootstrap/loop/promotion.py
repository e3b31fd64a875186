"""Which rows are accepted, and why."""

from collections.abc import Mapping

import numpy as np
from scipy import sparse

from bootstrap.core.arrays import ABSTAIN, Floats, Ints
from bootstrap.core.classes import Classes
from bootstrap.core.iteration import Promotion
from bootstrap.core.votes import Votes
from bootstrap.loop.training import Copies
from bootstrap.models.space.space import Points

MOST_PARENTS, CHUNK = 256, 20_000


def confident(classes: Classes, probabilities: Floats, threshold: float) -> Ints:
    """Each row's class where that is not ``none`` and reaches the threshold, both directions together."""
    best = classes.decide(probabilities, threshold)
    reached = classes.by_group(probabilities)[np.arange(len(best)), classes.group_of[best]] >= threshold
    return np.where(reached & classes.positive[best], best, ABSTAIN)


def explain_promotions(
    classes: Classes,
    before: Ints,
    after: Ints,
    probabilities: Floats,
    votes: Votes,
    weights: Mapping[str, float],
    points: Points,
    copies: Copies,
) -> list[Promotion]:
    """For each newly accepted row: the weightiest function that agrees, and the most alike accepted row."""
    rows = np.flatnonzero((after >= 0) & (after != before))
    group = classes.group_of[after]
    reasons = np.full(len(after), "classifier", object)
    for name in sorted(filter(weights.__getitem__, votes.functions), key=weights.__getitem__):
        voted, said = votes.cast(votes.functions.index(name))
        reasons[voted[classes.group_of[said] == group[voted]]] = f"classifier and {name}"
    parents = np.full(len(after), -1)
    for number in np.unique(group[rows]):
        among = np.flatnonzero((before == after) & (before >= 0) & (group == number))
        among = among[np.argsort(-probabilities[among, before[among]], kind="stable")[:MOST_PARENTS]]
        if len(among):
            own = rows[group[rows] == number]
            parents[own] = among[_most_alike(points, copies.place[own], copies.place[among])]
    chances = classes.by_group(probabilities[rows])[np.arange(len(rows)), group[rows]]
    columns = rows, after[rows], chances, reasons[rows], parents[rows]
    return list(map(Promotion._make, zip(*(column.tolist() for column in columns), strict=True)))


def _most_alike(points: Points, rows: Ints, among: Ints) -> Ints:
    views = [(x, x[among].T) for x in points.views.values() if isinstance(x, np.ndarray)]
    views = views or [(x, sparse.csr_array(x[among]).T.toarray()) for x in points.views.values()]
    chunks = np.array_split(rows, len(rows) // CHUNK + 1)
    start = np.zeros((1, len(among)), np.float32)
    return np.concatenate(
        [sum((x[c] @ known for x, known in views), start.repeat(len(c), 0)).argmax(1) for c in chunks]
    )
