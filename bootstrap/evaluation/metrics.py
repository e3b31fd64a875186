"""Figures of quality against labelled rows, each with its count and a 95% interval."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, get_args

import numpy as np
from pydantic import BaseModel, ConfigDict

from bootstrap.core.arrays import Bools, Floats, Ints
from bootstrap.core.candidate import Candidate
from bootstrap.core.classes import Classes
from bootstrap.core.dataset import Holdout

Z = 1.959964
"""Standard errors to each side of a 95% interval."""
CLAIM = 0.1
"""The calibration error counts probabilities from here up; the mass of near zeros would hide it."""
BUCKETS = 10

MetricName = Literal["accuracy", "precision", "recall", "f1", "brier", "ece"]
METRICS: tuple[MetricName, ...] = get_args(MetricName)
LOWER_IS_BETTER = ("brier", "ece")


class Record(BaseModel):
    """A part of a report: unchangeable, and stored or sent as JSON."""

    model_config = ConfigDict(frozen=True, defer_build=True, use_attribute_docstrings=True)


class Figure(Record):
    value: float | None = None
    """None where the figure is undefined."""
    count: int = 0
    """How many rows it rests on."""
    interval: tuple[float, float] | None = None
    hits: int | None = None
    """For a plain share, how many of those rows were right."""


class Metrics(Record):
    accuracy: Figure = Figure()
    precision: Figure = Figure()
    recall: Figure = Figure()
    f1: Figure = Figure()
    brier: Figure = Figure()
    ece: Figure = Figure()

    def __getitem__(self, name: MetricName) -> Figure:
        figure: Figure = getattr(self, name)
        return figure


class ClassMetrics(Record):
    label: str
    precision: Figure
    recall: Figure
    f1: Figure


class Predictions(NamedTuple):
    """A class, and probabilities laid out as ``Classes.names``, for each of some rows."""

    labels: Ints
    probabilities: Floats

    def take(self, rows: Ints | Bools) -> "Predictions":
        return Predictions(self.labels[rows], self.probabilities[rows])


def wilson(hits: float, count: float) -> tuple[float, float] | None:
    """The 95% interval of a share.

    >>> [round(end, 2) for end in wilson(8, 10)]
    [0.49, 0.94]
    """
    if count <= 0:
        return None
    centre = hits + Z**2 / 2
    reach = Z * (max(hits * (count - hits), 0) / count + Z**2 / 4) ** 0.5
    low, high = (centre - reach) / (count + Z**2), (centre + reach) / (count + Z**2)
    return 0.0 if hits <= 0 else float(low), 1.0 if hits >= count else float(high)


def ratio(hits: int, count: int) -> Figure:
    return Figure(value=hits / count if count else None, count=count, interval=wilson(hits, count), hits=hits)


def pooled(figures: Iterable[Figure]) -> Figure:
    """Plain shares taken together, so that each counts by its rows."""
    counted = [(figure.hits, figure.count) for figure in figures if figure.hits is not None]
    return ratio(sum(hits for hits, _ in counted), sum(count for _, count in counted))


def share(holds: Bools, weights: Floats | None = None, missed: int = 0) -> Figure:
    """The share of rows for which something holds, among them and ``missed`` more for which it does not."""
    if weights is None or not len(holds):
        return ratio(int(holds.sum()), len(holds) + missed)
    weights = np.append(weights, np.ones(missed))
    value, size = min(float(weights[: len(holds)] @ holds / weights.sum()), 1.0), effective_size(weights)
    return Figure(value=value, count=len(weights), interval=wilson(value * size, size))


def effective_size(weights: Floats) -> float:
    """How many evenly sampled rows would tell as much (Kish)."""
    return float(weights.sum() ** 2 / (weights @ weights))


def weights_of(truth: Holdout) -> Floats:
    return np.ones(len(truth.labels)) if truth.weights is None else np.asarray(truth.weights, float)


def subset(truth: Holdout, keep: Ints | Bools, missed: int = 0) -> Holdout:
    weights = None if truth.weights is None else truth.weights[keep]
    return Holdout(truth.rows[keep], truth.labels[keep], weights, missed)


def bucket_of(probabilities: Floats) -> Ints:
    """Each probability's tenth. An edge belongs to the bucket above it, also in 32 bits, and 1 to the last.

    >>> bucket_of(np.array([0.0, 0.3, 0.7, 1.0], np.float32)).tolist()
    [0, 3, 7, 9]
    """
    return np.minimum((probabilities * BUCKETS).astype(np.int64), BUCKETS - 1)


def brier(probabilities: Floats, truth: Holdout) -> Figure:
    """Half the squared error over all classes: from 0 to 1, and the usual score where there are two."""
    if not len(truth.labels):
        return Figure()
    of_truth = probabilities[np.arange(len(probabilities)), truth.labels].astype(float)
    errors = (np.square(probabilities, dtype=float).sum(1) - 2 * of_truth + 1) / 2
    weights = weights_of(truth)
    return _around(float(np.average(errors, weights=weights)), errors, weights)


def ece(classes: Classes, probabilities: Floats, truth: Holdout) -> Figure:
    """The ten-bucket calibration error over each row and class but ``none`` with p >= 0.1."""
    rows, labels = np.nonzero((probabilities >= CLAIM) & classes.positive)
    if not len(rows):
        return Figure()
    claimed, weights = probabilities[rows, labels], weights_of(truth)[rows]
    errors, buckets = claimed.astype(float) - (truth.labels[rows] == labels), bucket_of(claimed)
    gaps = np.bincount(buckets, weights * errors)
    return _around(float(np.abs(gaps).sum() / weights.sum()), errors * np.sign(gaps)[buckets], weights)


def _around(mean: float, terms: Floats, weights: Floats) -> Figure:
    """A mean between 0 and 1 with its normal interval."""
    # An imagined outlier keeps rows that happen to agree from claiming certainty: about 3/n, as for a share.
    deviations = np.append(weights * (terms - mean), 1.5 * weights.mean())
    reach = Z * float(np.linalg.norm(deviations) / weights.sum())
    return Figure(value=mean, count=len(terms), interval=(max(mean - reach, 0), min(mean + reach, 1)))


def detection(said: Ints, truth: Holdout, wanted: Bools, missed: int = 0) -> tuple[Figure, Figure, Figure]:
    """Precision, recall and F1, pooled over the ``wanted`` classes."""
    right, weights = said == truth.labels, truth.weights
    claimed, actual = wanted[said], wanted[truth.labels]
    precision = share(right[claimed], None if weights is None else weights[claimed])
    recall = share(right[actual], None if weights is None else weights[actual], missed)
    # F1 is 2J / (1 + J) for the share J of hits among hits, false claims and misses, so J's interval serves.
    # A row of one wanted class that was given another is both a false claim and a miss.
    events, counted = claimed.astype(int) + (actual & ~right), claimed | actual
    overlap = share(right[counted], (weights_of(truth) * events)[counted], missed)
    if overlap.value is None or overlap.interval is None:
        return precision, recall, Figure()
    value, low, high = (2 * j / (1 + j) for j in (overlap.value, *overlap.interval))
    return precision, recall, Figure(value=value, count=overlap.count, interval=(low, high))


def _macro(said: Ints, truth: Holdout, n_classes: int, draws: int) -> tuple[Figure, Figure, Figure]:
    """Means over the classes that the labels hold, with intervals from the confusion matrix's posterior."""
    weights, each = weights_of(truth), np.arange(n_classes)
    cells = np.bincount(truth.labels * n_classes + said, weights, n_classes**2).reshape(n_classes, -1)
    cells = cells * effective_size(weights) / weights.sum()
    # One imagined hit and one imagined error, shared by the classes, keep a perfect score uncertain.
    prior = np.zeros_like(cells)
    prior[each, each] = prior[each, np.roll(each, 1)] = 1 / n_classes
    true, guess = np.nonzero(cells + prior)
    drawn = np.random.default_rng(0).gamma((cells + prior)[true, guess], size=(draws, len(true)))
    tables, one_hot = np.vstack([cells[true, guess], drawn]), np.eye(n_classes)
    right, actual, claims = tables[:, true == guess], tables @ one_hot[true], tables @ one_hot[guess]

    def mean(total: Floats, over: Bools) -> Figure:
        if not over.any():
            return Figure()
        values = (right[:, over] / np.maximum(total[:, over], 1e-300)).mean(1)
        low, high = np.quantile(values, [0.025, 0.975])
        return Figure(value=values[0], count=len(said), interval=(min(low, values[0]), max(high, values[0])))

    present = actual[0] > 0
    return (
        mean(claims, present & (claims[0] > 0)),
        mean(actual, present),
        mean((claims + actual) / 2, present),
    )


