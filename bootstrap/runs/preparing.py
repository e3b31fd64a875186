"""Reads a task's inputs, casts its votes and makes its features: the work that any number of fits share."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from bootstrap.core.dataset import Dataset, Holdout
from bootstrap.core.errors import InputError
from bootstrap.core.protocols import Progress, no_progress
from bootstrap.core.settings.task import Task
from bootstrap.corpus.loading import LoadedCorpus, load_corpus
from bootstrap.engine import Engine
from bootstrap.evaluation.gates import parse_gates
from bootstrap.hooks.loading import Plugins
from bootstrap.labeling.revoting import Adaptive, Costly
from bootstrap.labeling.voting import Cast, cast_votes
from bootstrap.models.features import Features, Featurizer
from bootstrap.runs.review.answers import for_run
from bootstrap.runs.wiring import plugins_for
from bootstrap.store.store import Store


class Given(NamedTuple):
    """What a Python caller passes: tables in place of the task's files, and functions beside its plugins'."""

    corpus: Any = None
    seeds: Any = None
    gold: Any = None
    functions: Iterable[object] = ()


NOTHING_GIVEN = Given()


@dataclass(frozen=True)
class RunInputs:
    task: Task
    plugins: Plugins
    loaded: LoadedCorpus
    cast: Cast

    @property
    def dataset(self) -> Dataset:
        return self.loaded.dataset

    @property
    def holdout(self) -> Holdout:
        return self.loaded.holdout


@dataclass(frozen=True)
class Prepared(RunInputs):
    """Ready to fit. To fit it with other loop settings, seeds or votes, use ``dataclasses.replace``."""

    features: Features


def prepare(
    task: Task, store: Store | None = None, given: Given = NOTHING_GIVEN, progress: Progress = no_progress
) -> Prepared:
    """With a store, its review labels join the task's gold."""
    with Engine(task.engine) as engine:
        inputs = read_inputs(task, store, given, engine, progress)
        require_supervision(inputs)
        return add_features(inputs, engine, progress)


def read_inputs(
    task: Task,
    store: Store | None = None,
    given: Given = NOTHING_GIVEN,
    engine: Engine | None = None,
    progress: Progress = no_progress,
) -> RunInputs:
    plugins, loaded = read_corpus(task, store, given, engine, progress)
    cast = cast_votes(loaded.task, plugins, loaded.dataset.candidates, given.functions, engine, progress)
    return RunInputs(loaded.task, plugins, loaded, cast)


def read_corpus(
    task: Task,
    store: Store | None = None,
    given: Given = NOTHING_GIVEN,
    engine: Engine | None = None,
    progress: Progress = no_progress,
) -> tuple[Plugins, LoadedCorpus]:
    """Settings that later steps would trip on are checked first."""
    parse_gates(task.report.gates)
    plugins = plugins_for(task)
    plugins.label_model(task.label_model)
    return plugins, load_corpus(
        task,
        plugins,
        source=given.corpus,
        seeds=given.seeds,
        gold=given.gold,
        reviewed=partial(for_run, store.labels(task.name)) if store else None,
        engine=engine,
        progress=progress,
    )


def require_supervision(inputs: RunInputs) -> None:
    """Refuse a task that has nothing to learn from, before the slow steps."""
    dataset, cast, seeds = inputs.dataset, inputs.cast, inputs.loaded.seed_report
    asks_later = any(isinstance(revoter, Adaptive | Costly) for revoter in cast.revoters)
    if seeds.matched or cast.votes.matrix.nnz or (dataset.gold >= 0).any() or asks_later:
        return
    seeds.require_match()
    if cast.votes.functions:
        raise InputError(
            f"Nothing votes: no row gets a vote from {', '.join(cast.votes.functions[:10])}. "
            "Try one alone with `bootstrap functions try`, or add seeds."
        )
    if len(inputs.holdout.rows):
        raise InputError(
            "There is nothing to learn from: all the gold is in the holdout. "
            "Lower gold.holdout_fraction, or add seeds, rules or plugins."
        )
    raise InputError("There is nothing to learn from. Give the task [seeds], [[rules]], plugins or [gold].")


def add_features(
    inputs: RunInputs, engine: Engine | None = None, progress: Progress = no_progress
) -> Prepared:
    """The task that comes back names the encoder's revision, so that `predict` uses the same one."""
    featurizer = Featurizer(task := inputs.task)
    features = featurizer.transform(inputs.dataset.candidates, engine=engine, progress=progress)
    settings = task.features.model_copy(update={"revision": featurizer.revision})
    task = task.model_copy(update={"features": settings})
    return Prepared(task, inputs.plugins, inputs.loaded, inputs.cast, features)
