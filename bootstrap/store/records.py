"""The plain values that the store takes and gives."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, NamedTuple

State = Literal["running", "finished", "failed", "cancelled", "interrupted"]
Queue = Literal["improve", "audit"]


@dataclass(frozen=True)
class RunRecord:
    """A run as listed. ``interrupted`` covers Ctrl-C and a process that died."""

    id: int
    task: str
    state: State
    sweep: bool
    current: bool
    pinned: bool
    started_at: datetime
    ended_at: datetime | None
    candidates: int | None
    step: str | None
    """What a running run is doing; ``done`` of ``total`` say how far it is."""
    done: int | None
    total: int | None
    stop_reason: str | None
    stop_message: str | None
    error: str | None
    passed: bool | None
    """Whether it passed the task's gates; None until it has finished."""
    gates: list[dict[str, Any]] | None
    iteration: int | None
    """The last one stored. The fields below are of that iteration."""
    accepted: int | None
    f1: float | None
    unreliable: str | None

    @property
    def resumable(self) -> bool:
        return self.state not in ("running", "finished") and not self.sweep


@dataclass(frozen=True)
class RunDetails:
    """What reading the inputs found."""

    notes: list[str] = field(default_factory=list)
    skipped: dict[str, int] = field(default_factory=dict)
    """For each function, the rows on which it raised and was skipped."""
    fixed_functions: list[str] = field(default_factory=list)
    """Those that voted once, as against anew in each iteration."""
    reading_plugins: list[str] = field(default_factory=list)
    """Those that provide a reader or a candidate finder, which `predict` loads too."""
    input_paths: list[str] = field(default_factory=list)


class StoredPromotion(NamedTuple):
    iteration: int
    row: int
    candidate_id: str
    label: str
    probability: float
    reason: str
    parent_row: int | None


class Weight(NamedTuple):
    """A row of the `weights` view. ``cardinality`` is the class that the weight is for, if only one."""

    id: int
    kind: Literal["given", "function", "pattern", "word"]
    isfixed: bool
    initvalue: float
    cardinality: str | None
    description: str
    weight: float


@dataclass(frozen=True)
class ReviewLabel:
    """An answer from a review queue. It holds its text and spans, so that it outlasts the corpus."""

    candidate_id: str
    queue: Queue
    label: str
    text: str
    spans: list[list[int]] | None = None
    """The two mentions' ``[start, end]``."""
    weight: float | None = None
    """How many corpus rows an audited row stands for."""
    details: dict[str, Any] | None = None
    made_at: datetime | None = None
