"""The report on one run."""

from collections.abc import Iterator
from itertools import groupby

from bootstrap.core.text import counted
from bootstrap.evaluation.metrics import Figure, pooled
from bootstrap.evaluation.report import Report
from bootstrap.reports import plots
from bootstrap.reports.audit import audit_blocks, audit_headline
from bootstrap.reports.document import Block, Cell, Document, Note, Section, Table, figure, share
from bootstrap.reports.iterations import describe_iterations
from bootstrap.reports.quality.calibration import calibration_sections
from bootstrap.reports.quality.diagnosis import causes, scorer_blocks
from bootstrap.reports.quality.parts import (
    METRIC_TITLES,
    MODELS,
    READING,
    alerts,
    function_grid,
    metrics_table,
    profile_table,
)
from bootstrap.reports.quality.periodic import batch_blocks, gate_blocks, trend_blocks
from bootstrap.reports.terminal import UNDEFINED, number

_ITERATIONS_ACROSS = 6


def describe_report(report: Report) -> Document:
    """With a batch, that comes first, and the run's own sections are detail."""
    profile = {
        "Training": report.profile.training,
        "Holdout": report.profile.holdout,
        "Predicted": report.profile.predicted,
    }
    legend = "Training rows have gold or match a seed pair. Predicted rows are the whole corpus."
    own = [
        Section("Audit", audit_blocks(report.audits)),
        Section("Iterations", list(_iterations(report))),
        Section("Quality", list(_quality(report))),
        Section("Diagnosis", causes(report)),
        Section("Functions", list(_functions(report))),
        *calibration_sections(report),
        Section("Scorers", scorer_blocks(report)),
        Section("Data", [profile_table("", profile, legend)]),
        Section("Weights", _weights(report)),
        Section("Each iteration", list(_each_iteration(report)), detail=True),
    ]
    if report.batch:
        own = [Section("Batch", batch_blocks(report)), *(section._replace(detail=True) for section in own)]
    closing = [Section("Trend", trend_blocks(report)), Section("Gates", gate_blocks(report))]
    sections = [own[0], *closing, *own[1:]] if report.batch else [*own, *closing]
    subtitle = (
        f"{counted(report.rows, 'candidate')}, {counted(report.holdout.rows, 'holdout label')}, "
        f"threshold {report.threshold:g}."
    )
    return Document(f"{report.task}, run {report.run}", subtitle, sections, _headline(report), alerts(report))


def _headline(report: Report) -> list[tuple[str, Cell]]:
    last, batch = report.last, report.batch
    metrics = batch.metrics if batch else last.final
    shown = [
        (f"{METRIC_TITLES[name]}, {'batch' if batch else 'holdout'}", figure(metrics[name]))
        for name in ("f1", "precision", "recall", "ece")
        if metrics
    ]
    if not batch and report.audits and report.audits[0].answers >= report.holdout.rows:
        shown = audit_headline(report.audits[0])
    if batch:
        shown.append(("Drift", Cell(number(batch.drift), (f"{counted(batch.rows, 'new candidate')}",))))
    else:
        shown.append(("Accepted", Cell(number(last.accepted), ("given or promoted",))))
    if not metrics and not batch and report.kind == "relation":
        shown.append(("Labelled positive", Cell(share(last.positive_share), ("of all candidates",))))
        shown.append(("Seed recall", Cell(share(last.seed_recall), ("estimated on held-back seeds",))))
    if report.passed is not None:
        shown.append(("Gates", Cell("Passed", tone="good") if report.passed else Cell("Failed", tone="bad")))
    return shown


def _iterations(report: Report) -> Iterator[Block]:
    steps = report.iterations
    yield describe_iterations(steps, metrics=False)
    if report.last.final:
        title = f"Final model, on {counted(report.holdout.rows, 'holdout row')}"
        yield metrics_table(title, "#", [(str(s.iteration), s.final) for s in steps], READING)
    yield Note(report.stop_message, lead="Stopped.")
    if report.last.conflicts:
        yield Note(
            f"{counted(report.last.conflicts, 'row')} given as none would otherwise have been promoted.",
            "warning",
        )
    if len(steps) < 2:
        return
    if report.last.final:
        f1s: dict[str, list[Figure | float | None]] = {"Final model": [s.final.f1 for s in steps if s.final]}
        f1s |= {MODELS[key]: [getattr(s, key).f1.value for s in steps] for key in ("label_model", "majority")}
        yield plots.lines("Holdout F1", "Iteration", f1s)
    yield plots.lines(
        "Accepted rows",
        "Iteration",
        {
            "Accepted": [s.accepted for s in steps],
            "Promoted": [s.promoted for s in steps],
            "Demoted": [s.demoted for s in steps],
        },
        top=None,
    )
    drift: dict[str, list[float | None]] = {"Churn": [s.churn for s in steps]}
    if report.last.seed_recall is not None:
        drift["Seed recall"] = [s.seed_recall for s in steps]
        drift["Share positive"] = [s.positive_share for s in steps]
    yield plots.lines("Signs of drift", "Iteration", drift)


