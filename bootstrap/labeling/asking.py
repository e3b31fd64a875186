"""Asks one function about some rows, checks its answers, and says whose fault a failure is."""

import reprlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bootstrap.core.arrays import ABSTAIN, Ints
from bootstrap.core.candidate import Candidate
from bootstrap.core.classes import BACKWARD, FORWARD, Classes
from bootstrap.core.errors import BootstrapError, InputError
from bootstrap.hooks.blame import describe
from bootstrap.labeling.frames import to_frame
from bootstrap.labeling.functions import BatchFunction, Function, Voter
from bootstrap.labeling.rules import is_missing

FAILED = -2
"""In a column of votes: the function raised on this row, and the task says to skip it."""


class FunctionError(BootstrapError):
    """A labeling function raised."""


@dataclass(frozen=True)
class Asker:
    classes: Classes
    pipeline: str = "blank:en"
    skip_errors: bool = False

    def ask_each(self, function: Function, voter: Voter, rows: Sequence[Candidate]) -> Ints:
        answers: list[Any] = []
        failed = []
        for x in rows:
            try:
                answers.append(voter(x))
            except (Exception, SystemExit) as error:
                self.fail(function, x, error)
                failed.append(len(answers))
                answers.append(None)
        votes = self.number(function, answers, rows)
        votes[failed] = FAILED
        return votes

    def ask_batch(self, function: BatchFunction, rows: Sequence[Candidate]) -> Ints:
        frame = to_frame(rows)
        try:
            returned = function.call(frame)
            answers = list(_in_row_order(returned, len(rows)))
        except (Exception, SystemExit) as error:
            if len(rows) == 1:
                self.fail(function, rows[0], error)
                return np.array([FAILED], np.int16)
            # Halving finds the row at fault.
            halves = rows[: len(rows) // 2], rows[len(rows) // 2 :]
            return np.concatenate([self.ask_batch(function, half) for half in halves])
        if len(answers) != len(rows):
            raise InputError(
                f"{function.title} returned {len(answers)} answers for {len(rows)} rows. "
                "Return a label or None for each row."
            )
        return self.number(function, [None if is_missing(answer) else answer for answer in answers], rows)

    def fail(self, function: Function, x: Candidate, error: BaseException) -> None:
        """Raise, unless the task says to skip. An InputError is about the task, so no row is to blame."""
        if isinstance(error, InputError):
            raise InputError(f"{function.title}: {error}") from error
        if not self.skip_errors:
            raise FunctionError(
                f"{function.title} failed on row {x.id!r}: {describe(error)}\n"
                'Fix it, or set functions.on_error = "skip" to abstain on such rows.'
            ) from error

    def number(self, function: Function, answers: Sequence[Any], rows: Sequence[Candidate]) -> Ints:
        """Each answer's place in ``Classes.vote_names``."""
        places: dict[Any, int] = {None: ABSTAIN}
        for answer in _distinct(answers):
            if answer is not None:
                try:
                    places[answer] = self.place(answer)
                except InputError:
                    x = next(x for x, given in zip(rows, answers, strict=True) if given is answer)
                    raise self._not_a_label(function, f"returned {_show(answer)} on row {x.id!r}") from None
        return np.fromiter(map(places.__getitem__, answers), np.int16, len(answers))

    def declared(self, function: Function, label: object) -> int:
        """The place of the label that a rule is declared with."""
        try:
            return self.place(label)
        except InputError:
            raise self._not_a_label(function, f"votes {_show(label)}") from None

    def place(self, label: object) -> int:
        if is_whole(label):  # it can only name a label such as "1", never a place among the labels
            label = str(label)
        if not isinstance(label, str):
            raise InputError("not text")
        for relation in self.classes.symmetric:
            if label in (relation + FORWARD, relation + BACKWARD):
                return self.classes.vote_names.index(relation)
        return self.classes.parse(label, where="vote", open_direction=True)

    def _not_a_label(self, function: Function, deed: str) -> InputError:
        allowed = ", ".join(map(repr, self.classes.vote_names))
        return InputError(f"{function.title} {deed}. A vote is one of {allowed}; None abstains.")


def is_whole(value: object) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def _distinct(answers: Sequence[Any]) -> Sequence[Any]:
    try:
        return list(dict.fromkeys(answers))
    except TypeError:
        return answers


def _show(value: object) -> str:
    return repr(value[:200]) if isinstance(value, str) else reprlib.repr(value)


def _in_row_order(returned: Any, n_rows: int) -> Any:
    """A Series answers by its index, so it may be sorted or leave rows out."""
    if type(returned).__name__ == "Series" and returned.index.is_unique:
        rows = range(n_rows)
        if returned.index.isin(rows).all():
            return returned.astype(object).reindex(rows)
    return returned
