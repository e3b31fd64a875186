import pytest
from hypothesis import given
from hypothesis import strategies as st

from bootstrap.core.errors import InputError
from bootstrap.evaluation.gates import NAMES, all_passed, judge, judge_run, parse_gates, require_judged
from bootstrap.evaluation.metrics import Figure, Metrics

NOW = {"f1": 0.8, "ece": 0.05, "batch.f1": 0.7, "batch.ece": 0.2, "batch.precision": None, "batch.drift": 0.0}


@pytest.mark.parametrize(
    ("gate", "passed"),
    [
        ("f1>=0.8", True),
        (" F1 > .8 ", False),
        ("f1 ≥ 75%", True),
        ("batch.f1>=0.75", False),
        ("batch.f1.drop<=0.1", True),
        ("batch.f1.drop<0.1", False),
        ("batch.ece.drop<=0.1", False),
        ("batch.f1.drop_since_last<=0.1", False),
        ("f1.drop_since_last<=0", True),
        ("batch.ece.drop_since_last<=0.1", None),
        ("batch.precision>=0", None),
    ],
)
def test_a_gate_holds_a_value_or_a_drop(gate, passed):
    (verdict,) = judge(parse_gates([gate]), NOW, {"batch.f1": 0.9, "f1": 0.6})
    assert verdict.passed is passed


@pytest.mark.parametrize(
    ("gate", "message"),
    [
        ("f1", "in quotes"),
        ("f1=0.7", "in quotes"),
        ("f1>=0,7", "in quotes"),
        ("recal>=0.7", "'recall'"),
        ("f1>=70", "0.7 for 70%"),
        ("f1.drop<=0.1", "no known figure"),
    ],
)
def test_a_wrong_gate_says_how_to_write_it(gate, message):
    with pytest.raises(InputError, match=message):
        parse_gates([gate])


@given(
    st.sampled_from(NAMES),
    st.sampled_from(["<", "<=", ">", ">="]),
    st.integers(-100, 100),
    st.text(" \t", max_size=2),
)
def test_every_known_figure_parses(name, comparison, percent, gap):
    (gate,) = parse_gates([gap.join([name, comparison, f"{percent}%"])])
    assert (".".join(filter(None, [gate.figure, gate.change])), gate.comparison, gate.limit) == (
        name,
        comparison,
        percent / 100,
    )


def test_a_run_meets_its_holdout_gates_alone_and_cannot_pass_unmeasured():
    gates = parse_gates(["f1>=0.5", "batch.f1>=0.9", "f1.drop_since_last<=0"])
    assert all_passed(judge_run(gates, Metrics(f1=Figure(value=0.6))))
    assert not all_passed(judge_run(gates, None))


def test_gates_that_cannot_be_judged_are_an_error_unless_they_await_a_first_report():
    with pytest.raises(InputError, match="the batch has no labels"):
        require_judged(judge(parse_gates(["batch.f1>=0.5"]), {"batch.drift": 0.0}))
    (first,) = verdicts = judge(parse_gates(["batch.f1.drop_since_last<=0.1"]), NOW)
    require_judged(verdicts)
    assert first.passed is None
