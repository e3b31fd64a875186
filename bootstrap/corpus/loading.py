"""A task's corpus, seeds and gold, read and joined."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from bootstrap.core.arrays import Ints
from bootstrap.core.candidate import Candidate
from bootstrap.core.collector import collector_paused
from bootstrap.core.dataset import Dataset, Holdout
from bootstrap.core.errors import InputError
from bootstrap.core.protocols import Progress, no_progress
from bootstrap.core.settings.task import Task
from bootstrap.core.sources import Finder
from bootstrap.corpus import builtin
from bootstrap.corpus.finding.choosing import choose_finders
from bootstrap.corpus.finding.documents import find_candidates
from bootstrap.corpus.finding.listed import with_terms_read
from bootstrap.corpus.finding.pairs import make_pairs
from bootstrap.corpus.finding.partitions import SentenceFinder
from bootstrap.corpus.gold import Gold
from bootstrap.corpus.holdout import Reviewed, split_gold
from bootstrap.corpus.reading import CorpusReader, content_id, duplicate_id, read_all
from bootstrap.corpus.rows import Document, Item, batches, cuts_a_word
from bootstrap.corpus.seed_report import SeedReport
from bootstrap.corpus.seeds import find_seeds
from bootstrap.corpus.tables import Inputs
from bootstrap.engine import Engine

if TYPE_CHECKING:
    from bootstrap.hooks.loading import Plugins

CHUNK = 5000
CHUNK_CHARS = 5_000_000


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
    task: Task
    """The task with its terms, and the finder and types chosen for it, which ``predict`` must use too."""
    found_candidates: bool
    """Whether candidates were found in raw text."""


def load_corpus(
    task: Task,
    plugins: "Plugins | None" = None,
    source: Any = None,
    seeds: Any = None,
    gold: Any = None,
    reviewed: Callable[[Sequence[Candidate]], Reviewed] | None = None,
    engine: Engine | None = None,
    progress: Progress = no_progress,
) -> LoadedCorpus:
    """``source``, ``seeds`` and ``gold`` replace the task's files. ``reviewed`` finds the review labels."""
    inputs = open_inputs(task, plugins)
    task = inputs.task = with_terms_read(inputs)
    reader = CorpusReader(inputs, source)
    with collector_paused():
        items, cells = read_all(reader, progress)
    documents = [x for x in items if isinstance(x, Document)]
    facts = [(x.doc_id or x.id, cells.pop(x.id)) for x in documents if x.id in cells]
    if documents:
        task, found = find_candidates(inputs, documents, seeds, _finders(plugins), engine, progress)
        in_file_order = _in_place_of_documents(items, found)
    else:
        in_file_order = cast(list[Candidate], items)
    if not in_file_order:
        raise InputError(
            f"No sentence in {', '.join(reader.names[:3])} has a pair of mentions. {' '.join(inputs.notes)} "
            "Check the settings under [candidates], or give each row its e1 and e2."
        )
    with collector_paused():
        ids = [x.id for x in in_file_order]
        order = sorted(range(len(ids)), key=ids.__getitem__)
        candidates = [in_file_order[at] for at in order]
        labels = Gold(task, candidates, {x.id for x in reader.swapped})
        labels.add_column(cells, facts)
        matches, report, known = find_seeds(inputs, candidates, seeds, [x.text for x in documents])
        labels.read(inputs, gold)
        notes = [*inputs.notes, *labels.notes()]
        answers = reviewed(candidates) if reviewed else Reviewed()
        training, holdout = split_gold(labels, answers, notes)
    if task.kind == "relation" and not documents:
        capitals = [x.e2.text[0].isupper() for x in candidates[:1000] if x.e2]
        notes += _span_notes(candidates[:1000])
        # The finder is for raw text that comes to be predicted.
        task = choose_finders(task, proper=sum(capitals) > len(capitals) / 2)
    dataset = Dataset(task.classes, candidates, matches, training, answers.picked)
    file_order = np.argsort(order)
    return LoadedCorpus(
        dataset,
        holdout,
        file_order,
        inputs.fingerprints,
        report,
        notes,
        known,
        inputs.paths,
        task,
        bool(documents),
    )


def _span_notes(sample: Sequence[Candidate]) -> list[str]:
    cut = [(x, m) for x in sample for m in (x.e1, x.e2) if m and cuts_a_word(x.text, m)]
    if len(cut) <= len(sample) / 5:
        return []
    return [
        f"Many spans cut a word, such as {cut[0][1].text!r} in row {cut[0][0].id!r}. "
        "A span counts characters from 0, and ends after the mention's last one."
    ]


def open_inputs(task: Task, plugins: "Plugins | None", for_run: bool = True) -> Inputs:
    return Inputs(task, plugins.readers() if plugins else builtin.corpus_readers(), for_run)


def _finders(plugins: "Plugins | None") -> Mapping[str, Finder]:
    return plugins.finders() if plugins else builtin.candidate_finders()


def _in_place_of_documents(items: Sequence[Item], found: Sequence[list[Candidate]]) -> list[Candidate]:
    remaining = iter(found)
    joined = [x for item in items for x in (next(remaining) if isinstance(item, Document) else [item])]
    if len({x.id for x in joined}) < len(joined):
        ((name, _),) = Counter(x.id for x in joined).most_common(1)
        raise InputError(
            f"The id {name!r} belongs to a row and to a pair found in a document. Change the row's."
        )
    return joined


def stream_candidates(
    task: Task,
    plugins: "Plugins | None",
    source: Any,
    engine: Engine | None = None,
    notes: list[str] | None = None,
) -> Iterator[list[Candidate]]:
    """New rows' candidates, a chunk at a time. ``source`` is a path, a DataFrame or a list of rows."""
    inputs, finder, barren = open_inputs(task, plugins, for_run=False), None, 0
    task = with_terms_read(inputs)
    for chunk in batches(_named(CorpusReader(inputs, source)), CHUNK_CHARS, CHUNK):
        if not (documents := [x for x in chunk if isinstance(x, Document)]):
            yield cast(list[Candidate], chunk)
            continue
        finder = finder or SentenceFinder(choose_finders(task, proper=True), _finders(plugins), engine)
        found = make_pairs(task, documents, finder.sentences(documents))
        barren += found.count([])
        joined = _in_place_of_documents(chunk, found)
        yield from (joined[start : start + CHUNK] for start in range(0, len(joined), CHUNK))
    if notes is not None:
        notes += inputs.notes + (
            [f"Texts without a pair of mentions, and so without a prediction: {barren:,}."] if barren else []
        )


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
