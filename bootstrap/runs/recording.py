"""Keeps a run's state in the store true, however the run ends, and tells an observer how it goes."""

from time import monotonic
from typing import TYPE_CHECKING, Self

from bootstrap.core.errors import BootstrapError
from bootstrap.core.settings.task import Task
from bootstrap.store.store import Store
from bootstrap.store.writer import RunWriter

if TYPE_CHECKING:
    from bootstrap.evaluation.summary import IterationSummary
    from bootstrap.runs.preparing import RunInputs

REPORT_SECONDS = 1.0


class Cancelled(BootstrapError):
    """The run was asked to stop, through the store."""


class Observer:
    """Told of a run's steps as they happen. This one does nothing with them."""

    def progress(self, step: str, done: int, total: int | None) -> None: ...

    def inputs(self, inputs: "RunInputs") -> None: ...

    def started(self, run_id: int, resumed: bool) -> None: ...

    def iteration(self, summary: "IterationSummary") -> None: ...


class Recording:
    """The run enters the store on the first use of ``writer``, so bad input found earlier leaves no trace."""

    def __init__(
        self, store: Store, task: Task, observer: Observer, *, sweep: bool = False, resume: int | None = None
    ) -> None:
        self.store, self.observer = store, observer
        self._task, self._sweep, self._resume = task, sweep, resume
        self._writer: RunWriter | None = None
        self._reported = monotonic()

    @property
    def writer(self) -> RunWriter:
        return self._writer or self.open()

    def open(self) -> RunWriter:
        if self._resume is None:
            self._writer = RunWriter.begin(self.store, self._task, sweep=self._sweep)
        else:
            self._writer = RunWriter.reopen(self.store, self._resume)
        self.observer.started(self._writer.id, self._resume is not None)
        return self._writer

    def progress(self, step: str, done: int, total: int | None) -> None:
        self.observer.progress(step, done, total)
        if self._writer and monotonic() - self._reported >= REPORT_SECONDS:
            self._reported = monotonic()
            if self._writer.report(step, done, total):
                raise Cancelled(f"Run {self._writer.id} was cancelled.")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if (writer := self._writer) is None:
            return
        try:
            if isinstance(error, Cancelled | KeyboardInterrupt):
                writer.abandon(None)
            elif error:
                writer.abandon(str(error) if isinstance(error, BootstrapError) else repr(error))
        finally:
            writer.release()
        if error and getattr(error, "exit_status", None) != 2 and not self._sweep:
            error.add_note(f"Earlier runs are whole. To continue run {writer.id}, run again with --resume.")
