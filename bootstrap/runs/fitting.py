"""Runs the loop on a prepared task, with or without storing it."""

from collections.abc import Callable
from dataclasses import dataclass

from bootstrap.core.iteration import Iteration, Scores, Stop
from bootstrap.evaluation.gates import judge_run, parse_gates
from bootstrap.evaluation.summary import IterationSummary, summarise
from bootstrap.loop.iterate import run_loop
from bootstrap.models.final import FinalModel
from bootstrap.runs.preparing import Prepared
from bootstrap.runs.recording import Observer, Recording
from bootstrap.runs.resuming import check_replay, fingerprints_of
from bootstrap.runs.weights import weight_rows
from bootstrap.runs.wiring import reads_corpora
from bootstrap.store.layout import Known
from bootstrap.store.records import RunDetails
from bootstrap.store.store import Store
from bootstrap.store.stored_run import StoredRun


@dataclass(frozen=True)
class Fitted:
    iteration: Iteration
    model: FinalModel
    stop: Stop
    summaries: list[IterationSummary]
    holdout_scores: Scores


def fit(
    prepared: Prepared, on_iteration: Callable[[Iteration, IterationSummary], None] | None = None
) -> Fitted:
    """Nothing is stored. The holdout's labels go to the summaries, and never into the loop."""
    task, dataset, holdout = prepared.task, prepared.dataset, prepared.holdout
    holdout_features = prepared.features.take(holdout.rows)
    summaries: list[IterationSummary] = []
    scores: list[Scores] = []

    def measure(iteration: Iteration, model: FinalModel) -> None:
        scores[:] = [model.score(holdout_features)]
        summaries.append(summarise(iteration, dataset, holdout, scores[0]))
        if on_iteration:
            on_iteration(iteration, summaries[-1])

    label_model = prepared.plugins.label_model(task.label_model)
    votes, revoters = prepared.cast.votes, prepared.cast.revoters
    outcome = run_loop(task, dataset, prepared.features, votes, revoters, label_model, measure)
    return Fitted(outcome.iteration, outcome.model, outcome.stop, summaries, scores[0])


def fit_and_store(
    prepared: Prepared, store: Store, *, sweep: bool = False, observer: Observer | None = None
) -> StoredRun:
    """A sweep's runs are current only when pinned."""
    with Recording(store, prepared.task, observer or Observer(), sweep=sweep) as recording:
        return fit_into(recording, prepared)


def fit_into(recording: Recording, prepared: Prepared) -> StoredRun:
    """The loop is deterministic, so a resumed run replays it and stores only what is not there yet."""
    task, loaded, writer = prepared.task, prepared.loaded, recording.writer
    stored = recording.store.summaries(writer.id)
    recording.progress("Storing", 0, None)
    known = Known(loaded.dataset, loaded.holdout, loaded.file_order, loaded.known_pairs)
    writer.save_inputs(task, known, fingerprints_of(prepared))

    def keep(iteration: Iteration, summary: IterationSummary) -> None:
        if iteration.number < len(stored):
            check_replay(writer.id, stored[iteration.number], summary)
        else:
            writer.add_iteration(iteration, summary, loaded.dataset)
        recording.observer.iteration(summary)
        recording.progress("Iterating", iteration.number + 1, task.loop.iterations + 1)

    recording.progress("Iterating", 0, task.loop.iterations + 1)
    fitted = fit(prepared, keep)
    if len(fitted.summaries) < len(stored):
        check_replay(writer.id, stored[len(fitted.summaries)], None)
    writer.finish(
        fitted.iteration,
        fitted.holdout_scores,
        fitted.model.to_bytes(),
        weight_rows(loaded.dataset, fitted.iteration, fitted.model),
        fitted.stop,
        judge_run(parse_gates(task.report.gates), fitted.summaries[-1].final),
        _details(prepared),
    )
    run = recording.store.run(task.name, writer.id)
    run.candidates, run.model = loaded.dataset.candidates, fitted.model  # At hand, so not read back.
    return run


def _details(prepared: Prepared) -> RunDetails:
    return RunDetails(
        notes=[*prepared.loaded.seed_report.lines(), *prepared.loaded.notes, *prepared.cast.notes],
        skipped=dict(prepared.cast.skipped),
        fixed_functions=list(prepared.cast.votes.functions),
        reading_plugins=reads_corpora(prepared.plugins),
        input_paths=[str(path.resolve()) for path in prepared.loaded.input_paths],
    )
