"""A new batch against the run, the trend over reports, and the gates."""

from collections.abc import Sequence

from bootstrap.core.text import counted
from bootstrap.evaluation.breakdowns import ENOUGH_POSITIVES
from bootstrap.evaluation.drift import NOTABLE, Shift
from bootstrap.evaluation.gates import BATCH, Verdict
from bootstrap.evaluation.metrics import METRICS
from bootstrap.evaluation.report import Report, TrendPoint, latest_figures
from bootstrap.reports import plots
from bootstrap.reports.document import Block, Cell, Note, Table, share, signed
from bootstrap.reports.quality.parts import METRIC_TITLES, READING, metrics_table
from bootstrap.reports.terminal import UNDEFINED, number

_TREND = {"f1": "Holdout F1", "batch.f1": "Batch F1", "batch.drift": "Drift"}
_MOST_ROWS = 12
_KINDS = {
    "coverage": "Coverage",
    "class": "Class share",
    "probability": "Mean probability",
    "vocabulary": "Vocabulary",
}


def batch_blocks(report: Report) -> list[Block]:
    if not (batch := report.batch):
        return []
    counts = f"{counted(batch.rows, 'candidate')}, {batch.labelled:,} of them labelled."
    if any(point.fingerprint == batch.fingerprint for point in report.trend[:-1]):
        counts += " An earlier report had the very same rows."
    blocks: list[Block] = [Note(" ".join([counts, *batch.notes]), lead=f"{batch.source}:")]
    if batch.drift > NOTABLE:
        text = (
            f"Its drift is {batch.drift:.2f}, so the run's figures may not hold for it. "
            "Label a sample, or run again with it in the corpus."
        )
        blocks.append(Note(text, "warning", "This batch differs from the run's corpus."))
    if batch.rough:
        scarce = "labels of its rarest class" if report.holdout.by_rarest else "positive labels"
        text = f"It has under {ENOUGH_POSITIVES} {scarce}, so a gate on them may pass or fail by chance."
        blocks.append(Note(text, "warning", "This batch's figures are rough."))
    if batch.metrics:
        blocks.append(
            metrics_table(
                "Quality",
                "Rows",
                [("Run's holdout", report.last.final), ("This batch", batch.metrics)],
                READING,
            )
        )
    shifts = sorted(batch.shifts, key=lambda shift: (-round(shift.excess, 2), shift.kind == "coverage"))
    headers = ["Kind", "Of", "Run", "Batch", "Shift", "Beyond\nchance"]
    caption = "A probability's shift is the Kolmogorov-Smirnov distance. Gates judge what lies beyond chance."
    return [
        *blocks,
        Table("Shifts", headers, list(map(_shift, shifts)), caption, text_columns=(0, 1), brief=_MOST_ROWS),
    ]


def trend_blocks(report: Report) -> list[Block]:
    points = report.trend
    if not points:
        return []
    series = {title: [p.figures.get(key) for p in points] for key, title in _TREND.items()}
    series = {title: values for title, values in series.items() if any(v is not None for v in values)}
    rows: list[list[Cell | str]] = [
        [
            f"{p.made_at:%Y-%m-%d %H:%M}",
            p.source or UNDEFINED,
            str(p.run),
            number(p.rows),
            *(number(values[at]) for values in series.values()),
            _passed(p.passed, UNDEFINED),
        ]
        for at, p in enumerate(points)
    ]
    headers = ["Made (UTC)", "Batch", "Run", "Rows", *(title.replace(" ", "\n") for title in series), "Gates"]
    blocks: list[Block] = [Table("", headers, rows[::-1], text_columns=(0, 1), brief=_MOST_ROWS)]
    if len(points) > 1:
        blocks += _changes(points)
        blocks += [plots.lines(title, "Report", {title: values}, start=1) for title, values in series.items()]
    return blocks


def gate_blocks(report: Report) -> list[Block]:
    def row(verdict: Verdict) -> list[Cell | str]:
        return [
            verdict.gate,
            number(verdict.value, 3),
            _passed(verdict.passed, f"not judged: {verdict.reason}"),
        ]

    return (
        [Table("", ["Gate", "Value", "Result"], list(map(row, report.gates)), text_columns=(0, 2))]
        if report.gates
        else []
    )


def _shift(shift: Shift) -> list[Cell | str]:
    excess = Cell(number(shift.excess), tone="bad" if shift.excess > NOTABLE else "plain")
    return [_KINDS[shift.kind], shift.name, share(shift.run), share(shift.batch), number(shift.size), excess]


def _changes(points: Sequence[TrendPoint]) -> list[Note]:
    before, after = latest_figures(points[:-1]), points[-1].figures
    titles = {
        "f1": "holdout F1",
        **{BATCH + name: f"batch {METRIC_TITLES[name]}" for name in METRICS},
        "batch.drift": "drift",
    }
    pairs = [(title, before.get(key), after.get(key)) for key, title in titles.items()]
    moved = [
        f"{title} {signed(new - old)}" for title, old, new in pairs if old is not None and new is not None
    ]
    return [Note(f"{', '.join(moved)}.", lead="Since the report before:")] if moved else []


def _passed(passed: bool | None, otherwise: str) -> Cell:
    if passed is None:
        return Cell(otherwise, tone="quiet")
    return Cell("passed", tone="good") if passed else Cell("FAILED", tone="bad")
