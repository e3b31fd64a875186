"""Gives a Snorkel function the row that it expects, and names its integer votes."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from types import SimpleNamespace
from typing import Any

import bootstrap

ABSTAIN = -1


class DataPoint(SimpleNamespace):
    """Reads like a pandas row, and survives the pickling and hashing that Snorkel's preprocessors do."""

    def __getitem__(self, column: str) -> Any:
        return vars(self)[column]

    def __setitem__(self, column: str, value: object) -> None:
        vars(self)[column] = value

    def __contains__(self, column: str) -> bool:
        return column in vars(self)

    def __getattr__(self, column: str) -> Any:
        raise AttributeError(f"The row has no column {column!r}. Its columns are: {', '.join(vars(self))}.")

    def get(self, column: str, default: object = None) -> Any:
        return vars(self).get(column, default)


def data_point(x: bootstrap.Candidate, text_column: str) -> DataPoint:
    fields: dict[str, Any] = {"id": x.id, "text": x.text, text_column: x.text, "doc_id": x.doc_id}
    if x.e1 and x.e2:
        fields |= {"e1": [x.e1.start, x.e1.end], "e2": [x.e2.start, x.e2.end]}
        fields |= {"e1_text": x.e1.text, "e2_text": x.e2.text, "e1_type": x.e1.type, "e2_type": x.e2.type}
        fields |= {"before": x.before, "between": x.between, "after": x.after}
    point = DataPoint()
    vars(point).update(fields, **{str(name): value for name, value in x.columns.items()})
    return point


@dataclass(frozen=True)
class Voter:
    function: Any
    labels: Mapping[int, str]
    text_column: str

    def __call__(self, x: bootstrap.Candidate) -> str | None:
        vote = self.function(data_point(x, self.text_column))
        number = int(vote) if isinstance(vote, Integral) and not isinstance(vote, bool) else None
        if number == ABSTAIN:
            return None
        if number is None or number not in self.labels:
            raise bootstrap.InputError(
                f"it returned {vote!r} on row {x.id!r}. Its votes are {describe(self.labels)}. "
                "State others in plugin.snorkel.votes."
            )
        return self.labels[number]


def adapt(function: Any, task: bootstrap.Task, stated: Mapping[int, str] | None) -> object:
    labels = stated if stated is not None else _usual_labels(task)
    for number, label in labels.items():
        task.classes.parse(label, where=f"plugin.snorkel.votes.{number}", open_direction=True)
    voter = Voter(function, labels, task.corpus.text_column)
    return bootstrap.labeling_function(
        voter, name=function.name, note=f"Snorkel's votes: {describe(labels)}."
    )


def describe(labels: Mapping[int, str]) -> str:
    return ", ".join(["-1 abstains", *(f"{number} is {labels[number]}" for number in sorted(labels))])


def _usual_labels(task: bootstrap.Task) -> dict[int, str]:
    if task.kind == "text":
        return dict(enumerate(task.labels))
    if len(task.labels) == 1:
        return {0: "none", 1: task.labels[0]}
    example = ", ".join(f'{number} = "{label}"' for number, label in enumerate(["none", *task.labels]))
    raise bootstrap.InputError(
        "with several relations, say what each integer vote means. "
        f"Under [plugin.snorkel], write something like votes = {{ {example} }}."
    )
