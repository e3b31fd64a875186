import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from bootstrap.core.classes import Classes
from bootstrap.core.dataset import Holdout
from bootstrap.core.errors import InputError
from bootstrap.core.votes import Votes
from bootstrap.evaluation.analysis import analyze, function_table

RELATION = Classes("relation", ("causes", "near"), ("near",))
FORWARD, BACKWARD, OPEN = "causes(e1,e2)", "causes(e2,e1)", "causes"


def relation_votes(**columns):
    places = {name: at for at, name in enumerate(RELATION.vote_names)} | {None: -1}
    numbered = [(name, np.array([places[x] for x in column])) for name, column in columns.items()]
    return Votes.from_columns(numbered, RELATION.vote_names, len(numbered[0][1]))


@settings(max_examples=50, derandomize=True, deadline=None)
@given(arrays(int, st.tuples(st.integers(1, 12), st.integers(1, 5)), elements=st.integers(-1, 2)))
def test_coverage_overlaps_and_conflicts_follow_their_definitions(L):
    table = analyze(L)
    for j, row in enumerate(table.itertuples()):
        met = [(x[j], [v for at, v in enumerate(x) if at != j and v >= 0]) for x in L if x[j] >= 0]
        assert row.coverage == len(met) / len(L)
        assert row.overlaps == sum(bool(others) for _, others in met) / len(L)
        assert row.conflicts == sum(any(v != own for v in others) for own, others in met) / len(L)
        same = [str(at) for at in range(L.shape[1]) if at != j and (L[:, at] == L[:, j]).all()]
        assert list(row.copies) == (same if met else [])


def test_the_figures_are_snorkel_s():
    peer = pytest.importorskip("snorkel.labeling", reason="Snorkel is not installed")
    rng = np.random.default_rng(0)
    L, y = rng.choice(4, (300, 5), p=[0.7, 0.1, 0.1, 0.1]) - 1, rng.integers(3, size=300)
    ours, theirs = analyze(L, y), peer.LFAnalysis(L).lf_summary(y)
    assert ours[["coverage", "overlaps", "conflicts", "correct", "precision"]].to_numpy() == pytest.approx(
        theirs[["Coverage", "Overlaps", "Conflicts", "Correct", "Emp. Acc."]].to_numpy()
    )


def test_precision_and_recall_come_with_counts_and_intervals():
    gold, L = np.repeat([1, 0, -1], [40, 50, 10]), np.full((100, 3), -1)
    L[32:42, 0], L[95:, 0], L[39:49, 1] = 1, 1, 0
    positive, negative, silent = analyze(L, gold).itertuples()
    assert (positive.correct, positive.precision, positive.precision_count) == (8, 0.8, 10)
    assert (positive.recall, positive.recall_count) == (0.2, 40)
    assert (positive.precision_low, positive.precision_high) == pytest.approx((0.490, 0.943), abs=1e-3)
    assert (negative.precision, negative.recall) == (0.9, 9 / 50)
    assert np.isnan([silent.precision, silent.recall, silent.precision_low, silent.learned_accuracy]).all()


def test_an_open_direction_agrees_with_both_directions():
    votes = relation_votes(
        verb=[OPEN, OPEN, OPEN, OPEN, OPEN],
        active=[FORWARD, None, FORWARD, None, "none"],
        passive=[None, BACKWARD, BACKWARD, "near", None],
    )
    table = analyze(votes, [FORWARD, BACKWARD, BACKWARD, "near", None])
    assert table.conflicts.tolist() == [3 / 5, 2 / 5, 2 / 5]
    assert table.precision.tolist() == [3 / 4, 1 / 2, 1]
    assert table.recall.tolist() == [1, 1 / 3, 3 / 4]
    assert [row.positives for row in function_table(votes, RELATION)] == [5, 2, 3]


def test_a_weighted_sample_weighs_the_figures():
    votes = relation_votes(verb=[OPEN, None, OPEN, None])
    truth = Holdout(np.array([3, 2, 0]), np.array([1, 0, 1]), np.array([2.0, 9.0, 1.0]))
    (row,) = function_table(votes, RELATION, truth)
    assert (row.precision.value, row.recall.value) == pytest.approx((1 / 10, 1 / 3))


def test_votes_without_rows_or_functions_give_a_table():
    assert analyze(np.empty((0, 2), int)).votes.tolist() == [0, 0]
    assert analyze(np.empty((3, 0), int), [0, 1, 0]).empty


def test_gold_of_another_length_is_refused():
    with pytest.raises(InputError, match="1 labels for 2 rows"):
        analyze([[0], [1]], [1])
