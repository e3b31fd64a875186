"""Finders of what the user lists: terms and token patterns."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from bootstrap.core.errors import InputError
from bootstrap.core.nlp import load_pipeline
from bootstrap.core.settings.inputs import FileSettings
from bootstrap.core.settings.task import Task
from bootstrap.core.sources import MentionFinder, Source
from bootstrap.corpus.columns import column_key
from bootstrap.corpus.files import expand, read_lines, suffix_of
from bootstrap.corpus.finding.choosing import with_candidates
from bootstrap.corpus.readers.delimited import read_delimited
from bootstrap.corpus.seeds import name_key
from bootstrap.corpus.tables import Inputs

if TYPE_CHECKING:
    from spacy.matcher import Matcher
    from spacy.tokens import Doc, Span


class Terms:
    """Whole-token matches, in any letter case but for short acronyms: ``NO`` is not ``no``."""

    def __init__(self, entries: Iterable[tuple[str, str, str]]) -> None:
        """Each entry is a term, its type, and the name that it stands for or nothing."""
        self.meanings: dict[str, tuple[str, str]] = {}
        self.longest: dict[str, int] = {}
        for term, kind, name in sorted(entries, key=lambda entry: (not entry[2], entry)):
            key = name_key(term)
            self.meanings.setdefault(
                term if term.isupper() and term.isalpha() and len(term) < 5 else key, (kind, name)
            )
            self.longest[key[:2]] = max(len(key), self.longest.get(key[:2], 0))
        self.starts = {name_key(term)[:size] for term in self.meanings for size in range(1, 9)}

    def __call__(self, doc: "Doc") -> Iterator["Span"]:
        from spacy.tokens import Span

        text, bounds = doc.text, [(token.idx, token.idx + len(token)) for token in doc]
        for first, (start, _) in enumerate(bounds):
            for last in range(first, len(bounds)):
                key = name_key(words := text[start : bounds[last][1]])
                if key[:8] not in self.starts or (len(key) > 1 and len(key) > self.longest[key[:2]]):
                    break
                if meaning := self.meanings.get(words) or self.meanings.get(key):
                    yield Span(doc, first, last + 1, label=meaning[0], kb_id=meaning[1])


def with_terms_read(inputs: Inputs) -> Task:
    """The task with its term lists inside it, where they outlast their files."""
    task = inputs.task
    inline, settings = dict(task.candidates.inline_terms), FileSettings(encoding=task.corpus.encoding)
    for kind, pattern in task.candidates.terms.items():
        for path in expand([pattern], task.folder, f"candidates.terms.{kind}"):
            lines = _term_lines(Source(path, "corpus", settings, task.limits, (("term",),)))
            inline[kind] = [*inline.get(kind, ()), *filter(None, map(str.rstrip, lines))]
            inputs.remember(path)
    return with_candidates(task, terms={}, inline_terms=inline) if task.candidates.terms else task


def _term_lines(source: Source) -> Iterable[str]:
    if suffix_of(source.path) != "csv":
        return read_lines(source)
    rows = ({column_key(key): cell for key, cell in row.items()} for _, row in read_delimited(source))
    return (f"{' '.join(row['term'].split())}\t{row.get('name', '')}" for row in rows)


def terms(task: Task) -> MentionFinder:
    entries = [
        (term.strip(), kind, name.strip())
        for kind, lines in task.candidates.inline_terms.items()
        for term, _, name in (line.partition("\t") for line in lines)
        if name_key(term)
    ]
    if not entries:
        raise InputError(
            'candidates.terms has no term. Name a file for each type: terms = { drug = "drugs.txt" }.'
        )
    return Terms(entries)


@dataclass
class TokenPatterns:
    task: Task

    @cached_property
    def matcher(self) -> "Matcher":
        from spacy.matcher import Matcher

        matcher = Matcher(load_pipeline(self.task.nlp.pipeline).vocab, validate=True)
        for rule in self.task.candidates.patterns:
            matcher.add(rule.type, [rule.pattern], greedy="LONGEST")
        return matcher

    def __call__(self, doc: "Doc") -> Iterable["Span"]:
        try:
            return self.matcher(doc, as_spans=True)
        except (ValueError, re.error) as error:
            raise InputError(
                f"candidates.patterns: spaCy cannot use a pattern. {error} "
                "Check its keys; POS, LEMMA and DEP need a trained nlp.pipeline."
            ) from error


def patterns(task: Task) -> MentionFinder:
    if not task.candidates.patterns:
        raise InputError(
            "candidates.patterns is empty. Add one, or take 'patterns' out of candidates.finders."
        )
    return TokenPatterns(task)
