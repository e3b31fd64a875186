"""For a plugin's own tests: build candidates, and check that functions keep their contract."""

import re
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from bootstrap.core.candidate import Candidate, Mention, parse
from bootstrap.core.errors import BootstrapError, InputError
from bootstrap.core.hashing import digest
from bootstrap.hooks.loading import Plugins
from bootstrap.labeling.answers import row_keys
from bootstrap.labeling.asking import Asker
from bootstrap.labeling.frames import to_candidates, to_frame
from bootstrap.labeling.functions import AdaptiveFunction, BatchFunction, Function
from bootstrap.labeling.gathering import Converter
from bootstrap.labeling.voting import make_asker, task_for

__all__ = ["candidate", "check_functions"]

_TAGGED = re.compile(r"(.*)<e1>(.+)</e1>(.*)<e2>(.+)</e2>(.*)", re.DOTALL)
_REPEATS = 10


def candidate(
    text: str,
    *,
    e1_type: str | None = None,
    e2_type: str | None = None,
    pipeline: str = "blank:en",
    **columns: Any,
) -> Candidate:
    """A candidate with any columns. ``<e1>`` and ``<e2>`` tags mark a pair's mentions.

    >>> candidate("<e1>Rain</e1> caused the <e2>flood</e2>.").between
    ' caused the '
    """

    class Example(Candidate):
        __slots__ = ()
        doc = property(lambda self: parse(pipeline, self.text))

    x = Example(str(columns.pop("id", digest(text)[:8])), text, columns=columns)
    if tagged := _TAGGED.fullmatch(text):
        before, first, between, second, after = tagged.groups()
        x.text = before + first + between + second + after
        x.e1 = Mention(first, len(before), len(before + first), e1_type)
        x.e2 = Mention(second, x.e1.end + len(between), len(x.text) - len(after), e2_type)
    elif re.search("</?e[12]>", text):
        raise InputError(f"{text!r} must have <e1>...</e1>, and after it <e2>...</e2>.")
    return x


def check_functions(
    functions: Any,
    candidates: Any,
    *,
    labels: Sequence[str],
    symmetric: Sequence[str] = (),
    plugin: dict[str, dict[str, Any]] | None = None,
) -> None:
    """Raise ``AssertionError`` unless each function gives valid labels, repeats them, and changes nothing.

    The arguments are those of ``bootstrap.apply``. An adaptive function is checked through what it
    returns: pass ``function(accepted)``.
    """
    rows = to_candidates(candidates)
    if not rows:
        raise InputError("check_functions needs at least one candidate.")
    task = task_for(rows, labels, symmetric=list(symmetric), plugin=plugin or {})
    asker, converter = make_asker(task), Converter(Plugins(task, ()))
    for function in map(converter.convert, [functions] if callable(functions) else functions):
        if isinstance(function, AdaptiveFunction) or not isinstance(function, Function):
            raise InputError(f"{function.name!r} is adaptive. Check what it returns for some accepted rows.")
        try:
            first = _votes(function, rows, asker)
            again = [_votes(function, rows[::-1], asker)[::-1] for _ in range(_REPEATS)]
        except BootstrapError as error:
            raise AssertionError(str(error)) from error
        for x, *votes in zip(rows, first, *again, strict=True):
            if len(set(votes)) > 1:
                raise AssertionError(f"{function.title} is not deterministic: its vote on {x.text!r} varies.")


def _votes(function: Any, rows: list[Candidate], asker: Asker) -> list[int]:
    copies = deepcopy(rows)
    if isinstance(function, BatchFunction):
        votes = asker.ask_batch(function, copies)
        function(frame := to_frame(copies))
        changed = [] if frame.equals(to_frame(rows)) else rows
    else:
        votes = asker.ask_each(function, function, copies)
        changed = [x for x, same in zip(rows, row_keys(rows) == row_keys(copies), strict=True) if not same]
    if changed:
        raise AssertionError(f"{function.title} changes its input, as it did for {changed[0].text!r}.")
    return list(votes.tolist())
