"""Why one candidate of a run got its label."""

from collections.abc import Iterator

import numpy as np

from bootstrap.core.arrays import Floats
from bootstrap.evaluation.metrics import Record
from bootstrap.models.features import Featurizer
from bootstrap.runs.authoring.examples import Example, by_row, example, name_of, visible_gold, votes_on
from bootstrap.runs.exporting import SOURCES, label_corpus
from bootstrap.runs.rows import label_probability
from bootstrap.store.stored_run import StoredRun


class WeightedVote(Record):
    function: str
    label: str
    weight: float | None
    """As log odds."""


class Contribution(Record):
    feature: str
    amount: float


class Link(Record):
    row: Example
    source: str
    """``promoted``, ``seed`` or ``gold``."""
    reason: str
    iteration: int | None = None


class Explanation(Record):
    run: int
    row: Example
    source: str
    """``gold``, ``seed``, ``promoted`` or ``model``."""
    probabilities: dict[str, float]
    """As exported: the final model's with the votes joined in or, on a holdout row, as `predict` gives."""
    label_model: dict[str, float]
    final_model: dict[str, float]
    votes: tuple[WeightedVote, ...]
    towards: str
    """The class that ``features`` speak for or against."""
    features: tuple[Contribution, ...]
    chain: tuple[Link, ...]
    """From this row, through the rows that led to its promotion, to a seed or gold row."""


def explain(run: StoredRun, candidate_id: str, *, use_holdout: bool = False, limit: int = 10) -> Explanation:
    row, dataset, classes, iteration = run.row_of(candidate_id), run.dataset, run.classes, run.iteration
    labels, sources, scores = label_corpus(run)
    x, label, probabilities = dataset.candidates[row], int(labels[row]), scores.probabilities[row]
    gold = max(dataset.gold[row], by_row(visible_gold(dataset, run.holdout, use_holdout), len(dataset))[row])
    towards = (
        label if classes.positive[label] else int(np.where(classes.positive, probabilities, -1).argmax())
    )
    amounts = run.model.contributions(Featurizer(run.task).transform([x], keep=False), 0, towards)
    [votes] = votes_on(iteration.votes, np.array([row]))
    weighted = [
        WeightedVote(function=name, label=vote, weight=iteration.function_weights.get(name))
        for name, vote in votes.items()
    ]

    def named(figures: Floats) -> dict[str, float]:
        return dict(zip(classes.names, figures[row].tolist(), strict=True))

    return Explanation(
        run=run.id,
        row=example(
            x,
            label=classes.names[label],
            gold=name_of(gold, classes.names),
            probability=float(label_probability(classes, probabilities[None], labels[[row]])[0]),
            votes=votes,
        ),
        source=SOURCES[sources[row]],
        probabilities=named(scores.probabilities),
        label_model=named(iteration.label_probabilities),
        final_model=named(iteration.model_scores.probabilities),
        votes=tuple(sorted(weighted, key=lambda vote: -abs(vote.weight or 0))),
        towards=classes.names[towards],
        features=tuple(
            Contribution(feature=feature, amount=amount)
            for feature, amount in sorted(amounts, key=lambda item: -abs(item[1]))[:limit]
        ),
        chain=tuple(_chain(run, row)) if iteration.accepted[row] >= 0 else (),
    )


def _given_by(run: StoredRun, row: int) -> str | None:
    return "gold" if run.dataset.gold[row] >= 0 else "seed" if run.dataset.given[row] >= 0 else None


def _chain(run: StoredRun, start: int) -> Iterator[Link]:
    """Each step goes to an earlier promotion, so the walk ends even where rows were promoted twice."""
    dataset, seeds = run.dataset, run.dataset.seeds
    row: int | None = start
    before = len(run.summaries)
    while row is not None:
        x = dataset.candidates[row]
        if source := _given_by(run, row):
            keys = "; ".join(dict.fromkeys(seeds.keys[seed] for seed in seeds.seeds[seeds.rows == row]))
            reason = "training gold" if source == "gold" else "matches the seed " + keys.replace("\t", " / ")
            yield Link(
                row=example(x, label=run.classes.names[dataset.given[row]]), source=source, reason=reason
            )
            return
        if not (earlier := [p for p in run.promotions(row=row) if p.iteration < before]):
            return
        last = earlier[-1]
        shown = example(x, label=last.label, probability=last.probability)
        yield Link(row=shown, source="promoted", reason=last.reason, iteration=last.iteration)
        row, before = last.parent_row, last.iteration
