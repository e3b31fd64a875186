"""A stored run, in the form that the evaluation reads."""

from bootstrap.evaluation.metrics import Predictions
from bootstrap.evaluation.result import RunResult
from bootstrap.labeling import builtin
from bootstrap.runs.exporting import label_corpus
from bootstrap.store.stored_run import StoredRun


def result_of(run: StoredRun) -> RunResult:
    probabilities = run.iteration.model_scores.probabilities.copy()
    probabilities[run.holdout.rows] = run.holdout_scores.probabilities
    exported, votes = label_corpus(run), run.iteration.votes
    built_in = {function.name for function in builtin.labeling_functions(run.task)}
    return RunResult(
        run=run.id,
        task=run.task,
        dataset=run.dataset,
        holdout=run.holdout,
        iterations=run.summaries,
        stop=run.stop,
        votes=votes.select([name for name in votes.functions if name not in built_in]),
        model_probabilities=probabilities,
        exported=Predictions(exported.labels, exported.scores.probabilities),
    )
