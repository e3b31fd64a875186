"""`run`, `predict` and `export`."""

from pathlib import Path
from typing import Annotated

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

OutOption = Annotated[
    Path,
    typer.Option("--out", metavar="FILE", help="The file: .jsonl, .csv, .tsv, .xlsx, .parquet or .spacy."),
]
CutoffOption = Annotated[
    float | None,
    typer.Option(
        metavar="P", help="Label a relation from this probability up, not from the run's own cut-off."
    ),
]
MinProbabilityOption = Annotated[
    float, typer.Option(metavar="P", show_default=False, help="Leave out rows whose label is less likely.")
]
PositivesOption = Annotated[bool, typer.Option("--positives", help="Leave out rows labelled none.")]


def register(app: typer.Typer) -> None:
    for command in (run, predict, export):
        app.command()(command)


def run(
    task: TaskArgument,
    settings: SetOption = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Continue the last run, if it was stopped.")
    ] = False,
    verbose: Annotated[
        bool, typer.Option("--verbose", help="Show the sentences that the seeds match.")
    ] = False,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Label the task's corpus, fit a model, and store both."""
    from bootstrap.runs.workspace import open_task

    workspace = open_task(task, db, settings)

    from bootstrap.reports import run as view
    from bootstrap.reports.progress import progress_bars
    from bootstrap.reports.terminal import print_json
    from bootstrap.runs.running import run_task

    was_current = workspace.store.current_id(workspace.task.name)
    with progress_bars() as bar:
        finished = run_task(
            workspace, observer=None if as_json else view.RunView(bar, verbose), resume=resume
        )
    if as_json:
        print_json(view.describe_run(finished))
    else:
        tail = [task, *(["--db", workspace.store.name] if db else [])]
        view.show_run(finished, tail, was_current, workspace.store.current_id(workspace.task.name))
    if not finished.record.passed:
        raise typer.Exit(1)


def predict(
    task: TaskArgument,
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="New rows or raw text: a file, folder or glob.")
    ],
    out: OutOption,
    cutoff: CutoffOption = None,
    min_probability: MinProbabilityOption = 0,
    positives: PositivesOption = False,
    settings: ReadingOption = None,
    run_id: RunOption = None,
    db: DbOption = None,
) -> None:
    """Label new text with a stored run."""
    from bootstrap.engine import Engine
    from bootstrap.reports.outputs import show_written
    from bootstrap.reports.progress import progress_bars
    from bootstrap.runs.outputs import inputs_of, write_output
    from bootstrap.runs.predicting import Predictor
    from bootstrap.runs.workspace import open_task

    workspace = open_task(task, db)
    stored = workspace.run(run_id, settings or ())
    inputs, notes = inputs_of(stored, workspace.task, file), list[str]()
    with progress_bars() as bar, Engine(workspace.task.engine) as engine, reading_new_file():
        rows = Predictor(stored).predict(file, cutoff, engine, notes)
        written = write_output(
            rows, out, inputs, min_probability=min_probability, positives=positives, progress=bar
        )
    show_written(stored, written, "prediction", cutoff, notes)


def export(
    task: TaskArgument,
    out: OutOption,
    facts: Annotated[
        bool,
        typer.Option("--facts", help="Write a ranked line for each pair and relation, with its evidence."),
    ] = False,
    cutoff: CutoffOption = None,
    min_probability: MinProbabilityOption = 0,
    positives: PositivesOption = False,
    run_id: RunOption = None,
    db: DbOption = None,
) -> None:
    """Write a run's labels for its own corpus."""
    from bootstrap.reports.outputs import show_written
    from bootstrap.reports.progress import progress_bars
    from bootstrap.runs.exporting import exported_rows
    from bootstrap.runs.facts import ranked_facts
    from bootstrap.runs.outputs import inputs_of, write_output
    from bootstrap.runs.workspace import open_task

    workspace = open_task(task, db)
    stored = workspace.run(run_id)
    rows = ranked_facts(stored, cutoff) if facts else exported_rows(stored, cutoff)
    inputs = inputs_of(stored, workspace.task)
    with progress_bars() as bar:
        written = write_output(
            rows, out, inputs, min_probability=min_probability, positives=positives, progress=bar
        )
    show_written(stored, written, "fact" if facts else "row", cutoff)
