"""Sends documents to be read, partition by partition, and caches the sentences that come back."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from bootstrap.cache import load_arrays, save_arrays
from bootstrap.core.candidate import Mention
from bootstrap.core.errors import InputError, suggest
from bootstrap.core.hashing import digest
from bootstrap.core.nlp import pipeline_version
from bootstrap.core.protocols import Progress, no_progress
from bootstrap.core.settings.task import Task
from bootstrap.core.sources import Finder
from bootstrap.corpus.builtin import candidate_finders
from bootstrap.corpus.files import fingerprint
from bootstrap.corpus.finding.listed import Terms
from bootstrap.corpus.finding.sentences import Sentence, SentenceReader
from bootstrap.corpus.finding.trained import wanted_amounts
from bootstrap.corpus.rows import Document, batches
from bootstrap.engine import Engine

PARTITION_CHARS = 200_000
READING_CODE = ("cleaning", "english", "linking", "listed", "plain", "sentences", "trained")
PAIRING_SETTINGS = {"head_types", "tail_types", "max_distance", "max_between"}
WITHOUT_GRAMMAR = {"terms", "entities", "names", "phrases"}


class SentenceFinder:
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
        parts = [[(d.text, d.mentions) for d in part] for part in batches(documents, PARTITION_CHARS)]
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
        task, pipeline = self.task, Path(self.task.nlp.pipeline)
        files = [Path(__file__).with_name(f"{module}.py") for module in READING_CODE]
        if (pipeline / "meta.json").exists():
            files += sorted(path for path in pipeline.rglob("*") if path.is_file())
        settings = task.candidates.model_dump_json(exclude=PAIRING_SETTINGS), task.corpus.model_dump_json()
        contents = [fingerprint(file) for file in files]
        return digest(pipeline_version(task.nlp.pipeline), settings, sorted(wanted_amounts(task)), contents)


def _restored(text: str, offset: int, mentions: list[list[Any]], tokens: list[list[int]]) -> Sentence:
    restored = [Mention._make([*item[:-1], tuple(item[-1])]) for item in mentions]
    return Sentence(text, offset, restored, [(first, last) for first, last in tokens])
