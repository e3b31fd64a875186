"""Reads a pair of mentions for a statement of cause, and says which of them is the cause."""

import re
from functools import lru_cache

from bootstrap import Candidate, Mention
from bootstrap_causality import words as w

FIRST_CAUSES, SECOND_CAUSES = "(e1,e2)", "(e2,e1)"
_LONGEST_GAP = 16

# A cue links the mentions only if little lies on either side of it: the rest of the first mention's
# phrase with its auxiliaries, and the start of the second's, which may be a list.
_BE = w.any_of("is are was were be been being remains? remained becomes? became")
_AUXILIARY = w.any_of(f"""
    {_BE} has have had can could may might will would must should do does did which that , also often
    sometimes always all both then still already ever most more in_turn in_part \\w+ly
    (?:known|thought|believed|said|likely|shown|found|seems?|appears?|tends?|going)_to
""")
_WORD = rf"(?!(?:{w.NEW_CLAUSE}|{w.DENIAL}|{w.CAUSES}|{_BE}) )\S+"
_MODIFIER = rf"(?!(?:{w.PREPOSITION}|which|who) ){_WORD}"
_LEAD = rf"(?:(?!that |which |who ){_WORD} ){{0,5}}(?:{_AUXILIARY} )*"
_MODIFIERS = rf"(?:{_MODIFIER} ){{0,5}}"
_ADVERB = r"(?:\w+ly |in part )?"


def _linking(cue: str) -> re.Pattern[str]:
    return re.compile(f"{_LEAD}{cue} {_MODIFIERS}")


_NOT_A_NOUN = r"(?<!\bthe )(?<!\ba )"
_NOT_PASSIVE = r"(?! (?:\w+ly |off )?(?:by|of|for|from|when)\b)"
_ACTIVE = _linking(f"{_NOT_A_NOUN}{w.CAUSES}{_NOT_PASSIVE}")
_ACTIVE_IF_EFFECT = _linking(f"{_NOT_A_NOUN}{w.YIELDS}{_NOT_PASSIVE}")
_PASSIVE = _linking(f"(?:{w.CAUSED} {_ADVERB}by|{w.BECAUSE})")
_PASSIVE_IF_EFFECT = _linking(f"{w.YIELDED} {_ADVERB}by")
_SOURCE_IF_EFFECT = re.compile(
    rf"(?:(?:{_AUXILIARY}|comes?|came|coming|emanat\w+|suffered|sustained) )*{w.SOURCE} {_MODIFIERS}"
)
_COMPOUND = re.compile(r"(?:induced|caused|triggered|provoked|evoked) (?:\w+ )?")
_IS_CAUSE = _linking(rf"(?:{_BE}|as|,) {_MODIFIERS}{w.CAUSE_NOUN} (?:of|for|behind)")
_IS_EFFECT = _linking(rf"(?:{_BE}|as|,) {_MODIFIERS}{w.EFFECT_NOUN} of")
_IS = _linking(f"(?:{_BE}|includes?)")
_CAUSE_OF = re.compile(rf"\b{w.CAUSE_NOUN} (?:of|for|behind) {_MODIFIERS}$")
_EFFECT_OF = re.compile(rf"\b{w.EFFECT_NOUN} of {_MODIFIERS}$")
_OPENS_WITH_CAUSE = re.compile(rf"^(?:{w.BECAUSE}|as a (?:result|consequence) of) {_MODIFIERS}$")
_AFTER_OPENING = re.compile(rf", (?:there {_BE} )?(?:{w.DETERMINER} )?(?:\w+ )?")
_RELATIVE = re.compile(rf"(?:that |which )(?:{_MODIFIER} ){{0,3}}")
_RELATIVE_END = re.compile(rf"(?:{_AUXILIARY} )*{w.CAUSED} (?!by )")

_EFFECT = re.compile(rf"(?:\S+ )*{w.EFFECTS} ")
_KNOWN = [tuple(re.compile(rf"(?:\S+ )*{w.any_of(side)} ") for side in line) for line in w.KNOWN]
_ANY_CUE = "|".join((w.CAUSES, w.CAUSED, w.BECAUSE, w.CAUSE_NOUN, w.EFFECT_NOUN))
_CUE = re.compile(rf"\b(?:{_ANY_CUE}) ")
_DENIED = re.compile(
    rf"\b{w.DENIAL} (?!only |just )(?:\S+ ){{0,3}}(?:{_ANY_CUE}|{w.YIELDS}) |\b{w.CAUSES} no "
)
_DOUBTED = re.compile(r"\b(?:no (?:evidence|proof|sign)|not true|myth|denie[ds]) that (?:\S+ ){0,3}$|\bno $")
_AGAINST = _linking(w.AGAINST)
_ADJACENT = re.compile(
    rf"(?:(?:, )?(?:and|or)|,|(?:{_BE} )?(?:\w+ed )?{w.PLACE}) (?:{w.DETERMINER} )?(?:\w+ )?"
)


