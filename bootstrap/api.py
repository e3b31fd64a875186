"""`bootstrap.run` and `bootstrap.open_run`: the commands' work from Python, with DataFrames in and out."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from functools import cached_property
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

from bootstrap.core.errors import InputError
from bootstrap.core.iteration import Pattern
from bootstrap.core.settings.task import Task
from bootstrap.core.task_file import dotted, load_task, make_task
from bootstrap.core.text import fold
from bootstrap.core.votes import Votes
from bootstrap.reports.progress import progress_bars
from bootstrap.reports.run import RunView
from bootstrap.runs.exporting import exported_rows
from bootstrap.runs.facts import ranked_facts
from bootstrap.runs.outputs import inputs_of, write_output
from bootstrap.runs.predicting import Predictor
from bootstrap.runs.preparing import Given
from bootstrap.runs.rows import Row
from bootstrap.runs.running import run_task
from bootstrap.runs.workspace import Workspace, open_store, open_task
from bootstrap.store.records import StoredPromotion, Weight
from bootstrap.store.stored_run import StoredRun

if TYPE_CHECKING:
    from bootstrap.evaluation.report import Findings, Report
    from bootstrap.reports.quality.api import Shown

_COUNTS = ("iteration", "promoted", "demoted", "accepted")
_FIGURES = ("churn", "seed_recall", "positive_share", "accuracy", "precision", "recall", "f1", "ece")


class Run:
    """A finished run. ``stored`` has everything that the store keeps of it."""

    def __init__(self, stored: StoredRun, workspace: Workspace) -> None:
        self._workspace = workspace
        self.stored, self.id, self.task = stored, stored.id, stored.task
        self.stop_reason: str = stored.stop.reason
        self.cutoff: float | None = stored.summaries[-1].cutoff
        self.passed = bool(stored.record.passed)
        """Whether it passed the task's gates."""
        self.unreliable: str | None = stored.record.unreliable
        """Why its probabilities should not be believed, if they should not."""

    @property
    def metrics(self) -> pd.DataFrame:
        """A row for each iteration. Accuracy, precision, recall, F1 and ECE are NaN without a holdout."""
        columns = [*_COUNTS, *_FIGURES]
        rows = [[getattr(summary, name) for name in columns] for summary in self.stored.summaries]
        return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(_FIGURES, float))

    def predict(self, data: Any, *, cutoff: float | None = None) -> pd.DataFrame:
        """Label a DataFrame, a file, or a list of texts or dicts: a row for each candidate.

        Where each row of a DataFrame is one candidate, the result has its index.
        """
        frame = _frame(self._predictor.predict(data, cutoff))
        one_each = self.task.kind == "text" or "e1_source" not in frame
        if isinstance(data, pd.DataFrame | pd.Series) and one_each:
            read = data if len(data) == len(frame) else data.dropna(how="all")  # empty rows are skipped
            if len(read) == len(frame):
                frame.index = read.index
        return frame

    def labels(self, *, cutoff: float | None = None) -> pd.DataFrame:
        """The labels of its own corpus, in that corpus's order, each with its split and source."""
        return _frame(exported_rows(self.stored, cutoff))

    def facts(self, *, cutoff: float | None = None) -> pd.DataFrame:
        """A row for each pair and relation, the likeliest first, with its evidence."""
        return _frame(
            ranked_facts(self.stored, cutoff), empty=("head", "tail", "label", "probability", "new")
        )

    def export(
        self,
        path: str | Path,
        *,
        facts: bool = False,
        cutoff: float | None = None,
        min_probability: float = 0,
    ) -> int:
        """Write the labels or facts as `bootstrap export` does, and return how many."""
        rows = (ranked_facts if facts else exported_rows)(self.stored, cutoff)
        inputs = inputs_of(self.stored, self.task)
        return write_output(rows, path, inputs, min_probability=min_probability).labels.total()

    def report(self, **options: Any) -> "Shown[Report]":
        """This run's quality report. The options are those of ``bootstrap.report``."""
        from bootstrap.reports.quality.api import report

        return report(self._workspace, run=self.id, **options)

    def diagnose(self, **options: Any) -> "Shown[Findings]":
        """What holds this run back. The options are those of ``bootstrap.diagnose``."""
        from bootstrap.reports.quality.api import diagnose

        return diagnose(self._workspace, run=self.id, **options)

    @property
    def votes(self) -> Votes:
        """Every function's votes in the last iteration, in the order of ``labels()``."""
        return self.stored.iteration.votes.take(self.stored.file_order)

    @property
    def patterns(self) -> pd.DataFrame:
        return pd.DataFrame(self.stored.iteration.patterns, columns=list(Pattern._fields))

    @property
    def promotions(self) -> pd.DataFrame:
        frame = pd.DataFrame(self.stored.promotions(), columns=list(StoredPromotion._fields))
        parents = [None if pd.isna(row) else self.stored.candidates[int(row)].id for row in frame.parent_row]
        frame = frame.drop(columns=["row", "parent_row"]).rename(columns={"candidate_id": "id"})
        return frame.assign(parent=pd.Series(parents, dtype=object))

    @property
    def weights(self) -> pd.DataFrame:
        return pd.DataFrame(self.stored.weights(), columns=list(Weight._fields))

    @cached_property
    def _predictor(self) -> Predictor:
        return Predictor(self.stored)

    def _remarks(self) -> list[str]:
        remarks = [self.stored.stop.message]
        if not len(self.stored.holdout.rows):
            remarks.append("Precision and recall need gold labels.")
        if self.unreliable:
            remarks.append(f"The probabilities are unreliable. {self.unreliable}")
        if not self.passed:
            remarks.append("It did not pass the task's gates.")
        return remarks

    def _heading(self) -> str:
        return f"Run {self.id} of {self.task.name}: {len(self.stored.candidates):,} candidates"

    def __repr__(self) -> str:
        table = self.metrics.dropna(axis=1, how="all").round(2).to_string(index=False, na_rep="-")
        return "\n".join([self._heading(), table, *self._remarks()])

    def _repr_html_(self) -> str:
        table = self.metrics.dropna(axis=1, how="all").round(2).to_html(index=False, na_rep="-", border=0)
        remarks = "".join(f"<p>{escape(remark)}</p>" for remark in self._remarks())
        return f"<div><p><strong>{escape(self._heading())}</strong></p>{table}{remarks}</div>"


