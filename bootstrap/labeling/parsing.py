"""spaCy parses for a partition: made on demand, in batches, once for each text."""

from collections.abc import Iterable
from functools import cache, cached_property
from importlib import import_module
from typing import TYPE_CHECKING

from bootstrap.core.collector import collector_paused
from bootstrap.core.nlp import load_pipeline

if TYPE_CHECKING:
    from spacy.tokens import Doc

_MOST_AHEAD = 512
_ANNOTATIONS = ("NORM", "LEMMA", "POS", "TAG", "MORPH", "DEP", "HEAD", "ENT_IOB", "ENT_TYPE", "SENT_START")


class Parses:
    def __init__(self, pipeline: str, texts: Iterable[str]) -> None:
        self._pipeline, self._all_texts = pipeline, texts
        self._docs: dict[str, Doc] = {}
        self._states: dict[str, object] = {}
        self._lent: set[str] = set()
        self._streak = 0
        self._last = -1

    @cached_property
    def _places(self) -> dict[str, int]:
        return {text: at for at, text in enumerate(self._texts)}

    @cached_property
    def _texts(self) -> list[str]:
        return list(dict.fromkeys(self._all_texts))

    def doc(self, text: str) -> "Doc":
        if text not in self._lent:
            at = self._places.get(text, -2)
            self._streak, self._last = self._streak + 1 if at == self._last + 1 else 0, at
            if text not in self._docs:
                # Batches are several times faster, but a function that parses few rows should pay for few.
                ahead = self._texts[at + 1 : at + min(8 * self._streak, _MOST_AHEAD)]
                try:
                    self._parse([text, *(other for other in ahead if other not in self._docs)])
                except ValueError:
                    # spaCy refuses a whole batch for one text, such as one past its `max_length`.
                    self._streak = 0
                    self._parse([text])
            self._lent.add(text)
        return self._docs[text]

    def _parse(self, texts: list[str]) -> None:
        with collector_paused():
            docs = list(load_pipeline(self._pipeline).pipe(texts, batch_size=64))
        for text, doc in zip(texts, docs, strict=True):
            self._docs[text], self._states[text] = doc, _state(doc)

    def clear(self) -> None:
        for held in (self._docs, self._states, self._lent):
            held.clear()

    def drop_changed(self) -> None:
        """Forget each parse that the last function altered, such as by merging tokens."""
        for text in self._lent:
            if _state(self._docs[text]) != self._states[text]:
                del self._docs[text]
        self._lent.clear()


def _state(doc: "Doc") -> object:
    tokens = doc.to_array(_annotations()).tobytes()
    return tokens, len(doc.user_data), len(doc.spans), len(doc.cats)


@cache
def _annotations() -> list[int | str]:
    ids = import_module("spacy.attrs").IDS
    return [ids[name] for name in _ANNOTATIONS]
