"""The loop: vote, fit, calibrate, promote, until it settles or starts to do harm."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bootstrap.core.arrays import ABSTAIN, Floats, Ints
from bootstrap.core.dataset import Dataset
from bootstrap.core.iteration import Iteration, LoopState, Pattern, Scores, Stop
from bootstrap.core.protocols import Revoter, VoteModelFactory
from bootstrap.core.settings.task import Task
from bootstrap.core.votes import Votes
from bootstrap.labeling.builtin import Echo, SeedWords
from bootstrap.loop.evidence import Reading, join, label_probabilities, read_votes
from bootstrap.loop.promotion import confident, explain_promotions
from bootstrap.loop.stopping import does_harm, movement
from bootstrap.loop.training import Copies, make_training
from bootstrap.models.calibration.rescorer import Rescorer
from bootstrap.models.features import Features
from bootstrap.models.final import FinalModel
from bootstrap.models.kinds.registry import KINDS
from bootstrap.models.kinds.training import Doubt, Evidence, Fit

SMALLEST_STEP = 0.5


@dataclass(frozen=True)
class Outcome:
    iteration: Iteration
    model: FinalModel
    stop: Stop


@dataclass(frozen=True)
class Ballot:
    """One iteration's votes. ``outside`` leaves out those that echo the accepted set, and makes targets."""

    votes: Votes
    patterns: Sequence[Pattern]
    outside: Evidence
    everything: Reading


def run_loop(
    task: Task,
    dataset: Dataset,
    features: Features,
    votes: Votes,
    revoters: Sequence[Revoter],
    make_label_model: VoteModelFactory,
    on_iteration: Callable[[Iteration, FinalModel], None] = lambda iteration, model: None,
) -> Outcome:
    """Iterations that do harm are dropped unreported, so the last one reported is the result."""
    loop = _Loop(task, dataset, features, votes, revoters, make_label_model)
    ballot = loop.vote(None)
    fit = best = loop.learner.fit(ballot.outside, None, 0)
    doubt, step = loop.learner.doubt(ballot.outside, fit), 1.0
    iteration, model = loop.conclude(ballot, fit, None, doubt, step)
    while True:
        on_iteration(iteration, model)
        if stop := _reason_to_stop(task, iteration, doubt):
            return Outcome(iteration, model, stop)
        ballot, previous = loop.vote(iteration), fit
        while does_harm((fit := loop.learner.fit(ballot.outside, previous, step)).merit, best.merit):
            if (step := step / 2) < SMALLEST_STEP:
                message = f"Iteration {iteration.number} is kept: the next predicted held-back labels worse."
                return Outcome(iteration, model, Stop("harm", message))
        best = max(best, fit, key=lambda tried: tried.merit.sum())
        iteration, model = loop.conclude(ballot, fit, iteration, doubt, step)


def _reason_to_stop(task: Task, iteration: Iteration, doubt: Doubt | None) -> Stop | None:
    if doubt and not doubt.go_on:
        return Stop("no_signal", doubt.message)
    if iteration.change is not None and iteration.change < task.loop.tolerance:
        return Stop("settled", f"The probabilities settled in iteration {iteration.number}.")
    if iteration.number >= task.loop.iterations:
        return Stop("limit", f"The limit of loop.iterations = {task.loop.iterations} was reached.")
    return None


