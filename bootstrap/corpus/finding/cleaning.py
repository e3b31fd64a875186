"""Undoes what PDFs and hard wraps do to text, and remembers where each character came from.

In the cleaned text a line break always ends a sentence.
"""

import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

Edit = tuple[int, int, str]

ESCAPE = re.compile(r"\\[nrt\\]")
ESCAPED = {"\\n": "\n", "\\r": "\r", "\\t": "\t", "\\\\": "\\"}
CLUSTER = re.compile(r"\r\n?|\xad(?=\r?\n)|[\x00-\x08\x0b\x0e-\x1f]|[^\W\d][\u0300-\u036f]+|[^\x00-\x7f]")
PLAIN = {"\r\n": "\n", "\r": "\n", "\x0b": "\n", "\x85": "\n", "\u2028": "\n", "\u2029": "\n\n"}
PLAIN |= dict.fromkeys("\xad\u200b\u2060\ufeff", "") | dict.fromkeys("\u2010\u2011", "-")
LINE = re.compile(r"\S(?:[^\n\f]*\S)?")
SPACES = re.compile(r"[^\S\n]{2,}|[^\S\n ]")
PAGE_NUMBER = re.compile(r"(?:page )?[-–\[ ]*#[-–\] ]*(?:(?:of|/) ?#)?")
SENTENCE_END = re.compile(r"[.!?。！？][\"'”’)\]]*$")
BULLET = re.compile(r"[-*•▪◦#]+ |\d{1,2}[.)] [A-Z]")
GOES_ON = re.compile(r"(?:[,;(&]|\b(?:a|an|and|as|at|by|for|from|in|is|of|on|or|the|to|was|with))$")
BROKEN_WORD = re.compile(r"(?<!\w)(\w+)-$")
COMPOUND_ENDINGS = frozenset(
    "associated based born containing dependent driven free induced known like mediated old owned related "
    "resistant specific term treated year".split()
)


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
    words: set[str] = set()
    yield 0, lines[0].start(), ""
    for above, below in pairwise(lines):
        gap, ending = text[above.end() : below.start()], above[0][-60:]
        blank = gap.count("\n") > 1 and "\f" not in gap and gap.isspace()
        if (broken := BROKEN_WORD.search(ending)) and (rest := re.match(r"\w+", below[0])):
            words = words or set(re.findall(r"(?<!\w)(?<!-\n)\w++(?:-\w++)*+(?!-\s)", text.lower()))
            yield above.end() - _is_one_word(broken[1], rest[0], words), below.start(), ""
            continue
        if is_list or BULLET.match(below[0]):
            wrapped = False
        elif below[0][0].islower() or GOES_ON.search(ending):
            wrapped = not (blank and SENTENCE_END.search(ending))
        else:
            # A line that had room for the next word was ended on purpose: a title, or a paragraph's last.
            full = len(above[0]) + 1 + len(below[0].split(None, 1)[0]) > 0.75 * width
            wrapped = full and not blank and width < 200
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
    found: set[int] = set()
    for shape, repeats in places.items():
        spread = all(later - earlier > 3 for earlier, later in pairwise(repeats))
        if PAGE_NUMBER.fullmatch(shape):
            sure = shape != "#" or (len(repeats) > 1 and spread and _counts_up(lines, repeats))
            found.update(at for at in repeats if sure or at in edges)
        elif len(repeats) < 2 or SENTENCE_END.search(shape) or lines[repeats[0]][0][0].islower():
            continue
        elif turns:
            at_edges = [at for at in repeats if at in edges]
            found.update(at_edges if len(at_edges) >= max(2, len(turns) / 3) else ())
        elif spread and (len(repeats) > 2 or repeats[0] == 0):
            # The first line of a repeated sentence is followed by the same words each time; a header is not.
            following = {lines[at + 1][0] for at in repeats if at + 1 < len(lines)}
            found.update(repeats if len(following) > 1 and not GOES_ON.search(shape) else ())
    return found


def _counts_up(lines: list[re.Match[str]], places: list[int]) -> bool:
    return all(int(lines[later][0]) == int(lines[earlier][0]) + 1 for earlier, later in pairwise(places))
