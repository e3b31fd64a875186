"""Runs the functions that vote once over a corpus, partition by partition."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bootstrap.core.arrays import ABSTAIN, Ints
from bootstrap.core.candidate import Candidate
from bootstrap.core.errors import InputError, suggest
from bootstrap.core.protocols import Progress, no_progress
from bootstrap.engine import Engine
from bootstrap.labeling.answers import UNKNOWN, recall, remember, row_keys
from bootstrap.labeling.asking import Asker
from bootstrap.labeling.functions import BatchFunction, Function, RowFunction
from bootstrap.labeling.rows import Rows
from bootstrap.labeling.rules import PAIR_PARTS, Rule, part_reader
from bootstrap.labeling.scanning import scan

PARTITION_ROWS = 2000
STEP = "Labeling functions"


def vote(
    functions: Sequence[Function],
    candidates: Sequence[Candidate],
    asker: Asker,
    engine: Engine | None = None,
    progress: Progress = no_progress,
) -> Ints:
    """Functions x rows: places in ``Classes.vote_names``, ``ABSTAIN`` or ``FAILED``."""
    rules = {at: f for at, f in enumerate(functions) if isinstance(f, Rule)}
    coded = np.array([at for at in range(len(functions)) if at not in rules], int)
    width = np.int8 if len(asker.classes.vote_names) < 128 else np.int16
    table = np.full((len(functions), len(candidates)), UNKNOWN, width)
    for function in functions:
        if isinstance(function, RowFunction) and function.label is not None:
            asker.declared(function, function.label)
    _match_rules(rules, candidates, asker, table)

    cached = {at: key for at in coded.tolist() if (key := functions[at].cache_key)}
    keys = row_keys(candidates if cached else ())
    for at, cache_key in cached.items():
        table[at] = recall(cache_key, keys)
    wanted = np.flatnonzero((table[coded] == UNKNOWN).any(0))
    if not len(wanted):
        return table

    partitions = list(partition(candidates, wanted))
    parts = [([candidates[row] for row in rows.tolist()], table[np.ix_(coded, rows)]) for rows in partitions]
    work = _Work([functions[at] for at in coded.tolist()], asker)
    done = 0
    try:
        results = engine.map(work, parts) if engine else map(work, parts)
        for rows, votes in zip(partitions, results, strict=True):
            table[np.ix_(coded, rows)] = votes
            progress(STEP, done := done + len(rows), len(wanted))
    finally:
        for at, cache_key in cached.items():
            remember(cache_key, keys[wanted], table[at, wanted])
    return table


def partition(candidates: Sequence[Candidate], rows: Ints) -> Iterator[Ints]:
    """Split the rows, keeping those with one text together so that it is parsed once."""
    first: dict[str, int] = {}
    groups = np.array([first.setdefault(candidates[row].text, row) for row in rows.tolist()])
    order = np.argsort(groups, kind="stable")
    cuts = np.unique(np.searchsorted(groups[order], groups[order][PARTITION_ROWS::PARTITION_ROWS]))
    return (part for part in np.split(rows[order], cuts) if len(part))


@dataclass(frozen=True)
class _Work:
    functions: Sequence[Function]
    asker: Asker

    def __call__(self, part: tuple[Sequence[Candidate], Ints]) -> Ints:
        """Fill in the votes that are not known yet."""
        rows, table = Rows(part[0], self.asker.pipeline), part[1].copy()
        for function, votes in zip(self.functions, table, strict=True):
            wanted = np.flatnonzero(votes == UNKNOWN)
            if len(wanted):
                lent = rows.lend()
                asked = lent if len(wanted) == len(lent) else [lent[row] for row in wanted.tolist()]
                if isinstance(function, BatchFunction):
                    votes[wanted] = self.asker.ask_batch(function, asked)
                else:
                    assert isinstance(function, RowFunction)
                    votes[wanted] = self.asker.ask_each(function, function.call, asked)
        return table


def _match_rules(rules: dict[int, Rule], candidates: Sequence[Candidate], asker: Asker, table: Ints) -> None:
    """Rules stay in this process: matching a text takes less time than sending it to a worker."""
    by_part = defaultdict(list)
    for at, rule in rules.items():
        by_part[rule.on].append(at)
    for on, places in by_part.items():
        labels = np.array([[asker.declared(rules[at], rules[at].label)] for at in places], table.dtype)
        patterns, read = tuple(rules[at].pattern for at in places), part_reader(on)
        _check_part(rules[places[0]], candidates)
        for start in range(0, len(candidates), step := 10 * PARTITION_ROWS):
            found = scan(patterns, list(map(read, candidates[start : start + step])))
            table[places, start : start + step] = np.where(found, labels, ABSTAIN)


def _check_part(rule: Rule, candidates: Sequence[Candidate]) -> None:
    parts = ("text", *PAIR_PARTS) if candidates and candidates[0].e1 else ("text",)
    if candidates and rule.on not in parts and not any(rule.on in x.columns for x in candidates):
        known = dict.fromkeys(map(str, (*parts, *candidates[0].columns)))
        raise InputError(
            f"{rule.title} looks at {rule.on!r}, which these rows lack. {suggest(rule.on, known)}"
        )
