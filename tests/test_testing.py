from itertools import cycle

import pytest

import bootstrap
from bootstrap.testing import candidate, check_functions


def test_a_candidate_is_built_from_tags():
    x = candidate("So <e1>rain</e1> made the <e2>river bank</e2> slip.", e1_type="Weather", source="log")
    assert (x.before, x.e1.text, x.between, x.after) == ("So ", "rain", " made the ", " slip.")
    assert x.text[x.e2.start : x.e2.end] == "river bank"
    assert (x.types, x.source, len(x.span(x.e2))) == (("WEATHER", None), "log", 2)


def test_tags_out_of_order_are_refused():
    with pytest.raises(bootstrap.InputError, match="after it"):
        candidate("<e2>a</e2> <e1>b</e1>")


def fickle(x, answers=cycle(["ham", "spam", None])):  # noqa: B008
    return next(answers)


def meddling(x):
    x.tags.append("seen")


def misspelt(x):
    return "spma"


@bootstrap.batch_function
def meddling_batch(frame):
    frame["text"] = ""
    return [None] * len(frame)


@pytest.mark.parametrize(
    ("function", "fault"),
    [
        (fickle, "not deterministic"),
        (meddling, "changes its input"),
        (meddling_batch, "changes its input"),
        (misspelt, "'spma'"),
    ],
)
def test_each_breach_of_the_contract_fails(function, fault):
    rows = [candidate("a", tags=[])]
    check_functions(bootstrap.regex("sound", "a", "ham"), rows, labels=["ham", "spam"])
    with pytest.raises(AssertionError, match=fault):
        check_functions([function], rows, labels=["ham", "spam"])


def test_plain_texts_serve_as_candidates():
    with pytest.raises(AssertionError, match="'spma' on row '0'"):
        check_functions(misspelt, ["a"], labels=["ham", "spam"])


def test_a_batch_function_may_not_judge_a_row_by_the_others():
    @bootstrap.batch_function
    def above_average(frame):
        return ["spam" if high else None for high in frame.score > frame.score.mean()]

    rows = [candidate("a", score=1), candidate("b", score=3)]
    with pytest.raises(AssertionError, match="other rows change its vote on 'b'"):
        check_functions(above_average, rows, labels=["ham", "spam"])
