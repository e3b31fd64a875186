"""Looks at a corpus file and says which settings a task needs to run on it."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from statistics import mean
from typing import Any, Literal

from bootstrap.core.classes import BACKWARD, FORWARD, NONE
from bootstrap.core.errors import InputError
from bootstrap.core.settings.inputs import CorpusSettings, FileSettings, LimitSettings
from bootstrap.core.settings.task import Task
from bootstrap.core.sources import Source
from bootstrap.core.text import fold
from bootstrap.corpus.builtin import corpus_readers
from bootstrap.corpus.columns import column_key, is_header
from bootstrap.corpus.files import expand, suffix_of
from bootstrap.corpus.readers.binary import top_rows
from bootstrap.corpus.readers.delimited import first_lines, separators, split_line
from bootstrap.corpus.readers.documents import text_layout
from bootstrap.corpus.rows import TAG, json_cell
from bootstrap.corpus.seeds import PAIRS, PHRASES, label_column
from bootstrap.corpus.tables import Inputs, cell_text

Kind = Literal["relation", "text"]
Row = dict[str, Any]

SAMPLE_ROWS, SAMPLE_TEXTS = 100_000, 1000
PROSE = ("txt", "md")
LABEL_COLUMNS = ("label", "relation", "class", "category", "target", "sentiment")
MOST_LABELS = 100
DOCUMENT_CHARS = 1000
"""Unlabelled texts longer than this are taken for documents in which to find relations."""


@dataclass
class Inspection:
    kind: Kind = "text"
    labels: list[str] = field(default_factory=list)
    """Those that the file's gold or votes use. Empty where it has neither."""
    symmetric: list[str] = field(default_factory=list)
    settings: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By section, all but ``corpus.paths``."""
    notes: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    """The first texts, from which to make example seeds."""

    def put(self, section: str, key: str, value: Any, note: str = "") -> None:
        self.settings.setdefault(section, {})[key] = value
        self.notes += [note] if note else []


def inspect_file(path: Path, kind: Kind | None = None, encoding: str = "utf-8") -> Inspection:
    """``path`` is a file, a folder or a glob."""
    found, files = Inspection(), expand([str(path)], Path(), "--corpus")
    files.sort(key=lambda file: -file.stat().st_size)
    if encoding != "utf-8":
        found.put("corpus", "encoding", encoding)
    task = Task(name="", kind="text", labels=[], folder=Path())
    source = Source(files[0], "corpus", CorpusSettings(encoding=encoding), task.limits, (("text",),))
    if suffix_of(files[0]) in ("csv", "tsv", "xlsx"):
        source = _with_columns(source, found)
    elif len(files) == 1 and _has_a_text_a_line(source, kind):
        found.put("corpus", "format", "lines", "Each line is taken as one text.")
        source = replace(source, settings=CorpusSettings(encoding=encoding, format="lines"))
    inputs = Inputs(task, corpus_readers())
    read = inputs.readers[inputs.format_of(source)]
    # One table shows the layout of the others, but a folder of documents has a row in each file.
    others = files[1:SAMPLE_TEXTS] if all(suffix_of(file) in PROSE for file in files) else []
    sample = chain.from_iterable(read(replace(source, path=file)) for file in (files[0], *others))
    rows = [row for _, row in islice(sample, SAMPLE_ROWS)]
    if not rows:
        raise InputError(f"{files[0]} has no rows. Choose a file that holds the corpus.")
    columns = {column_key(name): name for row in rows for name in row}
    text_column = columns.get("text") or _longest_column(rows, files[0])
    found.texts = [cell_text(row.get(text_column)) for row in rows[:SAMPLE_TEXTS]]
    if column_key(text_column) != "text":
        found.put("corpus", "text_column", text_column, f"The column {text_column!r} is taken as the text.")
    if any("\\n" in text and "\n" not in text for text in found.texts):
        found.put("corpus", "unescape", True, "\\n in a text is taken as a line break.")
    _check_own_columns(rows, columns, found)

    gold_column = next((columns[key] for key in LABEL_COLUMNS if key in columns), None)
    marked = bool({"e1", "e1_start", "mentions"} & columns.keys()) or any(map(TAG.search, found.texts))
    documents = (
        gold_column is None and "votes" not in columns and mean(map(len, found.texts)) > DOCUMENT_CHARS
    )
    found.kind = kind or ("relation" if marked or documents else "text")
    _find_labels(rows, gold_column if marked or found.kind == "text" else None, columns.get("votes"), found)
    return found


def _has_a_text_a_line(source: Source, kind: Kind | None) -> bool:
    if kind == "relation" or suffix_of(source.path) != "txt" or text_layout(source) != "document":
        return False
    lines = [line.strip() for line in first_lines(source) if line.strip()]
    wrapped = sum(line[0].islower() for line in lines) > len(lines) / 4 and not "".join(lines).islower()
    return kind == "text" or (len(lines) > 1 and not wrapped)


def _with_columns(source: Source, found: Inspection) -> Source:
    """Tell the reader the header that it should look for, or name the columns of a file without one."""
    top = _top_cells(source)
    if not top or any("text" in map(column_key, cells) for cells in top):
        return source
    width = Counter(sum(map(bool, cells)) for cells in top).most_common(1)[0][0]
    at, first = next((at, cells) for at, cells in enumerate(top) if sum(map(bool, cells[1:])) >= width - 1)
    recurs = any(cell and cell in cells for cells in top[at + 1 :] for cell in first)
    if not recurs and all(len(cell) <= 30 and cell.count(" ") < 3 and not cell.isdecimal() for cell in first):
        return replace(source, headers=(tuple(filter(None, first)),))
    names = _guess_names([cells for cells in top if len(cells) == len(first)])
    found.put(
        "corpus", "names", names, f"The file has no header. Its columns are taken as: {', '.join(names)}."
    )
    return replace(source, settings=source.settings.model_copy(update={"names": names}))


def _top_cells(source: Source) -> list[list[str]]:
    """The first rows of a table that are not empty."""
    if suffix_of(source.path) == "xlsx":
        top = [list(map(cell_text, cells)) for cells in top_rows(source)]
    else:
        lines = [line for line in first_lines(source) if line.strip()]
        tables = ([split_line(line, separator) for line in lines] for separator in separators(source))
        top = max(tables, key=_evenness)
    return [cells for cells in top if any(cells)]


def _seed_cells(path: Path, encoding: str) -> list[list[str]]:
    first, *_ = expand([str(path)], Path(), "--seeds")
    source = Source(first, "seeds", FileSettings(encoding=encoding), LimitSettings())
    return _top_cells(source) if suffix_of(first) in ("csv", "tsv", "txt", "xlsx") else []


def kind_of_seeds(path: Path, encoding: str = "utf-8") -> Kind | None:
    """A table holds pairs, unless its header says otherwise."""
    if not (top := _seed_cells(path, encoding)):
        return None
    return "text" if any(is_header(cells, PHRASES.headers) for cells in top) else "relation"


def inspect_seeds(path: Path, found: Inspection, encoding: str = "utf-8") -> None:
    """Add the settings that a table of seeds needs, and its labels."""
    if encoding != "utf-8":
        found.put("seeds", "encoding", encoding)
    shape, top = PAIRS if found.kind == "relation" else PHRASES, _seed_cells(path, encoding)
    if not any(is_header(cells, shape.headers) for cells in top):
        _name_seed_columns(top, shape.headers[0], found)
    task = Task(name="", kind=found.kind, labels=[], folder=Path())
    settings = FileSettings(paths=[str(path)], **found.settings.get("seeds", {}))
    rows = (row for table in Inputs(task, corpus_readers()).tables(shape, settings) for _, row in table.rows)
    typed = {cell_text(row.get(label_column(row, settings))) for row in islice(rows, SAMPLE_ROWS)} - {""}
    spelt = {fold(label): label for label in (*sorted(typed), *found.labels)}
    found.labels = [label for key, label in spelt.items() if found.kind == "text" or key != NONE]


def _name_seed_columns(top: list[list[str]], needed: tuple[str, ...], found: Inspection) -> None:
    """The first two columns count. Their first row is a header, unless it looks like a seed."""
    table = [filled for cells in top if len(filled := list(filter(None, map(str.strip, cells)))) > 1]
    if not table:
        return
    first, both = table[0][:2], " and ".join(needed)
    in_corpus = any(all(name in " ".join(text.split()) for name in first) for text in found.texts)
    if in_corpus or any(first[1] in cells for cells in table[1:]):
        names = list(dict.fromkeys([*needed, "label"]))[: max(map(len, table))]
        found.put("seeds", "names", names, f"The seeds have no header. They are read as: {', '.join(names)}.")
    else:
        note = f"The seeds' columns {first[0]!r} and {first[1]!r} are taken as {both}."
        found.put("seeds", "columns", dict(zip(needed, first, strict=True)), note)


def _evenness(table: list[list[str]]) -> int:
    """How many rows have the commonest width, if that is more than one cell."""
    width, count = max(Counter(map(len, table)).items(), key=lambda item: item[1], default=(1, 0))
    return count if width > 1 and count > len(table) / 3 else 0


def _guess_names(table: list[list[str]]) -> list[str]:
    columns = list(zip(*table, strict=True))
    names = [f"column_{at + 1}" for at in range(len(columns))]
    names[max(range(len(columns)), key=lambda at: sum(map(len, columns[at])))] = "text"
    for at, cells in enumerate(columns):
        kinds = len(set(cells))
        guess = "id" if kinds == len(cells) else "label" if 1 < kinds <= len(cells) / 3 else ""
        if guess and names[at] != "text" and guess not in names:
            names[at] = guess
    return names


def _longest_column(rows: list[Row], path: Path) -> str:
    spaces: Counter[str] = Counter()
    for row in rows[:SAMPLE_TEXTS]:
        spaces.update({name: len(v) + 20 * v.count(" ") for name, v in row.items() if isinstance(v, str)})
    if not spaces:
        raise InputError(f"{path} has no column of text. Choose a file that holds the corpus.")
    return spaces.most_common(1)[0][0]


def _check_own_columns(rows: list[Row], columns: dict[str, str], found: Inspection) -> None:
    """A column called ``id`` or ``votes`` may mean something else than it does here."""
    ids = [name for row in rows if (name := cell_text(row.get(columns.get("id", "id"))))]
    unused = ["id"] if len(set(ids)) < len(ids) else []
    if "votes" in columns and not all(
        isinstance(json_cell(r.get(columns["votes"])) or {}, dict) for r in rows
    ):
        unused.append("votes")
        del columns["votes"]
    if unused:
        found.put(
            "corpus", "columns", dict.fromkeys(unused, ""), f"Taken as plain columns: {', '.join(unused)}."
        )


def _find_labels(
    rows: list[Row], gold_column: str | None, votes_column: str | None, found: Inspection
) -> None:
    gold: set[str] = set()
    for row in rows if gold_column else ():
        cell = row.get(gold_column or "")
        facts = isinstance(cell, list) and found.kind == "relation"
        gold.update([cell_text(fact[-1]) for fact in cell or ()] if facts else [cell_text(cell)])
    if gold_column and 0 < len(gold - {""}) <= MOST_LABELS:
        found.put("gold", "column", gold_column, f"The column {gold_column!r} is taken as gold.")
    else:
        gold = set()
    votes = (json_cell(row.get(votes_column)) or {} for row in rows) if votes_column else ()
    typed = sorted((gold | {cell_text(vote) for cast in votes for vote in cast.values()}) - {"", "-1"})
    if found.kind == "text":
        found.labels = list({fold(label): label for label in typed}.values())
        return
    negative = [label for label in typed if fold(label) in ("other", "no_relation", "na")]
    if negative:
        found.put("gold", "rename", dict.fromkeys(negative, NONE))
    stems = [label.removesuffix(FORWARD).removesuffix(BACKWARD) for label in typed if label not in negative]
    found.labels = list({fold(stem): stem for stem in stems if fold(stem) != NONE}.values())
    by_pair = any(isinstance(row.get(gold_column or ""), list) for row in rows)
    found.symmetric = [] if by_pair else [label for label in found.labels if label in gold]
