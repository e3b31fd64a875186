"""Opens a task's inputs, of any format, as rows under the task's own column names."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from bootstrap.core.errors import InputError, suggest
from bootstrap.core.settings.inputs import CorpusSettings, FileSettings
from bootstrap.core.settings.task import Task
from bootstrap.core.sources import Reader, Rows, Source
from bootstrap.corpus.columns import column_key, no_header
from bootstrap.corpus.files import expand, fingerprint, short_names, suffix_of
from bootstrap.corpus.readers.frames import read_memory
from bootstrap.corpus.readers.sql import database_url, read_query

WITHOUT_LINES = ("json", "wrench", "xlsx", "parquet", "spacy")


class Shape(NamedTuple):
    """The columns that mean something in a kind of table, and the sets of them that make it usable."""

    section: str
    known: tuple[str, ...]
    headers: tuple[tuple[str, ...], ...]


class Table(NamedTuple):
    name: str
    unit: str
    rows: Rows

    def where(self, line: int) -> str:
        return f"{self.name}, {self.unit} {line}"


@dataclass
class Inputs:
    """Reads a task's tables, and remembers what it read."""

    task: Task
    readers: Mapping[str, Reader]
    for_run: bool = True
    """False for rows to predict, which need no fingerprint and whose labels are ignored."""
    fingerprints: dict[str, str] = field(default_factory=dict)
    paths: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def tables(self, shape: Shape, settings: FileSettings, given: Any = None) -> Iterator[Table]:
        """The tables that the settings name, or else ``given``: a path, a DataFrame or a list of rows."""
        own, required = _own_names(shape, settings), []
        tables: Iterable[Table]
        if given is None:
            # The task's own files must have the columns that it names; new rows may use the usual names.
            required = [name for name in own if own[name] and any(name in names for names in shape.headers)]
            tables = chain(self._files(shape, settings, own, None), self._query(settings))
        elif isinstance(given, str | os.PathLike):
            tables = self._files(shape, settings, own, os.fspath(given))
        else:
            name = f"the {shape.section} given"
            rows = read_memory(given, name, own.get("text", "text"))
            tables = [Table(name, "row", self._hashed(shape.section, rows))]
        for table in tables:
            yield table._replace(rows=_renamed(table, shape, own, required))

    def _files(
        self, shape: Shape, settings: FileSettings, own: Mapping[str, str], given: str | None
    ) -> Iterator[Table]:
        if given is None:
            paths = expand(settings.paths, folder := self.task.folder, f"{shape.section}.paths")
        else:
            paths = expand([given], folder := Path(), shape.section)
        headers = tuple(tuple(own.get(name, name) for name in header) for header in shape.headers)
        for path, name in zip(paths, short_names(paths, folder), strict=True):
            source = Source(path, shape.section, settings, self.task.limits, headers + shape.headers, name)
            if given is not None and self._is_other_format(source):
                source = replace(source, settings=settings.model_copy(update={"format": None, "names": []}))
            kind = self.format_of(source)
            yield Table(str(path), "row" if kind in WITHOUT_LINES else "line", self._read(kind, source))
            self.remember(path)

    def _query(self, settings: FileSettings) -> Iterator[Table]:
        if isinstance(settings, CorpusSettings) and settings.query:
            url = database_url(settings.database, self.task.folder)
            self.paths += [Path(str(url.database))] if url.get_backend_name() == "sqlite" else []
            yield Table("corpus.query", "row", self._hashed("corpus.query", read_query(url, settings.query)))

    def _read(self, kind: str, source: Source) -> Rows:
        rows = iter(self.readers[kind](source))
        if (first := next(rows, None)) is not None:
            return chain([first], rows)
        if (note := f"{source.path} has no rows.") not in self.notes:
            self.notes.append(note)
        return ()

    def remember(self, path: Path) -> None:
        name = Path(os.path.relpath(path, self.task.folder)).as_posix()
        if self.for_run and name not in self.fingerprints:
            self.paths.append(path)
            self.fingerprints[name] = fingerprint(path)

    def _is_other_format(self, source: Source) -> bool:
        """New rows often come in another kind of file than the task's own, which its settings describe."""
        own = {suffix_of(Path(pattern)) or "txt" for pattern in source.settings.paths}
        return bool(own) and suffix_of(source.path) in self.readers.keys() - own

    def _hashed(self, name: str, rows: Rows) -> Rows:
        """Fingerprint rows that have no file, as they pass."""
        state = hashlib.sha256()
        for line, row in rows:
            if self.for_run:
                state.update(repr(row).encode())
            yield line, row
        self.fingerprints[name] = state.hexdigest()[:32]

    def format_of(self, source: Source) -> str:
        if (named := source.settings.format) is not None:
            if named.lower() not in self.readers:
                raise InputError(
                    f"{source.section}.format: no reader {named!r}. {suggest(named, self.readers)}"
                )
            return named.lower()
        if (suffix := suffix_of(source.path) or "txt") not in self.readers:
            raise InputError(
                f"{source.path}: there is no reader for .{suffix} files. Save it as text or a table, "
                f"leave it out with a glob, or set {source.section}.format to one of: "
                f"{', '.join(self.readers)}."
            )
        return suffix


def _own_names(shape: Shape, settings: FileSettings) -> dict[str, str]:
    for name in settings.columns:
        if name not in shape.known:
            raise InputError(f"{shape.section}.columns: {name!r} means nothing. {suggest(name, shape.known)}")
    text_column = getattr(settings, "text_column", "text")
    return ({} if text_column == "text" else {"text": text_column}) | settings.columns


def _renamed(table: Table, shape: Shape, own: Mapping[str, str], required: Sequence[str]) -> Rows:
    plans: dict[tuple[str, ...], Sequence[str] | None] = {}
    for line, row in table.rows:
        if (names := tuple(row)) not in plans:
            plans[names] = _plan(names, shape, own, required, table.where(line))
        plan = plans[names]
        yield line, row if plan is None else dict(zip(plan, row.values(), strict=True))


def _plan(
    names: tuple[str, ...], shape: Shape, own: Mapping[str, str], required: Sequence[str], where: str
) -> list[str] | None:
    """The task's name for each column, or None where nothing changes."""
    keys = [column_key(name) for name in names]
    mapped = {
        column_key(theirs): ours for ours, theirs in own.items() if theirs and column_key(theirs) in keys
    }
    plan = []
    for name, key in zip(names, keys, strict=True):
        if key in mapped:
            plan.append(mapped[key])
        elif key in mapped.values() or own.get(key) == "":
            plan.append(f"original_{key}")
        else:
            plan.append(key if key in shape.known else str(name).strip())
    if absent := [own[name] for name in required if name not in mapped.values()]:
        raise no_header(where, shape.section, [absent], names)
    if not any(set(header) <= set(plan) for header in shape.headers):
        headers = [[own.get(name, name) for name in header] for header in shape.headers]
        raise no_header(where, shape.section, headers, names)
    if len(set(plan)) < len(plan):
        raise InputError(f"{where}: two columns are named {max(plan, key=plan.count)!r}. Rename one.")
    return None if tuple(plan) == names else plan


def cell_text(value: Any) -> str:
    """An id, name or label as text. A spreadsheet's 7.0 is 7, and an empty cell is empty."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value).strip()
