"""Finds the candidates of a run's own documents, and says how."""

from collections import Counter
from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any

from bootstrap.core.candidate import Candidate
from bootstrap.core.errors import InputError, suggest
from bootstrap.core.protocols import Progress
from bootstrap.core.settings.task import Task
from bootstrap.core.sources import Finder
from bootstrap.core.text import fold
from bootstrap.corpus.finding.choosing import are_proper_names, choose_finders, choose_types, finder_note
from bootstrap.corpus.finding.listed import term_sources
from bootstrap.corpus.finding.pairs import PairFinder, TypeFilter
from bootstrap.corpus.finding.sentences import Sentence
from bootstrap.corpus.rows import Document
from bootstrap.corpus.seeds import find_seeds, read_seeds
from bootstrap.corpus.tables import Inputs
from bootstrap.engine import Engine


def find_candidates(
    inputs: Inputs,
    documents: Sequence[Document],
    seeds: Any,
    finders: Mapping[str, Finder],
    engine: Engine | None,
    progress: Progress,
) -> tuple[Task, list[list[Candidate]]]:
    """The task with every choice filled in, and each document's candidates."""
    task, settings = inputs.task, inputs.task.candidates
    open_choice = not (settings.finders or settings.terms or settings.patterns)
    names = {name for seed in read_seeds(inputs, seeds) for name in seed[:2]} if open_choice else set()
    task = choose_finders(task, open_choice and are_proper_names(documents, names), names)
    finder = PairFinder(task, finders, engine)
    sentences = finder.cached_sentences(documents, progress)
    found = list(map(finder.pairs, documents, sentences))
    every = [x for own in found for x in own]
    for _, source in term_sources(task):
        inputs.remember(source.path)
    if any(document.mentions is None for document in documents):
        inputs.notes.append(finder_note(task))
    _check_types(task, sentences, inputs.notes, fatal=not every)

    if not (settings.head_types or settings.tail_types) and any(any(x.types) for x in every):
        typed = choose_types(task, every, find_seeds(inputs, list(map(copy, every)), seeds).matches)
        allowed = TypeFilter(typed.candidates)
        found = [[x for x in own if allowed(x.e1, x.e2)] for own in found]
        if left_out := len(every) - sum(map(len, found)):
            task, chosen = typed, typed.candidates
            inputs.notes.append(
                f"The seeds pair {' or '.join(chosen.head_types)} with {' or '.join(chosen.tail_types)}, so "
                f"{left_out:,} other pairs are left out. To choose, set candidates.head_types and tail_types."
            )
    count, paired = sum(map(len, found)), sum(map(bool, found))
    inputs.notes.append(f"{count:,} candidates come from {paired:,} of {len(documents):,} documents.")
    if not task.corpus.unescape and any("\\n" in d.text and "\n" not in d.text for d in documents):
        inputs.notes.append("Some texts hold \\n. If it stands for a line break, set corpus.unescape = true.")
    return task, found


def _check_types(task: Task, sentences: Sequence[Sequence[Sentence]], notes: list[str], fatal: bool) -> None:
    kinds = Counter(m.type for own in sentences for sentence in own for m in sentence.mentions)
    known = sorted(kind for kind in kinds if kind)
    for setting in "head_types", "tail_types":
        for kind in getattr(task.candidates, setting):
            if kinds and fold(kind) not in map(fold, known):
                hint = (
                    suggest(kind.upper(), known)
                    if known
                    else "This finder gives no types: remove the setting."
                )
                message = f"candidates.{setting}: no mention has the type {kind!r}. {hint}"
                if fatal:
                    raise InputError(message)
                notes.append(message)
