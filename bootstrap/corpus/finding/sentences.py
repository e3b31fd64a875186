"""Reads documents with spaCy, into the sentences that hold two mentions or more."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from bootstrap.core.candidate import Mention
from bootstrap.core.nlp import load_pipeline
from bootstrap.core.sources import MentionFinder
from bootstrap.corpus.finding.cleaning import CleanText
from bootstrap.corpus.finding.linking import link

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

BLOCK_CHARS = 20_000
"""spaCy's memory grows with a text's length, so a long document is read in blocks."""
GRAMMAR = ("tagger", "morphologizer", "parser", "senter", "attribute_ruler", "lemmatizer")
SHORTENED = re.compile(r"(?:\b(?:[A-Z]|al|approx|Capt|Col|Dr|Fig|Lt|Mrs?|Ms|No|Prof|Sgt|St|vs))\. $")


class Sentence(NamedTuple):
    """``tokens`` holds the numbers of each mention's first and last token."""

    text: str
    offset: int
    mentions: list[Mention]
    tokens: list[tuple[int, int]]


@dataclass(frozen=True)
class SentenceReader:
    """One partition's work. Where mentions overlap, the earlier finder's wins, and then the longer."""

    pipeline: str
    finders: Sequence[MentionFinder]
    needs_grammar: bool
    unescape: bool
    link: bool

    def __call__(self, documents: Sequence[tuple[str, list[Mention] | None]]) -> list[list[Sentence]]:
        """Each document is a text, with its mentions where the corpus lists them."""
        nlp = load_pipeline(self.pipeline)
        texts = [CleanText(text, unescape=self.unescape, clean=given is None) for text, given in documents]
        blocks = (
            (_with_sentences(nlp, clean.text[start:end]), (at, start))
            for at, clean in enumerate(texts)
            for start, end in _blocks(clean.text)
        )
        parsed = nlp.pipe(blocks, as_tuples=True, disable=self._unneeded(nlp), batch_size=8)
        found = []
        for at, group in groupby(parsed, key=lambda item: item[1][0]):
            given = documents[at][1]
            mentions, token_starts, sentence_starts = list(given or ()), [], []
            for doc, (_, offset) in group:
                token_starts += (doc.to_array("IDX") + offset).tolist()
                sentence_starts += [sentence.start_char + offset for sentence in doc.sents]
                mentions += self._mentions(doc, offset) if given is None else []
            mentions.sort(key=lambda mention: mention[1:3])
            if self.link and given is None:
                mentions = link(texts[at].text, mentions)
            found.append(list(_sentences(texts[at], mentions, sentence_starts, token_starts)))
        return found

    def _unneeded(self, nlp: "Language") -> list[str]:
        if self.needs_grammar:
            return []
        shared = getattr(dict(nlp.pipeline).get("tok2vec"), "listening_components", None)
        return [*GRAMMAR, *(["tok2vec"] if shared and set(shared) <= set(GRAMMAR) else [])]

    def _mentions(self, doc: "Doc", offset: int) -> Iterator[Mention]:
        taken: set[int] = set()
        for finder in self.finders:
            for span in sorted(finder(doc), key=lambda span: (-len(span), span.start, span.label_)):
                words = span.text
                if words.strip() and "\n" not in words and taken.isdisjoint(range(span.start, span.end)):
                    taken.update(range(span.start, span.end))
                    start, end = span.start_char + offset, span.end_char + offset
                    yield Mention(words, start, end, span.label_ or None, span.kb_id_ or None)


def _blocks(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    while len(text) - start > BLOCK_CHARS:
        cuts = (text.rfind(mark, start, start + BLOCK_CHARS) + len(mark) for mark in ("\n", ". ", " "))
        end = next((cut for cut in cuts if cut > start + 2), start + BLOCK_CHARS)
        yield start, end
        start = end
    yield start, len(text)


def _with_sentences(nlp: "Language", text: str) -> "Doc":
    """spaCy's rule-based sentences, mended. They are set first, so no entity or parse crosses one."""
    from spacy.pipeline import Sentencizer

    doc = nlp.make_doc(text)
    (starts,) = Sentencizer().predict([doc])
    has_capitals, places = not text.islower(), doc.to_array("IDX").tolist()
    for at in [at for at, starts_here in enumerate(starts) if starts_here and at]:
        token, before = doc[at], doc[at - 1]
        if (has_capitals and token.is_lower) or SHORTENED.search(text[max(token.idx - 9, 0) : token.idx]):
            starts[at] = False
        elif before.text in "\"“‘'([" and not before.whitespace_ and at > 1:
            starts[at - 1 : at + 1] = True, False
    for line_break in re.finditer("\n", text):
        if (at := bisect_right(places, line_break.start())) < len(starts):
            starts[at] = True
    # Setting them token by token takes time that grows with the square of the length.
    marks: Any = np.where(starts, 1, -1).astype(np.uint64)
    return doc.from_array(["SENT_START"], marks)


def _sentences(
    clean: CleanText, mentions: list[Mention], sentence_starts: list[int], token_starts: list[int]
) -> Iterator[Sentence]:
    inside = {at for mention in mentions for at in range(mention.start + 1, mention.end)}
    bounds = [*sorted({0, *sentence_starts} - inside), len(clean.text)]
    places = [mention.start for mention in mentions]
    for start, end in pairwise(bounds):
        within = mentions[bisect_left(places, start) : bisect_left(places, end)]
        if len(within) < 2:
            continue
        text = clean.text[start:end]
        start = min(start + len(text) - len(text.lstrip()), within[0].start)
        end = max(end - len(text) + len(text.rstrip()), *(mention.end for mention in within))
        yield Sentence(
            clean.text[start:end],
            clean.source_span(start, end)[0],
            [
                m._replace(start=m.start - start, end=m.end - start, source=clean.source_span(m.start, m.end))
                for m in within
            ],
            [(bisect_right(token_starts, m.start), bisect_left(token_starts, m.end)) for m in within],
        )
