"""What the authors' commands print."""

import json
import re

from rich.text import Text

from bootstrap.core.text import counted
from bootstrap.evaluation.metrics import Figure
from bootstrap.reports.document import Cell, Table, figure, share, signed
from bootstrap.reports.rich_text import rich_table
from bootstrap.reports.terminal import console, filled, heading, number, printable, safe, say
from bootstrap.runs.authoring.analysing import Analysis
from bootstrap.runs.authoring.examples import Example, Examples
from bootstrap.runs.authoring.explaining import Explanation
from bootstrap.runs.authoring.mistakes import Mistakes
from bootstrap.runs.authoring.suggesting import Suggestions
from bootstrap.runs.authoring.trying import Trial

_CONTEXT = 120
_MOST_GROUPS = 20
_LISTS = {
    "false_positives": "False positives",
    "false_negatives": "False negatives",
    "wrong_class": "Wrong class",
    "undecided": "Undecided",
}


def highlighted(row: Example) -> Text:
    """The text with its mentions in brackets, which survive a pipe, and in colour."""

    def plain(text: str) -> str:
        return printable(re.sub(r"\s+", " ", text))

    line, done = Text(), max(row.spans[0][0] - _CONTEXT, 0) if row.spans else 0
    line.append("…" if done else "")
    for (start, end), style in zip(row.spans, ("bold cyan", "bold magenta"), strict=False):
        line.append(plain(row.text[done:start]))
        line.append(f"[{plain(row.text[max(start, done) : end])}]", style)
        done = max(done, end)
    end = done + (_CONTEXT if row.spans else 3 * _CONTEXT)
    return line.append(plain(row.text[done:end]) + ("…" if end < len(row.text) else ""))


def _show_row(row: Example, *remarks: str) -> None:
    facts = [row.label or "no vote"]
    facts += [] if row.probability is None else [f"p={number(row.probability)}"]
    facts += [f"gold: {row.gold}"] if row.gold else []
    lines = [Text("  ").join([safe(row.id, "bold"), safe("  ".join(facts))]), Text("  ") + highlighted(row)]
    for line in (*lines, *(safe(f"  {remark}", "dim") for remark in remarks)):
        console.print(line, soft_wrap=True)


def _show_examples(title: str, examples: Examples) -> None:
    if examples.total:
        shown = f" (the first {len(examples.shown)}; --limit shows more)"
        heading(f"{title}: {examples.total:,}{shown if len(examples.shown) < examples.total else ''}")
    for row in examples.shown:
        votes = ", ".join(f"{name}: {label}" for name, label in row.votes.items())
        _show_row(row, *([f"votes: {votes}"] if votes else []))


def _in_words(shown: Figure) -> str:
    cell = figure(shown)
    return f"{cell.text} ({', '.join(reversed(cell.detail))})" if cell.detail else "undefined"


def _say_notes(notes: tuple[str, ...]) -> None:
    for note in notes:
        say(note, "dim")


def show_trial(trial: Trial) -> None:
    row = trial.function
    say(f"{row.name} votes on {row.votes:,} of {counted(trial.rows, 'row')} ({share(row.coverage)}).", "bold")
    if trial.labelled:
        figures = f"precision {_in_words(row.precision)}, recall {_in_words(row.recall)}"
        say(f"On {counted(trial.labelled, 'row')} of {trial.gold}: {figures}.")
    else:
        say(f"There is no {trial.gold} to judge it by, so read the rows that it hits.")
    _say_notes(trial.notes)
    for title, examples in (("Hits", trial.hits), ("Wrong", trial.wrong), ("Missed", trial.missed)):
        _show_examples(title, examples)


def show_analysis(analysis: Analysis) -> None:
    of_run = "" if analysis.run is None else f"Run {analysis.run}: "
    functions, rows = counted(len(analysis.functions), "function"), counted(analysis.rows, "row")
    say(f"{of_run}{functions}, with a vote on {analysis.covered:,} of {rows}.", "bold")
    if analysis.functions:
        console.print(rich_table(_function_table(analysis)))
    for copies in sorted({tuple(sorted((f.name, *f.copies))) for f in analysis.functions if f.copies}):
        say(f"These cast the same votes, and count as one: {', '.join(copies)}.", "yellow")
    if ablation := analysis.ablation:
        changes = [
            (name, signed(change.value), " to ".join(map(signed, change.interval or ())))
            for name, change in ablation.changes.items()
        ]
        caption = (
            f"With all of them, F1 is {_in_words(ablation.f1)} on the {analysis.gold}, which these fits did "
            "not see. A function helps where the change is negative."
        )
        console.print()
        console.print(rich_table(Table("", ["Without", "Change in F1", "95% interval"], changes)))
        say(caption, "dim")
    _say_notes(analysis.notes)


