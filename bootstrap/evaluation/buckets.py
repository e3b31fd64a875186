"""Calibration by tenths of probability, as DeepDive lays it out."""

import numpy as np

from bootstrap.evaluation.evidence import Evidence
from bootstrap.evaluation.metrics import BUCKETS, Figure, Record, bucket_of, share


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


def calibration(run: Evidence) -> list[ClassCalibration]:
    """Ten buckets for each class. Rows that came with a training label are no predictions."""
    holdout, predicted = run.holdout, run.dataset.given < 0
    predicted[holdout.rows] = True
    tables = []
    for at, label in enumerate(run.classes.names):
        places = bucket_of(run.model_probabilities[:, at])
        buckets = []
        for bucket, count in enumerate(np.bincount(places[predicted], minlength=BUCKETS)):
            inside = places[holdout.rows] == bucket
            holds = holdout.labels[inside] == at
            buckets.append(
                Bucket(
                    bucket_from=bucket / BUCKETS,
                    bucket_to=(bucket + 1) / BUCKETS,
                    num_predictions=int(count),
                    num_true=int(holds.sum()),
                    num_false=int((~holds).sum()),
                    accuracy=share(holds, None if holdout.weights is None else holdout.weights[inside]),
                )
            )
        tables.append(ClassCalibration(label=label, buckets=tuple(buckets)))
    return tables
