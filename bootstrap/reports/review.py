"""A review queue's questions and standing, on the terminal and in the words that the page shares."""

from collections.abc import Iterator

from rich.padding import Padding
from rich.text import Text

from bootstrap.core.text import counted
from bootstrap.reports.audit import audit_blocks
from bootstrap.reports.document import Document, Section, figure
from bootstrap.reports.rich_text import print_document
from bootstrap.reports.terminal import console, printable, safe, say
from bootstrap.runs.authoring.examples import Example
from bootstrap.runs.review.answers import QueueName
from bootstrap.runs.review.questions import QUIT, SKIP, UNDO
from bootstrap.runs.review.queues import Standing

TITLES: dict[QueueName, str] = {"improve": "Improve", "audit": "Audit", "audit-facts": "Audit facts"}
PURPOSES: dict[QueueName, str] = {
    "improve": "These rows would teach the model most. The next run trains on your answers.",
    "audit": "A random sample that measures the run. Nothing trains on it, and you can stop at any point.",
    "audit-facts": "A random sample of new pairs. Give the relation that any of the sentences states.",
}
EXHAUSTED = (
    "This queue has no row left. Improve and Audit never share a document or text, "
    "so each can ask about only its part of the corpus."
)
_STYLES = {"e1": "bold cyan", "e2": "bold magenta"}


def pieces(row: Example) -> Iterator[tuple[str, str | None]]:
    """The whole text in parts, each with ``e1``, ``e2`` or None."""
    done = 0
    for (start, end), side in sorted(zip(row.spans, _STYLES, strict=False)):
        yield row.text[done:start], None
        yield row.text[start:end], side
        done = end
    yield row.text[done:], None


def show_question(task: str, standing: Standing, remark: str) -> None:
    asked = standing.questions[0]
    if console.is_terminal:
        console.clear()
    say(_title(task, standing), "bold")
    say(PURPOSES[standing.queue], "dim")
    console.print()
    for row in asked.texts:
        parts = [(f"[{text}]", _STYLES[side]) if side else (text, "") for text, side in pieces(row)]
        line = Text.assemble(*((printable(text), style) for text, style in parts))
        console.print(Padding(line, (0, 2, 1, 2), expand=False))
    for choice in asked.choices:
        console.print(Text.assemble("  ", (choice.key or " ", "bold"), "  ", safe(choice.reading)))
    keys = {SKIP: "skip"} if standing.queue == "improve" else {}
    keys |= {} if all(choice.key for choice in asked.choices) else {"/": "type a label"}
    keys |= {UNDO: "undo", QUIT: "quit"}
    console.print()
    console.print(Text.assemble(*(part for key in keys for part in ((f"  {key}", "bold"), f" {keys[key]} "))))
    console.print()
    for aside in filter(None, (asked.reason, _measured(standing), remark)):
        console.print(safe(aside, "dim"))


def show_standing(task: str, standing: Standing) -> None:
    ending = "" if standing.questions else f"{EXHAUSTED} "
    if standing.queue == "improve":
        ending += "`bootstrap run` trains on the answers."
    else:
        ending += "`bootstrap report` shows what the answers measure, for this run and later ones."
    blocks = audit_blocks([standing.audit] if standing.audit else [])
    print_document(Document(_title(task, standing), ending, [Section("Measured", blocks)]))


def _title(task: str, standing: Standing) -> str:
    return f"{TITLES[standing.queue]}: {task}, run {standing.run}, {counted(standing.answers, 'answer')}"


def _measured(standing: Standing) -> str | None:
    if not (audit := standing.audit):
        return None
    cells = {"precision": figure(audit.precision), "recall": figure(audit.recall)}
    parts = (f"{name} {c.text}" + (f" ({c.detail[0]})" if c.detail else "") for name, c in cells.items())
    return f"So far: {', '.join(parts)}."
