"""Refits a run on resampled seeds, gold and corpora, to measure bias and variance.

No fit here is stored. The learning fits are the only ones that ever see labels meant for metrics,
and never those of the rows that they are tested on.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bootstrap.core.arrays import ABSTAIN, Bools, Floats, Ints
from bootstrap.core.dataset import Dataset, SeedMatches
from bootstrap.core.errors import InputError
from bootstrap.core.hashing import draw
from bootstrap.core.protocols import Progress, no_progress
from bootstrap.core.settings.task import Task
from bootstrap.core.votes import Votes
from bootstrap.evaluation.bias_variance import BiasVariance, bias_variance
from bootstrap.hooks.loading import Plugins
from bootstrap.labeling.revoting import Costly
from bootstrap.labeling.voting import cast_votes
from bootstrap.loop.iterate import run_loop
from bootstrap.models.features import Features, Featurizer
from bootstrap.runs.reporting.batch import load_labelled
from bootstrap.runs.wiring import plugins_for
from bootstrap.store.stored_run import StoredRun

KEPT = 1 - np.exp(-1)
"""The share of items that a bootstrap sample holds. Their repeats would count once in any case."""
CORPORA = 3
LABELLED = 0.9
"""The share of rows that must have a label for the corpus to count as labelled."""
TESTED = 0.25


@dataclass(frozen=True)
class Experiment:
    task: Task
    plugins: Plugins
    dataset: Dataset
    features: Features
    votes: Votes
    truth: Ints
    """Each row's true class, or -1."""
    test: Ints

    def measure(self, resamples: int, progress: Progress = no_progress) -> BiasVariance:
        plans = [
            (sample, sample * CORPORA + corpus) for sample in range(resamples) for corpus in range(CORPORA)
        ]
        fits = len(plans) + (resamples if (self.truth >= 0).mean() >= LABELLED else 0)
        found: list[Floats] = []
        for at in range(fits):
            progress("Refitting", at, fits)
            found.append(self._inferring(*plans[at]) if at < len(plans) else self._told(at - len(plans)))
        total, learning = np.array(found[: len(plans)]), np.array(found[len(plans) :])
        return bias_variance(total, learning if len(learning) else None, self.truth[self.test])

    def _inferring(self, sample: int, corpus: int) -> Floats:
        seeds, gold = self._supervision(sample)
        rows = self._some_rows(f"corpus {corpus}") | (gold >= 0)
        rows[seeds.rows if self.task.kind == "relation" else []] = True
        return self._fit(rows, seeds, gold)

    def _told(self, sample: int) -> Floats:
        gold = np.where(np.isin(self.dataset.original, self.dataset.original[self.test]), ABSTAIN, self.truth)
        return self._fit(self._some_rows(f"corpus {sample * CORPORA}"), self._supervision(sample)[0], gold)

    def _supervision(self, sample: int) -> tuple[SeedMatches, Ints]:
        """Some of the seeds and gold, with at least one of each for every label that had any."""
        seeds, gold, group_of = self.dataset.seeds, self.dataset.gold, self.dataset.classes.group_of
        luck = draw(seeds.keys, self.task.random_seed, f"seeds {sample}")[seeds.seeds]
        keep = _keep(luck, group_of[seeds.labels]) & ~np.isin(seeds.rows, self.test)
        rows, kept_gold = np.flatnonzero(gold >= 0), np.full(len(gold), ABSTAIN)
        rows = rows[_keep(self._luck(f"gold {sample}")[rows], gold[rows])]
        kept_gold[rows] = gold[rows]
        return SeedMatches(seeds.rows[keep], seeds.labels[keep], seeds.seeds[keep], seeds.keys), kept_gold

    def _luck(self, purpose: str) -> Floats:
        return draw((x.doc_id or x.text for x in self.dataset.candidates), self.task.random_seed, purpose)

    def _some_rows(self, purpose: str) -> Bools:
        return np.asarray(self._luck(purpose) < KEPT)

    def _fit(self, chosen: Bools, seeds: SeedMatches, gold: Ints) -> Floats:
        """The test rows' probabilities. They stay in the corpus, unlabelled, as a holdout does."""
        chosen[self.test] = True
        rows, inside, candidates = np.flatnonzero(chosen), chosen[seeds.rows], self.dataset.candidates
        used, numbers = np.unique(seeds.seeds[inside], return_inverse=True)
        places = np.searchsorted(rows, seeds.rows[inside])
        matches = SeedMatches(places, seeds.labels[inside], numbers, [seeds.keys[at] for at in used])
        picked = np.flatnonzero(np.isin(rows, self.dataset.picked)).tolist()
        kept = [candidates[row] for row in rows.tolist()]
        dataset = Dataset(self.dataset.classes, kept, matches, gold[rows], picked)
        # A costly function is not asked again: its answers in the run count as fixed votes.
        revoters = [r for r in cast_votes(self.task, self.plugins, []).revoters if not isinstance(r, Costly)]
        fixed = [name for name in self.votes.functions if name not in {revoter.name for revoter in revoters}]
        votes, label_model = (
            self.votes.select(fixed).take(rows),
            self.plugins.label_model(self.task.label_model),
        )
        outcome = run_loop(self.task, dataset, self.features.take(rows), votes, revoters, label_model)
        return outcome.model.score(self.features.take(self.test)).probabilities


def _keep(luck: Floats, labels: Ints) -> Bools:
    luckiest = np.ones(labels.max(initial=0) + 1)
    np.minimum.at(luckiest, labels, luck)
    return np.asarray((luck < KEPT) | (luck == luckiest[labels]))


def measure_bias_variance(
    run: StoredRun,
    labels: Any = None,
    unlisted: str | None = None,
    resamples: int = 4,
    progress: Progress = no_progress,
) -> BiasVariance:
    """``labels`` is a table, laid out as gold is, for the corpus; rows that it lacks are ``unlisted``."""
    if resamples < 2:
        raise InputError("Variance needs at least 2 resamples. Raise --resamples.")
    if unlisted and labels is None:
        raise InputError("--unlisted is the label of the rows that --labels leaves out. Give both.")
    plugins, dataset, test = plugins_for(run.task), run.dataset, run.holdout.rows
    truth = np.full(len(dataset), run.classes.parse(unlisted, where="--unlisted") if unlisted else ABSTAIN)
    truth = np.where(dataset.gold >= 0, dataset.gold, truth)
    truth[test] = run.holdout.labels
    if labels is not None:
        loaded = load_labelled(run.task, plugins, None, labels, None)
        ids = (loaded.dataset.candidates[row].id for row in loaded.holdout.rows.tolist())
        truth[[run.row_of(name) for name in ids]] = loaded.holdout.labels
        untaught = np.flatnonzero(
            (truth >= 0) & ~np.isin(dataset.original, dataset.original[dataset.given >= 0])
        )
        luck = draw(
            (run.candidates[row].doc_id or run.candidates[row].text for row in untaught.tolist()),
            run.task.random_seed,
            "test",
        )
        test = untaught[luck < TESTED] if (truth >= 0).mean() >= LABELLED else untaught
    if not len(test):
        raise InputError(
            f"Bias and variance are measured on labelled test rows, and run {run.id} has no holdout. "
            "Add gold and run again, or give labels for the corpus with --labels FILE."
        )
    features = Featurizer(run.task).transform(run.candidates, progress=progress)
    experiment = Experiment(run.task, plugins, dataset, features, run.iteration.votes, truth, test)
    return experiment.measure(resamples, progress)