@lru_cache(maxsize=8192)
def _words(text: str) -> str:
    """Lower-case words, commas and semicolons, each followed by a space. Asides in brackets are dropped."""
    text = re.sub(r"\([^()]*\)", " ", text.lower().replace("’", "'"))
    return "".join(word + " " for word in re.findall(r"\w+(?:'\w+)?|[,;]", text))


def _gap(x: Candidate) -> str | None:
    """The words between the mentions, unless they are too many to read or the link is denied."""
    gap = _words(x.between)
    return None if gap.count(" ") > _LONGEST_GAP or denies(x) else gap


def _before(x: Candidate) -> str:
    return _words(x.before[-120:])


def _is_effect(mention: Mention | None) -> bool:
    return bool(mention and _EFFECT.fullmatch(_words(mention.text)))


def known_pair(x: Candidate) -> str | None:
    """An earthquake and a tsunami, close together and not merely listed."""
    if x.e1 is None or x.e2 is None:
        return None
    first, second = _words(x.e1.text), _words(x.e2.text)
    for cause, effect in _KNOWN:
        for direction, head, tail in ((FIRST_CAUSES, first, second), (SECOND_CAUSES, second, first)):
            if cause.fullmatch(head) and effect.fullmatch(tail):
                return None if _gap(x) is None or merely_adjacent(x) else direction
    return None


def causal_verb(x: Candidate) -> str | None:
    """Rain *led to* floods; the floods *that* the rain *caused*."""
    if not (gap := _gap(x)) or x.between[0] == "-":
        return None
    if _ACTIVE.fullmatch(gap) or (_is_effect(x.e2) and _ACTIVE_IF_EFFECT.fullmatch(gap)):
        return FIRST_CAUSES
    return SECOND_CAUSES if _RELATIVE.fullmatch(gap) and _RELATIVE_END.match(_words(x.after[:60])) else None


def passive_or_connective(x: Candidate) -> str | None:
    """Floods *caused by* rain; pain *from* a fall; *owing to* rain, floods; drug-*induced* fever."""
    if not (gap := _gap(x)):
        return None
    if _PASSIVE.fullmatch(gap):
        return SECOND_CAUSES
    if _is_effect(x.e1) and (_PASSIVE_IF_EFFECT.fullmatch(gap) or _SOURCE_IF_EFFECT.fullmatch(gap)):
        return SECOND_CAUSES
    fronted = _AFTER_OPENING.fullmatch(gap) and _OPENS_WITH_CAUSE.search(_before(x))
    return FIRST_CAUSES if fronted or (x.between[0] == "-" and _COMPOUND.fullmatch(gap)) else None


def causal_noun(x: Candidate) -> str | None:
    """Rain is *a cause of* floods; *the result of* the rain was a flood."""
    if not (gap := _gap(x)):
        return None
    if _IS_CAUSE.fullmatch(gap):
        return FIRST_CAUSES
    if _IS_EFFECT.fullmatch(gap):
        return SECOND_CAUSES
    if not _IS.fullmatch(gap):
        return None
    if _CAUSE_OF.search(_before(x)):
        return SECOND_CAUSES
    return FIRST_CAUSES if _EFFECT_OF.search(_before(x)) else None


def denies(x: Candidate) -> bool:
    """Rain did *not* cause floods; floods *despite* the dam."""
    gap = _words(x.between)
    if gap.count(" ") > _LONGEST_GAP:
        return False
    return bool(
        _DENIED.search(gap) or _AGAINST.fullmatch(gap) or (_CUE.search(gap) and _DOUBTED.search(_before(x)))
    )


def merely_adjacent(x: Candidate) -> bool:
    """The mentions are listed together, or one is only the other's place."""
    gap = _words(x.between)
    return bool(
        _ADJACENT.fullmatch(gap) and not _CUE.search(gap) and not _OPENS_WITH_CAUSE.search(_before(x))
    )
