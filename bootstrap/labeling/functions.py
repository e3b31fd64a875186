"""The kinds of labeling function that are written in Python."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, overload

from bootstrap.core.candidate import Candidate
from bootstrap.core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

Voter = Callable[[Candidate], str | None]
BatchVoter = Callable[["pd.DataFrame"], Iterable[Any]]
Learner = Callable[[Sequence[tuple[Candidate, str]]], Voter]


@dataclass(frozen=True, eq=False)
class Function:
    """What every kind has. ``plugin`` and ``cache_key`` are filled in when a task gathers its functions."""

    name: str
    version: str | None = field(default=None, kw_only=True)
    note: str | None = field(default=None, kw_only=True)
    """A line that a run prints when it uses the function."""
    plugin: str | None = field(default=None, kw_only=True, repr=False)
    cache_key: str | None = field(default=None, kw_only=True, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name:
            raise InputError(f"A labeling function's name must be some text, not {self.name!r}.")

    @property
    def title(self) -> str:
        return f"Function {self.name!r}" + (f" of plugin {self.plugin!r}" if self.plugin else "")


@dataclass(frozen=True, eq=False)
class RowFunction(Function):
    call: Voter = field(repr=False)
    label: str | None = field(default=None, kw_only=True)
    """The only vote that it casts, where that is declared."""

    def __call__(self, x: Candidate) -> str | None:
        return self.call(x)


@dataclass(frozen=True, eq=False)
class BatchFunction(Function):
    call: BatchVoter = field(repr=False)

    def __call__(self, frame: "pd.DataFrame") -> Iterable[Any]:
        return self.call(frame)


@dataclass(frozen=True, eq=False)
class AdaptiveFunction(Function):
    call: Learner = field(repr=False)

    def __call__(self, accepted: Sequence[tuple[Candidate, str]]) -> Voter:
        return self.call(accepted)


@dataclass(frozen=True, eq=False)
class CostlyFunction(RowFunction):
    budget: int


@overload
def labeling_function(
    f: Voter, *, name: str | None = ..., version: str | None = ..., note: str | None = ...
) -> RowFunction: ...
@overload
def labeling_function(
    *, name: str | None = ..., version: str | None = ..., note: str | None = ...
) -> Callable[[Voter], RowFunction]: ...
def labeling_function(
    f: Voter | None = None, *, name: str | None = None, version: str | None = None, note: str | None = None
) -> Any:
    """A function from a candidate to a label, or to None to abstain.

    With a ``version`` its votes are cached: change the version whenever its answers would change.
    """
    if f is None:
        return partial(labeling_function, name=name, version=version, note=note)
    return RowFunction(_name(f, name), f, version=version, note=note)


@overload
def batch_function(f: BatchVoter, *, name: str | None = ..., version: str | None = ...) -> BatchFunction: ...
@overload
def batch_function(
    *, name: str | None = ..., version: str | None = ...
) -> Callable[[BatchVoter], BatchFunction]: ...
def batch_function(
    f: BatchVoter | None = None, *, name: str | None = None, version: str | None = None
) -> Any:
    """A function from a DataFrame of some candidates to a label, or a missing value, for each row."""
    if f is None:
        return partial(batch_function, name=name, version=version)
    return BatchFunction(_name(f, name), f, version=version)


@overload
def adaptive_function(f: Learner, *, name: str | None = ...) -> AdaptiveFunction: ...
@overload
def adaptive_function(*, name: str | None = ...) -> Callable[[Learner], AdaptiveFunction]: ...
def adaptive_function(f: Learner | None = None, *, name: str | None = None) -> Any:
    """A function that is given the accepted ``(candidate, label)`` pairs and returns a plain function.

    It is fitted once for each fold in each iteration, so that no row votes for itself.
    """
    if f is None:
        return partial(adaptive_function, name=name)
    return AdaptiveFunction(_name(f, name), f)


def costly_function(
    *, budget: int, version: str, name: str | None = None
) -> Callable[[Voter], CostlyFunction]:
    """A plain function that a run asks about at most ``budget`` rows, the most uncertain ones.

    Its answers are cached under ``version``: change it with the prompt or the model.
    """
    if budget < 0 or not version:
        raise InputError("costly_function needs a budget of 0 or more, and a version for its cached answers.")
    return lambda f: CostlyFunction(_name(f, name), f, budget, version=version)


def _name(f: object, given: str | None) -> str:
    if not callable(f):
        raise InputError(f'{f!r} is not a function. To name one, write name="...".')
    name = given or getattr(f, "name", None) or getattr(f, "__name__", "<lambda>")
    if name == "<lambda>":
        raise InputError(f'{f!r} has no name. Give it one: labeling_function(f, name="...").')
    return str(name)
