"""Rewrites a Python regular expression for RE2, from the parse that ``re`` itself makes of it.

There are two rewritings. The *narrow* one is for plain text: ASCII, not empty, with no final newline.
The *wide* one is for the UTF-8 bytes of any text. Each matches wherever ``re`` would, and says whether
it is exact; where it is not, it is only a filter and ``re`` has the last word.
"""

import re
from functools import lru_cache
from importlib import import_module
from typing import Any, NamedTuple

# Private to the standard library, so a construct that is not known here leaves the rule to `re`.
_parser: Any = import_module("re._parser")
_compiler: Any = import_module("re._compiler")

_ASCII = "".join(map(chr, range(128)))
_NON_ASCII = r"[\xc0-\xff][\x80-\xbf]*"
_ANYTHING = r"[\x00-\xff]*"
_MOST_REPEATS = 50
_MOST_OPENINGS = 4


class Translation(NamedTuple):
    patterns: list[str]
    """Alternatives: a match of any one is a match."""
    exact: bool


def is_plain(text: str) -> bool:
    return text.isascii() and text[-1:] not in "\n"


def translate(pattern: re.Pattern[str], *, wide: bool) -> Translation:
    """Patterns for RE2 in its Latin-1 mode."""
    writer = _Writer(wide)
    try:
        written = writer.alternatives(_parse(pattern), pattern.flags)
    except (NotImplementedError, RecursionError):
        return Translation([""], False)
    return Translation(written, writer.exact)


@lru_cache(maxsize=1024)
def _parse(pattern: re.Pattern[str]) -> Any:
    return _parser.parse(pattern.pattern, pattern.flags).data


def _branches(items: Any) -> Any:
    """The choices that the items offer, where they are nothing but a short alternation."""
    match [(op.name, value) for op, value in items]:
        case [("SUBPATTERN", (_, 0, 0, body))]:
            return _branches(body)
        case [("BRANCH", (_, branches))] if len(branches) <= _MOST_OPENINGS:
            return branches
    return [items]


class _Writer:
    def __init__(self, wide: bool) -> None:
        self.wide, self.exact = wide, not wide

    def alternatives(self, items: Any, flags: int) -> list[str]:
        """One pattern for each branch of an opening such as ``(^| )``.

        RE2 merges the starts that patterns share, but not across a branch. Merged, the automaton that it
        builds while it scans is several times cheaper.
        """
        rest = self.sequence(items[1:], flags)
        return [self.sequence(opening, flags) + rest for opening in _branches(items[:1])]

    def sequence(self, items: Any, flags: int) -> str:
        return "".join([self.item(op, value, flags) for op, value in getattr(items, "data", items)])

    def item(self, op: Any, value: Any, flags: int) -> str:
        match op.name:
            case "LITERAL" | "NOT_LITERAL" | "ANY" | "IN":
                return _character(op, tuple(value) if op.name == "IN" else value, flags, self.wide)
            case "AT":
                return self.anchor(value.name, flags)
            case "BRANCH":
                return "(?:" + "|".join(self.sequence(branch, flags) for branch in value[1]) + ")"
            case "SUBPATTERN":
                _, added, removed, body = value
                if (added | removed) & (re.ASCII | re.UNICODE):
                    raise NotImplementedError
                return self.sequence(body, (flags | added) & ~removed)
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                self.exact &= op.name != "POSSESSIVE_REPEAT"
                return f"(?:{self.sequence(value[2], flags)}){self.count(*value[:2])}"
            case "ATOMIC_GROUP":
                self.exact = False
                return self.sequence(value, flags)
            case "ASSERT" | "ASSERT_NOT" | "GROUPREF" | "GROUPREF_EXISTS":
                self.exact = False
                return "" if op.name.startswith("ASSERT") else _ANYTHING
        raise NotImplementedError

    def anchor(self, place: str, flags: int) -> str:
        lines = flags & re.MULTILINE
        return {
            "AT_BEGINNING": "(?m:^)" if lines else r"\A",
            "AT_BEGINNING_STRING": r"\A",
            "AT_END": "(?m:$)" if lines or self.wide else r"\z",
            "AT_END_STRING": r"\z",
            "AT_BOUNDARY": "" if self.wide else r"\b",
            "AT_NON_BOUNDARY": "" if self.wide else r"\B",
        }[place]

    def count(self, least: int, most: int) -> str:
        if least <= most <= _MOST_REPEATS:
            return f"{{{least},{most}}}"
        # RE2 writes a counted repeat out in full.
        self.exact &= least <= _MOST_REPEATS and most == _parser.MAXREPEAT
        return f"{{{min(least, _MOST_REPEATS)},}}"


@lru_cache(maxsize=4096)
def _character(op: Any, value: Any, flags: int, wide: bool) -> str:
    """One character. Asking ``re`` which ASCII ones it accepts leaves no room to disagree with it."""
    literal = op.name == "LITERAL"
    if literal and not (flags & re.IGNORECASE and _has_case(chr(value))):
        return "".join(rf"\x{byte:02x}" for byte in chr(value).encode(errors="surrogatepass"))
    state = _parser.State()
    state.flags = flags
    item = (op, list(value) if op.name == "IN" else value)
    members = _compiler.compile(_parser.SubPattern(state, [item]), flags).findall(_ASCII)
    written = _byte_class([ord(member) for member in members])
    # Of the ASCII letters only these have other cases outside ASCII, such as the Kelvin sign.
    if wide and not (literal and value < 128 and chr(value) not in "iksIKS"):
        return f"(?:{written}|{_NON_ASCII})"
    return written


def _has_case(character: str) -> bool:
    return character.lower() != character or character.upper() != character


def _byte_class(members: list[int]) -> str:
    present = set(members)
    starts = [byte for byte in members if byte - 1 not in present]
    ends = [byte for byte in members if byte + 1 not in present]
    ranges = "".join(rf"\x{start:02x}-\x{end:02x}" for start, end in zip(starts, ends, strict=True))
    return f"[{ranges}]" if ranges else r"[^\x00-\xff]"
