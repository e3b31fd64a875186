"""All of a task's functions side by side, and what the run would lose without each."""

from dataclasses import replace

import numpy as np

from bootstrap.core.arrays import ABSTAIN
from bootstrap.core.classes import Classes
from bootstrap.core.dataset import Holdout
from bootstrap.core.errors import InputError
from bootstrap.core.protocols import Progress, no_progress
from bootstrap.core.votes import Votes
from bootstrap.engine import Engine
from bootstrap.evaluation.analysis import FunctionRow, function_table, learned_accuracies
from bootstrap.evaluation.comparison import paired_differences
from bootstrap.evaluation.metrics import Figure, Predictions, Record, measure
from bootstrap.evaluation.summary import decided
from bootstrap.labeling.revoting import Adaptive, Costly
from bootstrap.labeling.voting import skip_notes
from bootstrap.runs.authoring.examples import gold_kind, visible_gold
from bootstrap.runs.fitting import fit
from bootstrap.runs.preparing import Prepared, RunInputs, add_features, read_inputs
from bootstrap.runs.workspace import Workspace
from bootstrap.store.stored_run import StoredRun


class Ablation(Record):
    f1: Figure
    """With every function."""
    changes: dict[str, Figure]
    """F1 without each function, less F1 with it. Undefined where nothing else is left to learn from."""


class Analysis(Record):
    functions: tuple[FunctionRow, ...]
    rows: int
    covered: int
    """Rows with at least one vote."""
    gold: str
    labelled: int
    notes: tuple[str, ...] = ()
    run: int | None = None
    ablation: Ablation | None = None


def analyse_task(
    workspace: Workspace, *, use_holdout: bool = False, ablate: bool = False, progress: Progress = no_progress
) -> Analysis:
    """The functions as they are written now."""
    with Engine(workspace.task.engine) as engine:
        inputs = read_inputs(workspace.task, workspace.store, engine=engine, progress=progress)
        truth, cast = visible_gold(inputs.dataset, inputs.holdout, use_holdout), inputs.cast
        if ablate and not len(truth.rows):
            raise InputError(
                f"--ablate measures F1, and the task has no {gold_kind(use_holdout)}. Add [gold]."
            )
        ablation = _ablate(inputs, truth, engine, progress) if ablate else None
    notes = [*cast.notes, *skip_notes(cast.skipped)]
    if cast.revoters:
        names = ", ".join(revoter.name for revoter in cast.revoters)
        notes.append(f"These vote only inside a run, and --run ID shows them: {names}.")
    if ablate and any(isinstance(revoter, Costly) for revoter in cast.revoters):
        notes.append("Costly functions were left out of every fit, so as not to spend their budgets.")
    analysis = _analyse(cast.votes, inputs.dataset.classes, truth, use_holdout)
    return analysis.model_copy(update={"notes": tuple(notes), "ablation": ablation})


def analyse_run(run: StoredRun, *, use_holdout: bool = False) -> Analysis:
    """The votes of a run's last iteration."""
    truth = visible_gold(run.dataset, run.holdout, use_holdout)
    analysis = _analyse(run.iteration.votes, run.classes, truth, use_holdout)
    return analysis.model_copy(update={"notes": tuple(skip_notes(run.details.skipped)), "run": run.id})


def _analyse(votes: Votes, classes: Classes, truth: Holdout, use_holdout: bool) -> Analysis:
    accuracies = learned_accuracies(votes, classes) if votes.matrix.nnz else {}
    return Analysis(
        functions=tuple(function_table(votes, classes, truth, accuracies)),
        rows=len(votes),
        covered=len(np.unique(votes.matrix.indices)),
        gold=gold_kind(use_holdout),
        labelled=len(truth.rows),
    )


def _ablate(inputs: RunInputs, truth: Holdout, engine: Engine, progress: Progress) -> Ablation:
    """Run the whole loop once for each function. No fit sees the labels that it is scored on."""
    gold = inputs.dataset.gold.copy()
    gold[truth.rows] = ABSTAIN
    loaded = replace(inputs.loaded, dataset=replace(inputs.dataset, gold=gold), holdout=truth)
    prepared = add_features(replace(inputs, loaded=loaded), engine, progress)
    names = [*inputs.cast.votes.functions, *(r.name for r in inputs.cast.revoters if isinstance(r, Adaptive))]
    predictions = []
    for done, name in enumerate([None, *names]):
        progress("Fitting without each function", done, len(names) + 1)
        predictions.append(_predict_without(name, prepared))
    classes, (full, *lacking) = inputs.dataset.classes, predictions
    if full is None:
        raise InputError("--ablate hides the gold from its fits, and that leaves them nothing to learn from.")
    changes = [paired_differences(classes, full, other, truth).f1 if other else Figure() for other in lacking]
    return Ablation(f1=measure(classes, full, truth).f1, changes=dict(zip(names, changes, strict=True)))


def _predict_without(name: str | None, prepared: Prepared) -> Predictions | None:
    cast = prepared.cast
    votes = cast.votes.select([other for other in cast.votes.functions if other != name])
    revoters = [r for r in cast.revoters if r.name != name and not isinstance(r, Costly)]
    if not (votes.matrix.nnz or len(prepared.dataset.seeds.rows) or (prepared.dataset.gold >= 0).any()):
        return None
    fitted = fit(replace(prepared, cast=replace(cast, votes=votes, revoters=revoters)))
    return decided(prepared.dataset.classes, fitted.holdout_scores.probabilities, fitted.iteration.cutoff)
