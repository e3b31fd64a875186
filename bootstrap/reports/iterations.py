"""The table that grows during a run and heads its report."""

from collections.abc import Sequence

from rich.console import RenderableType

from bootstrap.evaluation.metrics import wilson
from bootstrap.evaluation.summary import IterationSummary
from bootstrap.reports.document import Table, share
from bootstrap.reports.rich_text import rich_table
from bootstrap.reports.terminal import counted, number

_METRICS = {"Acc": "accuracy", "Prec": "precision", "Recall": "recall", "F1": "f1", "ECE": "ece"}


def iteration_table(summaries: Sequence[IterationSummary]) -> RenderableType:
    return rich_table(describe_iterations(summaries))


def describe_iterations(summaries: Sequence[IterationSummary]) -> Table:
    """Columns that nothing fills, such as the metrics of a run without gold, are left out."""
    columns = {
        "#": [str(s.iteration) for s in summaries],
        "Promoted": [number(s.promoted) for s in summaries],
        "Demoted": [number(s.demoted) for s in summaries],
        "Churn": [share(s.churn) for s in summaries],
    }
    remarks = []
    if any(s.seed_recall is not None for s in summaries):
        columns["Seed recall"] = [share(s.seed_recall) for s in summaries]
        remarks.append(
            f"Seed recall is estimated on {_held_back(summaries[-1])}; "
            f"chance would give {share(summaries[-1].chance_recall)}."
        )
    if any(s.positive_share < 1 or s.seed_recall is not None for s in summaries):
        columns["Share positive"] = [share(s.positive_share) for s in summaries]
    if summaries and (final := summaries[-1].final):
        columns |= {head: [number(getattr(s, name)) for s in summaries] for head, name in _METRICS.items()}
        remarks.insert(0, f"Metrics are the final model's, on {final.accuracy.count:,} holdout rows.")
    elif summaries:
        remarks.append("Precision, recall and calibration need holdout labels.")
    headers = [header.replace(" ", "\n") for header in columns]
    return Table("", headers, list(zip(*columns.values(), strict=True)), " ".join(remarks), text_columns=())


def _held_back(last: IterationSummary) -> str:
    ends = wilson((last.seed_recall or 0) * last.held_back, last.held_back)
    if not ends:
        return "held-back seeds"
    return f"{counted(last.held_back, 'held-back seed')} (95% interval {share(ends[0])} to {share(ends[1])})"
