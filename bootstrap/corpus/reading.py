"""Reads corpus rows as candidates and documents, and gives each an id."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any

from bootstrap.core.candidate import Candidate
from bootstrap.core.errors import InputError, suggest
from bootstrap.core.protocols import Progress
from bootstrap.core.text import counted
from bootstrap.corpus.columns import column_key
from bootstrap.corpus.gold import LabelParser
from bootstrap.corpus.rows import CORPUS, Item, RowParser, turned
from bootstrap.corpus.tables import Inputs, Table, cell_text


@dataclass
class CorpusReader:
    inputs: Inputs
    given: Any = None
    swapped: list[Item] = field(default_factory=list)
    """Rows whose e1 came after their e2."""
    names: list[str] = field(default_factory=list)
    """The tables read so far."""

    def items(self) -> Iterator[tuple[Item, Any, Table, int]]:
        """Each row, its cell of ``gold.column`` or None, and its place. The cell leaves the row's columns."""
        task = self.inputs.task
        parser, parse_label = RowParser(task), LabelParser(task)
        gold_key = task.gold.column and column_key(task.gold.column)
        seen: set[str] = set()
        gold_columns: list[str] = []
        empty, first_empty = 0, ""
        for table in self.inputs.tables(CORPUS, task.corpus, self.given):
            self.names.append(table.name)
            for line, row in table.rows:
                if not seen.issuperset(row):
                    seen.update(row)
                    gold_columns = [name for name in seen if column_key(name) == gold_key and name != "text"]
                cell = None
                for name in gold_columns:
                    cell = row.pop(name, cell)
                try:
                    item = parser.parse(row)
                except InputError as error:
                    raise InputError(f"{table.where(line)}: {error}") from error
                if cell is not None and not cell_text(cell):
                    cell = None
                if type(item) is Candidate:
                    if cell is not None and self.inputs.for_run:
                        cell = parse_label(cell_text(cell), table.where(line))
                        cell = turned(cell) if parser.swapped else cell
                    if parser.swapped and self.inputs.for_run:
                        self.swapped.append(item)
                if not item.text or item.text.isspace():
                    empty, first_empty = empty + 1, first_empty or table.where(line)
                yield item, cell, table, line
        if empty:
            self.inputs.notes.append(f"Rows without text: {empty:,}. The first is {first_empty}.")
        if self.inputs.for_run and seen:
            self._check_columns(seen, gold_columns)

    def _check_columns(self, seen: set[str], gold_columns: list[str]) -> None:
        task, notes = self.inputs.task, self.inputs.notes
        if task.gold.column and not gold_columns:
            hint = suggest(task.gold.column, sorted(seen))
            raise InputError(f"gold.column: the corpus has no column {task.gold.column!r}. {hint}")
        for ours, theirs in task.corpus.columns.items():
            if theirs and ours not in seen:
                hint = suggest(theirs, sorted(seen))
                raise InputError(f"corpus.columns.{ours}: the corpus has no column {theirs!r}. {hint}")
        for name in sorted(seen):
            if column_key(name) == "label" and not task.gold.column:
                notes.append(f'The column {name!r} is not gold. To use it, set gold.column = "{name}".')
        if self.swapped:
            notes.append(
                f"In {counted(len(self.swapped), 'row')} e1 comes after e2. The two are exchanged, "
                "and so are the directions of their labels and votes."
            )


def content_id(item: Item) -> str:
    """The id of a row that has none: a hash of its text and spans."""
    spans = (item.e1[1:3], item.e2[1:3]) if isinstance(item, Candidate) and item.e1 and item.e2 else ""
    return blake2b(f"{item.text}{spans}".encode(), digest_size=8).hexdigest()


def duplicate_id(name: str, where: str, first: str) -> InputError:
    return InputError(
        f"{where}: the id {name!r} is already used at {first}. Give each row its own id, "
        'or set corpus.columns.id = "" to have ids made.'
    )


def read_all(reader: CorpusReader, progress: Progress) -> tuple[list[Item], dict[str, Any]]:
    """Every row in the order of the files, with its id; and the cells of ``gold.column`` by id."""
    items: list[Item] = []
    cells: dict[int, Any] = {}
    ids: set[str] = set()
    for item, cell, table, line in reader.items():
        if item.id in ids:
            raise duplicate_id(item.id, table.where(line), _first_place(reader, item.id))
        if item.id:
            ids.add(item.id)
        if cell is not None:
            cells[len(items)] = cell
        items.append(item)
        if not len(items) % 50_000:
            progress("Reading", len(items), None)
    if not any(item.text.strip() for item in items):
        where = ", ".join(reader.names[:3]) or "corpus.paths"
        raise InputError(f"The corpus is empty: {where} has no text. Name files with rows in corpus.paths.")
    if len(items) == 1 and reader.inputs.task.kind == "text" and "\n" in items[0].text.strip():
        reader.inputs.notes.append(
            'The corpus is one text. For a text on each line, set corpus.format = "lines".'
        )
    progress("Reading", len(items), len(items))
    _number_unnamed(items, cells, ids)
    return items, {items[at].id: cell for at, cell in cells.items()}


def _number_unnamed(items: list[Item], cells: dict[int, Any], ids: set[str]) -> None:
    unnamed: dict[str, list[int]] = defaultdict(list)
    for at, item in enumerate(items):
        if not item.id:
            unnamed[content_id(item)].append(at)

    def content(at: int) -> str:
        x = items[at]
        mentions = (x.e1, x.e2) if isinstance(x, Candidate) else x.mentions
        return repr((x.doc_id, sorted(x.columns.items()), sorted(x.votes.items()), mentions, cells.get(at)))

    for name, places in unnamed.items():
        # Repeats are counted in the order of what else they hold, so that the file's order does not matter.
        count = 0
        for at in sorted(places, key=content) if len(places) > 1 else places:
            while (numbered := f"{name}-{count + 1}" if count else name) in ids:
                count += 1
            items[at].id, count = numbered, count + 1


def _first_place(reader: CorpusReader, name: str) -> str:
    """Reading again is cheaper than remembering the place of every row."""
    again = CorpusReader(reader.inputs, reader.given).items()
    return next((table.where(line) for item, _, table, line in again if item.id == name), "an earlier row")
