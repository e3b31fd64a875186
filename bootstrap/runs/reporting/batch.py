"""A stored model on a new batch: its quality where there are labels, and its drift in any case."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bootstrap.core.arrays import ABSTAIN
from bootstrap.core.candidate import Candidate
from bootstrap.core.errors import InputError, suggest
from bootstrap.core.hashing import digest
from bootstrap.core.protocols import Progress
from bootstrap.core.settings.task import Task
from bootstrap.core.votes import Votes
from bootstrap.corpus.columns import column_key
from bootstrap.corpus.files import expand
from bootstrap.corpus.loading import CHUNK, LoadedCorpus, load_corpus, open_inputs
from bootstrap.corpus.reading import CorpusReader
from bootstrap.evaluation.breakdowns import ENOUGH_POSITIVES, count_positives
from bootstrap.evaluation.drift import Sample, drift_figures, shifts
from bootstrap.evaluation.metrics import measure
from bootstrap.evaluation.report import Batch
from bootstrap.evaluation.summary import decided
from bootstrap.hooks.loading import Plugins
from bootstrap.labeling.voting import cast_votes
from bootstrap.runs.predicting import Predictor
from bootstrap.runs.reporting.result import result_of
from bootstrap.runs.wiring import plugins_for
from bootstrap.store.stored_run import StoredRun


def score_batch(
    run: StoredRun, source: Any, labels: Any, label_column: str | None, progress: Progress
) -> Batch:
    """``labels`` is a table laid out as gold is. An empty ``label_column`` ignores the rows' own labels."""
    name = Path(source).name if isinstance(source, str | os.PathLike) else "rows given"
    if isinstance(source, str | os.PathLike):
        expand([os.fspath(source)], Path(), "--on")  # Or the reader would blame a missing file on the corpus.
    plugins, notes = plugins_for(run.task), list[str]()
    columns = _columns(run.task, plugins, source, name)
    column = _label_column(
        run, columns, "" if labels is not None and not label_column else label_column, notes
    )
    loaded = load_labelled(run.task, plugins, source, labels, column)
    candidates, truth = loaded.dataset.candidates, loaded.holdout
    notes += [note for note in loaded.notes if "gold.column" not in note and note not in run.details.notes]

    if not len(truth.rows) and not notes and columns:
        notes.append(
            f"If one of its columns holds labels, name it with --label-column: {', '.join(columns.values())}."
        )

    predictor, chunks = Predictor(run), []
    for start in range(0, len(candidates), CHUNK):
        progress("Scoring", start, len(candidates))
        chunks.append(predictor.score(candidates[start : start + CHUNK]).probabilities)
    predicted = decided(run.classes, np.concatenate(chunks), run.iteration.cutoff)
    old_votes, new_votes = _shared_votes(run, plugins, candidates, notes)
    before = Sample(run.candidates, result_of(run).predicted, old_votes)
    found = shifts(run.classes, before, Sample(candidates, predicted, new_votes))
    return Batch(
        source=name,
        rows=len(candidates),
        labelled=len(truth.rows),
        metrics=measure(run.classes, predicted.take(truth.rows), truth, candidates)
        if len(truth.rows)
        else None,
        rough=bool(len(truth.rows)) and count_positives(run.classes, truth.labels) < ENOUGH_POSITIVES,
        fingerprint=digest([x.text for x in candidates], truth.rows.tolist(), truth.labels.tolist()),
        shifts=tuple(found),
        drift=drift_figures(found)["drift"] or 0,
        notes=tuple(notes),
    )


def load_labelled(task: Task, plugins: Plugins, source: Any, labels: Any, column: str | None) -> LoadedCorpus:
    """Rows read as the task's corpus would be, with all their labels in the holdout."""
    gold = task.gold.model_copy(
        update={"paths": [], "column": column, "holdout_fraction": 1, "holdout_query": None}
    )
    seeds = task.seeds.model_copy(update={"paths": [], "aliases": []})
    return load_corpus(task.model_copy(update={"gold": gold, "seeds": seeds}), plugins, source, gold=labels)


def _columns(task: Task, plugins: Plugins, source: Any, name: str) -> dict[str, str]:
    """The batch's columns, by their keys."""
    bare = task.model_copy(update={"gold": task.gold.model_copy(update={"column": None})})
    names, empty = set[str](), True
    for item, *_ in CorpusReader(open_inputs(bare, plugins), source).items():
        names.update(item.columns)
        empty = empty and not item.text.strip()
    if empty:
        raise InputError(f"The batch is empty: there is no text in {name}. Check the step that made it.")
    return {column_key(name): name for name in sorted(names)}


def _label_column(run: StoredRun, columns: dict[str, str], named: str | None, notes: list[str]) -> str | None:
    if named and column_key(named) not in columns:
        raise InputError(f"The batch has no column {named!r}. {suggest(named, columns.values())}")
    column = columns.get(column_key(run.task.gold.column or "label") if named is None else column_key(named))
    if column and named is None:
        # Scoring a model against its own predictions would pass any gate.
        predictions = "probabilities" in columns or "probability" in columns
        if predictions or column_key(column) in map(column_key, run.candidates[0].columns):
            why = "it comes with probabilities" if predictions else "it was not gold in the run's corpus"
            notes.append(
                f"The column {column!r} is not taken as labels, as {why}; --label-column would take it."
            )
            return None
    notes += [f"The labels are those of the column {column!r}."] if column else []
    return column


def _shared_votes(
    run: StoredRun, plugins: Plugins, candidates: Sequence[Candidate], notes: list[str]
) -> tuple[Votes, Votes]:
    """The run's and the batch's, for the fixed functions that both have."""
    votes, fixed = cast_votes(run.task, plugins, candidates).votes, run.details.fixed_functions
    if any(x.votes for x in candidates):  # A vote that came with the corpus may be missing only by chance.
        silent = {name for x in run.candidates for name in x.votes} - set(votes.functions)
        columns = ((name, np.full(len(votes), ABSTAIN)) for name in sorted(silent))
        votes = votes.join(Votes.from_columns(columns, votes.labels, len(votes)))
    shared = [name for name in fixed if name in votes.functions]
    if absent := len(fixed) - len(shared):
        notes.append(
            f"Coverage leaves out {absent} of the run's {len(fixed)} functions, whose votes the batch lacks."
        )
    return run.iteration.votes.select(shared), votes.select(shared)
