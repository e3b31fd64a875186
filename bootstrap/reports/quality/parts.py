"""Tables and notes that several documents share."""

from collections.abc import Iterable, Mapping, Sequence

from bootstrap.core.text import counted
from bootstrap.evaluation.analysis import FunctionRow
from bootstrap.evaluation.breakdowns import ENOUGH_POSITIVES, HoldoutSize, ProfileRow
from bootstrap.evaluation.metrics import METRICS, Metrics
from bootstrap.evaluation.report import Report
from bootstrap.evaluation.summary import IterationSummary
from bootstrap.reports.document import Cell, Note, Table, figure, share
from bootstrap.reports.terminal import UNDEFINED, number

METRIC_TITLES = dict(zip(METRICS, ("Accuracy", "Precision", "Recall", "F1", "Brier", "ECE"), strict=True))
MODELS = {"majority": "Majority vote", "label_model": "Label model", "final": "Final model"}
READING = "Each figure has its 95% interval and the rows that it rests on. A dash is undefined."


def metrics_table(
    title: str, first: str, rows: Iterable[tuple[Cell | str, Metrics | None]], caption: str = ""
) -> Table:
    """One row for each set of metrics that is there."""
    cells = [[name, *(figure(metrics[metric]) for metric in METRICS)] for name, metrics in rows if metrics]
    return Table(title, [first, *METRIC_TITLES.values()], cells, caption)


def profile_table(title: str, columns: Mapping[str, Sequence[ProfileRow]], caption: str = "") -> Table:
    cells = [
        {row.label: f"{row.count:,} ({share(row.share)})" for row in rows if row.share is not None}
        for rows in columns.values()
    ]
    labels = dict.fromkeys(row.label for rows in columns.values() for row in rows)
    body = [[label, *(column.get(label, UNDEFINED) for column in cells)] for label in labels]
    totals = ["All", *(number(sum(row.count for row in rows)) for rows in columns.values())]
    return Table(title, ["Label", *columns], [*body, [Cell(text, tone="strong") for text in totals]], caption)


def alerts(report: Report) -> list[Note]:
    doubts = (
        [Note(report.unreliable, "bad", "The probabilities are unreliable.")] if report.unreliable else []
    )
    measured_otherwise = report.batch or (report.audits and report.audits[0].answers >= report.holdout.rows)
    return doubts if measured_otherwise else doubts + holdout_note(report.holdout)


def holdout_note(size: HoldoutSize) -> list[Note]:
    if not size.rows:
        text = (
            "Promotions, the share labelled positive and the estimated recall of held-back seeds are known. "
            "Precision, recall and calibration need labels: add gold, "
            "or audit a sample with `bootstrap review TASK --queue audit`."
        )
        return [Note(text, "warning", "No holdout labels.")]
    if not size.rough:
        return []
    needed = f"about {size.labels_needed:,} more random labels" if size.labels_needed else "more labels"
    found = (
        f"{size.positives:,} of its rarest class" if size.by_rarest else counted(size.positives, "positive")
    )
    text = (
        f"The holdout has {counted(size.rows, 'row')}, with {found}. To reach {ENOUGH_POSITIVES}, "
        f"it needs {needed}."
    )
    return [Note(text, "warning", "These figures are rough.")]


def function_grid(title: str, columns: Mapping[str, IterationSummary]) -> Table:
    """Each function's positives in several iterations or runs, over its accuracy on the holdout."""

    def cell(row: FunctionRow) -> Cell:
        right = figure(row.precision)
        return Cell(number(row.positives), (right.text, right.detail[-1]) if right.detail else ())

    cells = [{row.name: cell(row) for row in summary.functions} for summary in columns.values()]
    names = dict.fromkeys(name for column in cells for name in column)
    rows = [[Cell(name), *(column.get(name, Cell(UNDEFINED)) for column in cells)] for name in names]
    measured = any(summary.final for summary in columns.values())
    caption = "With each count: the share of its votes on the holdout that are right." if measured else ""
    return Table(title, ["Function", *columns], rows, caption, brief=12)
