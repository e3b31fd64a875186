"""Several thresholds side by side."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from bootstrap.evaluation.report import Report, Sweep
from bootstrap.evaluation.summary import IterationSummary
from bootstrap.reports import plots
from bootstrap.reports.document import Block, Cell, Document, Note, Section, Table, figure, share
from bootstrap.reports.iterations import describe_iterations
from bootstrap.reports.quality.diagnosis import scorer_name
from bootstrap.reports.quality.parts import MODELS, READING, function_grid, holdout_note, metrics_table
from bootstrap.reports.terminal import number

_OUTCOMES: dict[str, Callable[[Report], str]] = {
    "Run": lambda r: str(r.run),
    "Last iteration": lambda r: str(r.last.iteration),
    "Stopped": lambda r: r.stop_reason.replace("_", " "),
    "Accepted": lambda r: number(r.last.accepted),
    "Promoted": lambda r: number(sum(s.promoted for s in r.iterations)),
    "Demoted": lambda r: number(sum(s.demoted for s in r.iterations)),
    "Seed recall (estimated)": lambda r: share(r.last.seed_recall),
    "Share positive": lambda r: share(r.last.positive_share),
    "Probabilities": lambda r: "unreliable" if r.unreliable else "",
}


def describe_sweep(sweep: Sweep) -> Document:
    runs = {f"{report.threshold:g}": report for report in sweep.reports}
    outcomes = [
        [name, *map(of, runs.values())] for name, of in _OUTCOMES.items() if any(map(of, runs.values()))
    ]
    advice = Note("A sweep leaves the current run alone. Pin one of its runs with `bootstrap runs use ID`.")
    lasts = {name: report.last for name, report in runs.items()}
    functions = (
        [function_grid("Positives in the last iteration", lasts)] if sweep.reports[0].last.functions else []
    )
    each = [replace(describe_iterations(r.iterations), title=f"Threshold {name}") for name, r in runs.items()]
    sections = [
        Section("Outcome", [Table("", ["Threshold", *runs], outcomes), advice]),
        Section("Quality", _quality(runs)),
        Section("By iteration", _by_iteration(runs)),
        Section("Functions", functions),
        Section("Each run", each, detail=True),
    ]
    return Document(
        f"{sweep.task}, thresholds {', '.join(runs)}", "The runs share their features and votes.", sections
    )


def _quality(runs: Mapping[str, Report]) -> list[Block]:
    first = next(iter(runs.values()))
    blocks: list[Block] = [*holdout_note(first.holdout)]
    if not first.last.final:
        return blocks
    for key, title in reversed(MODELS.items()):
        rows = [(name, getattr(report.last, key)) for name, report in runs.items()]
        blocks.append(metrics_table(title, "Threshold", rows, READING if key == "final" else ""))
    if first.cross_validated:
        rows = [(name, report.cross_validated) for name, report in runs.items()]
        blocks.append(metrics_table("Final model, cross-validated on the training gold", "Threshold", rows))
    by_class = [
        [Cell(c.label), *(figure(r.last.classes[at].f1) for r in runs.values())]
        for at, c in enumerate(first.last.classes)
    ]
    blocks.append(Table("F1 by class", ["Class", *runs], by_class, brief=12))
    for at, scorer in enumerate(first.scorers):
        blocks.append(
            plots.precision_recall(scorer_name(scorer), {name: r.scorers[at] for name, r in runs.items()})
        )
    return blocks


def _by_iteration(runs: Mapping[str, Report]) -> list[Block]:
    def series(of: Callable[[IterationSummary], float | None]) -> dict[str, list[float | None]]:
        return {name: [of(summary) for summary in report.iterations] for name, report in runs.items()}

    measures = {"Accepted": series(lambda s: s.accepted)}
    if next(iter(runs.values())).last.final:
        measures["Holdout F1"] = series(lambda s: s.f1)
        measures["Label model's recall"] = series(
            lambda s: s.label_model.recall.value if s.label_model else None
        )
    longest = max(len(report.iterations) for report in runs.values())
    tables = [
        Table(
            title,
            ["#", *runs],
            [
                [str(at), *(number(v[at]) if at < len(v) else "" for v in values.values())]
                for at in range(longest)
            ],
            text_columns=(),
        )
        for title, values in measures.items()
    ]
    curves = [
        plots.lines(title, "Iteration", values, top=None if title == "Accepted" else 1)
        for title, values in measures.items()
    ]
    return [*curves, *tables]
