"""The candidates as functions see them: copies, made again whenever a function has changed one."""

from collections.abc import Iterable, Iterator, Mapping, MutableMapping, Sequence
from copy import deepcopy
from typing import TYPE_CHECKING, Any

from bootstrap.core.candidate import Candidate
from bootstrap.core.collector import collector_paused
from bootstrap.labeling.parsing import Parses

if TYPE_CHECKING:
    from spacy.tokens import Doc

_IMMUTABLE = frozenset((str, int, float, bool, bytes, type(None)))


class Rows:
    """Watching for writes costs most functions nothing; a copy for each call would double their time."""

    def __init__(self, candidates: Sequence[Candidate], pipeline: str) -> None:
        self.candidates = candidates
        self._parses = Parses(pipeline, (x.text for x in candidates))
        self._stale = {True}
        self._copies: list[Candidate] = []

    def lend(self) -> Sequence[Candidate]:
        """The candidates as they were first given, for the next function."""
        self._parses.drop_changed()
        if self._stale and self.candidates:
            watched = _watched_class(self._stale, self._parses, self.candidates[0].columns)
            with collector_paused():
                self._copies = [
                    Candidate(x.id, x.text, x.e1, x.e2, x.doc_id, x.offset, x.columns, x.votes)
                    for x in self.candidates
                ]
            for copy in self._copies:
                copy.__class__ = watched
            self._stale.clear()
        return self._copies

    def __del__(self) -> None:
        # A class is freed late, and would keep the parses that it refers to.
        self._parses.clear()


def _watched_class(stale: set[bool], parses: Parses, columns: Iterable[str]) -> type[Candidate]:
    class Row(Candidate):
        __slots__ = ()

        def __setattr__(self, name: str, value: object) -> None:
            stale.add(True)
            if name in Candidate.__slots__:
                object.__setattr__(self, name, value)
            else:
                self.columns = {**self.columns, name: value}

        def __setitem__(self, column: str, value: object) -> None:
            setattr(self, column, value)

        def __delattr__(self, name: str) -> None:
            stale.add(True)
            object.__delattr__(self, name)

        @property
        def doc(self) -> "Doc":
            return parses.doc(self.text)

    for name in ("columns", "votes"):
        setattr(Row, name, _own_mapping(vars(Candidate)[name], stale))
    for name in columns:
        if isinstance(name, str) and not hasattr(Candidate, name) and not name.startswith("__"):
            setattr(Row, name, _column(name))
    return Row


def _own_mapping(slot: Any, stale: set[bool]) -> property:
    def read(x: Candidate) -> Any:
        if type(mapping := slot.__get__(x)) is not _Own:
            slot.__set__(x, mapping := _Own(mapping, stale))
        return mapping

    return property(read, slot.__set__)


def _column(name: str) -> property:
    """A short cut: ``__getattr__`` is reached only after an exception, which is slow."""
    stored = vars(Candidate)["columns"].__get__

    def read(x: Candidate) -> Any:
        value = stored(x).get(name)
        return value if type(value) in _IMMUTABLE and value is not None else x[name]

    return property(read)


class _Own(MutableMapping[str, Any]):
    """A mapping that is copied when it is written to, or when a value that could be changed is read."""

    __slots__ = ("_data", "_stale")

    def __init__(self, data: Mapping[str, Any], stale: set[bool]) -> None:
        self._data = data
        self._stale = stale

    def __getitem__(self, key: str) -> Any:
        value = self._data[key]
        if type(value) not in _IMMUTABLE:
            self[key] = value = deepcopy(value)
        return value

    def __setitem__(self, key: str, value: object) -> None:
        self._stale.add(True)
        self._data = {**self._data, key: value}

    def __delitem__(self, key: str) -> None:
        self._stale.add(True)
        self._data = data = dict(self._data)
        del data[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._data)

    def __len__(self) -> int:
        return len(self._data)

    def __repr__(self) -> str:
        return repr(self._data)
