"""`functions`, `explain` and `errors`: the commands that guide an author's edits."""

from collections.abc import Callable
from typing import Annotated, TypeVar

import typer

from bootstrap.cli.options import DbOption, JsonOption, RunOption, SetOption, TaskArgument
from bootstrap.core.errors import InputError

Result = TypeVar("Result")
HoldoutOption = Annotated[
    bool, typer.Option("--holdout", help="Show the holdout's labels in place of the training gold.")
]
LimitOption = Annotated[int, typer.Option("--limit", metavar="N", min=0, help="The most to show in a list.")]

functions = typer.Typer(help="Try, analyse and mine labeling functions.", no_args_is_help=True)


def _show(result: Result, show: Callable[[Result], None], as_json: bool) -> None:
    from bootstrap.reports.terminal import print_json

    (print_json if as_json else show)(result)


@functions.command("try")
def try_(
    task: TaskArgument,
    name: Annotated[str, typer.Argument(metavar="NAME", help="The function's name.")],
    limit: LimitOption = 10,
    holdout: HoldoutOption = False,
    overrides: SetOption = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show the rows that one function hits, gets wrong and misses. Needs no run."""
    from bootstrap.reports.authoring import show_trial
    from bootstrap.reports.progress import progress_bars
    from bootstrap.runs.authoring.trying import try_function
    from bootstrap.runs.workspace import open_task

    workspace = open_task(task, db, overrides)
    with progress_bars() as progress:
        trial = try_function(workspace, name, use_holdout=holdout, limit=limit, progress=progress)
    _show(trial, show_trial, as_json)


@functions.command()
def analyze(
    task: TaskArgument,
    ablate: Annotated[
        bool, typer.Option("--ablate", help="Also fit without each function, and show the change in F1.")
    ] = False,
    run: Annotated[
        int | None,
        typer.Option("--run", metavar="ID", help="Use this run's votes, not the present functions'."),
    ] = None,
    holdout: HoldoutOption = False,
    overrides: SetOption = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show each function's coverage, overlaps, conflicts and accuracy. Needs no run."""
    from bootstrap.reports.authoring import show_analysis
    from bootstrap.reports.progress import progress_bars
    from bootstrap.runs.authoring.analysing import analyse_run, analyse_task
    from bootstrap.runs.workspace import open_task

    if ablate and run is not None:
        raise InputError("--ablate fits the task's present functions, so it cannot go with --run.")
    workspace = open_task(task, db, overrides)
    with progress_bars() as progress:
        if run is None:
            analysis = analyse_task(workspace, use_holdout=holdout, ablate=ablate, progress=progress)
        else:
            analysis = analyse_run(workspace.run(run), use_holdout=holdout)
    _show(analysis, show_analysis, as_json)


@functions.command()
def suggest(
    task: TaskArgument,
    limit: LimitOption = 10,
    run: RunOption = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Mine rules from the accepted and gold rows that no function reaches, ready to paste."""
    from bootstrap.reports.authoring import show_suggestions
    from bootstrap.runs.authoring.suggesting import suggest_rules
    from bootstrap.runs.workspace import open_task

    _show(suggest_rules(open_task(task, db).run(run), limit), show_suggestions, as_json)


def explain(
    task: TaskArgument,
    candidate_id: Annotated[str, typer.Argument(metavar="ID", help="The candidate's id.")],
    limit: LimitOption = 10,
    holdout: HoldoutOption = False,
    run: RunOption = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show why a candidate got its label: its votes, features and promotions."""
    from bootstrap.reports.authoring import show_explanation
    from bootstrap.runs.authoring import explaining
    from bootstrap.runs.workspace import open_task

    stored = open_task(task, db).run(run)
    _show(
        explaining.explain(stored, candidate_id, use_holdout=holdout, limit=limit), show_explanation, as_json
    )


def errors(
    task: TaskArgument,
    function: Annotated[
        str | None, typer.Option(metavar="NAME", help="Judge this function's votes, not the run's labels.")
    ] = None,
    where: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN=VALUE", help="Keep only rows with this value.")
    ] = None,
    by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Count them by a column's value, or by `function`.")
    ] = None,
    between: Annotated[
        tuple[float, float] | None,
        typer.Option(
            metavar="LOW HIGH", help="List the rows with a probability in this range. Needs no gold."
        ),
    ] = None,
    limit: LimitOption = 10,
    holdout: HoldoutOption = False,
    run: RunOption = None,
    db: DbOption = None,
    as_json: JsonOption = False,
) -> None:
    """List a run's false positives and negatives, or its undecided rows."""
    from bootstrap.reports.authoring import show_mistakes
    from bootstrap.runs.authoring.mistakes import Query, find_mistakes
    from bootstrap.runs.workspace import open_task

    if not all("=" in condition for condition in where or ()):
        raise InputError("--where takes COLUMN=VALUE, as in --where source=email.")
    conditions = {column.strip(): value for column, value in (text.split("=", 1) for text in where or ())}
    query = Query(function, conditions, by, between, holdout, limit)
    _show(find_mistakes(open_task(task, db).run(run), query), show_mistakes, as_json)


def register(app: typer.Typer) -> None:
    app.add_typer(functions, name="functions")
    app.command()(explain)
    app.command()(errors)
