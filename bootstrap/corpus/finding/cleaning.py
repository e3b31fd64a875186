"""Undoes what PDFs and hard wraps do to text, and remembers where each character came from.

In the cleaned text a line break always ends a sentence.
"""

import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from bootstrap.corpus.finding.english import COMPOUND_ENDINGS, OPENERS

Edit = tuple[int, int, str]

ESCAPE = re.compile(r"\\[nrt\\]")
ESCAPED = {"\\n": "\n", "\\r": "\r", "\\t": "\t", "\\\\": "\\"}
CLUSTER = re.compile(r"\r\n?|\xad(?=\r?\n)|[\x00-\x08\x0b\x0e-\x1f]|[^\W\d][\u0300-\u036f]+|[^\x00-\x7f]")
PLAIN = {"\r\n": "\n", "\r": "\n", "\x0b": "\n", "\x85": "\n", "\u2028": "\n", "\u2029": "\n\n"}
PLAIN |= dict.fromkeys("\xad\u200b\u2060\ufeff", "") | dict.fromkeys("\u2010\u2011", "-")
LINE = re.compile(r"\S(?:[^\n\f]*\S)?")
SPACES = re.compile(r"[^\S\n]{2,}|[^\S\n ]")
RUN = re.compile(r"[^\s\u0e00-\u0eff\u3000-\u9fff\uff00-\uffef]{1,200}")
PAGE_NUMBER = re.compile(r"(?:page )?[-–\[ ]*#[-–\] ]*(?:(?:of|/) ?#)?")
SENTENCE_END = re.compile(r"[.!?。！？][\"'”’)\]]*$")
BULLET = re.compile(r"[-*•▪◦#]+ |\d{1,2}[.)] [A-Z]")
GOES_ON = re.compile(r"(?:[,;(&]|\b(?:a|an|and|as|at|by|for|from|in|is|of|on|or|the|to|was|with))$")
BROKEN_WORD = re.compile(r"(?<!\w)(\w+)-$")
WHOLE_WORD = re.compile(r"(?<!\w)(?<!-\n)\w++(?:-\w++)*+(?!-\s)")


class CleanText:
    def __init__(self, source: str, *, unescape: bool = False, clean: bool = True) -> None:
        self.text = source
        self._stages: list[list[tuple[int, int, int, int]]] = []
        if not clean:
            return
        if unescape:
            self._apply((*m.span(), ESCAPED[m[0]]) for m in ESCAPE.finditer(self.text))
        self._apply((*m.span(), _plain(m)) for m in CLUSTER.finditer(self.text))
        self._apply(_line_breaks(self.text))
        self._apply((*m.span(), " ") for m in SPACES.finditer(self.text))
        # spaCy's time grows with the square of an unbroken run, such as a row of dashes or encoded data.
        self._apply(
            (m.end() - 1, m.end(), m[0][-1] + " ") for m in RUN.finditer(self.text) if len(m[0]) == 200
        )

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        """Where a span of the cleaned text stands in the source."""
        for stage in reversed(self._stages):
            start, end = _origin(stage, start)[0], _origin(stage, end - 1)[1]
        return start, end

    def _apply(self, edits: Iterable[Edit]) -> None:
        pieces, stage, done, length = [], [], 0, 0
        for start, end, new in edits:
            if new != self.text[start:end]:
                pieces += [self.text[done:start], new]
                length += start - done + len(new)
                stage.append((length - len(new), length, start, end))
                done = end
        self.text = "".join([*pieces, self.text[done:]])
        self._stages.append(stage)


def _origin(stage: list[tuple[int, int, int, int]], at: int) -> tuple[int, int]:
    """The span that one character came from."""
    if not (place := bisect_right(stage, at, key=lambda edit: edit[0])):
        return at, at + 1
    _, new_end, start, end = stage[place - 1]
    return (start, end) if at < new_end else (end + at - new_end, end + at - new_end + 1)


def _plain(match: re.Match[str]) -> str:
    odd = match[0]
    if odd == "\xad" and match.string[match.end() : match.end() + 1] in ("\r", "\n"):
        return "-"
    if odd in PLAIN:
        return PLAIN[odd]
    return " " if odd < " " else unicodedata.normalize("NFKC" if "\ufb00" <= odd <= "\ufb06" else "NFC", odd)


