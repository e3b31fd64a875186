"""Links a surname or an abbreviation to its full name in the same document."""

import re
from collections import defaultdict
from collections.abc import Iterator

from bootstrap.core.candidate import Mention

BRACKETED = re.compile(r" ?\(([^\W_][\w-]{1,9})\)")
PERSONAL = (None, "PERSON", "PER")


def defined_abbreviations(text: str, mentions: list[Mention]) -> dict[str, Mention]:
    """The abbreviations that follow a mention in brackets, each with that mention."""
    found: dict[str, Mention] = {}
    for mention in mentions:
        if (short := BRACKETED.match(text, mention.end)) and _abbreviates(short[1], mention.text):
            found.setdefault(short[1], mention)
    return found


def _abbreviates(short: str, full: str) -> bool:
    """Its letters come in order in the full name, and both start alike."""
    letters, remaining = re.findall(r"[^\W_]", short.lower()), iter(full.lower())
    starts_alike = full.lower().startswith(letters[0])
    return (
        not short.islower()
        and len(short) < len(full)
        and starts_alike
        and all(c in remaining for c in letters)
    )


def link(text: str, mentions: list[Mention]) -> list[Mention]:
    """The mentions, with an entity where the document leaves no doubt, and every use of an abbreviation."""
    defined = defined_abbreviations(text, mentions)
    meanings: dict[str, dict[str, Mention]] = defaultdict(dict)
    for mention in mentions:
        for short in _short_forms(mention):
            meanings[short].setdefault(mention.key, mention)
    linked = []
    for mention in mentions:
        options = list(meanings.get(mention.text, {}).values())
        full = defined.get(mention.text) or (options[0] if len(options) == 1 and not mention.entity else None)
        linked.append(_standing_for(mention, full) if full else mention)
    if not defined:
        return linked
    covered = {at for mention in mentions for at in range(mention.start, mention.end)}
    for use in re.finditer(rf"(?<!\w)(?:{'|'.join(map(re.escape, sorted(defined)[::-1]))})(?!\w)", text):
        if covered.isdisjoint(range(*use.span())):
            linked.append(_standing_for(Mention(use[0], *use.span()), defined[use[0]]))
    return sorted(linked, key=lambda mention: mention.start)


def _standing_for(mention: Mention, full: Mention) -> Mention:
    # A recogniser types a full name better than it types a lone surname.
    return mention._replace(type=full.type, entity=full.entity or full.text)


def _short_forms(mention: Mention) -> Iterator[str]:
    words = mention.text.split()
    if len(words) < 2 or not (words[0][0].isupper() and words[-1][0].isupper()):
        return
    if len(initials := "".join(word[0] for word in words if word[0].isupper())) > 2:
        yield initials
    if (mention.type and mention.type.upper()) in PERSONAL and len(words) < 5 and "of" not in words:
        yield from (words[0], words[-1])
        if len(words) > 2:
            yield from (f"{words[0]} {words[-1]}", " ".join(words[-2:]))
