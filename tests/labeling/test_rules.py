import re

import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import bootstrap
from bootstrap.labeling import scanning
from bootstrap.labeling.scanning import scan
from bootstrap.labeling.translate import translate
from bootstrap.testing import candidate

LABELS = ["ham", "spam"]
# Every character on which `re` and RE2 are known to differ, among ordinary ones.
ALPHABET = "abkKsiI_1 .-\n\t\x0b\x1c\x00éÉßẞİıſK٣\u00a0\u2028中😀\ud800"
CLASSES = r". \w \W \s \S \d \D [a-k] [^a] [^\w] [\s\d] [é-ſ] [^é] [K] [^\x00-\x7f]"
ANCHORS = r"^ $ \A \Z \b \B \1 (?<=a) (?<!\w) (?!) (?(1)a|b)"
texts = st.text(st.sampled_from(list(ALPHABET)), max_size=6)
atoms = st.one_of(
    st.sampled_from([re.escape(character) for character in ALPHABET]),
    st.sampled_from(CLASSES.split()),
    st.sampled_from(ANCHORS.split()),
)
wrappers = "({}) (?:{})* (?:{})+ (?:{})? (?:{})*? (?:{}){{,2}} (?:{}){{2}} (?:{}){{1,60}} (?:{})*+ (?>{})"
wrappers += " (?={}) (?!{}) (?i:{}) (?-i:{}) (?s:{}) (?m:{}) (?a:{})"
sources = st.recursive(
    atoms,
    lambda inner: st.one_of(
        st.lists(inner, min_size=2, max_size=3).map("".join),
        st.lists(inner, min_size=2, max_size=2).map("|".join),
        st.builds(str.format, st.sampled_from(wrappers.split()), inner),
    ),
    max_leaves=5,
)
flags = st.sampled_from([0, re.I, re.M, re.S, re.A, re.I | re.A, re.I | re.M | re.S, re.X])


def compiled(source, flag):
    try:
        return re.compile(source, flag)
    except re.error:
        return re.compile(f"(a)?{re.escape(source)}", flag)


@settings(max_examples=200)
@given(st.lists(st.builds(compiled, sources, flags), min_size=1, max_size=6), st.lists(texts, max_size=20))
@example(
    [re.compile(p) for p in (r"a$", r"a{,2}b", r"\B", r"\bé", r"\s", r"\d")], ["a\n", "b", "", "aé", "\x1c"]
)
@example([re.compile(p) for p in (r"(^| )a", r"(?i:b|kk)a", r"(a|b{60})k", "")], ["ba", "k a", "KKa", "ak"])
def test_scanning_finds_exactly_what_re_finds(patterns, rows):
    rows = [*rows, *ALPHABET]
    expected = [[bool(pattern.search(text)) for text in rows] for pattern in patterns]
    assert scan(tuple(patterns), rows).tolist() == expected


def test_every_cased_character_matches_as_it_does_in_re():
    cased = [c for c in map(chr, range(0x2200)) if c.lower() != c or c.upper() != c]
    patterns = tuple(re.compile(c, re.I) for c in cased if c.isascii() or c in "İıſKßµŉ")
    assert scan(patterns, cased).tolist() == [[bool(p.search(c)) for c in cased] for p in patterns]


def test_ordinary_patterns_need_no_second_opinion_on_plain_text():
    assert translate(re.compile(r"( |^)won\b[^\w]* (\w+ ){0,2}prize$", re.I), wide=False).exact
    assert not translate(re.compile(r"won(?!')"), wide=False).exact


def test_a_pattern_too_large_for_re2_is_left_to_re():
    assert scan((re.compile("((a{40}){40})|b"),), ["b", "c", "a" * 1600]).tolist() == [[True, False, True]]


def test_a_failed_pass_is_not_taken_for_no_match(monkeypatch):
    monkeypatch.setattr(scanning.re2.Set, "Match", lambda self, text: None)
    assert scan((re.compile("won"),), ["won", "lost"]).tolist() == [[True, False]]


@pytest.mark.parametrize(
    ("word", "text", "found"),
    [
        ("rain", "Rain, again", True),
        ("rain", "the train", False),
        ("money back", "MONEY\n back", True),
        ("c++", "I like C++.", True),
        ("$5", "only $5!", True),
        ("$5", "only $50", False),
        ("can't", "I can’t", True),
        ("café", "a cafe\u0301 nearby", True),
        ("caf", "café", False),
        ("免费", "今天免费送", True),
    ],
)
def test_keywords_match_whole_words(word, text, found):
    rule = bootstrap.keywords("k", [word], "spam")
    assert bootstrap.apply([rule], [text], labels=LABELS).to_numpy().tolist() == [[1 if found else -1]]
    assert rule(candidate(text)) == ("spam" if found else None)


def test_a_rule_looks_at_one_part():
    x = candidate("a <e1>b</e1> c <e2>d</e2> e", topic="f")
    parts = ["before", "e1", "between", "e2", "after", "topic"]
    for letter, expected in zip("abcdef", parts, strict=True):
        rules = [bootstrap.regex(on, letter, "r", on=on) for on in parts]
        votes = bootstrap.apply(rules, [x], labels=["r"]).to_numpy()[0]
        assert [on for on, vote in zip(parts, votes, strict=True) if vote >= 0] == [expected]


def test_a_missing_value_is_not_the_word_nan():
    frame = pd.DataFrame({"text": ["a", None], "subject": [None, "banana"]})
    rules = [bootstrap.regex(on, "nan|None", "spam", on=on) for on in ("text", "subject")]
    assert bootstrap.apply(rules, frame, labels=LABELS).to_numpy().tolist() == [[-1, -1], [-1, 1]]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: bootstrap.regex("r", "(", "spam"), "'r'.*not a regular expression"),
        (lambda: bootstrap.keywords("r", [""], "spam"), "none of them empty"),
        (lambda: bootstrap.regex("r", "never", "spma"), "'r' votes 'spma'.*'ham', 'spam'"),
        (lambda: bootstrap.regex("r", "a", "spam", on="subjct"), "Did you mean 'subject'"),
        (lambda: bootstrap.regex("r", "a", "spam", on="between"), "'r' looks at 'between'"),
    ],
)
def test_a_wrong_rule_says_what_is_wrong(make, message):
    with pytest.raises(bootstrap.InputError, match=message):
        bootstrap.apply([make()], [{"text": "a", "subject": "b"}], labels=LABELS)
