"""Whether a run's probabilities mean what they say."""

from collections.abc import Iterator, Mapping, Sequence

from bootstrap.core.classes import NONE
from bootstrap.evaluation.buckets import Bucket
from bootstrap.evaluation.report import Report
from bootstrap.reports.document import Block, Cell, Section, Table, figure
from bootstrap.reports.plots import calibration_panels
from bootstrap.reports.terminal import number

_MOST_CLASSES = 3
"""With more, the buckets of all classes are shown together, and each class's as detail."""


def calibration_sections(report: Report) -> list[Section]:
    last, blocks = report.last, list[Block]()
    if last.raw and last.final:
        scores = {"Raw score": last.raw, "Calibrated": last.final}
        rows = [[Cell(name), figure(metrics.brier), figure(metrics.ece)] for name, metrics in scores.items()]
        caption = (
            "On the holdout; lower is better. ECE is the calibration error of probabilities from 0.1 up."
        )
        blocks.append(Table("Before and after the calibrator", ["", "Brier", "ECE"], rows, caption))
    show = _measured if report.holdout.rows else _counted
    classes = {table.label: table.buckets for table in report.calibration if table.label != NONE}
    if len(classes) <= _MOST_CLASSES:
        return [Section("Calibration", [*blocks, *show(classes)])]
    return [
        Section("Calibration", [*blocks, *show({"All classes together": report.pooled_calibration})]),
        Section("Calibration by class", list(show(classes)), detail=True),
    ]


def _measured(classes: Mapping[str, Sequence[Bucket]]) -> Iterator[Block]:
    for label, buckets in classes.items():
        rows = []
        for b in buckets:
            accuracy, counts = figure(b.accuracy), map(number, (b.num_predictions, b.num_true, b.num_false))
            rows.append([_range(b), *counts, accuracy.text, "".join(accuracy.detail[:1])])
        yield Table(label, ["Probability", "Predictions", "True", "False", "Accuracy", "Interval"], rows)
        yield from calibration_panels(buckets)


def _counted(classes: Mapping[str, Sequence[Bucket]]) -> Iterator[Block]:
    """Without a holdout a class has only its counts, so several share a table."""
    for start in range(0, len(classes), _MOST_CLASSES):
        labels = list(classes)[start : start + _MOST_CLASSES]
        across = zip(*(classes[label] for label in labels), strict=True)
        rows = [[_range(alike[0]), *(number(b.num_predictions) for b in alike)] for alike in across]
        yield Table("Predictions on all rows", ["Probability", *labels], rows)
        yield from (calibration_panels(classes[label])[-1]._replace(title=label) for label in labels)


def _range(bucket: Bucket) -> str:
    return f"{bucket.bucket_from:.1f}-{bucket.bucket_to:.1f}"
