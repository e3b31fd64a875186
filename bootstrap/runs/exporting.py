"""A run's labels for its own corpus: a row for each candidate, or for each fact."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bootstrap.core.arrays import Floats, Ints
from bootstrap.core.candidate import Mention
from bootstrap.core.errors import InputError
from bootstrap.core.iteration import Scores
from bootstrap.core.text import fold
from bootstrap.runs.rows import DIGITS, Row, choose_cutoff, label_probability, labelled_rows, place_of
from bootstrap.store.stored_run import StoredRun

SOURCES = ("model", "promoted", "seed", "gold")
GIVEN = SOURCES.index("seed")
"""Sources from this one on are labels that the user gave."""
CHUNK = 5000
EVIDENCE = 10
"""The most sentences listed for a fact."""


class Labelling(NamedTuple):
    """For each row of the corpus. A source is a place in ``SOURCES``."""

    labels: Ints
    sources: Ints
    scores: Scores


def label_corpus(run: StoredRun, cutoff: float | None = None) -> Labelling:
    """Holdout rows get just what `predict` would give them, so the run's metrics can be worked out again."""
    last, held, given = run.iteration, run.holdout.rows, run.dataset.given.copy()
    raw, probabilities = last.model_scores.raw.copy(), last.probabilities.copy()
    raw[held], probabilities[held] = run.holdout_scores
    given[held] = -1
    decided = run.classes.decide(probabilities, choose_cutoff(run, cutoff))
    sources = np.select([run.dataset.gold >= 0, given >= 0, last.accepted == decided], [3, 2, 1], 0)
    sources[held] = 0
    return Labelling(np.where(given >= 0, given, decided), sources, Scores(raw, probabilities))


def exported_rows(run: StoredRun, cutoff: float | None = None) -> Iterator[Row]:
    """In the order of the corpus. A given label has `probability` 1, beside the model's `probabilities`."""
    labels, sources, scores = label_corpus(run, cutoff)
    held = set(run.holdout.rows.tolist())
    for start in range(0, len(labels), CHUNK):
        rows = run.file_order[start : start + CHUNK]
        numbers, chunk_scores = rows.tolist(), Scores(scores.raw[rows], scores.probabilities[rows])
        written = labelled_rows(run, map(run.candidates.__getitem__, numbers), labels[rows], chunk_scores)
        for number, source, row in zip(numbers, sources[rows].tolist(), written, strict=True):
            row["split"], row["source"] = "holdout" if number in held else "train", SOURCES[source]
            if source >= GIVEN:
                row["probability"] = 1.0
            yield row


def ranked_facts(run: StoredRun, cutoff: float | None = None) -> Iterator[Row]:
    """A row for each pair and relation that some mention is labelled with, the likeliest first."""
    classes = run.classes
    if classes.kind != "relation":
        raise InputError(f"Facts are pairs, and {run.task.name!r} is a text task. Export its rows instead.")
    labels, sources, scores = label_corpus(run, cutoff)
    chances = np.where(
        sources >= GIVEN, 1, label_probability(classes, scores.probabilities, labels).clip(0, 1)
    )
    mentions: dict[tuple[str, str, str], list[_Statement]] = defaultdict(list)
    rows = np.flatnonzero(labels)
    for row in rows[np.argsort(-chances[rows], kind="stable")].tolist():
        x, label = run.candidates[row], labels[row]
        assert x.e1 and x.e2
        sign = classes.direction_of[label] or (1 if x.e1.key <= x.e2.key else -1)
        head, tail = (x.e1, x.e2) if sign > 0 else (x.e2, x.e1)
        mentions[head.key, tail.key, classes.groups[classes.group_of[label]]].append(
            _Statement(row, head, tail)
        )
    ranks = {fact: _rank(run, statements, chances) for fact, statements in mentions.items()}
    for fact in sorted(mentions, key=lambda fact: (-ranks[fact].probability, -len(ranks[fact].rows), fact)):
        yield _fact_row(run, fact, mentions[fact], ranks[fact], chances, sources)


class _Statement(NamedTuple):
    row: int
    head: Mention
    tail: Mention


class _Rank(NamedTuple):
    probability: float
    rows: list[int]
    """One for each distinct sentence, the likeliest first."""


def _rank(run: StoredRun, statements: list[_Statement], chances: Floats) -> _Rank:
    """A fact is as likely as its best mention. Mentions of one pair share their errors, so do not add up."""
    distinct: dict[str, int] = {}
    for statement in statements:
        distinct.setdefault(
            fold(run.candidates[statement.row].text) if len(statements) > 1 else "", statement.row
        )
    return _Rank(float(chances[statements[0].row]), list(distinct.values()))


def _fact_row(
    run: StoredRun,
    fact: tuple[str, str, str],
    statements: list[_Statement],
    rank: _Rank,
    chances: Floats,
    sources: Ints,
) -> Row:
    head, tail, relation = fact
    known = fact in run.known_pairs or (
        relation in run.classes.symmetric and (tail, head, relation) in run.known_pairs
    )
    evidence = [
        {"id": x.id, "text": x.text, "probability": round(float(chances[row]), DIGITS)} | place_of(x)
        for row in rank.rows[:EVIDENCE]
        for x in [run.candidates[row]]
    ]
    return {
        "head": _usual_name([statement.head for statement in statements]),
        "tail": _usual_name([statement.tail for statement in statements]),
        "label": relation,
        "probability": round(rank.probability, DIGITS),
        "new": not known and all(sources[statement.row] < GIVEN for statement in statements),
        "mentions": len(statements),
        "evidence": evidence,
    } | ({"unreliable": True} if run.record.unreliable else {})


def _usual_name(mentions: list[Mention]) -> str:
    return Counter(mention.entity or mention.text for mention in mentions).most_common(1)[0][0]
