"""Fits a relation task. docs/method.md explains each step."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bootstrap.core.arrays import Floats, Ints
from bootstrap.core.settings.fitting import LoopSettings
from bootstrap.core.votes import Votes
from bootstrap.models.calibration.curve import SHARE
from bootstrap.models.kinds.relation_calibration import fit_curves, fit_direction_slopes, merit_of
from bootstrap.models.kinds.relation_classifier import RelationClassifier, Scales, probabilities_of
from bootstrap.models.kinds.relation_labels import Labels
from bootstrap.models.kinds.relation_trust import (
    MOST_WORTH,
    doubt_about,
    gold_is_sample,
    seed_signal,
    trust_in_functions,
    votes_as_targets,
)
from bootstrap.models.kinds.training import Doubt, Evidence, Fit, Training, disagreement, soft_targets
from bootstrap.models.logistic import sigmoid
from bootstrap.models.ridge import Ridge, Scored, column_means

HOLDS = {"context": 1, "mentions": 1, "words": 0.15, "paths": 0.3, "mention words": 0.05, "types": 0.3}
DIRECTION = {"context": 0.4, "roles": 1, "words": 0.1, "paths": 0.2, "role words": 0.04, "type order": 0.5}
"""Each view's part in the two scores."""
FIRST_PENALTY, ANCHOR_PENALTY, GROWN_PENALTY = 0.6, 0.1, 0.0005
"""The first two are divided by the number of labels. Once neighbours smooth the noise, less is needed."""
GROWN_HOLDS, GROWN_DIRECTION, NEIGHBOURS = 0.35, 0.7, 0.6
"""At a full step, the parts of a score that come from the last iteration and not from the labels."""
GROWN_AMONG_RIVALS = 0.5
"""Relations that compete keep each other from drifting, so they may grow further."""
CONTRAST, RIVALS, ERRORS = 0.35, 2.0, 2.5
"""How far the anchor leans away from all that is believed, from other relations' seeds, and from errors."""
COMMON = 0.08
LOWEST_CUTOFF = 0.1


class State(NamedTuple):
    """Rows x relations x folds."""

    holds: Floats
    direction: Floats
    probabilities: Floats
    forward: Floats


