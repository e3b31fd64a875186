"""The words, word pairs, types and dependency paths of a candidate."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from bootstrap.core.candidate import Candidate, Mention
from bootstrap.core.nlp import is_blank, load_pipeline
from bootstrap.core.text import fold
from bootstrap.core.words import FIRST, LENGTH, PATH, SECOND, TYPES, WHOLE

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

ENGLISH_TOKEN = re.compile(r"\w+|[^\w\s]")
ARTICLES = frozenset({"a", "an", "the"})


@cache
def tokenizer(pipeline: str) -> Callable[[str], list[str]]:
    """Folded tokens. spaCy splits at spaces first, so each spaced chunk is tokenized once."""
    if pipeline == "blank:en":  # as good here as spaCy's rules, whose import takes longer than a small run
        return lambda text: ENGLISH_TOKEN.findall(fold(text))
    split = load_pipeline(pipeline).tokenizer

    @lru_cache(1 << 18)
    def of_chunk(chunk: str) -> tuple[str, ...]:
        return tuple(token.text for token in split(chunk.encode(errors="replace").decode()))

    return lambda text: [token for chunk in fold(text).split() for token in of_chunk(chunk)]


def terms_of(candidates: Sequence[Candidate], pipeline: str) -> Iterator[list[str]]:
    tokens = tokenizer(pipeline)
    parses = _parses(candidates, pipeline)
    for x in candidates:
        if x.e1 is None or x.e2 is None:
            words = tokens(x.text)
            yield words + _pairs(words)
            continue
        words = [word for word in tokens(x.between) if word not in ARTICLES]
        terms = words + _pairs(words) + [WHOLE + " ".join(words), LENGTH + _length(len(words))]
        terms += [FIRST + word for word in tokens(x.e1.text)] + [SECOND + word for word in tokens(x.e2.text)]
        if x.e1.type or x.e2.type:
            terms.append(f"{TYPES}{fold(x.e1.type or '?')}\t{fold(x.e2.type or '?')}")
        if doc := parses.get(x.text):
            terms += _path_terms(doc, x.e1, x.e2)
        yield terms


def _pairs(words: list[str]) -> list[str]:
    return [f"{left} {right}" for left, right in pairwise(["<", *words, ">"])]


def _length(count: int) -> str:
    return str(count) if count < 8 else "8-11" if count < 12 else "12+"


def _parses(candidates: Sequence[Candidate], pipeline: str) -> dict[str, "Doc"]:
    if is_blank(pipeline) or not (nlp := load_pipeline(pipeline)).has_pipe("parser"):
        return {}
    texts = list(dict.fromkeys(x.text for x in candidates if x.e1 and len(x.text) <= nlp.max_length))
    docs = nlp.pipe((text.encode(errors="replace").decode() for text in texts), disable=["ner"])
    return dict(zip(texts, docs, strict=True))


def _path_terms(doc: "Doc", e1: Mention, e2: Mention) -> list[str]:
    """The steps from one mention's head up the tree and down to the other's."""
    spans = [doc.char_span(mention.start, mention.end, alignment_mode="expand") for mention in (e1, e2)]
    chains: list[list[Token]] = [[span.root, *span.root.ancestors] for span in spans if span]
    if len(chains) < 2 or (top := next((token for token in chains[0] if token in chains[1]), None)) is None:
        return [PATH + "none"]
    up, down = (chain[: chain.index(top)] for chain in chains)
    nodes = [*up, top, *reversed(down)]
    arcs = [f"{token.dep_}<" for token in up] + [f">{token.dep_}" for token in reversed(down)]
    lemmas = [fold(token.lemma_ or token.text) for token in nodes[1:-1]]
    steps = [
        f"{before} {lemma} {after}" for lemma, (before, after) in zip(lemmas, pairwise(arcs), strict=True)
    ]
    return [PATH + term for term in (*lemmas, *steps, " ".join(arcs), f"{len(arcs)} steps")]
