"""What `predict` and `export` say of the file that they wrote."""

from collections.abc import Sequence

from bootstrap.core.text import counted
from bootstrap.reports.terminal import say
from bootstrap.runs.outputs import Written
from bootstrap.runs.rows import choose_cutoff
from bootstrap.store.stored_run import StoredRun

LISTED = 12


def show_written(
    run: StoredRun, written: Written, noun: str, cutoff: float | None, notes: Sequence[str] = ()
) -> None:
    for note in notes:
        say(note)
    count, cutoff = written.labels.total(), choose_cutoff(run, cutoff)
    decided = "" if cutoff is None else f", at the cut-off {cutoff:.2f}"
    say(f"Wrote {counted(count, noun)} to {written.path}, from run {run.id} of {run.task.name}{decided}.")
    if len(written.labels) > 1:
        shares = [f"{label} {rows:,}" for label, rows in written.labels.most_common(LISTED)]
        say(", ".join(shares) + (", …" if len(written.labels) > LISTED else "."), "dim")
    if written.seen > count:
        say(f"The filter left out {written.seen - count:,}.", "dim")
    if not written.seen and noun == "prediction":
        say("The input has no candidates: no rows, or no sentence with a pair of mentions.", "yellow")
    warn_if_unreliable(run)


def warn_if_unreliable(run: StoredRun) -> None:
    if run.record.unreliable:
        say(f"The probabilities of run {run.id} are unreliable. {run.record.unreliable}", "yellow")