def documents_of(truth: Holdout, candidates: Sequence[Candidate]) -> Ints:
    """A number for what each labelled row was sampled with: its document, or else its text."""
    if not candidates or truth.weights is not None:  # An audit samples row by row.
        return np.arange(len(truth.labels))
    numbers: dict[str, int] = {}
    held = (candidates[row] for row in truth.rows.tolist())
    return np.array([numbers.setdefault(x.doc_id or x.text, len(numbers)) for x in held], int)


def _widened(figure: Figure, right: Bools, documents: Ints) -> Figure:
    """Rows of one document are right or wrong together, so they tell less than as many separate ones."""
    count, errors = len(np.unique(documents)), right - right.sum() / max(len(right), 1)
    if figure.value is None or not figure.interval or count == len(documents):
        return figure
    from scipy.special import stdtrit

    # The design effect. Where the rows give no measure of it, each document counts as one row.
    effect = len(documents) / count
    if count > 1 and errors.any():
        effect = np.square(np.bincount(documents, errors)).sum() / (errors @ errors) * count / (count - 1)
        effect *= (stdtrit(count - 1, 0.975) / Z) ** 2
    low, high = (figure.value + (end - figure.value) * max(effect, 1) ** 0.5 for end in figure.interval)
    return figure.model_copy(update={"interval": (max(float(low), 0.0), min(float(high), 1.0))})


