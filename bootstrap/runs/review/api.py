"""`bootstrap.review`: the review queues from Python."""

from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bootstrap.evaluation.audit import Audit
from bootstrap.runs.review.answers import parse_queue
from bootstrap.runs.review.questions import Question
from bootstrap.runs.review.queues import Queues
from bootstrap.runs.review.transfer import Imported, export_labels, import_labels, label_rows
from bootstrap.runs.workspace import Workspace, open_store, open_task

if TYPE_CHECKING:
    import pandas as pd

    from bootstrap.api import Run


class Review:
    """One queue of a task. Every answer is stored at once."""

    def __init__(self, workspace: Workspace, queue: str, run_id: int | None) -> None:
        self._workspace, self.queue, self._run_id = workspace, parse_queue(queue), run_id

    @cached_property
    def _queues(self) -> Queues:
        return Queues(self._workspace.store, self._workspace.run(self._run_id))

    def questions(self, count: int = 1, skip: Collection[str] = ()) -> list[Question]:
        """The next rows to label. An audit's must be answered in this order, or all at once."""
        return list(self._queues.standing(self.queue, count, skip).questions)

    def answer(self, labels: Mapping[str, str]) -> None:
        """Give a label for each question's id."""
        self._queues.answer(self.queue, labels)

    def undo(self) -> bool:
        """Take back the latest answer. False where there is none."""
        return self._queues.undo(self.queue) is not None

    @property
    def audit(self) -> Audit | None:
        """What an audit's answers measure so far."""
        return self._queues.standing(self.queue, 0).audit

    def labels(self) -> "pd.DataFrame":
        """The answers of all the task's queues."""
        import pandas as pd

        return pd.DataFrame(label_rows(self._workspace.store.labels(self._workspace.task.name)))

    def export_labels(self, path: str | Path) -> int:
        return export_labels(self._workspace, path)

    def import_labels(self, source: Any) -> Imported:
        """From a file, a DataFrame or a list of rows."""
        return import_labels(self._workspace, source)


def review(
    task: "str | Path | Run", queue: str = "improve", *, run: int | None = None, db: str | Path | None = None
) -> Review:
    """Open the queue ``improve``, ``audit`` or ``audit-facts`` of a task, or of what `bootstrap.run` gave."""
    if isinstance(task, str | Path):
        return Review(open_task(task, db), queue, run)
    return Review(
        Workspace(task.task, open_store(db or task.stored.database.location)), queue, run or task.id
    )
