"""Fits a relation task. docs/method.md explains each step."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bootstrap.core.arrays import Floats, Ints
from bootstrap.core.settings.fitting import LoopSettings
from bootstrap.core.votes import Votes
from bootstrap.models.calibration.curve import SHARE, Prior, fit_curve, histogram
from bootstrap.models.kinds.relation_classifier import RelationClassifier, Scales, probabilities_of
from bootstrap.models.kinds.relation_labels import Labels
from bootstrap.models.kinds.relation_trust import WEAK_SIGNAL, doubt_about, seed_signal, trust_in_functions
from bootstrap.models.kinds.training import Doubt, Evidence, Fit, Training, disagreement, soft_targets
from bootstrap.models.ridge import Ridge, Scored

HOLDS = {"context": 1.0, "mentions": 1.0, "words": 0.15, "paths": 0.3, "mention words": 0.05, "types": 0.3}
DIRECTION = {"context": 0.4, "roles": 1.0, "words": 0.1, "paths": 0.2, "role words": 0.04, "type order": 0.5}
FIRST_PENALTY, ANCHOR_PENALTY, GROWN_PENALTY = 0.6, 0.1, 0.0005
"""The first two are divided by the number of labels."""
GROWN_HOLDS, GROWN_DIRECTION, NEIGHBOURS = 0.35, 0.7, 0.6
CONTRAST, RIVALS, GOLD_ERRORS = 0.35, 2.0, 2.5
"""How far the anchor leans away from all that is believed, from other relations' seeds, and from errors."""
VOTES_AS_SEEDS, VOTES_IN_CURVE = 60, 10
LOWEST_CUTOFF = 0.1


@dataclass(frozen=True)
class State:
    """Rows x relations x folds."""

    holds: Floats
    direction: Floats
    probabilities: Floats
    forward: Floats


