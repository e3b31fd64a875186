"""Finds the seeds in the corpus. A knowledge base streams past; only what the corpus names is kept."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from bootstrap.core.candidate import Candidate, Mention
from bootstrap.core.classes import BACKWARD, FORWARD, NONE
from bootstrap.core.dataset import SeedMatches
from bootstrap.core.errors import InputError, suggest
from bootstrap.core.settings.inputs import FileSettings
from bootstrap.core.text import fold
from bootstrap.corpus.seed_report import SeedReport, SeedTally
from bootstrap.corpus.tables import Inputs, Shape, cell_text

PAIRS = Shape("seeds", ("head", "tail", "label"), (("head", "tail"),))
PHRASES = Shape("seeds", ("text", "label"), (("text", "label"),))
ALIASES = Shape("seeds", ("name", "alias"), (("name", "alias"),))
RELATION_COLUMNS = ("relation", "relationship", "predicate")
INCOMPATIBLE = ""
"""The label of a pair that is known to have some other relation."""

# Scripts that put no spaces between words match character by character.
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"(?:[^\W{UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0980-\u0dff])+|\S")


class Seed(NamedTuple):
    """Names are folded. A text task's seed has no tail."""

    head: str
    tail: str
    label: str


class FoundSeeds(NamedTuple):
    matches: SeedMatches
    report: SeedReport
    known_pairs: frozenset[tuple[str, str, str]]


def name_key(name: str) -> str:
    """Word processors curl the apostrophes that people type straight."""
    return fold(name).replace("’", "'")


def read_seeds(inputs: Inputs, given: Any = None) -> Iterator[Seed]:
    """Each seed of the task, or of ``given``: a path, a DataFrame or a list of rows."""
    task = inputs.task
    relation, groups = task.kind == "relation", task.classes.groups
    spellings = {fold(label): INCOMPATIBLE for label in task.seeds.incompatible if relation}
    spellings |= {fold(label): label for label in groups}
    implied = task.labels[0] if relation and len(task.labels) == 1 else ""
    label_of = cache(lambda typed: spellings.get(fold(typed)))
    for table in inputs.tables(PAIRS if relation else PHRASES, task.seeds, given):
        for line, row in table.rows:
            column = label_column(row, task.seeds)
            head = name_key(cell_text(row["head" if relation else "text"]))
            tail = name_key(cell_text(row["tail"])) if relation else ""
            typed = cell_text(row[column]) if column in row else implied
            if not head or (relation and not tail):
                needed = "a head and a tail" if relation else "a text"
                raise InputError(
                    f"{table.where(line)}: a seed needs {needed}. Fill it in, or delete the row."
                )
            if (label := label_of(typed)) is None:
                raise InputError(f"{table.where(line)}: {_unknown_label(typed, groups, relation)}")
            if label in task.symmetric and tail < head:
                head, tail = tail, head
            yield Seed(head, tail, label)


def label_column(row: dict[str, Any], settings: FileSettings) -> str:
    """A knowledge base's other relations must not pass for the task's only one."""
    if "label" in row or "label" in settings.columns:
        return "label"
    return next((name for name in row if name.lower() in RELATION_COLUMNS), "label")


def _unknown_label(typed: str, groups: Sequence[str], relation: bool) -> str:
    if not typed:
        return f"the seed has no label. Put one of these in a column 'label': {', '.join(groups)}."
    other = (
        " If its pairs never have the task's relations, list it in seeds.incompatible." if relation else ""
    )
    return f"{typed!r} is not a label of this task. {suggest(typed, groups)}{other}"


def read_aliases(inputs: Inputs) -> Iterator[tuple[str, str]]:
    """Each folded alias, and its name as typed."""
    settings = FileSettings(paths=inputs.task.seeds.aliases, encoding=inputs.task.seeds.encoding)
    for table in inputs.tables(ALIASES, settings):
        for line, row in table.rows:
            name, alias = cell_text(row["name"]), name_key(cell_text(row["alias"]))
            if not name or not alias:
                raise InputError(f"{table.where(line)}: a row needs a name and an alias. Fill in both.")
            yield alias, name


def find_seeds(
    inputs: Inputs, candidates: Sequence[Candidate], given: Any = None, documents: Sequence[str] = ()
) -> FoundSeeds:
    """``documents`` are the texts in which the candidates were found, to say why a seed has none."""
    tally = SeedTally(candidates, documents)
    if given is None and not inputs.task.seeds.paths:
        found: list[tuple[int, str, Seed]] = []
    elif inputs.task.kind == "text":
        found = list(_find_phrases(filter(tally.is_new, read_seeds(inputs, given)), candidates, tally))
    else:
        found = list(_find_pairs(inputs, filter(tally.is_new, read_seeds(inputs, given)), candidates, tally))
    places = {name: at for at, name in enumerate(inputs.task.classes.names)}
    keys = sorted({_key(seed) for _, _, seed in found})
    numbers = {key: at for at, key in enumerate(keys)}
    table = np.array(sorted({(row, places[name], numbers[_key(s)]) for row, name, s in found}), int)
    rows, labels, seeds = table.reshape(-1, 3).T.copy()
    return FoundSeeds(SeedMatches(rows, labels, seeds, keys), tally.report(found), _known(found, candidates))


