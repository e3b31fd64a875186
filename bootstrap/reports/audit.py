"""What an audit has measured."""

from collections.abc import Sequence

from bootstrap.core.text import counted
from bootstrap.evaluation.audit import Audit
from bootstrap.reports.document import Block, Cell, Note, Table, figure
from bootstrap.reports.terminal import number

ENOUGH_ANSWERS = 50
_UNITS = {"rows": "Rows", "facts": "New facts"}


def audit_headline(audit: Audit) -> list[tuple[str, Cell]]:
    prefix = "Audited" if audit.unit == "rows" else "Facts:"
    figures = {"precision": audit.precision, "recall": audit.recall, "F1": audit.f1}
    return [(f"{prefix} {name}", figure(shown)) for name, shown in figures.items()]


def audit_blocks(audits: Sequence[Audit]) -> list[Block]:
    if not audits:
        return []
    rows: list[list[Cell | str]] = [
        [_UNITS[a.unit], number(a.answers), figure(a.precision), figure(a.recall), figure(a.f1)]
        for a in audits
    ]
    caption = (
        "The run's labels against the answers to a random sample, with 95% intervals. Weights make it stand "
        "for every candidate but those in a document or text with training gold."
    )
    notes = [note for audit in audits for note in audit_notes(audit)]
    return [Table("", ["Sample", "Answers", "Precision", "Recall", "F1"], rows, caption), *notes]


def audit_notes(audit: Audit) -> list[Note]:
    notes, noun = [], f"audited {audit.unit.removesuffix('s')}"
    if audit.answers < ENOUGH_ANSWERS:
        text = f"They rest on {counted(audit.answers, noun)}. Aim for {ENOUGH_ANSWERS} or more."
        notes.append(Note(text, "warning", "These figures are rough."))
    if audit.unused:
        notes.append(Note(f"Left out: {counted(audit.unused, noun)} that this run does not have."))
    if audit.from_smaller_corpus:
        text = (
            f"The {counted(audit.from_smaller_corpus, noun)} from before that cannot speak for the new rows. "
            "Further answers are drawn from all of it."
        )
        notes.append(Note(text, "warning", "The corpus has grown."))
    return notes
