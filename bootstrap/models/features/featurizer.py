"""Makes candidates' features, partition by partition, and keeps them in the cache."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import blake2b
from typing import TypeVar

from bootstrap.cache import cached
from bootstrap.core.arrays import Floats, Ints
from bootstrap.core.candidate import Candidate
from bootstrap.core.hashing import digest
from bootstrap.core.nlp import pipeline_version
from bootstrap.core.protocols import Progress, no_progress
from bootstrap.core.settings.task import Task
from bootstrap.core.words import Words
from bootstrap.engine import Engine
from bootstrap.models.features.checkpoint import find_revision
from bootstrap.models.features.encoder import Span, load_encoder
from bootstrap.models.features.terms import terms_of
from bootstrap.models.features.vectors import Shelf, Vectors

WORDS_VERSION, VECTORS_VERSION = 3, 2
"""Parts of the cache keys. Raise one when those features' meaning changes."""
PARTITION = 2000
OPENING = 14
"""The characters at the start of a text that are pooled apart: they often say what kind of text it is."""
Result = TypeVar("Result")


@dataclass(frozen=True)
class Features:
    words: Words
    vectors: Vectors | None

    def __len__(self) -> int:
        return int(self.words.counts.shape[0])

    def take(self, rows: Ints | slice) -> "Features":
        return Features(self.words.take(rows), self.vectors and self.vectors.take(rows))


class Featurizer:
    def __init__(self, task: Task) -> None:
        settings = task.features
        self.pipeline, self.layers = task.nlp.pipeline, settings.layers
        folder = (task.folder / settings.encoder).resolve()
        self.encoder = str(folder) if folder.is_dir() else settings.encoder
        self.revision = None if settings.encoder == "none" else find_revision(self.encoder, settings.revision)

    def transform(
        self,
        candidates: Sequence[Candidate],
        *,
        engine: Engine | None = None,
        progress: Progress = no_progress,
        keep: bool = True,
    ) -> Features:
        """With ``keep=False`` the cache is neither read nor written, and the vectors stay in memory."""
        count = partial(_count_terms, self.pipeline)
        encode = partial(_encode, self.encoder, self.revision or "", self.layers)
        if not keep:
            return Features(count(candidates), Vectors.of(encode(candidates)) if self.revision else None)

        spread = partial(_by_partition, engine or Engine(), progress)
        keys = [_row_key(x) for x in candidates]
        rows = blake2b(b"".join(keys)).hexdigest()
        types = [f"{x.e1.type} {x.e2.type}" for x in candidates if x.e1 and x.e2]
        words = cached(
            "words",
            digest(WORDS_VERSION, pipeline_version(self.pipeline), rows, types),
            lambda: Words.stack(spread("Words", count, candidates)).to_arrays(),
        )
        if not self.revision:
            return Features(Words.from_arrays(words), None)

        shelf = Shelf(digest(VECTORS_VERSION, self.revision, self.layers))
        shelf.open(keys)
        # Neighbours in this order share a sentence, or have lengths that fill a batch.
        by_length = sorted(
            zip(keys, candidates, strict=True), key=lambda row: (len(row[1].text), row[1].text)
        )
        missing = {key: x for key, x in by_length if key not in shelf.places}
        new_keys = list(missing)
        for number, vectors in enumerate(spread("Encoding", encode, list(missing.values()))):
            shelf.add(new_keys[number * PARTITION : (number + 1) * PARTITION], vectors)
        return Features(Words.from_arrays(words), shelf.vectors(keys))


def _by_partition(
    engine: Engine,
    progress: Progress,
    step: str,
    work: Callable[[Sequence[Candidate]], Result],
    candidates: Sequence[Candidate],
) -> Iterator[Result]:
    if not (total := len(candidates)):
        return
    progress(step, 0, total)
    parts = [candidates[start : start + PARTITION] for start in range(0, total, PARTITION)]
    for done, result in enumerate(engine.map(work, parts), 1):
        yield result
        progress(step, min(done * PARTITION, total), total)


def _spans(x: Candidate) -> list[Span]:
    if x.e1 is None or x.e2 is None:
        return [(0, len(x.text)), (0, OPENING)]
    return [(x.e1.start, x.e1.end), (x.e2.start, x.e2.end), (x.e1.end, x.e2.start)]


def _row_key(x: Candidate) -> bytes:
    return blake2b(f"{_spans(x)}{x.text}".encode(errors="surrogatepass"), digest_size=12).hexdigest().encode()


def _count_terms(pipeline: str, candidates: Sequence[Candidate]) -> Words:
    return Words.count(terms_of(candidates, pipeline))


def _encode(encoder: str, revision: str, layers: int, candidates: Sequence[Candidate]) -> Floats:
    return load_encoder(encoder, revision, layers).pool(
        [x.text for x in candidates], list(map(_spans, candidates))
    )
