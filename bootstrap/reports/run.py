"""What `run` shows: its inputs, a table that grows by iteration, what it found, and what to try next."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import islice
from typing import Any

import numpy as np
from rich.console import Group
from rich.padding import Padding
from rich.text import Text

from bootstrap.core.text import counted
from bootstrap.evaluation.summary import IterationSummary
from bootstrap.reports.iterations import describe_iterations
from bootstrap.reports.outputs import warn_if_unreliable
from bootstrap.reports.progress import ProgressBar
from bootstrap.reports.rich_text import rich_table
from bootstrap.reports.terminal import console, filled, heading, percent, safe, say
from bootstrap.runs.exporting import label_corpus
from bootstrap.runs.facts import ranked_facts
from bootstrap.runs.preparing import RunInputs
from bootstrap.runs.recording import Observer
from bootstrap.store.stored_run import StoredRun

TOP = 8


class RunView(Observer):
    def __init__(self, bar: ProgressBar, verbose: bool = False) -> None:
        self._bar, self._verbose = bar, verbose
        self._summaries: list[IterationSummary] = []

    def progress(self, step: str, done: int, total: int | None) -> None:
        self._bar(step, done, total)

    def inputs(self, inputs: RunInputs) -> None:
        loaded, functions = inputs.loaded, inputs.cast.votes.functions
        training, held = int((inputs.dataset.gold >= 0).sum()), len(inputs.holdout.rows)
        gold = f"{counted(training, 'gold label')} to train on, {held:,} held out"
        size = counted(len(inputs.dataset), "candidate")
        say(f"{inputs.task.name}: {size}, {gold if training or held else 'no gold'}.", "bold")
        seed_lines = loaded.seed_report.lines(sentences=self._verbose)
        for line in seed_lines[:1]:
            say(line)
        if loaded.found_candidates and loaded.seed_report.matched and not self._verbose:
            for seed in loaded.seed_report.found[:TOP]:
                match = safe(f"  {seed.seed} ({seed.candidates:,}): ") + safe(seed.sentences[0], "dim")
                console.print(match, no_wrap=True, overflow="ellipsis")
            say("  --verbose shows more of the seeds' sentences.", "dim")
        for line in seed_lines[1:]:
            say(line)
        if functions:
            voted = np.count_nonzero(np.bincount(inputs.cast.votes.matrix.indices, minlength=1))
            share = percent(voted / len(inputs.dataset))
            say(f"{counted(len(functions), 'labeling function')}: {share} of the candidates get a vote.")
        for line in (*loaded.notes, *inputs.cast.notes):
            say(line)

    def started(self, run_id: int, resumed: bool) -> None:
        if resumed:
            say(f"Resuming run {run_id}.")

    def iteration(self, summary: IterationSummary) -> None:
        self._summaries.append(summary)
        self._bar.above = Padding(rich_table(describe_iterations(self._summaries)), (1, 0), expand=False)


def show_run(
    run: StoredRun, command_tail: Sequence[str], was_current: int | None, current: int | None
) -> None:
    """``command_tail`` is what names this task and store on the command line."""
    console.print()
    console.print(rich_table(describe_iterations(run.summaries)))
    console.print()
    if run.stop.message != run.record.unreliable:
        say(run.stop.message)
    for name, count in run.details.skipped.items():
        say(f"The function {name} failed on {counted(count, 'row')}, which it skipped.", "yellow")
    if conflicts := run.summaries[-1].conflicts:
        say(f"{counted(conflicts, 'row')} given as none would otherwise have been promoted.", "yellow")
    warn_if_unreliable(run)
    for found in (_label_table(run), _fact_table(run), _pattern_table(run)):
        if found:
            console.print()
            console.print(found)
    console.print()
    _show_standing(run, was_current, current)
    heading("Next")
    tail = [*command_tail, *([] if run.id == current else ["--run", str(run.id)])]
    for purpose, command, options in _next_steps(run):
        say(f"  {purpose}:", "dim")
        console.print(safe(f"    bootstrap {command} {shlex.join(tail)} {options}".rstrip()), soft_wrap=True)


def describe_run(run: StoredRun) -> dict[str, Any]:
    """What `run --json` prints."""
    details = {"notes": run.details.notes, "skipped": run.details.skipped}
    return asdict(run.record) | details | {"cutoff": run.summaries[-1].cutoff, "iterations": run.summaries}


def _label_table(run: StoredRun) -> Group:
    labels, sources, _ = label_corpus(run)
    rows = []
    for at, name in enumerate(run.classes.names):
        model, promoted, seed, gold = np.bincount(sources[labels == at], minlength=4).tolist()
        count = model + promoted + seed + gold
        rows.append((name, count, percent(count / len(labels), 1), seed + gold, promoted))
    cutoff = run.summaries[-1].cutoff
    title = "Labels" if cutoff is None else f"Labels, at the cut-off {cutoff:.2f}"
    return filled(("Class", ">Rows", ">Share", ">Given", ">Promoted"), rows, title)


def _fact_table(run: StoredRun) -> Group | None:
    if run.classes.kind != "relation":
        return None
    facts = list(islice((fact for fact in ranked_facts(run) if fact["new"]), TOP))
    fields = {"Head": "head", "Relation": "label", "Tail": "tail"}
    if len(run.classes.labels) == 1:
        del fields["Relation"]
    columns: dict[str, list[Any]] = {
        name: [safe(f[key], limit=18) for f in facts] for name, key in fields.items()
    }
    if not run.record.unreliable:  # Else only their order means something. And an estimate is never sure.
        columns[">p"] = [">0.99" if fact["probability"] > 0.99 else fact["probability"] for fact in facts]
    columns["Evidence"] = [_excerpt(fact["evidence"]) for fact in facts]
    return filled(columns, zip(*columns.values(), strict=True), "Top new facts") if facts else None


def _excerpt(evidence: Sequence[dict[str, Any]]) -> Text:
    """From the first mention to the second, in the shortest of the best sentences."""
    shown = min(evidence[:3], key=lambda item: item["e2"][1] - item["e1"][0])
    text, (start, first_end), (second_start, end) = shown["text"], shown["e1"], shown["e2"]
    between = text[first_end:second_start]
    if len(between) > 60:
        between = f"{between[:35].rpartition(' ')[0]} … {between[-20:].partition(' ')[2]}"
    first, second = safe(text[start:first_end], limit=30), safe(text[second_start:end], limit=30)
    return Text.assemble(first, safe(between, "dim"), second)


def _pattern_table(run: StoredRun) -> Group | None:
    patterns = sorted(run.iteration.patterns, key=lambda pattern: (-pattern.support, pattern.text))[:TOP]
    rows = ((safe(text, limit=60), label, support, matches) for text, label, support, matches in patterns)
    return (
        filled(("Pattern", "Class", ">Accepted", ">Matches"), rows, "Learned patterns") if patterns else None
    )


def _show_standing(run: StoredRun, was_current: int | None, current: int | None) -> None:
    for verdict in run.verdicts:
        if verdict.passed is None:
            say(f"The gate {verdict.gate} cannot be judged: {verdict.reason}.", "red")
        else:
            outcome, style = ("passed", "green") if verdict.passed else ("failed", "red")
            say(f"The gate {verdict.gate} {outcome}, at {verdict.value:.3f}.", style)
    if run.id == current:
        instead = f", in place of run {was_current}" if was_current else ""
        say(f"Run {run.id} is now the current run of {run.task.name}{instead}.", "bold")
    elif current is None:
        say(
            f"Run {run.id} is stored. {run.task.name} has no current run until one passes its gates.",
            "bold",
        )
    else:
        say(f"Run {run.id} is stored, and run {current} stays the current one.", "bold")


def _next_steps(run: StoredRun) -> Iterator[tuple[str, str, str]]:
    """A purpose, a command and its options."""
    if run.classes.kind == "relation":
        yield "Save the facts, with their evidence", "export", "--facts --out facts.csv"
    else:
        yield "Save the labels", "export", "--out labels.csv"
    if len(run.holdout.rows):
        yield "See how far to trust this run", "report", ""
    elif run.task.kind == "relation" and run.candidates[0].doc_id:
        yield "Label a random sample, to measure how many facts are right", "review", "--queue audit-facts"
    else:
        yield "Label a random sample, to measure precision and recall", "review", "--queue audit"
    if run.record.unreliable or run.stop.reason in ("harm", "no_signal"):
        yield "Find out what holds the run back", "diagnose", ""
    else:
        yield "Label the rows that would teach it most", "review", ""
