"""Rows as they are shown to an author, and the labels that an author may see."""

from collections.abc import Sequence

import numpy as np

from bootstrap.core.arrays import ABSTAIN, Ints
from bootstrap.core.candidate import Candidate
from bootstrap.core.dataset import Dataset, Holdout
from bootstrap.core.errors import InputError, suggest
from bootstrap.core.hashing import draw
from bootstrap.core.votes import Votes
from bootstrap.evaluation.metrics import Record


class Example(Record):
    id: str
    text: str
    spans: tuple[tuple[int, int], ...] = ()
    """Where the mentions are."""
    label: str | None = None
    """What the function or the run said."""
    gold: str | None = None
    probability: float | None = None
    votes: dict[str, str] = {}  # noqa: RUF012


class Examples(Record):
    total: int
    shown: tuple[Example, ...]


def example(x: Candidate, **said: object) -> Example:
    spans = tuple((mention.start, mention.end) for mention in (x.e1, x.e2) if mention)
    return Example.model_validate({"id": x.id, "text": x.text, "spans": spans, **said})


def visible_gold(dataset: Dataset, holdout: Holdout, use_holdout: bool) -> Holdout:
    """The training gold unless the holdout is asked for: edits guided by it would flatter its figures."""
    rows = np.flatnonzero(dataset.gold >= 0)
    return holdout if use_holdout else Holdout(rows, dataset.gold[rows])


def gold_kind(use_holdout: bool) -> str:
    return "holdout" if use_holdout else "training gold"


def by_row(truth: Holdout, n_rows: int) -> Ints:
    labels = np.full(n_rows, ABSTAIN)
    labels[truth.rows] = truth.labels
    return labels


def name_of(label: int, names: Sequence[str]) -> str | None:
    return names[label] if label >= 0 else None


def votes_of(votes: Votes, function: str) -> Ints:
    """One function's vote on every row."""
    if function not in votes.functions:
        raise unknown_function(function, votes.functions)
    return votes.select([function]).to_numpy()[:, 0]


def votes_on(votes: Votes, rows: Ints) -> list[dict[str, str]]:
    return [
        {name: votes.labels[vote] for name, vote in zip(votes.functions, said, strict=True) if vote >= 0}
        for said in votes.take(rows).to_numpy()
    ]


def unknown_function(name: str, known: Sequence[str]) -> InputError:
    return InputError(f"There is no labeling function {name!r}. {suggest(name, known)}")


def shuffled(rows: Ints, dataset: Dataset) -> Ints:
    """A fair sample comes first, and it stays much the same from one edit to the next."""
    return rows[np.argsort(draw((dataset.candidates[row].id for row in rows), 0, "examples"))]
