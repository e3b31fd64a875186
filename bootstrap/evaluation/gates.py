"""Conditions on a report's figures, such as ``f1>=0.7`` or ``batch.f1.drop<=0.05``."""

import operator
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from bootstrap.core.errors import InputError, suggest
from bootstrap.evaluation.metrics import LOWER_IS_BETTER, METRICS, Metrics, Record

BATCH = "batch."
SHIFTS = ("coverage_shift", "class_shift", "probability_shift", "vocabulary_shift")
NAMES = (
    *METRICS,
    *(f"{metric}.drop_since_last" for metric in METRICS),
    *(f"{BATCH}{metric}{change}" for metric in METRICS for change in ("", ".drop", ".drop_since_last")),
    *(BATCH + name for name in (*SHIFTS, "drift")),
)
_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_GATE = re.compile(r"\s*([\w.]+)\s*(>=|<=|>|<)\s*(-?(?:\d+\.?\d*|\.\d+))\s*(%?)\s*")

Figures = Mapping[str, float | None]
"""What gates can name, such as ``f1`` and ``batch.drift``. None is undefined."""


class Gate(NamedTuple):
    text: str
    figure: str
    change: str
    """Empty, ``drop`` or ``drop_since_last``."""
    comparison: str
    limit: float


class Verdict(Record):
    gate: str
    passed: bool | None
    """None where the gate could not be judged."""
    value: float | None = None
    reason: str | None = None
    """Why it could not be judged."""
    first: bool = False
    """It lacks only an earlier report, and this one will serve the next."""


def parse_gates(texts: Iterable[str]) -> list[Gate]:
    return [_parse(text) for text in dict.fromkeys(texts)]


def _parse(text: str) -> Gate:
    if not (match := _GATE.fullmatch(text.replace("≥", ">=").replace("≤", "<="))):
        raise InputError(
            f"The gate {text!r} is not a figure, one of >= <= > <, and a number. "
            'Write it like "f1>=0.7" or "batch.f1.drop<=0.05", in quotes in a shell.'
        )
    name, comparison, limit = match[1].lower(), match[2], float(match[3]) / (100 if match[4] else 1)
    if name not in NAMES:
        raise InputError(f"The gate {text!r} names no known figure. {suggest(name, NAMES)}")
    if abs(limit) > 1:
        raise InputError(f"The gate {text!r} has a limit past 1. Figures run from 0 to 1: write 0.7 for 70%.")
    figure, dropped, since = name.partition(".drop")
    return Gate(text.strip(), figure, dropped[1:] + since, comparison, limit)


def figures_of(metrics: Metrics | None, prefix: str = "") -> dict[str, float | None]:
    """Nothing where there were no labels."""
    return {prefix + name: metrics[name].value for name in METRICS} if metrics else {}


def judge(gates: Sequence[Gate], figures: Figures, last: Figures | None = None) -> list[Verdict]:
    """``last`` holds the figures of earlier reports."""
    return [_judge(gate, figures, last or {}) for gate in gates]


def judge_run(gates: Sequence[Gate], final: Metrics | None) -> list[Verdict]:
    """Judge the gates on the holdout's own figures; those on batches and changes wait for a report."""
    return judge([gate for gate in gates if gate.figure in METRICS and not gate.change], figures_of(final))


def all_passed(verdicts: Iterable[Verdict]) -> bool:
    """A run has not passed a gate that could not be judged."""
    return all(verdict.passed for verdict in verdicts)


def require_judged(verdicts: Sequence[Verdict]) -> None:
    """Gates that all go unjudged would let any fall in quality through."""
    if verdicts and all(verdict.passed is None and not verdict.first for verdict in verdicts):
        reasons = "; ".join(f"{verdict.gate}: {verdict.reason}" for verdict in verdicts)
        raise InputError(
            f"No gate could be judged ({reasons}). Give labels, "
            'or judge a batch without them: --on FILE --gate "batch.drift<=0.05".'
        )


def _judge(gate: Gate, figures: Figures, last: Figures) -> Verdict:
    metric, value = gate.figure.removeprefix(BATCH), figures.get(gate.figure)
    if value is None:
        return Verdict(gate=gate.text, passed=None, reason=_why_missing(gate, figures))
    if gate.change:
        before = figures.get(metric) if gate.change == "drop" else last.get(gate.figure)
        if before is None and gate.change == "drop":
            return Verdict(gate=gate.text, passed=None, reason=f"the run's holdout gives no {metric}")
        if before is None:
            return Verdict(gate=gate.text, passed=None, reason="no earlier report has it", first=True)
        value = value - before if metric in LOWER_IS_BETTER else before - value
    # Rounding keeps a drop from 0.8 to 0.7 within a limit of 0.1.
    return Verdict(
        gate=gate.text, value=value, passed=_COMPARISONS[gate.comparison](round(value, 9), gate.limit)
    )


def _why_missing(gate: Gate, figures: Figures) -> str:
    if gate.figure in figures:
        return f"{gate.figure} is undefined"
    if not gate.figure.startswith(BATCH):
        return "the run has no holdout labels"
    return "the batch has no labels" if f"{BATCH}drift" in figures else "no batch was given"
