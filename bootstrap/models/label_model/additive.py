"""What the label models share: a score that adds up the votes, functions known by name, a file format."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import orjson
from numpy.typing import ArrayLike
from scipy import sparse

from bootstrap.core.arrays import Floats, Ints
from bootstrap.core.errors import InputError
from bootstrap.core.votes import Votes
from bootstrap.models.label_model.table import (
    AnyVotes,
    Patterns,
    VoteTable,
    class_numbers,
    column_names,
    indicators,
)

FORMAT = 1


class LabelledVotes(NamedTuple):
    """The labelled rows' votes, and the true class of each pattern."""

    patterns: Patterns
    labels: Ints


class VoteWeights(NamedTuple):
    """A row's score for each class is `bias` plus `weights[function, class voted]` for each of its votes."""

    weights: Floats
    bias: Floats
    class_balance: Floats

    def scores(self, x: sparse.csr_array) -> Floats:
        # NumPy reduces a short last axis slowly, so each class's scores lie together.
        scores = np.asfortranarray(x @ self.weights.reshape(-1, len(self.bias)))
        scores += self.bias
        return scores


class AdditiveModel(ABC):
    """A label model whose votes add up. Subclasses choose the weights, and what the scores mean."""

    def __init__(self, n_classes: int = 2) -> None:
        if not isinstance(n_classes, int | np.integer) or n_classes < 2:
            raise InputError(f"n_classes is {n_classes!r}, but must be a whole number, 2 or more.")
        self.n_classes = int(n_classes)
        self.functions: tuple[str, ...] = ()
        self.labels: tuple[str, ...] = ()
        self._versions: dict[str, str] = {}
        self._fit: VoteWeights | None = None
        self._cast = self._expected_right = np.zeros((0, self.n_classes))

    @abstractmethod
    def _estimate(
        self, patterns: Patterns, gold: LabelledVotes | None, class_balance: Floats | None
    ) -> VoteWeights: ...

    @abstractmethod
    def _probabilities(self, scores: Floats) -> Floats: ...

    def fit(
        self,
        L: AnyVotes,
        *,
        L_gold: AnyVotes | None = None,
        y_gold: ArrayLike | None = None,
        class_balance: Sequence[float] | Mapping[str, float] | Floats | None = None,
    ) -> Self:
        """Learn from the votes `L`: named ones, or a rows x functions matrix in which -1 abstains.

        `y_gold` holds the true classes of the rows `L_gold`, or without it of `L`, with -1 where unknown.
        `class_balance` holds each class's share of the rows.
        """
        table = VoteTable(L, self.n_classes)
        if not len(table):
            raise InputError("The votes have no rows to learn from.")
        self._fit, self.functions, self.labels = None, table.functions, table.labels
        self._versions = dict(L.versions) if isinstance(L, Votes) else {}
        patterns = table.patterns()
        if y_gold is None and L_gold is not None:
            raise InputError("L_gold needs y_gold: the true class of each of its rows.")
        gold = (
            None if y_gold is None else self._gold(table if L_gold is None else self._table(L_gold), y_gold)
        )
        self._fit = self._estimate(patterns, gold, self._shares(class_balance))

        x, shape = patterns.indicators, (-1, self.n_classes, self.n_classes)
        joint = (x.T @ (self._probabilities(self._fit.scores(x)) * patterns.counts[:, None])).reshape(shape)
        self._cast, self._expected_right = joint.sum(2), joint.diagonal(0, 1, 2).copy()
        return self

    def predict_proba(self, L: AnyVotes) -> Floats:
        """Rows x classes. Named votes are matched by name, a plain matrix by the place of its columns."""
        fit, table = self._fitted, self._table(L)
        probabilities = np.empty((len(table), self.n_classes))
        for rows, block in table.blocks():
            probabilities[rows] = self._probabilities(fit.scores(indicators(block, self.n_classes)))
        return probabilities

    def predict(self, L: AnyVotes) -> Ints:
        """Every row's most likely class. A tie goes to the more common class, then to the first."""
        by_share = np.argsort(-self.class_balance, kind="stable")
        return np.asarray(by_share[self.predict_proba(L)[:, by_share].argmax(1)])

    def score(self, L: AnyVotes, y: ArrayLike) -> dict[str, float | None]:
        """`accuracy`, `f1`, `brier` and their `count` of labelled rows, with or without votes.

        `f1` is that of class 1 where there are two classes, and otherwise the mean over those that occur.
        """
        probabilities, said = self.predict_proba(L), self.predict(L)
        truth = class_numbers(y, "y", len(said), self.n_classes, self.labels)
        probabilities, said, truth = probabilities[truth >= 0], said[truth >= 0], truth[truth >= 0]
        if not len(truth):
            return {"accuracy": None, "f1": None, "brier": None, "count": 0}
        judged = [1] if self.n_classes == 2 else range(self.n_classes)
        sizes = {c: np.sum(said == c) + np.sum(truth == c) for c in judged}
        f1 = [2 * np.sum(said[truth == c] == c) / size for c, size in sizes.items() if size]
        return {
            "accuracy": float(np.mean(said == truth)),
            "f1": float(np.mean(f1)) if f1 else None,
            "brier": float(np.square(probabilities - np.eye(self.n_classes)[truth]).sum(1).mean() / 2),
            "count": len(truth),
        }

    @property
    def class_balance(self) -> Floats:
        """Each class's share of the rows, as given or as estimated."""
        return self._fitted.class_balance

    def accuracies(self) -> dict[str, float | None]:
        """The share of each function's votes that the model believes right; None where it cast none."""
        totals = zip(self.functions, self._expected_right.sum(1), self._cast.sum(1), strict=True)
        return {name: float(right / cast) if cast else None for name, right, cast in totals}

    def function_weights(self) -> dict[str, float]:
        """What one vote of each function adds to its class's score over the others', on average."""
        weights = self._fitted.weights
        lead = (weights.diagonal(0, 1, 2)[:, :, None] - weights).sum(2) / (self.n_classes - 1)
        totals = zip(self.functions, (lead * self._cast).sum(1), self._cast.sum(1), strict=True)
        return {name: float(total / cast) if cast else 0.0 for name, total, cast in totals}

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model as JSON."""
        arrays = self._fitted._asdict() | {"cast": self._cast, "expected_right": self._expected_right}
        head = {
            "format": FORMAT,
            "model": type(self).__name__,
            "functions": self.functions,
            "labels": self.labels,
            "versions": self._versions,
        }
        Path(path).write_bytes(orjson.dumps(head | {name: array.tolist() for name, array in arrays.items()}))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read what `save` wrote, as in `model = LabelModel.load(path)`."""
        try:
            stored = orjson.loads(Path(path).read_bytes())
            if (stored["format"], stored["model"]) != (FORMAT, cls.__name__):
                raise ValueError(f"it holds a {stored['model']} in format {stored['format']}")
            model = cls(len(stored["bias"]))
            model.functions, model.labels = tuple(stored["functions"]), tuple(stored["labels"])
            model._versions = dict(stored["versions"])
            m, k = len(model.functions), model.n_classes
            shapes = {
                "weights": (m, k, k),
                "bias": k,
                "class_balance": k,
                "cast": (m, k),
                "expected_right": (m, k),
            }
            *fit, model._cast, model._expected_right = (
                np.array(stored[name], float).reshape(shape) for name, shape in shapes.items()
            )
        except (OSError, KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"Cannot load a {cls.__name__} from {path}: {error}. Give a file that its save wrote."
            ) from error
        model._fit = VoteWeights(*fit)
        return model

    @property
    def _fitted(self) -> VoteWeights:
        if self._fit is None:
            name = type(self).__name__
            raise InputError(f"This {name} is not fitted. Call fit first, or use model = {name}.load(path).")
        return self._fit

    @property
    def _named(self) -> bool:
        return self.functions != tuple(map(str, range(len(self.functions))))

    def _table(self, votes: AnyVotes) -> VoteTable:
        """The votes with their functions and labels in the order that the model was fitted on."""
        names = column_names(votes)
        if self._named and names and names != self.functions:
            _require_same("functions", self.functions, names)
            order = [names.index(name) for name in self.functions]
            votes = votes.select(self.functions) if isinstance(votes, Votes) else np.asarray(votes)[:, order]
        versions = votes.versions if isinstance(votes, Votes) else {}
        if changed := [
            x for x in names if x in versions and self._versions.get(x, versions[x]) != versions[x]
        ]:
            raise InputError(
                f"These functions have changed since the label model was fitted: {', '.join(changed)}. "
                "Fit it again."
            )
        if isinstance(votes, Votes) and self.labels and votes.labels != self.labels:
            _require_same("labels", self.labels, votes.labels)
            votes = votes.relabel(np.array([self.labels.index(x) for x in votes.labels]), self.labels)
        table = VoteTable(votes, self.n_classes)
        if len(table.functions) != len(self.functions):
            raise InputError(
                f"The label model was fitted on {len(self.functions)} functions, but these votes have "
                f"{len(table.functions)} columns. Apply the same functions, or fit it again."
            )
        return table

    def _gold(self, table: VoteTable, y: ArrayLike) -> LabelledVotes | None:
        labels = class_numbers(y, "y_gold", len(table), self.n_classes, self.labels)
        if not (labels >= 0).any():
            return None
        rows, counts = table.distinct(labels)
        return LabelledVotes(Patterns(indicators(table.table[rows], self.n_classes), counts), labels[rows])

    def _shares(self, given: Sequence[float] | Mapping[str, float] | Floats | None) -> Floats | None:
        if given is None:
            return None
        try:
            shares = np.array([given[x] for x in self.labels] if isinstance(given, Mapping) else given, float)
        except (KeyError, TypeError, ValueError):
            shares = np.empty(0)
        if shares.shape != (self.n_classes,) or not (shares >= 0).all() or abs(shares.sum() - 1) > 0.02:
            raise InputError(
                f"class_balance is {given!r}, but must have a share for each of the {self.n_classes} "
                "classes, and they must add up to 1."
            )
        shares = shares.clip(1e-9)
        return np.asarray(shares / shares.sum())


def _require_same(what: str, fitted: Sequence[str], given: Sequence[str]) -> None:
    changes = {"Gone": set(fitted) - set(given), "New": set(given) - set(fitted)}
    if listed := [f"{kind}: {', '.join(sorted(names))}." for kind, names in changes.items() if names]:
        raise InputError(f"The label model was fitted on other {what}. {' '.join(listed)} Fit it again.")
