"""Turns documents into candidates: every pair of mentions in a sentence that the settings allow."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from bootstrap.cache import load_arrays, save_arrays
from bootstrap.core.candidate import Candidate, Mention
from bootstrap.core.errors import InputError, suggest
from bootstrap.core.hashing import digest
from bootstrap.core.nlp import is_blank, load_pipeline
from bootstrap.core.protocols import Progress, no_progress
from bootstrap.core.settings.inputs import CandidateSettings
from bootstrap.core.settings.task import Task
from bootstrap.core.sources import Finder
from bootstrap.core.text import fold
from bootstrap.corpus.builtin import candidate_finders
from bootstrap.corpus.files import fingerprint, past_limit
from bootstrap.corpus.finding.listed import Terms, term_sources
from bootstrap.corpus.finding.sentences import Sentence, SentenceReader
from bootstrap.corpus.rows import Document
from bootstrap.engine import Engine

PARTITION_CHARS = 200_000
WITHOUT_GRAMMAR = {"terms", "entities", "names", "phrases"}


class PairFinder:
    def __init__(self, task: Task, finders: Mapping[str, Finder], engine: Engine | None) -> None:
        self.task, self.engine, settings = task, engine, task.candidates
        for name in settings.finders:
            if name not in finders:
                raise InputError(f"candidates.finders: there is no {name!r}. {suggest(name, finders)}")
        # A plugin's finder may depend on anything, so what it finds is never cached.
        self.cacheable = all(finders[name] is candidate_finders().get(name) for name in settings.finders)
        extra = [Terms((term, "", "") for term in settings.extra_terms)] if settings.extra_terms else []
        named = [finders[name](task) for name in settings.finders]
        self.reader = SentenceReader(
            task.nlp.pipeline,
            # Capitals show where a name ends, so a term must not cut "New York" out of "New York Times".
            named + extra if "names" in settings.finders else extra + named,
            needs_grammar=not WITHOUT_GRAMMAR.issuperset(settings.finders),
            unescape=task.corpus.unescape,
            link=settings.link,
        )

    def sentences(
        self, documents: Sequence[Document], progress: Progress = no_progress
    ) -> list[list[Sentence]]:
        found: list[list[Sentence]] = []
        parts = list(_partitions(documents))
        for part in self.engine.map(self.reader, parts) if self.engine else map(self.reader, parts):
            found += part
            progress("Finding candidates", len(found), len(documents))
        return found

    def cached_sentences(self, documents: Sequence[Document], progress: Progress) -> list[list[Sentence]]:
        """Only documents that the last run with these settings did not have are read."""
        if not self.cacheable:
            return self.sentences(documents, progress)
        key, names = self._cache_key(), [digest(document.text, document.mentions) for document in documents]
        entry = load_arrays("sentences", key)
        stored = orjson.loads(entry["json"].tobytes()) if entry else {}
        known = {name: [_restored(*item) for item in stored[name]] for name in names if name in stored}
        if new := {
            name: document for name, document in zip(names, documents, strict=True) if name not in known
        }:
            known.update(zip(new, self.sentences(list(new.values()), progress), strict=True))
            save_arrays(
                "sentences", key, {"json": np.frombuffer(orjson.dumps(known, default=tuple), np.uint8)}
            )
        return [known[name] for name in names]

    def _cache_key(self) -> str:
        from importlib.metadata import version

        task, pipeline = self.task, self.task.nlp.pipeline
        files = [
            *sorted(Path(__file__).parent.glob("*.py")),
            *(source.path for _, source in term_sources(task)),
        ]
        if not is_blank(pipeline):
            files += (
                sorted(p for p in Path(pipeline).rglob("*") if p.is_file()) if Path(pipeline).is_dir() else []
            )
            pipeline += load_pipeline(pipeline).meta["version"]
        settings = task.candidates.model_dump_json(exclude={"max_distance"}), task.corpus.model_dump_json()
        return digest(task.name, pipeline, version("spacy"), settings, [fingerprint(file) for file in files])

    def pairs(self, document: Document, sentences: Sequence[Sentence]) -> list[Candidate]:
        return list(self._pairs(document, sentences))

    def _pairs(self, document: Document, sentences: Sequence[Sentence]) -> Iterator[Candidate]:
        settings, limit = self.task.candidates, self.task.limits.sentence_mentions
        allowed, doc_id = TypeFilter(settings), document.doc_id or document.id
        for text, offset, mentions, tokens in sentences:
            if len(mentions) > limit:
                where = f"Document {doc_id!r}, character {offset}"
                raise past_limit(
                    where, f"a sentence with {len(mentions):,} mentions", "sentence_mentions", limit
                )
            keys = [mention.key for mention in mentions]
            for first, e1 in enumerate(mentions):
                for second, e2 in enumerate(mentions[first + 1 :], first + 1):
                    if tokens[second][0] - tokens[first][1] - 1 > settings.max_distance:
                        break
                    if e1.end <= e2.start and keys[first] != keys[second] and allowed(e1, e2):
                        name = f"{document.id}-{_place(e1, mentions, first)}-{_place(e2, mentions, second)}"
                        yield Candidate(name, text, e1, e2, doc_id, offset, document.columns, document.votes)


class TypeFilter:
    """Whether two mentions could be the head and the tail, in either order."""

    def __init__(self, settings: CandidateSettings) -> None:
        self.heads, self.tails = set(map(fold, settings.head_types)), set(map(fold, settings.tail_types))

    def __call__(self, e1: Mention | None, e2: Mention | None) -> bool:
        first, second = (fold((mention and mention.type) or "") for mention in (e1, e2))
        return self._fit(first, second) or self._fit(second, first)

    def _fit(self, head: str, tail: str) -> bool:
        return (not self.heads or head in self.heads) and (not self.tails or tail in self.tails)


def _place(mention: Mention, mentions: Sequence[Mention], at: int) -> str:
    """A mention's start in its document. Listed mentions may share one, and are then numbered."""
    start = (mention.source or mention[1:3])[0]
    return f"{start}.{at}" if at and mentions[at - 1].start == mention.start else str(start)


def _partitions(documents: Sequence[Document]) -> Iterator[list[tuple[str, list[Mention] | None]]]:
    part, size = [], 0
    for document in documents:
        part.append((document.text, document.mentions))
        if (size := size + len(document.text)) >= PARTITION_CHARS:
            yield part
            part, size = [], 0
    if part:
        yield part


def _restored(text: str, offset: int, mentions: list[list[Any]], tokens: list[list[int]]) -> Sentence:
    restored = [Mention._make([*item[:-1], tuple(item[-1])]) for item in mentions]
    return Sentence(text, offset, restored, [(first, last) for first, last in tokens])
