"""What the API takes and gives. No field names a file, a plugin, a setting or a query."""

from dataclasses import dataclass, field
from typing import Annotated, Any

from fastapi import Query
from pydantic import BaseModel, ConfigDict, Field

from bootstrap.service import limits
from bootstrap.store.records import RunRecord

RunQuery = Annotated[int | None, Query(ge=1, description="A finished run's id. By default the current run.")]
Words = Annotated[str, Field(max_length=200)]
InputRow = Annotated[
    dict[str, Any] | str,
    Field(description="A text, or a row as the corpus has them.", examples=[{"text": "Rain caused floods."}]),
]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class PredictBody(Body):
    rows: list[InputRow] = Field(max_length=limits.ROWS)
    cutoff: float | None = Field(None, ge=0, le=1)
    """Label a relation from this probability up, not from the run's own cut-off."""


class BatchBody(Body):
    rows: list[InputRow] = Field(min_length=1, max_length=limits.BATCH_ROWS)
    label_column: Words | None = None
    """The rows' column of labels. By default `gold.column`, or `label`."""
    gates: list[Words] = Field(default_factory=list, max_length=50, examples=[["batch.drift<=0.05"]])


class StartBody(Body):
    resume: bool = False
    """Continue the last run, if it was stopped."""


class AnswersBody(Body):
    labels: dict[str, Words] = Field(max_length=limits.QUESTIONS)
    """A label for each question's id."""


class LabelRows(Body):
    labels: list[dict[str, Any]] = Field(max_length=limits.BATCH_ROWS)
    """Rows as `bootstrap review --export` writes them."""


class Imported(BaseModel):
    added: int
    changed: int
    unchanged: int
    blank: int


class Problem(BaseModel):
    detail: str


class Health(BaseModel):
    status: str = "ok"


class TaskInfo(BaseModel):
    name: str
    kind: str
    classes: tuple[str, ...]
    current_run: int | None
    waiting: bool = Field(description="Whether a run waits for the one under way.")
    problem: str | None = Field(description="Why the run that waited could not start.")


@dataclass(frozen=True)
class RunInfo(RunRecord):
    resumable: bool = field(default=False)

    @classmethod
    def of(cls, record: RunRecord) -> "RunInfo":
        return cls(**vars(record), resumable=record.resumable)


class Started(BaseModel):
    run: int | None = Field(description="Null while it waits for the run under way.")


class Prediction(BaseModel):
    """A line of `bootstrap predict`. A relation's also has `head`, `tail`, `e1` and `e2`."""

    model_config = ConfigDict(extra="allow")
    id: str
    label: str
    probability: float
    text: str
    probabilities: dict[str, float]


class Predictions(BaseModel):
    run: int
    predictions: list[Prediction]
    notes: list[str]


class Fact(BaseModel):
    """A line of `bootstrap export --facts`."""

    model_config = ConfigDict(extra="allow")
    head: str
    tail: str
    label: str
    probability: float
    new: bool
    evidence: list[dict[str, Any]]


class Facts(BaseModel):
    run: int
    total: int
    facts: list[Fact]
