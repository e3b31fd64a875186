import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.corpora import relation_task

from bootstrap.corpus.finding.cleaning import CleanText
from bootstrap.corpus.loading import load_corpus

FIRMS = [
    "Griffin Motors",
    "Bluefield Foods",
    "Norfolk Tiles",
    "Castle Office",
    "Harbour Films",
    "Delta Coffee",
]
PEOPLE = ["Sofia Whitfield", "Omar Haddad", "Clifford Stone", "Mei Tanaka", "Jon Scofield", "Ada Okafor"]
ENDS = ["a first", "the fine", "one more", "some brief", "this final", "their fifth"]
CLEAN = " ".join(
    f"After {end} meeting that lasted all afternoon, {person} finally founded {firm} with {end} loan."
    for person, firm, end in zip(PEOPLE, FIRMS, ENDS, strict=True)
)


def as_pdf(width, page_break):
    lines = textwrap.wrap(CLEAN, width)
    pages = ["\n".join(lines[at : at + 4]) for at in range(0, len(lines), 4)]
    text = page_break.join(f"Trade Review 2020\n\n{page}\n\n{n}\n" for n, page in enumerate(pages, 1))
    return text.replace("Haddad", "Had-\ndad").replace("fi", "ﬁ").replace("\n", "\r\n")


def found_in(text):
    task = relation_task(candidates={"finders": ["names"]})
    loaded = load_corpus(task, source=[{"id": "d", "text": text}])
    return [loaded.dataset.candidates[row] for row in loaded.file_order]


@pytest.mark.parametrize("page_break", ["\f", "\n"])
@pytest.mark.parametrize("width", [30, 41, 47, 60])
def test_text_from_a_pdf_gives_the_candidates_of_the_clean_text(width, page_break):
    found = found_in(as_pdf(width, page_break))
    assert [(x.e1.text, x.e2.text) for x in found] == list(zip(PEOPLE, FIRMS, strict=True))
    assert [x.text for x in found] == [x.text for x in found_in(CLEAN)]


def test_offsets_lead_back_to_the_source():
    source = as_pdf(60, "\f")
    first, second, *_ = found_in(source)
    assert source[slice(*first.e1.source)] == "Soﬁa\r\nWhitﬁeld"
    assert source[slice(*second.e1.source)].split() == ["Omar", "Had-", "dad"]
    assert source[second.offset :].startswith("After")


@pytest.mark.parametrize(
    ("source", "clean"),
    [
        ("the treat-\nment", "the treatment"),
        ("the treat\xad\nment of co\xadde", "the treatment of code"),
        ("a drug-\ninduced rash", "a drug-induced rash"),
        ("x-ray or x-\nray", "x-ray or x-ray"),
        ("Lee-\nSmith", "Lee-Smith"),
        (
            "Results\nThe dose was doubled in the second week.",
            "Results\nThe dose was doubled in the second week.",
        ),
        ("One ends.\n\nnext starts", "One ends.\nnext starts"),
        ("We sell:\n- tea\n- rice", "We sell:\n- tea\n- rice"),
        ("a\xa0 b\tcafe\u0301", "a b café"),
        ("It rose to\n12\nin May.", "It rose to 12 in May."),
    ],
)
def test_cleaning(source, clean):
    assert CleanText(source).text == clean


def test_repeated_sentences_are_not_taken_for_headers():
    sentences = [
        f"Case {n} shows that Zorbex\nled to a rash {'again ' * n}\nin one\nof the\npatients."
        for n in range(5)
    ]
    assert CleanText("\n".join(sentences)).text.count("Zorbex") == 5


def test_an_endless_run_is_broken_and_nothing_is_lost():
    assert CleanText("=" * 450).text.split() == ["=" * 200, "=" * 200, "=" * 50]


def test_escaped_line_breaks_are_read_only_on_request():
    assert CleanText(r"One.\n\nTwo \\n", unescape=True).text == "One.\nTwo \\n"
    assert CleanText(r"C:\new").text == r"C:\new"


@given(st.text("ab Z1².-\n\r\f\t\xad\u0301ﬁ\\n", max_size=40), st.booleans())
def test_every_letter_leads_back_to_itself(source, unescape):
    clean = CleanText(source, unescape=unescape)
    spans = [clean.source_span(at, at + 1) for at in range(len(clean.text))]
    assert spans == sorted(spans)
    for letter, (start, end) in zip(clean.text, spans, strict=True):
        assert 0 <= start < end <= len(source)
        assert letter not in "abZ1." or source[start] == letter
