"""Joins the mentions of each pair into one ranked fact, with its evidence."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bootstrap.core.candidate import Candidate, Mention
from bootstrap.core.errors import InputError
from bootstrap.evaluation.facts import FAINT, distinct_sentences, fact_doubt
from bootstrap.runs.exporting import GIVEN, label_corpus
from bootstrap.runs.rows import DIGITS, Row, label_probability, place_of
from bootstrap.store.stored_run import StoredRun

EVIDENCE = 10
"""The most sentences listed for a fact."""

_Key = tuple[str, str, str]
"""The head's key, the tail's, and the relation."""


class _Statement(NamedTuple):
    candidate: Candidate
    head: Mention
    tail: Mention
    probability: float
    labelled: bool
    given: bool


def ranked_facts(run: StoredRun, cutoff: float | None = None) -> Iterator[Row]:
    """A row for each pair and relation that some mention is labelled with, the likeliest first."""
    if run.classes.kind != "relation":
        raise InputError(f"Facts are pairs, and {run.task.name!r} is a text task. Export its rows instead.")
    stated = {
        fact: found for fact, found in _statements(run, cutoff).items() if any(s.labelled for s in found)
    }
    doubt = {fact: _doubt(statements) for fact, statements in stated.items()}
    for fact in sorted(stated, key=lambda fact: (doubt[fact], -len(stated[fact]), fact)):
        labelled = [statement for statement in stated[fact] if statement.labelled]
        yield {
            "head": _usual_name([statement.head for statement in labelled]),
            "tail": _usual_name([statement.tail for statement in labelled]),
            "label": fact[2],
            "probability": round(1 - doubt[fact], DIGITS),
            "new": not _known(run, fact) and not any(statement.given for statement in labelled),
            "mentions": len(labelled),
            "evidence": [_evidence(statement) for statement in _distinct(labelled)[:EVIDENCE]],
        } | ({"unreliable": True} if run.record.unreliable else {})


def _statements(run: StoredRun, cutoff: float | None) -> dict[_Key, list[_Statement]]:
    """Each mention under its best fact, the likeliest first. Those below the cut-off are there too."""
    classes = run.classes
    labels, sources, scores = label_corpus(run, cutoff)
    given = sources >= GIVEN
    best = np.where(labels > 0, labels, classes.decide(scores.probabilities, 0))
    chances = np.where(given, labels > 0, label_probability(classes, scores.probabilities, best).clip(0, 1))
    rows = np.flatnonzero((labels > 0) | (chances >= FAINT))
    rows = rows[np.argsort(-chances[rows], kind="stable")]
    relations, signs = [classes.groups[group] for group in classes.group_of], classes.direction_of.tolist()
    found = defaultdict(list)
    columns = (column.tolist() for column in (rows, best[rows], chances[rows], labels[rows] > 0, given[rows]))
    for row, label, *rest in zip(*columns, strict=True):
        x = run.candidates[row]
        assert x.e1 and x.e2
        first, second = x.e1.key, x.e2.key
        if signs[label] > 0 or (not signs[label] and first <= second):
            found[first, second, relations[label]].append(_Statement(x, x.e1, x.e2, *rest))
        else:
            found[second, first, relations[label]].append(_Statement(x, x.e2, x.e1, *rest))
    return found


def _doubt(statements: list[_Statement]) -> float:
    return fact_doubt([(statement.probability, statement.candidate.text) for statement in statements])


def _distinct(statements: list[_Statement]) -> list[_Statement]:
    return [statements[at] for at in distinct_sentences([s.candidate.text for s in statements])]


def _known(run: StoredRun, fact: _Key) -> bool:
    head, tail, relation = fact
    either_way = relation in run.classes.symmetric
    return fact in run.known_pairs or (either_way and (tail, head, relation) in run.known_pairs)


def _evidence(statement: _Statement) -> Row:
    x = statement.candidate
    return {"id": x.id, "text": x.text, "probability": round(statement.probability, DIGITS)} | place_of(x)


def _usual_name(mentions: list[Mention]) -> str:
    return Counter(mention.entity or mention.text for mention in mentions).most_common(1)[0][0]
