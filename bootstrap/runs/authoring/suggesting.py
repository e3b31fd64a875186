"""Keyword rules for the rows that a run has learned, or should have, and that no function reaches."""

import re

import numpy as np

from bootstrap.core.votes import Votes
from bootstrap.evaluation.analysis import function_table, is_right
from bootstrap.evaluation.metrics import Figure, Record, share
from bootstrap.labeling.applier import vote
from bootstrap.labeling.mining import mine_phrases
from bootstrap.labeling.rules import keywords, part_reader
from bootstrap.labeling.voting import make_asker
from bootstrap.runs.authoring.examples import visible_gold
from bootstrap.store.stored_run import StoredRun


class Suggestion(Record):
    name: str
    label: str
    keywords: tuple[str, ...]
    on: str
    votes: int
    new: int
    """Accepted or gold rows that it reaches, and no function or earlier suggestion does."""
    agreement: Figure
    """With the run's own labels, so no measurement of precision."""
    precision: Figure
    """On the training gold, which it was partly mined from."""


class Suggestions(Record):
    run: int
    unreached: int
    """Accepted or gold rows on which no function votes right."""
    rules: tuple[Suggestion, ...]


def suggest_rules(run: StoredRun, limit: int = 10) -> Suggestions:
    dataset, classes, iteration = run.dataset, run.classes, run.iteration
    known = np.where(dataset.given >= 0, dataset.given, iteration.accepted)
    labels = np.where(known >= 0, known, classes.decide(iteration.probabilities, iteration.cutoff))
    sought = (known >= 0) & classes.positive[labels]
    fixed = iteration.votes.select(run.details.fixed_functions)
    for rows, said in map(fixed.cast, range(len(fixed.functions))):
        sought[rows[is_right(said, labels[rows], classes)]] = False

    on, candidates = "between" if classes.kind == "relation" else "text", list(dataset.candidates)
    originals = np.unique(dataset.original)
    texts = list(map(part_reader(on), (candidates[row] for row in originals)))
    phrases = mine_phrases(texts, labels[originals], sought[originals], limit)
    taken = set(iteration.votes.functions)
    rules = [keywords(_new_name(p.text, taken), [p.text], classes.names[p.label], on=on) for p in phrases]

    # The figures are those of the rules themselves, as they would run once pasted.
    table = vote(rules, candidates, make_asker(run.task))
    votes = Votes.from_columns(
        zip((rule.name for rule in rules), table, strict=True), classes.vote_names, len(labels)
    )
    judged = function_table(votes, classes, visible_gold(dataset, run.holdout, use_holdout=False))
    suggestions = (
        Suggestion(
            name=row.name,
            label=classes.names[phrase.label],
            keywords=(phrase.text,),
            on=on,
            votes=row.votes,
            new=phrase.new,
            agreement=share(labels[said >= 0] == phrase.label),
            precision=row.precision,
        )
        for phrase, said, row in zip(phrases, table, judged, strict=True)
    )
    return Suggestions(run=run.id, unreached=int(sought[originals].sum()), rules=tuple(suggestions))


def _new_name(phrase: str, taken: set[str]) -> str:
    name = re.sub(r"\W+", "_", phrase)
    while name in taken:
        name += "_"
    taken.add(name)
    return name