def run(
    task: str | Path | None = None,
    *,
    corpus: Any = None,
    labels: Sequence[str] | None = None,
    functions: Iterable[object] = (),
    seeds: Any = None,
    gold: Any = None,
    kind: Literal["relation", "text"] | None = None,
    name: str | None = None,
    settings: Mapping[str, Any] | None = None,
    db: str | Path | None = None,
    resume: bool = False,
    quiet: bool = False,
) -> Run:
    """Label a corpus, fit a model, and store both.

    ``task`` is a task file, its folder or a starter task; without one, give ``corpus`` and ``labels``.
    ``corpus``, ``seeds`` and ``gold`` are DataFrames, lists of rows or paths, and replace the task's
    files. ``functions`` join those of its plugins. ``settings`` override the task's, as in
    ``{"loop.threshold": 0.9}``. With ``quiet``, nothing is printed.
    """
    if task is not None and not isinstance(task, str | os.PathLike):
        raise InputError("The first argument is a task file. Pass a table as corpus=..., with labels=[...].")
    named = {"labels": labels, "kind": kind, "name": name}
    overrides = {key: value for key, value in named.items() if value is not None} | dict(settings or {})
    chosen = _task_without_file(corpus, seeds, overrides) if task is None else load_task(task, overrides)
    workspace = Workspace(chosen, open_store(db, chosen))
    given = Given(corpus, seeds, gold, [functions] if callable(functions) else list(functions))
    with nullcontext() if quiet else progress_bars() as bar:
        return Run(run_task(workspace, given, RunView(bar) if bar else None, resume=resume), workspace)


def open_run(task: str | Path | None = None, run: int | None = None, *, db: str | Path | None = None) -> Run:
    """A stored run: the task's current one, or that with the id ``run``. An id needs no task."""
    if task is not None:
        workspace = open_task(task, db)
        return Run(workspace.run(run), workspace)
    if run is None:
        raise InputError('Give a task, as in open_run("task.toml"), or an id, as in open_run(run=3).')
    stored = (store := open_store(db)).run(None, run)
    return Run(stored, Workspace(stored.task, store))


def _task_without_file(corpus: Any, seeds: Any, overrides: Mapping[str, Any]) -> Task:
    if (labels := overrides.get("labels")) is None:
        raise InputError('Give a task file, or corpus=... with labels=[...], such as labels=["ham", "spam"].')
    labels = [labels] if isinstance(labels, str) else [str(label) for label in labels]
    pairs = len(labels) == 1 or "e1" in _columns(corpus) or "head" in _columns(seeds)
    settings = {"name": "-".join(labels) or "unnamed", "kind": "relation" if pairs else "text"}
    return make_task(settings, {**overrides, "labels": labels})


def _columns(table: Any) -> set[str]:
    first = table[0] if isinstance(table, list) and table else None
    names = table.columns if isinstance(table, pd.DataFrame) else first if isinstance(first, Mapping) else ()
    return {fold(str(name)) for name in names}


def _frame(
    rows: Iterable[Row], empty: Sequence[str] = ("id", "label", "probability", "text")
) -> pd.DataFrame:
    """Each class's probability gets a column, such as `probabilities.spam`, as it does in CSV."""
    flat = list(map(dotted, rows))
    return pd.DataFrame(flat) if flat else pd.DataFrame(columns=list(empty))
