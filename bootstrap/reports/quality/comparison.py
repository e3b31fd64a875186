"""Runs against the first of them."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from bootstrap.core.text import counted
from bootstrap.evaluation.comparison import Comparison, Contrast, Difference
from bootstrap.evaluation.metrics import LOWER_IS_BETTER, METRICS, Figure
from bootstrap.reports.document import Block, Cell, Document, Note, Section, Table, signed
from bootstrap.reports.quality.parts import METRIC_TITLES, READING, metrics_table, profile_table
from bootstrap.reports.terminal import UNDEFINED, number

LISTED = 20


def _setting(value: Any) -> str:
    """A run's term lists are among its settings, and may be very long."""
    if isinstance(value, list) and len(value) > LISTED:
        return f"{_setting(value[:3])} and {len(value) - 3:,} more"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def describe_comparison(found: Comparison) -> Document:
    names = [f"Run {run}" for run in found.runs]

    def differing(title: str, first: str, rows: Sequence[Difference], show: Callable[[Any], str]) -> Block:
        cells = [[row.name, *(UNDEFINED if v is None else show(v) for v in row.values)] for row in rows]
        table = Table(title, [first, *names], cells, text_columns=range(len(names) + 1), brief=20)
        return table if rows else Note("the same.", lead=f"{title}:")

    differences = [
        differing(
            "Settings",
            "Setting",
            found.settings,
            _setting,
        ),
        differing("Inputs", "Fingerprint of", found.inputs, lambda v: v[:8]),
        differing("Functions", "Votes of", found.functions, number),
    ]
    for side, title in {
        "training": "Training labels",
        "holdout": "Holdout labels",
        "predicted": "Predicted labels",
    }.items():
        columns = {name: getattr(profile, side) for name, profile in zip(names, found.profiles, strict=True)}
        same = len(set(columns.values())) == 1
        differences.append(
            Note("the same counts.", lead=f"{title}:") if same else profile_table(title, columns)
        )
    sections = [
        Section("Quality", _quality(found, names)),
        Section("What differs", differences),
        Section("Changed labels", [_label_changes(found.runs[0], contrast) for contrast in found.contrasts]),
    ]
    title = f"{found.task}, runs {', '.join(map(str, found.runs))}"
    return Document(title, f"Each is set against run {found.runs[0]}.", sections)


def _quality(found: Comparison, names: Sequence[str]) -> list[Block]:
    if not any(found.metrics):
        return [Note("Which run is better cannot be told without them.", "warning", "No holdout labels.")]
    blocks: list[Block] = [
        metrics_table("Each on its own holdout", "", zip(names, found.metrics, strict=True), READING)
    ]
    for contrast in found.contrasts:
        if not contrast.same_holdout:
            common = counted(contrast.paired_rows, "labelled row")
            text = f"Runs {found.runs[0]} and {contrast.run} share {common}; only those can be paired."
            blocks.append(Note(text, "warning", "The holdouts differ."))
    if paired := {f"Run {c.run}": c.differences for c in found.contrasts if c.differences}:
        rows = [
            [Cell(METRIC_TITLES[name]), *(_gain(name, gaps[name]) for gaps in paired.values())]
            for name in METRICS
        ]
        caption = "With paired 95% intervals. Better and worse mark those that leave out 0."
        blocks.append(Table(f"Difference from run {found.runs[0]}", ["", *paired], rows, caption))
    return blocks


def _gain(metric: str, gap: Figure) -> Cell:
    if gap.value is None or gap.interval is None:
        return Cell(UNDEFINED)
    low, high = gap.interval
    detail = f"({signed(low, 3)} to {signed(high, 3)})", f"n={gap.count:,}"
    if low <= 0 <= high:
        return Cell(signed(gap.value, 3), detail)
    better = (gap.value < 0) == (metric in LOWER_IS_BETTER)
    return Cell(
        f"{'better' if better else 'worse'} {signed(gap.value, 3)}", detail, "good" if better else "bad"
    )


def _label_changes(first: int, contrast: Contrast) -> Block:
    changed = sum(change.rows for change in contrast.label_changes)
    title = (
        f"Run {contrast.run} labels {changed:,} of {counted(contrast.shared_rows, 'shared row')} differently"
    )
    rows = [[change.before, change.after, number(change.rows)] for change in contrast.label_changes]
    return (
        Table(title, [f"Run {first}", f"Run {contrast.run}", "Rows"], rows, text_columns=(0, 1), brief=10)
        if rows
        else Note(f"{title}.")
    )