class _Loop:
    """The steps of one iteration. Fitting is on distinct rows; what is reported is on all."""

    def __init__(
        self,
        task: Task,
        dataset: Dataset,
        features: Features,
        votes: Votes,
        revoters: Sequence[Revoter],
        make_label_model: VoteModelFactory,
    ) -> None:
        self.task, self.dataset, self.words = task, dataset, features.words
        self.fixed, self.make_label_model = votes, make_label_model
        self.revoters = [r for r in revoters if len(dataset.seeds.rows) or not isinstance(r, SeedWords)]
        self.copies, kind = Copies.of(dataset), KINDS[task.kind]
        self.given_to_copy = self.copies.first(dataset.given)[self.copies.place]
        self.training = make_training(task, dataset, features, self.copies, linked=kind.linked)
        self.learner = kind(self.training, task.loop)
        self.trust = self.learner.trust(self.copies.merge(votes))
        self.outside: Reading | None = None

    def vote(self, last: Iteration | None) -> Ballot:
        number, accepted, probabilities = (
            (last.number + 1, last.accepted, last.probabilities) if last else (0, self.dataset.given, None)
        )
        state = LoopState(number, self.dataset, accepted, probabilities, self.task.random_seed, self.words)
        answers = {revoter.name: revoter.revote(state) for revoter in self.revoters}
        echoes = [revoter.name for revoter in self.revoters if isinstance(revoter, Echo)]
        plugins, built_in = (
            Votes.from_columns(
                ((name, answers[name].votes) for name in names), self.fixed.labels, len(accepted)
            )
            for names in ([name for name in answers if name not in echoes], echoes)
        )
        votes = self.fixed.join(plugins)
        trust = np.concatenate([self.trust, self.learner.trust(self.copies.merge(plugins))])
        if self.outside is None or plugins.functions:
            self.outside = self._read(votes, trust)
        votes, trust = votes.join(built_in), np.concatenate([trust, np.ones(len(echoes))])
        patterns = [pattern for answer in answers.values() for pattern in answer.patterns]
        return Ballot(votes, patterns, self.outside.evidence, self._read(votes, trust))

    def _read(self, votes: Votes, trust: Floats) -> Reading:
        return read_votes(self.copies.merge(votes), trust, self.training, self.learner, self.make_label_model)

    def conclude(
        self, ballot: Ballot, fit: Fit, last: Iteration | None, doubt: Doubt | None, step: float
    ) -> tuple[Iteration, FinalModel]:
        classes, given, place = self.dataset.classes, self.dataset.given, self.copies.place
        model, calibrated = self._calibrate(fit, doubt)
        evidence = ballot.everything.evidence
        probabilities = join(classes, calibrated, evidence)[place]
        sure = confident(classes, probabilities, self.task.loop.threshold)
        before = last.accepted if last else given
        allowed = np.ones(len(classes.groups), bool)
        allowed[-len(classes.labels) :] = doubt.promote if doubt else True
        free = allowed[classes.group_of[sure]] & ((self.given_to_copy < 0) | (self.given_to_copy == sure))
        accepted = np.where(given >= 0, given, np.where(free, sure, ABSTAIN))
        weights = ballot.everything.weights
        promotions = explain_promotions(
            classes, before, accepted, probabilities, ballot.votes, weights, self.training.points, self.copies
        )
        said = classes.decide(calibrated, model.cutoff)[place]
        recall, held_back = self.learner.seed_recall(said[self.copies.rows])
        scores = Scores(fit.scores.raw[place], calibrated[place])
        change = movement(last.model_scores, scores, classes.positive) if last else None
        iteration = Iteration(
            number=last.number + 1 if last else 0,
            votes=ballot.votes,
            function_weights=weights,
            label_probabilities=label_probabilities(classes, evidence)[place],
            model_scores=scores,
            probabilities=probabilities,
            cutoff=model.cutoff,
            accepted=accepted,
            promotions=promotions,
            demotions=np.flatnonzero((before >= 0) & (accepted != before)),
            patterns=ballot.patterns,
            seed_recall=recall,
            held_back=held_back,
            positive_share=float(classes.positive[said].mean()),
            churn=_churn(before, accepted, given),
            change=change,
            step=step,
            disagreement=fit.disagreement,
            unreliable=doubt.message if doubt else None,
            conflicts=self._conflicts(sure, ballot.votes),
        )
        return iteration, model

    def _calibrate(self, fit: Fit, doubt: Doubt | None) -> tuple[FinalModel, Floats]:
        training, settings, probabilities = (
            self.learner.training,
            self.task.calibration,
            fit.scores.probabilities,
        )
        model = FinalModel(
            training.classes,
            training.space,
            fit.classifier,
            None,
            settings.dropout,
            settings.dropout_passes,
            None,
        )
        if len(rows := training.calibration_rows):
            spread = model.spread(training.points)
            rescorer = Rescorer.fit(probabilities[rows], spread[rows], training.gold[rows])
            model, probabilities = replace(model, rescorer=rescorer), rescorer(probabilities, spread)
        cutoff = self.learner.cutoff(probabilities)
        if cutoff and doubt and not doubt.go_on:
            cutoff = max(cutoff, self.task.loop.threshold)  # expected F1 means nothing here
        return replace(model, cutoff=cutoff), probabilities

    def _conflicts(self, sure: Ints, votes: Votes) -> list[int]:
        classes, given = self.dataset.classes, self.dataset.given
        denied = np.flatnonzero((given >= 0) & ~classes.positive[given])
        said = votes.take(denied).to_numpy()
        voted_for = ((said >= 0) & (classes.group_of[said] > 0)).any(1) & (self.dataset.gold[denied] < 0)
        return list(denied[voted_for | (sure[denied] >= 0)].tolist())


def _churn(before: Ints, after: Ints, given: Ints) -> float:
    return float((before != after).sum() / max((((before >= 0) | (after >= 0)) & (given < 0)).sum(), 1))
