"""Runs the encoder and averages its vectors over spans of text."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np

from bootstrap.core.arrays import Floats, Ints

Span = tuple[int, int]
WINDOW = 256
BATCH_TOKENS = 512


class Encoder:
    def __init__(self, folder: Path) -> None:
        import ctranslate2
        from tokenizers import Tokenizer

        # Whole batches side by side use the cores better than threads within one small batch.
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self.lanes = min(cores, 8)
        self.model = ctranslate2.Encoder(
            str(folder), compute_type="int8", inter_threads=self.lanes, intra_threads=1
        )
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is just text
        self.words = np.load(folder / "words.npy", mmap_mode="r")
        self.window = min(WINDOW, int((folder / "window.txt").read_text()))

    def pool(self, texts: Sequence[str], spans: Sequence[Sequence[Span]]) -> Floats:
        """Texts x (the spans in context, then the spans as static word vectors) x width."""
        bounds = np.array(spans).reshape(len(texts), -1, 2)
        pooled = np.zeros((len(texts), 2 * bounds.shape[1], self.words.shape[1]), np.float16)

        def encode(batch: list[tuple[tuple[int, ...], Ints, list[int]]]) -> None:
            states = np.asarray(
                self.model.forward_batch([list(ids) for ids, _, _ in batch]).last_hidden_state
            )
            for state, (ids, offsets, rows) in zip(states, batch, strict=True):
                static = self.words[list(ids)]
                for row in rows:
                    shares = _inside(offsets, bounds[row]).astype(np.float32)
                    shares /= np.maximum(shares.sum(1, keepdims=True), 1)
                    pooled[row] = np.vstack([shares @ state, shares @ static])

        with ThreadPoolExecutor(self.lanes) as threads:
            list(threads.map(encode, self._batches(texts, bounds)))
        return pooled

    def _batches(
        self, texts: Sequence[str], bounds: Ints
    ) -> Iterator[list[tuple[tuple[int, ...], Ints, list[int]]]]:
        """Inputs of equal length together, since padding changes an 8-bit model's output."""
        rows_of = defaultdict(list)
        for row, text in enumerate(texts):
            rows_of[text].append(row)
        by_length = defaultdict(list)
        encodings = self.tokenizer.encode_batch([text.encode(errors="replace").decode() for text in rows_of])
        for encoding, rows in zip(encodings, rows_of.values(), strict=True):
            ids, offsets = tuple(encoding.ids), np.array(encoding.offsets)
            if len(ids) <= self.window:
                by_length[len(ids)].append((ids, offsets, rows))
                continue
            for row in rows:
                kept = _nearest_tokens(offsets, bounds[row], self.window)
                by_length[self.window].append((tuple(ids[at] for at in kept), offsets[kept], [row]))
        for length, inputs in by_length.items():
            size = max(1, BATCH_TOKENS // length)
            yield from (inputs[at : at + size] for at in range(0, len(inputs), size))


def _inside(offsets: Ints, spans: Ints) -> np.ndarray:
    """Spans x tokens: does the token overlap the span? Special tokens have no width, and never do."""
    starts, ends = offsets.T
    return np.asarray(np.minimum(ends, spans[:, 1:]) > np.maximum(starts, spans[:, :1]))


def _nearest_tokens(offsets: Ints, spans: Ints, limit: int) -> Ints:
    """The tokens to keep of a long text: its two special ones, and those nearest the start of a span."""
    places = np.arange(len(offsets))
    distance = np.abs(places - _inside(offsets, spans).argmax(1)[:, None]).min(0)
    distance[[0, -1]] = -1
    return np.sort(np.argsort(distance, kind="stable")[:limit])


@cache
def load_encoder(encoder: str, revision: str, layers: int) -> Encoder:
    from bootstrap.models.features.checkpoint import converted

    return Encoder(converted(encoder, revision, layers))