def _function_table(analysis: Analysis) -> Table:
    headers = ["Function", "Coverage", "Overlaps", "Conflicts", "Learned\naccuracy"]
    rows: list[list[Cell | str]] = [
        [
            f.name,
            Cell(share(f.coverage), (number(f.votes),)),
            share(f.overlaps),
            share(f.conflicts),
            number(f.learned_accuracy),
            *([figure(f.precision), figure(f.recall)] if analysis.labelled else []),
        ]
        for f in analysis.functions
    ]
    caption = "Learned accuracy is the label model's estimate from the votes alone. Precision and recall "
    if not analysis.labelled:
        return Table("", headers, rows, caption + f"need {analysis.gold}.")
    caption += f"are measured on {counted(analysis.labelled, 'row')} of {analysis.gold}, with 95% intervals."
    return Table("", [*headers, "Precision", "Recall"], rows, caption)


def show_suggestions(suggestions: Suggestions) -> None:
    """All of the output is TOML, so it can be appended to a task file."""
    unreached = counted(suggestions.unreached, "accepted or gold row")
    lines = [f"# Run {suggestions.run}: no function reaches {unreached}."]
    if suggestions.rules:
        lines.append("# These rules were mined from them. Read their hits with `bootstrap functions try`.")
    elif suggestions.unreached:
        lines.append("# They share no phrase that is precise enough for a rule.")
    for rule in suggestions.rules:
        gold = (
            f"; right on {rule.precision.hits} of {rule.precision.count} gold" if rule.precision.count else ""
        )
        agreement = share(rule.agreement.value)
        lines += [
            "",
            f"# {counted(rule.votes, 'hit')}, {rule.new:,} new; {agreement} agree with the run{gold}",
        ]
        fields = rule.model_dump(include={"name", "label", "keywords", "on"})
        lines += ["[[rules]]", *(f"{key} = {json.dumps(v, ensure_ascii=False)}" for key, v in fields.items())]
    for line in lines:
        console.print(safe(line, "dim" if line.startswith("#") else ""), soft_wrap=True)


def show_mistakes(found: Mistakes) -> None:
    total = sum(examples.total for examples in found.lists.values())
    if "undecided" in found.lists:
        say(f"Run {found.run} leaves {total:,} of {counted(found.rows, 'row')} in that range.", "bold")
    else:
        who, where = (
            (f"In run {found.run}, {found.function}", " that it votes on")
            if found.function
            else (f"Run {found.run}", "")
        )
        say(f"{who} is wrong on {total:,} of {counted(found.rows, 'row')} of {found.gold}{where}.", "bold")
    if found.groups:
        rows = [(name or "(empty)", g.hits, g.count, share(g.value)) for name, g in found.groups.items()]
        console.print(filled([str(found.by).lstrip(">"), ">Listed", ">Rows", ">Share"], rows[:_MOST_GROUPS]))
        if len(rows) > _MOST_GROUPS:
            say(f"--json has the other {len(rows) - _MOST_GROUPS:,}.", "dim")
    for kind, examples in found.lists.items():
        _show_examples(_LISTS[kind], examples)


def explanation_tables(explanation: Explanation) -> list[Table]:
    stages = explanation.label_model, explanation.final_model, explanation.probabilities
    classes = [(name, *(number(stage[name]) for stage in stages)) for name in explanation.probabilities]
    votes = [(vote.function, vote.label, number(vote.weight)) for vote in explanation.votes]
    amounts = [(each.feature, f"{each.amount:+.3f}") for each in explanation.features]
    tables = [
        Table("", ["Class", "Label model", "Final model", "Result"], classes),
        Table("Votes", ["Function", "Vote", "Weight (log odds)"], votes, text_columns=(0, 1)),
        Table(f"Features for and against {explanation.towards}", ["Feature", "Amount"], amounts),
    ]
    return [table for table in tables if table.rows]


def show_explanation(explanation: Explanation) -> None:
    _show_row(explanation.row, f"run {explanation.run}; source: {explanation.source}")
    console.print()
    for table in explanation_tables(explanation):
        if table.title:
            heading(table.title)
        console.print(rich_table(table))
    if not explanation.votes:
        heading("No function votes on it.")
    heading("How it was accepted" if explanation.chain else "It is not in the accepted set.")
    for link in explanation.chain:
        when = "" if link.iteration is None else f"promoted in iteration {link.iteration}: "
        _show_row(link.row, when + link.reason)