class RelationLearner:
    linked, vote_share = True, 0.5

    def __init__(self, training: Training, settings: LoopSettings) -> None:
        self.training, self.settings = training, settings
        self.labels, self.ridge = Labels(training), Ridge(training.points)

    @cached_property
    def _from_seeds(self) -> tuple[Scored, Scored]:
        return self._fit_both(*self.labels.targets(None), FIRST_PENALTY / max(self.labels.counts.mean(), 1))

    @cached_property
    def _signal(self) -> Floats:
        return seed_signal(self.labels, *(fit.scores for fit in self._from_seeds))

    def trust(self, votes: Votes) -> Floats:
        return trust_in_functions(
            votes,
            self.labels,
            self._from_seeds[0].scores,
            lambda targets: self.ridge.fit(targets, HOLDS, 0.01).scores,
        )

    def balance(self, votes: Votes) -> list[float]:
        """The stated shares, or else the usual one, raised to what the votes cover."""
        labels = self.training.classes.labels
        cast = votes.matrix.tocoo()
        covered = [len(np.unique(cast.row[cast.data == at + 2])) / len(votes) for at in range(len(labels))]
        shares = np.array(
            [self.training.shares.get(r, max(SHARE, c)) for r, c in zip(labels, covered, strict=True)]
        )
        shares = shares.clip(1e-6) / max(shares.sum() / 0.95, 1)
        return [1 - shares.sum(), *shares]

    def fit(self, evidence: Evidence, previous: Fit | None, step: float) -> Fit:
        last: State | None = previous.state if previous else None
        voted = self._voted(evidence)
        holds, direction = self._anchor(evidence, voted, last)
        around = None
        if last:
            grown_holds, grown_direction = self._grow(evidence, last)
            holds = _mix(holds, grown_holds, GROWN_HOLDS * step)
            direction = _mix(direction, grown_direction, GROWN_DIRECTION * step)
        if last and (reference := self.training.space.reference):
            around = NEIGHBOURS * step * np.stack([last.holds, last.direction], 1)[reference.rows]
            holds, direction = holds * (1 - NEIGHBOURS * step), direction * (1 - NEIGHBOURS * step)
        return self._conclude(holds, direction, around, voted)

    def _fit_both(self, holds: Floats, direction: Floats, penalty: float) -> tuple[Scored, Scored]:
        return self.ridge.fit(holds, HOLDS, penalty), self.ridge.fit(direction, DIRECTION, penalty)

    def _voted(self, evidence: Evidence) -> Floats:
        """Rows x relations: the votes as targets. However many, they weigh only as much as some dozens of seeds."""
        trust = evidence.trust[:, None] * (evidence.lift[:, 1:] > evidence.lift[:, :1])
        trust[self.training.gold >= 0] = trust[self.labels.rows] = trust[self.labels.denied] = 0
        targets = trust * evidence.probabilities[:, 1:]
        most = VOTES_AS_SEEDS * (trust * targets).sum(0) / (targets.sum(0) + 1e-9)
        return np.asarray(targets * most / (most + targets.sum(0) + 1e-9), np.float32)

    def _anchor(self, evidence: Evidence, voted: Floats, last: State | None) -> tuple[Scored, Scored]:
        """The fit to what was given. Later ones also lean away from what the last fit overrated."""
        training, labels = self.training, self.labels
        holds, direction = labels.targets(last.probabilities if last else None)
        holds += voted[..., None]
        direction += (voted * np.sign(evidence.direction[:, 1:]))[..., None]
        count = max(labels.counts.mean() + voted.sum(0).mean(), 1)
        if last is None:
            return self._fit_both(holds, direction, FIRST_PENALTY / count)
        believed = last.probabilities
        holds -= RIVALS * believed * (holds.sum(1, keepdims=True) - holds)
        holds -= believed * (CONTRAST * holds.sum(0) / believed.sum(0))
        known = np.concatenate([labels.gold_rows, labels.denied])
        errors = self._truth(known)[..., None] - believed[known]
        holds[known] += GOLD_ERRORS * errors * training.seen(known)[:, None]
        return self._fit_both(holds, direction, ANCHOR_PENALTY / count)

    def _grow(self, evidence: Evidence, last: State) -> tuple[Scored, Scored]:
        """The fit to what the last iteration believed, with the votes' evidence joined in."""
        lift = np.exp(self.vote_share * (evidence.lift[:, 1:] - evidence.lift[:, :1]), dtype=np.float32)[
            ..., None
        ]
        believed = last.probabilities * lift / (last.probabilities * (lift - 1) + 1)
        targets = soft_targets(believed, self.settings.threshold, self.settings.soft)
        known = np.concatenate([self.labels.gold_rows, self.labels.denied])
        seen = self.training.seen(known)[:, None]
        targets[known] = np.where(seen, self._truth(known)[..., None], targets[known])
        rows, relation = self.labels.rows, self.labels.relation
        given = self.training.seen(rows) * self.labels.share[:, None]
        targets[rows, relation] = np.maximum(targets[rows, relation], given)
        directed = np.array([name in self.training.classes.directed for name in self.training.classes.labels])
        return self._fit_both(targets, targets * (2 * last.forward - 1) * directed[:, None], GROWN_PENALTY)

    def _truth(self, rows: Ints) -> Floats:
        """Rows x relations, for rows that are gold or negative seeds."""
        classes = self.training.classes
        return np.eye(len(classes.groups), dtype=np.float32)[
            classes.group_of[self.training.gold[rows].clip(0)], 1:
        ]

    def _conclude(self, linear: Scored, turn: Scored, around: Floats | None, voted: Floats) -> Fit:
        """Calibrate on what each fold was not told, and average the folds into one classifier."""
        training, labels = self.training, self.labels
        holds, direction = linear.scores, turn.scores
        if around is not None and training.points.links:
            near = training.points.links.average(around)
            holds, direction = holds + near[:, 0], direction + near[:, 1]
        scores, forward = Scales.fit(holds, direction)(holds, direction)
        curves = self._curves(scores, voted)
        probabilities = probabilities_of(curves, scores)

        means = holds.mean(2), direction.mean(2)
        classifier = RelationClassifier(
            training.classes,
            linear.linear.over_folds(),
            turn.linear.over_folds(),
            None if around is None else around.mean(3),
            Scales.fit(*means),
            curves,
        )
        own_scores, own_forward = classifier.scales(*means)
        known = np.concatenate([labels.rows, labels.gold_rows, labels.denied])
        own_scores[known], own_forward[known] = (training.unseen_values(x, known) for x in (scores, forward))
        return Fit(
            classifier,
            classifier.calibrate(own_scores, own_forward),
            self._merit(probabilities, forward),
            disagreement(probabilities >= 0.5),
            State(holds, direction, probabilities, forward),
        )

    def _curves(self, scores: Floats, voted: Floats) -> Floats:
        training, labels = self.training, self.labels
        held_back, gold = labels.held_back(scores), training.calibration_rows
        on_gold, truth = training.unseen_values(scores, gold), self._truth(gold)
        curves = []
        for at, name in enumerate(training.classes.labels):
            own = labels.is_seed & (labels.relation == at)
            seeds = histogram(held_back[own], labels.share[own])
            missing = min(max(VOTES_IN_CURVE - labels.counts[at], 0) / (voted[:, at].sum() + 1e-9), 1)
            seeds += histogram(scores[:, at].mean(1), voted[:, at] * missing)
            true, false = (histogram(on_gold[:, at], weights) for weights in (truth[:, at], 1 - truth[:, at]))
            corpus = histogram(scores[:, at].ravel()) / scores.shape[2]
            curves.append(
                fit_curve(
                    corpus, seeds, true, false, self._prior(name, self._signal[at] + voted[:, at].sum())
                )
            )
        return np.stack(curves)

    def _prior(self, relation: str, signal: float) -> Prior:
        """Seeds that score like any row suggest a common relation, but only if they mean something."""
        encoded = self.training.space.projection is not None
        if relation in self.training.shares:
            return Prior(self.training.shares[relation], 0.1, encoded)
        return Prior(SHARE, 1.8 if signal >= WEAK_SIGNAL else 0.6, encoded)

    def _merit(self, probabilities: Floats, forward: Floats) -> Floats:
        labels = self.labels
        turned = np.where(labels.sign == 0, 1, 0.5 + labels.sign * (labels.held_back(forward) - 0.5))
        lift = labels.held_back(probabilities) * turned / probabilities.mean((0, 2))[labels.relation]
        false = np.flatnonzero(self.training.gold == 0)
        expected = probabilities.mean((0, 2)).sum()
        cleared = (1 - self.training.unseen_values(probabilities, false).sum(1)) / (1 - expected)
        return np.concatenate([labels.by_source(np.log(lift + 0.1)), np.log(cleared + 0.1)])

    def observations(self, evidence: Evidence) -> tuple[Ints, Floats, Floats]:
        rows = self.training.calibration_rows
        return rows, np.eye(len(self.training.classes.names))[self.training.gold[rows]], np.ones(len(rows))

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


def _mix(anchor: Scored, grown: Scored, share: float) -> Scored:
    return anchor * (1 - share) + grown * share
