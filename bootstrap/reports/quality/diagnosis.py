"""Why a run falls short, where its recall goes, and how its error splits."""

from bootstrap.core.text import counted
from bootstrap.evaluation.bias_variance import BiasVariance
from bootstrap.evaluation.report import Report
from bootstrap.evaluation.scorers import OperatingPoint, Scorer
from bootstrap.reports.document import Block, Cell, Document, Note, Section, Table, Tone, figure
from bootstrap.reports.plots import precision_recall
from bootstrap.reports.quality.parts import alerts
from bootstrap.reports.terminal import number


def describe_diagnosis(report: Report, parts: BiasVariance | None = None) -> Document:
    sections = [
        Section("Diagnosis", causes(report)),
        Section("Bias and variance", _bias_variance(parts) if parts else []),
    ]
    return Document(f"{report.task}, run {report.run}", report.stop_message, sections, alerts=alerts(report))


def causes(report: Report) -> list[Block]:
    blocks: list[Block] = []
    for found in report.diagnoses:
        blocks += [Note(found.evidence, "warning", f"{found.title}."), Note(found.next_step, lead="Next:")]
    if not blocks:
        checked = "features, positive and negative evidence, convergence, agreement of the folds, and drift"
        caveat = "" if report.holdout.rows else " Without labels, a run can pass these and still be poor."
        tone: Tone = "plain" if caveat or report.unreliable else "good"
        blocks.append(Note(f"Checked: {checked}.{caveat}", tone, "No fault found."))
    if report.scorers:
        fates = {
            "Found": "found",
            "Below the cut-off": "below_cutoff",
            "Other relation or direction": "wrong_class",
            "Never a candidate": "no_candidate",
        }
        rows = [
            [fate, *(number(getattr(s.lost, key)) for s in report.scorers)] for fate, key in fates.items()
        ]
        caption = (
            "A lower --cutoff wins back those below it. "
            "Only other candidate settings or more text can reach the last."
        )
        blocks.append(Table("Where recall is lost", ["", *map(_truth, report.scorers)], rows, caption))
    return blocks


def scorer_blocks(report: Report) -> list[Block]:
    def row(scorer: Scorer, where: str, point: OperatingPoint) -> list[Cell | str]:
        precision = figure(point.precision)
        if scorer.against == "knowledge base" and point.precision.value is not None:
            precision = precision._replace(text=f">={precision.text}")
        return [scorer_name(scorer), where, number(point.probability), precision, figure(point.recall)]

    rows = [
        row(scorer, where, point)
        for scorer in report.scorers
        for where, point in (("the cut-off", scorer.at_cutoff), ("highest recall", scorer.at_highest_recall))
        if point
    ]
    caption = (
        "Sentential scores each mention. Aggregate scores each fact, "
        "on pairs that no seed or training label gave away."
    )
    if any(scorer.against == "knowledge base" for scorer in report.scorers):
        caption += " A knowledge base lacks some true facts, so precision against it is a lower bound."
    table = Table(
        "", ["Scorer", "At", "Probability", "Precision", "Recall"], rows, caption, text_columns=(0, 1)
    )
    curves = [precision_recall(scorer_name(s), {scorer_name(s): s}) for s in report.scorers if s.curve]
    return [table, *curves] if rows else []


def scorer_name(scorer: Scorer) -> str:
    return "Sentential" if scorer.name == "sentential" else f"Aggregate, {scorer.against}"


def _truth(scorer: Scorer) -> str:
    return "Holdout\nmentions" if scorer.name == "sentential" else f"{scorer.against.capitalize()}\nfacts"


def _bias_variance(found: BiasVariance) -> list[Block]:
    named = {"Learning": found.learning, "Inference": found.inference, "Total": found.total}
    rows = [[name, *(number(v, 4) for v in (p.bias, p.variance, p.error))] for name, p in named.items() if p]
    caption = (
        f"Squared error on {counted(found.test_rows, 'test row')}, "
        f"over {found.total_fits} fits on resampled seeds, gold and corpora."
    )
    if found.learning:
        note = Note(
            "Learning is what remains when the loop is given the other rows' true labels "
            f"({found.learning_fits} fits). Inference is the rest: the cost of having to infer them."
        )
    else:
        note = Note(
            "To split it into learning and inference, give labels for the whole corpus with --labels FILE.",
            "warning",
            "This is the total alone.",
        )
    return [Table("", ["Part", "Bias", "Variance", "Error"], rows, caption), note]