def measure(
    classes: Classes,
    predicted: Predictions,
    truth: Holdout,
    candidates: Sequence[Candidate] = (),
    draws: int = 400,
) -> Metrics:
    """Score one prediction for each labelled row.

    Precision, recall and F1 are pooled over the classes but ``none``; a task with no such class gets
    their means over the classes, with intervals from ``draws`` simulated confusion matrices.
    With the ``candidates`` that ``truth.rows`` point to, intervals allow for rows that share a document.
    """
    if not len(truth.labels):
        return Metrics()
    if classes.positive.all():
        precision, recall, f1 = _macro(predicted.labels, truth, len(classes.names), draws)
    else:
        precision, recall, f1 = detection(predicted.labels, truth, classes.positive, truth.missed)
    right, documents = predicted.labels == truth.labels, documents_of(truth, candidates)
    metrics = Metrics(
        accuracy=share(right, truth.weights),
        precision=precision,
        recall=recall,
        f1=f1,
        brier=brier(predicted.probabilities, truth),
        ece=ece(classes, predicted.probabilities, truth),
    )
    if documents.max() + 1 == len(documents):
        return metrics
    claimed, actual = classes.positive[predicted.labels], classes.positive[truth.labels]
    counted = dict.fromkeys(METRICS, np.ones_like(right))
    counted |= {"precision": claimed, "recall": actual, "f1": claimed | actual}
    return Metrics(
        **{name: _widened(metrics[name], right[on], documents[on]) for name, on in counted.items()}
    )


def by_class(classes: Classes, said: Ints, truth: Holdout) -> list[ClassMetrics]:
    """Each class against the rest. Facts that never became a candidate belong to no class here."""
    found = []
    for label, wanted in zip(classes.names, np.eye(len(classes.names), dtype=bool), strict=True):
        precision, recall, f1 = detection(said, truth, wanted)
        found.append(ClassMetrics(label=label, precision=precision, recall=recall, f1=f1))
    return found
