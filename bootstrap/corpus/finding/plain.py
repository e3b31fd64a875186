"""Finders that need no trained pipeline: capitalised names, and short runs of content words."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from bootstrap.core.settings.task import Task
from bootstrap.core.sources import MentionFinder
from bootstrap.corpus.finding.english import BEFORE_OF, CALENDAR, OTHER_VERB_FORMS, PARTICLES, TITLES, VERBS

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, Token

ENDING = re.compile(r"(?:ies|es|s|ing)$")
LONGEST_PHRASE = 3


def names(task: Task) -> MentionFinder:
    return _names


def _names(doc: "Doc") -> Iterator["Span"]:
    lowercase = {token.text for token in doc if token.is_lower}
    inside = {token.text for token in doc if token.is_title and not _opens(token)}
    for sentence in doc.sents:
        run: list[Token] = []
        for token in (*sentence, None):
            if token is not None and (_is_name(token, lowercase, inside) or _joins(run, token)):
                run.append(token)
            elif run:
                last = run[-2] if run[-1].text in PARTICLES else run[-1]
                if last.i > run[0].i or len(last.text.rstrip(".")) > 1:
                    yield doc[run[0].i : last.i + 1]
                run = []


def _opens(token: "Token") -> bool:
    """Whether the word would have a capital even if it were no name."""
    return bool(token.is_sent_start) or token.nbor(-1).text in ('"', "“", "‘", "'", ":", "\n")


def _joins(run: list["Token"], token: "Token") -> bool:
    after_name = bool(run) and run[-1].text not in PARTICLES
    if after_name and token.text == "of":
        return run[-1].lower_ in BEFORE_OF
    return after_name and token.text in PARTICLES and not (token.text == "-" and token.whitespace_)


def _is_name(token: "Token", lowercase: set[str], inside: set[str]) -> bool:
    word = token.lower_.rstrip(".")
    if not token.text[0].isupper() or word in TITLES or token.like_url or "(" in word:
        return False
    if token.is_stop and token.doc.lang_ != "en":
        # Other languages' stop words include surnames, such as "Groß".
        return not _opens(token) and token.nbor(-1).is_title and not token.nbor(-1).is_stop
    if token.is_stop or word in CALENDAR:
        # "Will Smith" and "Theresa May" are names; "In May" is not.
        beside = [t for t in token.doc[max(token.i - 1, 0) : token.i + 2] if t.is_title and not t.is_stop]
        return word in ("will", "may", "april", "june") and any(t.i != token.i for t in beside)
    if _opens(token) and token.text not in inside:
        return not (
            word in lowercase or (len(word) > 6 and word.endswith(("ing", "ed", "lly", "tly", "ely")))
        )
    return True


def phrases(task: Task) -> MentionFinder:
    return _phrases


def _phrases(doc: "Doc") -> Iterator["Span"]:
    for sentence in doc.sents:
        start, after_verb = None, False
        for at in range(sentence.start, sentence.end + 1):
            token = doc[at] if at < sentence.end else None
            if token is not None and start is not None and _is_inner_hyphen(token):
                continue
            verb = token is not None and _is_verb(token, after_noun=start is not None, after_verb=after_verb)
            if token is not None and not verb and _is_content(token):
                start = at if start is None else start
            elif start is not None:
                end = at - (doc[at - 1].text == "-")
                start = max(start, end - LONGEST_PHRASE)
                yield doc[start + (doc[start].text == "-") : end]
                start = None
            after_verb = verb


def _is_inner_hyphen(token: "Token") -> bool:
    return token.text == "-" and not token.whitespace_ and not token.nbor(-1).whitespace_


def _is_content(token: "Token") -> bool:
    adverb = len(token) > 6 and token.lower_.endswith("ly")
    return token.text[0].isalpha() and not (token.is_stop or token.like_num or token.like_url or adverb)


def _is_verb(token: "Token", after_noun: bool, after_verb: bool) -> bool:
    """A guess from a short list and the word before: "the damage" and "causes damage" hold a noun."""
    word, before = token.lower_, "" if token.is_sent_start else token.nbor(-1).lower_
    if word in OTHER_VERB_FORMS or (len(word) > 4 and word.endswith("ed") and not word.endswith("eed")):
        return True
    stem = ENDING.sub("", word)
    if VERBS.isdisjoint((word, stem, stem + "e", stem + "y")):
        return False
    return after_noun or not (after_verb or before in ("", "a", "an", "the", "of", "by", "in", "from", "its"))
