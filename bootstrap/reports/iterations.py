"""The table that grows during a run and heads its report."""

from collections.abc import Callable, Sequence

from bootstrap.core.text import counted
from bootstrap.evaluation.metrics import Figure, ratio
from bootstrap.evaluation.summary import IterationSummary
from bootstrap.reports.document import Cell, Table, figure, share
from bootstrap.reports.terminal import number

_METRICS = {"Acc": "accuracy", "Prec": "precision", "Recall": "recall", "F1": "f1", "ECE": "ece"}


def describe_iterations(summaries: Sequence[IterationSummary], *, metrics: bool = True) -> Table:
    """Columns that nothing fills are left out. Without ``metrics``, seed recall has room for its interval."""
    columns: dict[str, Sequence[Cell | str]] = {
        "#": [str(s.iteration) for s in summaries],
        "Promoted": [number(s.promoted) for s in summaries],
        "Demoted": [number(s.demoted) for s in summaries],
        "Churn": [share(s.churn) for s in summaries],
    }
    remarks = []
    if any(s.seed_recall is not None for s in summaries):
        columns["Seed recall"] = [
            share(s.seed_recall) if metrics else figure(_seed_recall(s)) for s in summaries
        ]
        last = summaries[-1]
        seeds = counted(last.held_back, "held-back seed") if last.held_back else "held-back seeds"
        remarks.append(
            f"Seed recall is estimated on {seeds}"
            f"{_ends(_seed_recall(last), share)}; chance would give {share(last.chance_recall)}."
        )
    if any(s.positive_share < 1 or s.seed_recall is not None for s in summaries):
        columns["Share positive"] = [share(s.positive_share) for s in summaries]
    if metrics and summaries and (final := summaries[-1].final):
        columns |= {head: [number(getattr(s, name)) for s in summaries] for head, name in _METRICS.items()}
        rows, f1 = counted(final.accuracy.count, "holdout row"), number(final.f1.value)
        f1 = "undefined" if final.f1.value is None else f1
        remarks.insert(0, f"Metrics are the final model's, on {rows}; F1 is {f1}{_ends(final.f1, number)}.")
    elif summaries and not summaries[-1].final:
        remarks.append("Precision, recall and calibration need holdout labels.")
    headers = [header.replace(" ", "\n") for header in columns]
    return Table("", headers, list(zip(*columns.values(), strict=True)), " ".join(remarks), text_columns=())


def _seed_recall(summary: IterationSummary) -> Figure:
    if summary.seed_recall is None:
        return Figure()
    return ratio(round(summary.seed_recall * summary.held_back), summary.held_back)


def _ends(shown: Figure, write: Callable[[float], str]) -> str:
    return f" (95% interval {' to '.join(map(write, shown.interval))})" if shown.interval else ""
