"""Calibration by tenths of probability, as DeepDive lays it out."""

import numpy as np

from bootstrap.core.arrays import Ints
from bootstrap.evaluation.metrics import BUCKETS, Figure, Record, bucket_of, share
from bootstrap.evaluation.result import RunResult


class Bucket(Record):
    bucket_from: float
    bucket_to: float
    num_predictions: int
    """Holdout and unlabelled rows."""
    num_true: int
    """Holdout rows of the class."""
    num_false: int
    """Holdout rows of any other class."""
    accuracy: Figure


class ClassCalibration(Record):
    label: str
    buckets: tuple[Bucket, ...]


def calibration(run: RunResult) -> list[ClassCalibration]:
    return [
        ClassCalibration(label=label, buckets=buckets(run, np.array([at])))
        for at, label in enumerate(run.classes.names)
    ]


def buckets(run: RunResult, labels: Ints) -> tuple[Bucket, ...]:
    """Ten buckets of these classes' probabilities. A row with a training label is no prediction."""
    holdout, predicted = run.holdout, run.dataset.given < 0
    predicted[holdout.rows] = True
    places = bucket_of(run.model_probabilities[:, labels])
    held, holds = places[holdout.rows], holdout.labels[:, None] == labels
    found = []
    for bucket, count in enumerate(np.bincount(places[predicted].ravel(), minlength=BUCKETS)):
        rows, columns = np.nonzero(held == bucket)
        true = holds[rows, columns]
        found.append(
            Bucket(
                bucket_from=bucket / BUCKETS,
                bucket_to=(bucket + 1) / BUCKETS,
                num_predictions=int(count),
                num_true=int(true.sum()),
                num_false=int((~true).sum()),
                accuracy=share(true, None if holdout.weights is None else holdout.weights[rows]),
            )
        )
    return tuple(found)
