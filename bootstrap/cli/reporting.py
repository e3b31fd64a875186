"""`report`, `diagnose`, `sweep` and `compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bootstrap.cli.options import (
    DbOption,
    JsonOption,
    ReadingOption,
    RunOption,
    SetOption,
    TaskArgument,
    reading_new_file,
)
from bootstrap.core.errors import InputError

if TYPE_CHECKING:
    from bootstrap.reports.quality.api import Shown

OutOption = Annotated[
    Path | None,
    typer.Option(
        "--out", metavar="DIR", file_okay=False, help="Also write a page with plots, Markdown and JSON here."
    ),
]
MarkdownOption = Annotated[bool, typer.Option("--markdown", help="Print Markdown in place of tables.")]
FullOption = Annotated[bool, typer.Option("--full", help="Show every table, and all of its rows.")]
KnowledgeOption = Annotated[
    str | None, typer.Option(metavar="FILE", help="True head,tail,label facts to score the run's against.")
]


def register(app: typer.Typer) -> None:
    for command in (report, diagnose, sweep, compare):
        app.command()(command)


def report(
    task: TaskArgument,
    on: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Score the model on this new batch, and store the report."),
    ] = None,
    labels: Annotated[
        str | None, typer.Option(metavar="FILE", help="The batch's labels, laid out as gold is.")
    ] = None,
    label_column: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The batch's column of labels. By default gold.column, or label."),
    ] = None,
    gate: Annotated[
        list[str] | None,
        typer.Option(metavar="CONDITION", help='Exit with status 1 unless it holds, as in "f1>=0.7".'),
    ] = None,
    slices: Annotated[
        list[str] | None,
        typer.Option("--slice", metavar="COLUMN", help="Show the holdout's metrics by this column."),
    ] = None,
    knowledge_base: KnowledgeOption = None,
    settings: ReadingOption = None,
    out: OutOption = None,
    full: FullOption = False,
    run_id: RunOption = None,
    db: DbOption = None,
    as_json: JsonOption = False,
    markdown: MarkdownOption = False,
) -> None:
    """Show how far to trust a run, or how it does on a new batch."""
    from bootstrap.evaluation.gates import require_judged
    from bootstrap.reports.progress import progress_bars
    from bootstrap.reports.quality import api
    from bootstrap.reports.terminal import messages, say

    with progress_bars() as bar, reading_new_file():
        shown = api.report(
            task,
            on=on,
            labels=labels,
            label_column=label_column,
            gates=gate or (),
            slices=slices or (),
            settings=settings,
            knowledge_base=knowledge_base,
            run=run_id,
            db=db,
            progress=bar,
        )
    _show(shown, out, as_json, markdown, full)
    require_judged(shown.values.gates)
    for verdict in shown.values.gates:  # A scheduled job that keeps only the errors must still hear of these.
        if verdict.passed is None and not verdict.first:
            say(f"Not judged: {verdict.gate}, as {verdict.reason}.", "yellow", to=messages)
    if failed := [f"{v.gate} (it is {v.value:.3f})" for v in shown.values.gates if v.passed is False]:
        say(f"Failed: {', '.join(failed)}.", "red", to=messages)
        raise typer.Exit(1)


def diagnose(
    task: TaskArgument,
    bias_variance: Annotated[
        bool, typer.Option("--bias-variance", help="Refit on resampled data, and split the error.")
    ] = False,
    labels: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="True labels of the corpus, to tell learning from inference."),
    ] = None,
    unlisted: Annotated[
        str | None, typer.Option(metavar="LABEL", help="The label of the rows that --labels leaves out.")
    ] = None,
    resamples: Annotated[
        int, typer.Option(metavar="N", help="How often to resample the seeds and gold.")
    ] = 4,
    knowledge_base: KnowledgeOption = None,
    out: OutOption = None,
    run_id: RunOption = None,
    db: DbOption = None,
    as_json: JsonOption = False,
    markdown: MarkdownOption = False,
) -> None:
    """Name the likely cause of a poor run, its evidence and the next step."""
    from bootstrap.reports.progress import progress_bars
    from bootstrap.reports.quality import api

    with progress_bars() as bar:
        shown = api.diagnose(
            task,
            bias_variance=bias_variance,
            labels=labels,
            unlisted=unlisted,
            resamples=resamples,
            knowledge_base=knowledge_base,
            run=run_id,
            db=db,
            progress=bar,
        )
    _show(shown, out, as_json, markdown)


def sweep(
    task: TaskArgument,
    thresholds: Annotated[
        list[float] | None, typer.Argument(metavar="THRESHOLD", help="By default 0.9 0.8 0.7.")
    ] = None,
    settings: SetOption = None,
    out: OutOption = None,
    full: FullOption = False,
    db: DbOption = None,
    as_json: JsonOption = False,
    markdown: MarkdownOption = False,
) -> None:
    """Run the task at several thresholds, and show the runs side by side."""
    from bootstrap.reports.progress import progress_bars
    from bootstrap.reports.quality import api

    with progress_bars() as bar:
        shown = api.sweep(task, thresholds or (), settings=settings, db=db, progress=bar)
    _show(shown, out, as_json, markdown, full)


def compare(
    runs: Annotated[
        list[str],
        typer.Argument(metavar="RUN", help="Two or more ids. A task before them says where the store is."),
    ],
    out: OutOption = None,
    full: FullOption = False,
    db: DbOption = None,
    as_json: JsonOption = False,
    markdown: MarkdownOption = False,
) -> None:
    """Set runs against the first of them: quality, settings, functions and labels."""
    from bootstrap.reports.quality import api

    task, ids = (None, runs) if runs[0].isdecimal() else (runs[0], runs[1:])
    if wrong := [word for word in ids if not word.isdecimal()]:
        raise InputError(f"{wrong[0]!r} is not a run's id. `bootstrap runs` lists them.")
    _show(api.compare(*map(int, ids), task=task, db=db), out, as_json, markdown, full)


def _show(shown: "Shown[Any]", out: Path | None, as_json: bool, markdown: bool, full: bool = False) -> None:
    from bootstrap.reports.rich_text import print_document
    from bootstrap.reports.terminal import messages, print_json, say

    page = out and shown.save(out)
    if as_json:
        print_json(shown.values)
    elif markdown:
        typer.echo(shown.to_markdown(), nl=False)
    else:
        print_document(shown.document, full=full)
    if page:
        say(f"Wrote {page}.", to=messages)
