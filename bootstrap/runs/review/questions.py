"""What a reviewer is shown, and the key for each answer."""

from collections.abc import Sequence
from string import ascii_letters, digits

from bootstrap.core.candidate import Candidate
from bootstrap.core.classes import NONE, Classes
from bootstrap.evaluation.metrics import Record
from bootstrap.runs.authoring.examples import Example, example

SKIP, UNDO, QUIT = "s", "u", "q"
_KEYS = [key for key in digits[1:] + ascii_letters if key.lower() not in (SKIP, UNDO, QUIT)]


class Choice(Record):
    key: str | None
    """None where a task has more classes than there are keys."""
    label: str
    reading: str
    """The label in this row's own words."""


class Question(Record):
    id: str
    texts: tuple[Example, ...]
    """The row; for a fact, its likeliest sentences. Spans are in the order e1, e2 of the first."""
    choices: tuple[Choice, ...]
    reason: str | None = None
    """Why Improve asks. An audit shows nothing of what the run thinks, so as not to sway the answer."""


def question(classes: Classes, shown: Sequence[Candidate], reason: str | None = None) -> Question:
    first, keys = shown[0], _keys(classes.names)
    texts = [example(x) for x in shown]
    for at, x in enumerate(shown):
        if x.e1 and first.e1 and x.e1.key != first.e1.key:
            texts[at] = texts[at].model_copy(update={"spans": texts[at].spans[::-1]})
    choices = tuple(
        Choice(key=keys[at], label=name, reading=_reading(classes, at, first))
        for at, name in enumerate(classes.names)
    )
    return Question(id=first.id, texts=tuple(texts), choices=choices, reason=reason)


def _keys(names: Sequence[str]) -> list[str | None]:
    """A label that is a digit is its own key: pressing 1 must not answer "0".

    >>> _keys(["none", "a"]), _keys(["0", "1"]), _keys(["other", "2", "1", "none", "0"])
    (['0', '1'], ['0', '1'], ['3', '2', '1', '4', '0'])
    """
    own = {name: name for name in names if name in set(digits)}
    if "0" not in own:
        own[NONE] = "0"
    free = (key for key in _KEYS if key not in own)
    return [own.get(name) or next(free, None) for name in names]


def _reading(classes: Classes, label: int, x: Candidate) -> str:
    group, sign = classes.groups[int(classes.group_of[label])], classes.direction_of[label]
    if not (x.e1 and x.e2) or group == NONE:
        return group
    head, tail = (x.e2, x.e1) if sign < 0 else (x.e1, x.e2)
    return f"{group}: {head.text} {'→' if sign else '↔'} {tail.text}"
