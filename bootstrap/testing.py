"""For a plugin's own tests: build candidates, and check that functions keep their contract."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from bootstrap.core.candidate import Candidate, parse
from bootstrap.core.errors import BootstrapError, InputError
from bootstrap.core.hashing import digest
from bootstrap.corpus.rows import TAG, mention_at, strip_tags
from bootstrap.hooks.loading import Plugins
from bootstrap.labeling.answers import row_keys
from bootstrap.labeling.asking import Asker
from bootstrap.labeling.frames import to_candidates, to_frame
from bootstrap.labeling.functions import AdaptiveFunction, BatchFunction, Function
from bootstrap.labeling.gathering import Converter
from bootstrap.labeling.voting import make_asker, task_for

__all__ = ["candidate", "check_functions"]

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
    if TAG.search(text):
        x.text, first, second = strip_tags(text)
        if second[0] < first[1]:
            raise InputError(f"{text!r} must have <e1>...</e1>, and after it <e2>...</e2>.")
        x.e1, x.e2 = mention_at(x.text, first, "e1", e1_type), mention_at(x.text, second, "e2", e2_type)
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
            alone = [_votes(function, [x], asker)[0] for x in rows]
        except BootstrapError as error:
            raise AssertionError(str(error)) from error
        for x, vote_alone, *votes in zip(rows, alone, first, *again, strict=True):
            if len(set(votes)) > 1:
                raise AssertionError(f"{function.title} is not deterministic: its vote on {x.text!r} varies.")
            if vote_alone != votes[0]:
                raise AssertionError(f"{function.title} lets other rows change its vote on {x.text!r}.")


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
