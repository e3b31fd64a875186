"""Progress bars. They leave nothing behind. Off a terminal, a slow step gets a line now and then."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress import BarColumn, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bars

from bootstrap.reports.terminal import console, messages, printable, say

LINE_SECONDS = 20


class ProgressBar:
    """One bar for the step under way, below whatever is put in ``above``."""

    def __init__(self, to: Console) -> None:
        self.drawn = to.is_terminal and not to.is_dumb_terminal
        self._last_line = monotonic()
        self.above: RenderableType | None = None
        self._bars = Bars(
            SpinnerColumn(),
            TextColumn("{task.description}", markup=False),
            BarColumn(30),
            TextColumn("{task.fields[count]}"),
            TimeElapsedColumn(),
            console=to,
        )
        self._step: str | None = None

    def __call__(self, step: str, done: int, total: int | None) -> None:
        if step != self._step:
            for finished in self._bars.task_ids:
                self._bars.remove_task(finished)
            self._step = step
            self._bars.add_task(printable(step), total=total, count="")
        count = f"{done:,} of {total:,}" if total else f"{done:,}" if done else ""
        self._bars.update(self._bars.task_ids[0], completed=done, total=total, count=count)
        if not self.drawn and done and monotonic() - self._last_line > LINE_SECONDS:
            self._last_line = monotonic()
            say(f"{step}: {count}", "dim", to=messages)

    def __rich__(self) -> RenderableType:
        return Group(self.above, self._bars) if self.above else self._bars


@contextmanager
def progress_bars() -> Iterator[ProgressBar]:
    # Where both streams are the terminal, one console must draw both, or lines would land inside the bar.
    to = console if console.is_terminal else messages
    bar = ProgressBar(to)
    if not bar.drawn:
        yield bar
        return
    with Live(bar, console=to, transient=True, refresh_per_second=8, redirect_stdout=to is console):
        yield bar
