"""A task's corpus, seeds and gold, read and joined."""

import gc
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from bootstrap.core.arrays import Ints
from bootstrap.core.candidate import Candidate
from bootstrap.core.dataset import Dataset, Holdout
from bootstrap.core.errors import InputError
from bootstrap.core.protocols import Progress, no_progress
from bootstrap.core.settings.task import Task
from bootstrap.corpus import builtin
from bootstrap.corpus.gold import Gold
from bootstrap.corpus.holdout import split_gold
from bootstrap.corpus.reading import CorpusReader, Item, content_id, duplicate_id, read_all
from bootstrap.corpus.rows import NOTHING, Document
from bootstrap.corpus.seed_report import SeedReport
from bootstrap.corpus.seeds import find_seeds
from bootstrap.corpus.tables import Inputs
from bootstrap.engine import Engine

if TYPE_CHECKING:
    from bootstrap.hooks.loading import Plugins

CHUNK = 5000


@dataclass(frozen=True)
class LoadedCorpus:
    dataset: Dataset
    holdout: Holdout
    file_order: Ints
    """The dataset's rows, in the order of the files."""
    fingerprints: dict[str, str]
    seed_report: SeedReport
    notes: list[str]
    known_pairs: frozenset[tuple[str, str, str]]
    """The seeds' facts that the corpus mentions: the head's ``Mention.key``, the tail's, and the relation."""
    input_paths: list[Path]


def load_corpus(
    task: Task,
    plugins: "Plugins | None" = None,
    source: Any = None,
    seeds: Any = None,
    gold: Any = None,
    extra_gold: Mapping[str, str] | None = None,
    extra_holdout: Mapping[str, str] | None = None,
    extra_weights: Mapping[str, float] | None = None,
    engine: Engine | None = None,
    progress: Progress = no_progress,
) -> LoadedCorpus:
    """``source``, ``seeds`` and ``gold`` replace the task's files. The extras come from review, by id."""
    inputs = open_inputs(task, plugins)
    with _collector_paused():
        reader = CorpusReader(inputs, source)
        items, cells = read_all(reader)
    if not any(item.text.strip() for item in items):
        where = ", ".join(reader.names[:3]) or "corpus.paths"
        raise InputError(f"The corpus is empty: {where} has no text. Name files with rows in corpus.paths.")
    progress("Reading", len(items), len(items))
    facts = {x.doc_id or x.id: cells.pop(x.id) for x in items if x.id in cells and isinstance(x, Document)}
    in_file_order = [x for x in items if isinstance(x, Candidate)]
    with _collector_paused():
        ids = [x.id for x in in_file_order]
        order = sorted(range(len(ids)), key=ids.__getitem__)
        candidates = [in_file_order[at] for at in order]
        found = find_seeds(inputs, candidates, seeds)
        labels = Gold(task, candidates, {x.id for x in reader.swapped})
        labels.add_column(cells, facts)
        labels.read(inputs, gold)
        notes = [*inputs.notes, *labels.notes()]
        training, holdout = split_gold(
            labels, extra_gold or NOTHING, extra_holdout or NOTHING, extra_weights or NOTHING, notes
        )
    dataset = Dataset(task.classes, candidates, found.matches, training)
    return LoadedCorpus(
        dataset,
        holdout,
        np.argsort(order),
        inputs.fingerprints,
        found.report,
        notes,
        found.known_pairs,
        inputs.paths,
    )


def open_inputs(task: Task, plugins: "Plugins | None", keep_fingerprints: bool = True) -> Inputs:
    return Inputs(task, plugins.readers() if plugins else builtin.corpus_readers(), keep_fingerprints)


def stream_candidates(task: Task, plugins: "Plugins | None", source: Any) -> Iterator[list[Candidate]]:
    """New rows' candidates, a chunk at a time. ``source`` is a path, a DataFrame or a list of rows."""
    items = _named(CorpusReader(open_inputs(task, plugins, keep_fingerprints=False), source))
    while chunk := list(islice(items, CHUNK)):
        yield [x for x in chunk if isinstance(x, Candidate)]


def _named(reader: CorpusReader) -> Iterator[Item]:
    """The ids seen so far wait in a temporary database, so memory does not grow with the file."""
    count = "INSERT INTO ids VALUES (?, 1) ON CONFLICT (id) DO UPDATE SET n = n + 1 RETURNING n"
    with closing(sqlite3.connect("", check_same_thread=False)) as seen:
        seen.execute("CREATE TABLE ids (id TEXT PRIMARY KEY, n INTEGER) WITHOUT ROWID")
        for item, _, table, line in reader.items():
            name = item.id or content_id(item)
            (uses,) = seen.execute(count, [name]).fetchone()
            if item.id and uses > 1:
                raise duplicate_id(name, table.where(line), "an earlier row")
            item.id = name if uses == 1 else f"{name}-{uses}"
            yield item


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Rows hold no cycles, and searching a million of them for some doubles the time to read."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