def _quality(report: Report) -> Iterator[Block]:
    last, size = report.last, report.holdout
    if last.final and last.majority and last.label_model:
        rows = [(title, getattr(last, key)) for key, title in MODELS.items()]
        rows += [("Final, with votes", last.exported)] if last.exported != last.final else []
        caption = "`bootstrap predict` uses the final model; `bootstrap export` joins the votes to it."
        caption += " Rows are weighted to stand for the whole corpus." if size.weighted else ""
        caption += (
            f" Recall counts {counted(size.missed, 'fact')} that never became a candidate."
            if size.missed
            else ""
        )
        yield metrics_table("On the holdout", "Model", rows, caption)
        voted, modelled = last.majority.f1.value or 0, last.label_model.f1.value or 0
        if round(voted, 2) > round(modelled, 2):
            advice = "To test it, run with --set label_model=majority and `bootstrap compare` the two."
            yield Note(
                f"Its holdout F1 is {voted:.2f}, against {modelled:.2f}. {advice}",
                "warning",
                "Majority vote beats the label model.",
            )
    if report.cross_validated:
        caption = (
            "Each training label's row is scored without that label. "
            "The loop's choices did see them, so this may flatter."
        )
        yield metrics_table(
            "Cross-validated on the training gold",
            "Model",
            [(MODELS["final"], report.cross_validated)],
            caption,
        )
    if report.seed_matches:
        apart = [("Match a seed", report.seed_matches), ("All others", report.without_seed_matches)]
        yield metrics_table(
            "Holdout rows that match a seed pair",
            "Rows",
            apart,
            "Matches flatter the result; the others tell how it does on new pairs.",
        )
    if last.classes:
        by_class = [
            [Cell(c.label), figure(c.precision), figure(c.recall), figure(c.f1)] for c in last.classes
        ]
        yield Table("By class", ["Class", "Precision", "Recall", "F1"], by_class, brief=12)
    for column, parts in groupby(report.slices, lambda part: part.column):
        named = [(Cell(part.value, (counted(part.rows, "row"),)), part.metrics) for part in parts]
        yield metrics_table(f"By {column}", "Value", named)


def _functions(report: Report) -> Iterator[Block]:
    functions = sorted(report.last.functions, key=lambda f: -f.votes)
    if not functions:
        return
    headers, caption = ["Function", "Votes", "Positives", "Coverage"], ""
    rows: list[list[Cell | str]] = [
        [f.name, number(f.votes), number(f.positives), share(f.coverage)] for f in functions
    ]
    if report.holdout.rows:
        headers += ["Precision", "Recall"]
        rows = [[*row, figure(f.precision), figure(f.recall)] for row, f in zip(rows, functions, strict=True)]
        if (overall := pooled(f.precision for f in functions)).value is not None:
            caption = (
                f"Overall, {overall.hits:,} of {overall.count:,} votes on the holdout are right "
                f"({overall.value:.2f})."
            )
    yield Table("", headers, rows, caption, brief=12)
    for name, count in report.skipped.items():
        yield Note(f"{name} raised an error on {counted(count, 'row')}, which it skipped.", "warning")


def _weights(report: Report) -> list[Block]:
    rows = [
        [
            str(w.id),
            "yes" if w.isfixed else "no",
            number(w.initvalue),
            w.cardinality or UNDEFINED,
            w.description,
            number(w.weight),
        ]
        for w in report.weights
    ]
    headers = ["id", "isfixed", "initvalue", "cardinality", "description", "weight"]
    caption = "The largest first. The store's SQL view named weights has them all."
    return [Table("", headers, rows, caption, text_columns=(3, 4), brief=10)] if rows else []


def _each_iteration(report: Report) -> Iterator[Block]:
    steps = report.iterations
    for key in ("majority", "label_model") if report.last.final else ():
        yield metrics_table(MODELS[key], "#", [(str(s.iteration), getattr(s, key)) for s in steps])
    names = dict.fromkeys(f.name for s in steps for f in s.functions)
    for start in range(0, len(steps) if names else 0, _ITERATIONS_ACROSS):
        shown = steps[start : start + _ITERATIONS_ACROSS]
        yield function_grid("Positives of each function, by iteration", {f"#{s.iteration}": s for s in shown})
    for start in range(0, len(steps) if report.last.classes else 0, _ITERATIONS_ACROSS):
        shown = steps[start : start + _ITERATIONS_ACROSS]
        rows = [
            [Cell(c.label), *(figure(s.classes[at].f1) for s in shown)]
            for at, c in enumerate(report.last.classes)
        ]
        yield Table("F1 of each class, by iteration", ["Class", *(f"#{s.iteration}" for s in shown)], rows)
