"""Whether a run's probabilities mean what they say."""

from collections.abc import Sequence

from bootstrap.core.classes import NONE
from bootstrap.evaluation.buckets import Bucket
from bootstrap.evaluation.report import Report
from bootstrap.reports.document import Block, Cell, Section, Table, figure
from bootstrap.reports.plots import calibration_panels
from bootstrap.reports.terminal import number

_MOST_CLASSES = 3
"""With more, the buckets of all classes are shown together, and each class's as detail."""


def calibration_sections(report: Report) -> list[Section]:
    last, held = report.last, bool(report.holdout.rows)
    blocks: list[Block] = []
    if last.raw and last.final:
        scores = {"Raw score": last.raw, "Calibrated": last.final}
        rows = [[Cell(name), figure(metrics.brier), figure(metrics.ece)] for name, metrics in scores.items()]
        caption = (
            "On the holdout; lower is better. ECE is the calibration error of probabilities from 0.1 up."
        )
        blocks.append(Table("Before and after the calibrator", ["", "Brier", "ECE"], rows, caption))
    classes = [table for table in report.calibration if table.label != NONE]
    each = [block for table in classes for block in _buckets(table.label, table.buckets, held)]
    if len(classes) <= _MOST_CLASSES:
        return [Section("Calibration", blocks + each)]
    return [
        Section("Calibration", blocks + _buckets("All classes together", report.pooled_calibration, held)),
        Section("Calibration by class", each, detail=True),
    ]


def _buckets(title: str, buckets: Sequence[Bucket], held: bool) -> list[Block]:
    headers = ["Probability", "Predictions", "True", "False", "Accuracy", "Interval"]
    rows = []
    for b in buckets:
        accuracy = figure(b.accuracy)
        counts = map(number, (b.num_predictions, b.num_true, b.num_false))
        rows.append(
            [f"{b.bucket_from:.1f}-{b.bucket_to:.1f}", *counts, accuracy.text, "".join(accuracy.detail[:1])]
        )
    width = None if held else 2
    return [Table(title, headers[:width], [row[:width] for row in rows]), *calibration_panels(buckets)]