def _key(seed: Seed) -> str:
    return "\t".join(filter(None, seed[:2]))


def _known(
    found: list[tuple[int, str, Seed]], candidates: Sequence[Candidate]
) -> frozenset[tuple[str, str, str]]:
    known = set()
    for row, name, seed in found:
        if (e1 := candidates[row].e1) and (e2 := candidates[row].e2) and name != NONE:
            if not name.endswith(BACKWARD):
                known.add((e1.key, e2.key, seed.label))
            if not name.endswith(FORWARD):
                known.add((e2.key, e1.key, seed.label))
    return frozenset(known)


def _find_phrases(
    seeds: Iterable[Seed], candidates: Sequence[Candidate], tally: SeedTally
) -> Iterator[tuple[int, str, Seed]]:
    by_first_word = defaultdict(list)
    for seed in seeds:
        tally.may_be_missing(seed)
        words = WORD.findall(seed.head)
        by_first_word[words[0]].append((f" {' '.join(words)} ", seed))
    for row, x in enumerate(candidates):
        words = WORD.findall(name_key(x.text))
        if firsts := by_first_word.keys() & words:
            spaced = f" {' '.join(words)} "
            yield from (
                (row, s.label, s) for w in firsts for phrase, s in by_first_word[w] if phrase in spaced
            )


def _find_pairs(
    inputs: Inputs, seeds: Iterable[Seed], candidates: Sequence[Candidate], tally: SeedTally
) -> Iterator[tuple[int, str, Seed]]:
    names_of = _mention_names(inputs, candidates)
    tally.names = {name for names in names_of.values() for name in names}
    by_head: dict[str, dict[str, list[Seed]]] = {}
    for seed in seeds:
        if present := (seed.head in tally.names and seed.tail in tally.names):
            by_head.setdefault(seed.head, {}).setdefault(seed.tail, []).append(seed)
        tally.may_be_missing(seed, certain=not present)

    def listed(heads: Sequence[str], tails: Sequence[str]) -> list[Seed]:
        return [s for head in heads if head in by_head for tail in tails for s in by_head[head].get(tail, ())]

    directed = set(inputs.task.classes.directed)
    for row, x in enumerate(candidates):
        if x.e1 is None or x.e2 is None:
            continue
        first, second = names_of[x.e1.text, x.e1.entity], names_of[x.e2.text, x.e2.entity]
        ways = (FORWARD, listed(first, second)), (BACKWARD, listed(second, first))
        if not (ways[0][1] or ways[1][1]):
            continue
        stated = {way for way, found in ways for seed in found if seed.label not in (NONE, INCOMPATIBLE)}
        for way, found in ways:
            for seed in found:
                if seed.label not in (NONE, INCOMPATIBLE):
                    yield row, seed.label + (way if seed.label in directed else ""), seed
                # "b does not cause a" and "a was born in b" do not deny a known "a causes b".
                elif not stated or (seed.label == NONE and way in stated):
                    yield row, NONE, seed
                else:
                    tally.overruled.add(seed)


def _mention_names(
    inputs: Inputs, candidates: Sequence[Candidate]
) -> dict[tuple[str, str | None], list[str]]:
    """All that each mention answers to. One whose alias has a single name takes it as its entity."""
    spellings = {(m.text, m.entity) for x in candidates for m in (x.e1, x.e2) if m}
    names_of = {spelling: list({name_key(name) for name in spelling if name}) for spelling in spellings}
    if not inputs.task.seeds.aliases:
        return names_of
    present = {name for names in names_of.values() for name in names}
    meanings: dict[str, dict[str, str]] = defaultdict(dict)
    for alias, name in read_aliases(inputs):
        if alias in present:
            meanings[alias][name_key(name)] = min(name, meanings[alias].get(name_key(name), name))
    renamed = {}
    for (text, entity), names in list(names_of.items()):
        full = {key: name for alias in sorted(names) for key, name in meanings.get(alias, {}).items()}
        names.extend(full.keys() - names)
        if len(full) == 1:
            renamed[text, entity] = name = next(iter(full.values()))
            names_of.setdefault((text, name), [])
    for (text, entity), name in renamed.items():
        names_of[text, name] = list({*names_of[text, name], *names_of[text, entity]})

    def linked(mention: Mention | None) -> Mention | None:
        name = mention and renamed.get((mention.text, mention.entity))
        return mention._replace(entity=name) if mention and name else mention

    for x in candidates:
        x.e1, x.e2 = linked(x.e1), linked(x.e2)
    return names_of