class RelationLearner:
    linked = True

    def __init__(self, training: Training, settings: LoopSettings) -> None:
        self.training, self.settings = training, settings
        self.labels, self.ridge = Labels(training), Ridge(training.points)
        if not gold_is_sample(training, self._from_seeds[0].scores):
            self.training = self.labels.training = replace(training, gold_is_sample=False)
        self._weighed: tuple[Evidence, Floats] | None = None

    @cached_property
    def _from_seeds(self) -> tuple[Scored, Scored]:
        return self._fit_both(*self.labels.targets(None), FIRST_PENALTY / max(self.labels.counts.mean(), 1))

    @cached_property
    def _signal(self) -> Floats:
        return seed_signal(self.labels, *(fit.scores for fit in self._from_seeds))

    def trust(self, votes: Votes) -> Floats:
        return trust_in_functions(votes, self.labels, self._signal, self._from_seeds[0].scores, self._predict)

    def _predict(self, targets: Floats) -> Floats:
        return self.ridge.fit(targets, HOLDS, FIRST_PENALTY / MOST_WORTH).scores

    def balance(self, votes: Votes) -> list[float]:
        """The stated shares, or else the usual one, raised to what the votes cover."""
        shares, cast = [], votes.matrix
        for group, name in enumerate(self.training.classes.labels, 1):
            covered = np.count_nonzero(np.bincount(cast.indices[cast.data == group + 1])) / len(votes)
            shares.append(max(self.training.shares.get(name, max(SHARE, covered)), 1e-6))
        shares = [share / max(sum(shares) / 0.95, 1) for share in shares]
        return [1 - sum(shares), *shares]

    def fit(self, evidence: Evidence, previous: Fit | None, step: float) -> Fit:
        last: State | None = previous.state if previous else None
        voted = self._voted(evidence)
        holds, direction = self._anchor(evidence, voted, last)
        if last is None:
            return self._conclude(holds, direction, None, voted)
        # What is believed of a rare relation is mostly its look-alikes, so it takes smaller steps.
        common = (column_means(last.probabilities).mean(1, keepdims=True) / COMMON).clip(max=1)
        grown_holds, grown_direction = self._grow(evidence, last)
        growth = GROWN_HOLDS if len(common) == 1 else GROWN_AMONG_RIVALS
        holds = _mix(holds, grown_holds, growth * step * common)
        direction = _mix(direction, grown_direction, GROWN_DIRECTION * step * common)
        if (reference := self.training.space.reference) is None:
            return self._conclude(holds, direction, None, voted)
        share = NEIGHBOURS * step * np.sqrt(common)
        around = share * np.stack([last.holds[reference.rows], last.direction[reference.rows]], 1)
        return self._conclude(holds * (1 - share), direction * (1 - share), around, voted)

    def _fit_both(self, holds: Floats, direction: Floats, penalty: float) -> tuple[Scored, Scored]:
        return self.ridge.fit(holds, HOLDS, penalty), self.ridge.fit(direction, DIRECTION, penalty)

    def _voted(self, evidence: Evidence) -> Floats:
        if self._weighed is None or self._weighed[0] is not evidence:
            self._weighed = evidence, votes_as_targets(evidence, self.labels, self._signal, self._predict)
        return self._weighed[1]

    def _anchor(self, evidence: Evidence, voted: Floats, last: State | None) -> tuple[Scored, Scored]:
        """The fit to what was given. Later ones also lean away from what the last fit overrated."""
        labels = self.labels
        if last is None and not voted.any():
            return self._from_seeds
        holds, direction = labels.targets(last.probabilities if last else None)
        holds += voted[..., None]
        direction += (voted * np.sign(evidence.direction[:, 1:]))[..., None]
        count = max(labels.counts.mean() + voted.sum(0).mean(), 1)
        if last is None:
            return self._fit_both(holds, direction, FIRST_PENALTY / count)
        believed, settled = last.probabilities, labels.settled
        holds -= RIVALS * believed * (holds.sum(1, keepdims=True) - holds)
        holds -= believed * (CONTRAST * column_means(holds) / column_means(believed))
        errors = labels.truth(settled)[..., None] - believed[settled]
        holds[settled] += ERRORS * errors * self.training.seen(settled)[:, None]
        return self._fit_both(holds, direction, ANCHOR_PENALTY / count)

    def _grow(self, evidence: Evidence, last: State) -> tuple[Scored, Scored]:
        """The fit to what the last iteration believed, with the votes' evidence joined in."""
        training, labels = self.training, self.labels
        lift = np.exp(evidence.lift[:, 1:] - evidence.lift[:, :1], dtype=np.float32)[..., None]
        believed = last.probabilities * lift / (last.probabilities * (lift - 1) + 1)
        targets = soft_targets(believed, self.settings.threshold, self.settings.soft)
        seen = training.seen(labels.settled)[:, None]
        targets[labels.settled] = np.where(
            seen, labels.truth(labels.settled)[..., None], targets[labels.settled]
        )
        given = training.seen(labels.rows) * labels.share[:, None]
        targets[labels.rows, labels.relation] = np.maximum(targets[labels.rows, labels.relation], given)
        directed = np.isin(training.classes.labels, training.classes.directed)[:, None]
        return self._fit_both(targets, targets * (2 * last.forward - 1) * directed, GROWN_PENALTY)

    def _conclude(self, linear: Scored, turn: Scored, around: Floats | None, voted: Floats) -> Fit:
        """Calibrate on what each fold was not told, and average the folds into one classifier."""
        training, labels = self.training, self.labels
        holds, direction = linear.scores, turn.scores
        if around is not None and training.points.links:
            near = training.points.links.average(around)
            holds, direction = holds + near[:, 0], direction + near[:, 1]
        scores, leaning = Scales.fit(holds, direction)(holds, direction)
        curves, slopes = (
            fit_curves(labels, scores, voted, self._signal),
            fit_direction_slopes(labels, leaning),
        )
        probabilities, forward = probabilities_of(curves, scores), sigmoid(slopes[:, None] * leaning)

        means = holds.mean(2), direction.mean(2)
        classifier = RelationClassifier(
            training.classes,
            linear.linear.over_folds(),
            turn.linear.over_folds(),
            None if around is None else around.mean(3),
            Scales.fit(*means),
            curves,
            slopes,
        )
        own_scores, own_leaning = classifier.scales(*means)
        known = np.concatenate([labels.rows, labels.settled])
        own_scores[known], own_leaning[known] = (training.unseen_values(x, known) for x in (scores, leaning))
        return Fit(
            classifier,
            classifier.calibrate(own_scores, own_leaning),
            merit_of(labels, probabilities, forward),
            disagreement(probabilities),
            State(holds, direction, probabilities, forward),
        )

    def seed_recall(self, said: Ints) -> tuple[float | None, int]:
        labels = self.labels
        again = self.training.classes.group_of[said[labels.rows]] == labels.relation + 1
        count = len(np.unique(labels.source[labels.is_seed]))
        return (len(np.unique(labels.source[labels.is_seed & again])) / count if count else None), count

    def cutoff(self, probabilities: Floats) -> float:
        """The cut-off that maximises expected F1."""
        holds = self.training.classes.by_group(probabilities)[:, 1:]
        best = np.sort(holds.max(1).astype(float))[::-1]
        expected = best.cumsum() / (np.arange(1, len(best) + 1) + holds.sum(dtype=float))
        return max(round(float(best[expected.argmax()]), 3), LOWEST_CUTOFF)

    def doubt(self, evidence: Evidence, fit: Fit) -> Doubt | None:
        return doubt_about(self.labels, self._signal, self._voted(evidence).sum(0), fit.scores.probabilities)


def _mix(anchor: Scored, grown: Scored, share: Floats) -> Scored:
    return anchor * (1 - share) + grown * share
