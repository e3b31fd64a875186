"""Finders that need a trained spaCy pipeline: named entities and noun chunks."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from bootstrap.core.errors import InputError
from bootstrap.core.nlp import load_pipeline
from bootstrap.core.settings.task import Task
from bootstrap.core.sources import MentionFinder
from bootstrap.corpus.finding.english import BEFORE_PERSON, TITLES

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, Token

AMOUNTS = frozenset({"CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"})
PEOPLE = frozenset({"PERSON", "PER"})


def can_assign(pipeline: str, attribute: str) -> bool:
    nlp = load_pipeline(pipeline)
    return any(attribute in nlp.get_pipe_meta(name).assigns for name in nlp.pipe_names)


def _require(task: Task, finder: str, attribute: str) -> None:
    if not can_assign(task.nlp.pipeline, attribute):
        raise InputError(
            f"candidates.finders: {task.nlp.pipeline!r} cannot find {finder}. "
            "Set nlp.pipeline to a trained one, such as en_core_web_sm, or use 'names' or 'phrases'."
        )


def entities(task: Task) -> MentionFinder:
    """Dates and amounts are left out unless the task names their types."""
    _require(task, "entities", "doc.ents")
    return partial(_entities, AMOUNTS - wanted_amounts(task))


def wanted_amounts(task: Task) -> frozenset[str]:
    return AMOUNTS & {kind.upper() for kind in (*task.candidates.head_types, *task.candidates.tail_types)}


def _entities(unwanted: frozenset[str], doc: "Doc") -> Iterator["Span"]:
    from spacy.tokens import Span

    introduced = [Span(doc, start, end, label="PERSON") for start, end in _introduced_people(doc)]
    taken = {at for span in introduced for at in range(span.start, span.end)}
    yield from introduced
    for entity in doc.ents:
        if entity.label_ in unwanted or entity.start in taken:
            continue
        person = entity.label_ in PEOPLE
        start, end = entity.start, entity.end
        while start < end and (_is_edge(doc[start]) or (person and doc[start].lower_.rstrip(".") in TITLES)):
            start += 1
        if person:
            # The recogniser often runs on into a possessive, an age or a link.
            end = next((t.i for t in doc[start:end] if t.lower_ in ("'s", "’s") or not _in_name(t)), end)
        while start < end and _is_edge(doc[end - 1]):
            end -= 1
        if start < end and not (person and doc[start:end].text.islower() and not doc.text.islower()):
            yield Span(doc, start, end, label=entity.label_, kb_id=entity.kb_id_)


def _introduced_people(doc: "Doc") -> Iterator[tuple[int, int]]:
    """Names after "Mrs" or "her son" that the recogniser missed, or took for a town or a firm."""
    for cue in doc if doc.lang_ == "en" else ():
        if cue.lower_.rstrip(".") in BEFORE_PERSON and not cue.ent_type_:
            start = end = cue.i + 1 + (doc[cue.i + 1 : cue.i + 2].text == ",")
            while end < len(doc) and _is_capitalised_word(doc[end]):
                end += 1
            if start < end and not any(token.ent_type_ in PEOPLE | AMOUNTS for token in doc[start:end]):
                yield start, end


def _is_capitalised_word(token: "Token") -> bool:
    return token.is_title and not (token.is_stop or token.is_sent_start or token.lower_.rstrip(".") in TITLES)


def _is_edge(token: "Token") -> bool:
    return token.is_punct or token.is_space or token.lower_ in ("the", "'s", "’s")


def _in_name(token: "Token") -> bool:
    return token.text[0].isalpha() or (token.text == "-" and not token.whitespace_)


def noun_chunks(task: Task) -> MentionFinder:
    _require(task, "noun_chunks", "token.dep")
    if load_pipeline(task.nlp.pipeline).vocab.get_noun_chunks is None:
        raise InputError(
            f"candidates.finders: spaCy has no noun chunks for {task.nlp.pipeline!r}. Use 'phrases'."
        )
    return _noun_chunks


def _noun_chunks(doc: "Doc") -> Iterator["Span"]:
    for chunk in doc.noun_chunks:
        words = [t.i for t in chunk if not (t.is_stop or t.is_punct or t.is_space or t.like_num)]
        if words and chunk.root.pos_ != "PRON":
            yield doc[words[0] : words[-1] + 1]
