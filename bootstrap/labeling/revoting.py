"""Adaptive and costly functions, as the loop asks them in each iteration."""

from dataclasses import dataclass, field
from math import ceil

import numpy as np

from bootstrap.core.arrays import ABSTAIN, Bools, Ints
from bootstrap.core.candidate import Candidate
from bootstrap.core.dataset import Dataset, copy_key
from bootstrap.core.errors import InputError
from bootstrap.core.hashing import draw
from bootstrap.core.iteration import LoopState, Revote
from bootstrap.hooks.blame import describe
from bootstrap.labeling.answers import UNKNOWN, recall, remember, row_keys
from bootstrap.labeling.applier import vote
from bootstrap.labeling.asking import FAILED, Asker, FunctionError
from bootstrap.labeling.functions import AdaptiveFunction, CostlyFunction, RowFunction, Voter
from bootstrap.labeling.rows import Rows

FOLDS = 5
COSTLY_ROUNDS = 2
"""The loop may settle early, so a budget is spent in its first iterations."""
_SAVE_EVERY = 10


@dataclass
class Adaptive:
    """Each fold of the corpus gets its votes from a fit on the accepted rows of the other folds."""

    function: AdaptiveFunction
    asker: Asker
    skipped: dict[str, int]
    _folds: tuple[Dataset, Ints] | None = None

    @property
    def name(self) -> str:
        return self.function.name

    def revote(self, state: LoopState) -> Revote:
        dataset = state.dataset
        if self._folds is None or self._folds[0] is not dataset:
            keys = map(copy_key, dataset.candidates)
            self._folds = dataset, (draw(keys, state.random_seed, "adaptive folds") * FOLDS).astype(int)
        folds = self._folds[1]
        accepted = np.flatnonzero(state.accepted >= 0)
        accepted = accepted[np.sort(np.unique(dataset.original[accepted], return_index=True)[1])]
        examples = Rows([dataset.candidates[row] for row in accepted.tolist()], self.asker.pipeline)
        labels = [dataset.classes.names[label] for label in state.accepted[accepted].tolist()]
        votes = np.full(len(dataset), ABSTAIN)
        for fold in range(FOLDS):
            known, rows = np.flatnonzero(folds[accepted] != fold), np.flatnonzero(folds == fold)
            if len(known) and len(rows):
                lent = examples.lend()
                voter = self._fit([(lent[at], labels[at]) for at in known.tolist()], state)
                fitted = RowFunction(self.name, voter, plugin=self.function.plugin)
                [votes[rows]] = vote([fitted], [dataset.candidates[row] for row in rows.tolist()], self.asker)
        return _counted(votes, self.name, self.skipped)

    def _fit(self, examples: list[tuple[Candidate, str]], state: LoopState) -> Voter:
        try:
            voter = self.function.call(examples)
        except Exception as error:
            raise FunctionError(
                f"{self.function.title} failed to fit in iteration {state.iteration}: {describe(error)}"
            ) from error
        if not callable(voter):
            raise InputError(f"{self.function.title} must return a function of a candidate, not {voter!r}.")
        return voter


@dataclass
class Costly:
    """The budget counts cached answers too, so the rows that are chosen never depend on the cache."""

    function: CostlyFunction
    asker: Asker
    skipped: dict[str, int]
    iterations: int
    alone: bool
    """Whether no other function votes."""
    _rounds: list[Ints] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.function.name

    def revote(self, state: LoopState) -> Revote:
        dataset = state.dataset
        del self._rounds[state.iteration :]
        votes = self._rounds[-1].copy() if self._rounds else np.full(len(dataset), UNKNOWN, np.int16)
        if count := self._allowance(state, int((votes != UNKNOWN).sum())):
            rows = _most_uncertain(state, votes == UNKNOWN)[:count]
            votes[rows] = self._ask([dataset.candidates[row] for row in rows.tolist()])
        self._rounds.append(votes)
        return _counted(votes[dataset.original], self.name, self.skipped)

    def _allowance(self, state: LoopState, spent: int) -> int:
        supervised = not self.alone or len(state.dataset.seeds.rows) or (state.dataset.gold >= 0).any()
        # Before the first fit every row is as uncertain as any other, so wait for it where there will be one.
        if state.probabilities is None and supervised and self.iterations:
            return 0
        rounds_left = max(1, min(COSTLY_ROUNDS, self.iterations) - state.iteration + 1)
        return ceil((self.function.budget - spent) / rounds_left)

    def _ask(self, candidates: list[Candidate]) -> Ints:
        cache_key, keys = str(self.function.cache_key), row_keys(candidates)
        votes, rows = recall(cache_key, keys), Rows(candidates, self.asker.pipeline)
        lent = rows.lend()
        try:
            for done, at in enumerate(np.flatnonzero(votes == UNKNOWN).tolist(), 1):
                votes[at] = self.asker.ask_each(self.function, self.function.call, [lent[at]])[0]
                if done % _SAVE_EVERY == 0:
                    remember(cache_key, keys, votes)
        finally:
            remember(cache_key, keys, votes)
        return votes


def _most_uncertain(state: LoopState, unasked: Bools) -> Ints:
    """Rows by the margin between their two likeliest labels. Copies and given labels need no answer."""
    dataset = state.dataset
    rows = np.flatnonzero(unasked & (dataset.original == np.arange(len(dataset))) & (dataset.given < 0))
    margins = np.zeros(len(rows))
    if state.probabilities is not None:
        ranked = np.sort(dataset.classes.by_group(state.probabilities[rows]), axis=1)
        margins = (ranked[:, -1] - ranked[:, -2]).round(4)
    ties = draw((dataset.candidates[row].id for row in rows.tolist()), state.random_seed, "costly rows")
    return rows[np.lexsort((ties, margins))]


def _counted(votes: Ints, name: str, skipped: dict[str, int]) -> Revote:
    if failures := int((votes == FAILED).sum()):
        skipped[name] = failures
    return Revote(np.maximum(votes, ABSTAIN))
