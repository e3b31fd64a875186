"""Turns a document's sentences into candidates: every pair of mentions that the settings allow."""

from collections.abc import Iterator, Sequence

from bootstrap.core.candidate import Candidate, Mention
from bootstrap.core.settings.task import Task
from bootstrap.core.text import fold
from bootstrap.corpus.files import past_limit
from bootstrap.corpus.finding.sentences import Sentence
from bootstrap.corpus.rows import Document


def make_pairs(
    task: Task, documents: Sequence[Document], sentences: Sequence[list[Sentence]]
) -> list[list[Candidate]]:
    """Each document's candidates."""
    return [
        [x for sentence in own for x in _pairs(task, document, sentence)]
        for document, own in zip(documents, sentences, strict=True)
    ]


def _pairs(task: Task, document: Document, sentence: Sentence) -> Iterator[Candidate]:
    text, offset, mentions, tokens = sentence
    settings, doc_id = task.candidates, document.doc_id or document.id
    if len(mentions) > (limit := task.limits.sentence_mentions):
        what = f"a sentence with {len(mentions):,} mentions"
        raise past_limit(f"Document {doc_id!r}, character {offset}", what, "sentence_mentions", limit)
    heads, tails = _of_types(mentions, settings.head_types), _of_types(mentions, settings.tail_types)
    usable, keys = sorted(heads | tails), [mention.key for mention in mentions]
    for done, first in enumerate(usable, 1):
        e1, passed = mentions[first], set[str]()
        for second in usable[done:]:
            e2, others = mentions[second], len(passed - {keys[first], keys[second]})
            passed.add(keys[second])
            if tokens[second][0] - tokens[first][1] - 1 > settings.max_distance:
                break
            near = settings.max_between is None or others <= settings.max_between
            typed = (first in heads and second in tails) or (second in heads and first in tails)
            if near and typed and e1.end <= e2.start and keys[first] != keys[second]:
                name = f"{document.id}-{_place(mentions, first)}-{_place(mentions, second)}"
                yield Candidate(name, text, e1, e2, doc_id, offset, document.columns, document.votes)


def _of_types(mentions: Sequence[Mention], types: Sequence[str]) -> set[int]:
    wanted = set(map(fold, types))
    return {at for at, mention in enumerate(mentions) if not wanted or fold(mention.type or "") in wanted}


def _place(mentions: Sequence[Mention], at: int) -> str:
    """A mention's start in its document. Listed mentions may share one, and are then numbered."""
    start = (mentions[at].source or mentions[at][1:3])[0]
    return f"{start}.{at}" if at and mentions[at - 1].start == mentions[at].start else str(start)
