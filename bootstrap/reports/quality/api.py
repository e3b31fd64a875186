"""`report`, `diagnose`, `sweep` and `compare` in Python. The commands call these too."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any, Generic, TypeVar

from bootstrap.core.errors import InputError
from bootstrap.core.protocols import Progress, no_progress
from bootstrap.core.task_file import Overrides
from bootstrap.evaluation import comparison
from bootstrap.evaluation.metrics import Record
from bootstrap.evaluation.report import Findings, Report, Sweep
from bootstrap.reports.document import Document
from bootstrap.reports.markdown import render_markdown
from bootstrap.reports.quality.comparison import describe_comparison
from bootstrap.reports.quality.diagnosis import describe_diagnosis
from bootstrap.reports.quality.run import describe_report
from bootstrap.reports.quality.sweep import describe_sweep
from bootstrap.runs.reporting.report import batch_report, run_report
from bootstrap.runs.reporting.result import result_of
from bootstrap.runs.workspace import Workspace, open_store, open_task

Values = TypeVar("Values", bound=Record)
Place = str | Path


@dataclass(frozen=True, repr=False)
class Shown(Generic[Values]):
    """Has the attributes of ``values``, which is what `--json` prints. A notebook shows it as a page."""

    name: str
    values: Values
    document: Document

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.values, name)

    def __repr__(self) -> str:
        return self.to_markdown()

    def to_markdown(self) -> str:
        return render_markdown(self.document)

    def to_html(self) -> str:
        from bootstrap.reports.html import render_page

        return render_page(self.document)

    def save(self, folder: Place) -> Path:
        """Write what `--out` does, and return the page's path."""
        from bootstrap.reports.files import write_folder

        return write_folder(Path(folder).expanduser(), self.name, self.values, self.document)

    def _repr_html_(self) -> str:
        """In a frame, so that its styles and the notebook's leave each other alone."""
        return f'<iframe style="width:100%;height:40em;border:0" srcdoc="{escape(self.to_html())}"></iframe>'


def report(
    task: Place | Workspace,
    *,
    on: Any = None,
    labels: Any = None,
    label_column: str | None = None,
    gates: Sequence[str] = (),
    slices: Sequence[str] = (),
    settings: Overrides | None = None,
    knowledge_base: Place | None = None,
    run: int | None = None,
    db: Place | None = None,
    progress: Progress = no_progress,
) -> Shown[Report]:
    """The quality of a task's current run; with ``on``, a path or table, also on that new batch."""
    workspace = _open(task, db)
    gates, slices = ([given] if isinstance(given, str) else given for given in (gates, slices))
    if on is not None:
        found = batch_report(
            workspace,
            on,
            run,
            labels=labels,
            label_column=label_column,
            gates=gates,
            slices=slices,
            knowledge_base=knowledge_base,
            settings=settings or (),
            progress=progress,
        )
    elif labels is not None or label_column:
        raise InputError("Labels here are a new batch's. Give the batch with --on, or add them to [gold].")
    elif settings:
        raise InputError("Settings here say how to read a new batch. Give the batch with --on.")
    else:
        found = run_report(
            workspace, run, gates=gates, slices=slices, knowledge_base=knowledge_base, record=True
        )
    return Shown("report", found, describe_report(found))


def diagnose(
    task: Place | Workspace,
    *,
    bias_variance: bool = False,
    labels: Any = None,
    unlisted: str | None = None,
    resamples: int = 4,
    knowledge_base: Place | None = None,
    run: int | None = None,
    db: Place | None = None,
    progress: Progress = no_progress,
) -> Shown[Findings]:
    """Why a run falls short. Giving ``labels`` for its corpus asks for bias and variance too."""
    workspace, parts = _open(task, db), None
    found = run_report(workspace, run, knowledge_base=knowledge_base)
    if bias_variance or unlisted or labels is not None:
        from bootstrap.runs.reporting.resampling import measure_bias_variance

        parts = measure_bias_variance(workspace.run(found.run), labels, unlisted, resamples, progress)
    findings = Findings(
        task=found.task,
        run=found.run,
        unreliable=found.unreliable,
        diagnoses=found.diagnoses,
        lost_recall={f"{scorer.name}, {scorer.against}": scorer.lost for scorer in found.scorers},
        bias_variance=parts,
    )
    return Shown("diagnosis", findings, describe_diagnosis(found, parts))


def sweep(
    task: Place,
    thresholds: Sequence[float] = (),
    *,
    settings: Overrides | None = None,
    db: Place | None = None,
    progress: Progress = no_progress,
) -> Shown[Sweep]:
    """Run a task at several thresholds, by default 0.9, 0.8 and 0.7."""
    from bootstrap.runs.reporting.sweep import sweep_thresholds

    found = sweep_thresholds(open_task(task, db, settings), thresholds, progress)
    return Shown("sweep", found, describe_sweep(found))


def compare(*runs: int, task: Place | None = None, db: Place | None = None) -> Shown[comparison.Comparison]:
    """Set runs against the first of them. ``task`` only says where the store is."""
    if len(set(runs)) < 2:
        raise InputError("Give two or more different runs to compare. `bootstrap runs` lists their ids.")
    store = open_task(task, db).store if task else open_store(db)
    if not store.runs():
        raise InputError(
            f"{store.name} has no runs. Name the task, as in `bootstrap compare TASK 1 2`, or give --db."
        )
    stored = [store.run(None, run) for run in dict.fromkeys(runs)]
    found = comparison.compare([result_of(run) for run in stored], [run.fingerprints for run in stored])
    return Shown("comparison", found, describe_comparison(found))


def _open(task: Place | Workspace, db: Place | None) -> Workspace:
    return task if isinstance(task, Workspace) else open_task(task, db)