def _line_breaks(text: str) -> Iterator[Edit]:
    """Replace each gap between lines, with any page header in it, by a space, a break or nothing."""
    every = list(LINE.finditer(text))
    furniture = _page_furniture(text, every)
    lines = [line for at, line in enumerate(every) if at not in furniture]
    if not lines:
        yield 0, len(text), ""
        return
    lengths = sorted(len(line[0]) for line in lines)
    width = lengths[len(lengths) * 9 // 10]
    is_list = len(lines) > 4 and not any(
        SENTENCE_END.search(line[0][-8:]) or ". " in line[0] for line in lines
    )
    words = set(WHOLE_WORD.findall(text.lower())) if re.search(r"-\s*\n", text) else set()
    unfinished = False
    yield 0, lines[0].start(), ""
    for above, below in pairwise(lines):
        gap, ending = text[above.end() : below.start()], above[0][-60:]
        blank = gap.count("\n") > 1 and "\f" not in gap and gap.isspace()
        if (broken := BROKEN_WORD.search(ending)) and (rest := re.match(r"\w+", below[0])):
            yield above.end() - _is_one_word(broken[1], rest[0], words), below.start(), ""
            unfinished = True
            continue
        ended, next_word = SENTENCE_END.search(ending), below[0].split(None, 1)[0]
        if is_list or BULLET.match(below[0]):
            wrapped = False
        elif next_word[0].islower() or GOES_ON.search(ending):
            wrapped = not (blank and ended)
        else:
            # A line that had room for the next word was ended on purpose: a title, or a paragraph's last.
            full = len(above[0]) + 1 + len(next_word) > 0.75 * width
            midway = not ended and next_word not in OPENERS and (unfinished or ending.split()[-1].islower())
            wrapped = (full or midway) and not blank and width < 200
        unfinished = wrapped and not ended
        yield above.end(), below.start(), " " if wrapped else "\n"
    yield lines[-1].end(), len(text), ""


def _is_one_word(first: str, second: str, words: set[str]) -> bool:
    """Whether a hyphen at a line's end is only the typesetter's. The rest of the document decides."""
    if (first + second).lower() in words:
        return True
    if not (first[-1].isalpha() and second[0].islower()) or f"{first}-{second}".lower() in words:
        return False
    both_words = {first.lower(), second} <= words and min(len(first), len(second)) > 3
    return not both_words and second not in COMPOUND_ENDINGS


def _page_furniture(text: str, lines: list[re.Match[str]]) -> set[int]:
    """The places of page numbers, and of short lines that come back on page after page."""
    places: dict[str, list[int]] = defaultdict(list)
    for at, line in enumerate(lines):
        if len(line[0]) <= 120:
            places[" ".join(re.sub(r"\d+", "#", line[0].lower()).split())].append(at)
    turns = [at for at in range(1, len(lines)) if "\f" in text[lines[at - 1].end() : lines[at].start()]]
    edges = {turn + step for turn in (0, *turns, len(lines)) for step in (-2, -1, 0, 1)} if turns else set()
    numbers = {
        at
        for shape, repeats in places.items()
        if PAGE_NUMBER.fullmatch(shape)
        for at in (repeats if shape != "#" or _count_pages(lines, repeats) else edges.intersection(repeats))
    }
    found = set(numbers)
    for shape, repeats in places.items():
        if (
            len(repeats) < 2
            or shape == "#"
            or SENTENCE_END.search(shape)
            or lines[repeats[0]][0][0].islower()
        ):
            continue
        if turns:
            at_edges = edges.intersection(repeats)
            found.update(at_edges if len(at_edges) >= max(2, len(turns) / 3) else ())
        elif _is_running_header(text, lines, repeats, numbers):
            found.update(repeats)
    return found


def _are_pages_apart(places: list[int]) -> bool:
    return len(places) > 1 and places[-1] - places[0] > 3 * (len(places) - 1)


def _count_pages(lines: list[re.Match[str]], places: list[int]) -> bool:
    numbers = [int(lines[at][0]) for at in places if lines[at][0].isdecimal()]
    return _are_pages_apart(places) and len(numbers) > 1 and all(b == a + 1 for a, b in pairwise(numbers))


def _is_running_header(text: str, lines: list[re.Match[str]], places: list[int], numbers: set[int]) -> bool:
    """Without page marks, it must stand apart from the text, or read as a title that cuts into a sentence."""
    if not _are_pages_apart(places):
        return False
    if all(not numbers.isdisjoint((at - 1, at + 1)) for at in places[1:-1] or places[1:]):
        return True
    inner = [at for at in places if 0 < at < len(lines) - 1]
    cuts_in = any(not SENTENCE_END.search(lines[at - 1][0][-8:]) for at in inner)
    apart = all(text.count("\n", lines[at - 1].end(), lines[at + 1].start()) > 2 for at in inner)
    words = lines[places[0]][0].split()
    titled = sum(word[0].islower() for word in words) < len(words) / 2 or "page" in words
    opens_pages = places[0] == 0 or (
        len(places) > 2 and len({lines[at + 1][0] for at in inner}) == len(inner)
    )
    return cuts_in and (apart or (titled and opens_pages))
