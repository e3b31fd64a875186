import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from bootstrap.core.votes import Votes
from bootstrap.models.label_model import LabelModel, table


def truth(share, n=5000):
    return (np.arange(n) < share * n).astype(int)


def function(y, label, recall, precision, seed):
    """Votes `label` on that share of its rows, and on enough others to have that precision."""
    hits = recall * np.sum(y == label)
    chance = np.where(y == label, recall, hits * (1 - precision) / precision / np.sum(y != label))
    return np.where(np.random.default_rng(seed).random(len(y)) < chance, label, -1)


def mixed(y):
    return np.column_stack([function(y, j % 2, 0.3, 0.9 - j / 30, j) for j in range(6)])


def positive(model, rows):
    return model.predict_proba(np.array(rows))[:, 1]


@pytest.mark.parametrize("n_functions", [1, 2])
def test_with_one_or_two_functions_rows_with_a_vote_outrank_the_rest(n_functions):
    L = np.column_stack([function(truth(0.2), 1, 0.5, 0.9, j) for j in range(n_functions)])
    p, voted = positive(LabelModel(2).fit(L), L), (L >= 0).any(1)
    assert p[voted].min() > 0.5 > p[~voted].max()


@pytest.mark.parametrize("balance", [None, [0.9, 0.1]])
def test_with_only_positive_functions_probability_rises_from_near_the_base_rate(balance):
    L = np.column_stack([function(truth(0.1), 1, 0.3, 0.85, j) for j in range(3)])
    p = positive(
        LabelModel(2).fit(L, class_balance=balance), [[-1, -1, -1], [1, -1, -1], [1, 1, -1], [1, 1, 1]]
    )
    assert (np.diff(p) > 0).all()
    assert 0.01 < p[0] < 0.1


def test_six_negative_votes_make_a_row_negative():
    y = truth(0.7)
    negatives = [function(y, 0, 0.2, 0.4 + j / 10, j) for j in range(6)]
    L = np.column_stack([*negatives, function(y, 1, 0.6, 0.95, 9)])
    assert positive(LabelModel(2).fit(L), [[0] * 6 + [-1]])[0] < 0.1


def test_a_vote_counts_against_its_class_only_when_gold_shows_it():
    y = truth(0.5)
    L = np.column_stack([mixed(y), function(y, 1, 0.02, 0.05, 7)])
    rows = [[-1] * 7, [-1] * 6 + [1]]
    silent, voted = positive(LabelModel(2).fit(L), rows)
    assert voted >= silent
    silent, voted = positive(LabelModel(2).fit(L, L_gold=L[::10], y_gold=y[::10]), rows)
    assert voted < silent - 0.2


def test_copies_of_a_function_change_nothing():
    L = mixed(truth(0.4))
    copied = L[:, [0, 0, 0, 1, 2, 3, 4, 5]]
    once, thrice = (LabelModel(2).fit(x).predict_proba(x) for x in (L, copied))
    assert thrice == pytest.approx(once, abs=1e-4)


@pytest.mark.parametrize("flipped", [0, 0.2])
def test_500_functions_that_all_fire(flipped):
    y = truth(0.5, 200)
    L = y[:, None] ^ (np.random.default_rng(0).random((200, 500)) < flipped)
    p = LabelModel(2).fit(L).predict_proba(L)
    assert np.isfinite(p).all()
    assert (p.argmax(1) == y).all()


def test_narrow_accurate_functions_win_against_a_broad_weak_one():
    y = truth(0.5)
    narrow = [function(y, j % 2, 0.15, 0.97, j) for j in range(4)]
    L = np.column_stack([function(y, 1, 0.8, 0.55, 9), *narrow])
    assert (positive(LabelModel(2).fit(L), [[1, 0, -1, -1, -1], [1, -1, -1, 0, -1]]) < 0.3).all()


def test_a_precise_function_for_a_rare_class_stays_positive():
    y = truth(0.12)
    L = np.column_stack(
        [function(y, 1, 0.4, 0.97, 0), function(y, 0, 0.3, 0.95, 1), function(y, 0, 0.2, 0.95, 2)]
    )
    p = positive(LabelModel(2).fit(L, class_balance=[0.88, 0.12]), L)
    assert np.mean(p[L[:, 0] == 1] > 0.5) > 0.9
    assert p[(L == [1, -1, -1]).all(1)].min() > 0.8


def test_a_function_that_never_fires_has_no_effect():
    L = mixed(truth(0.4))
    wider = np.column_stack([L, np.full(len(L), -1)])
    model = LabelModel(2).fit(wider)
    assert model.predict_proba(wider) == pytest.approx(LabelModel(2).fit(L).predict_proba(L), abs=1e-6)
    assert model.accuracies()["6"] is None
    assert model.function_weights()["6"] == 0


@pytest.mark.parametrize("share", [0.01, 0.05, 0.2])
@pytest.mark.parametrize("with_negative", [False, True])
def test_a_relation_row_without_votes_stays_at_or_below_the_base_rate(share, with_negative):
    y = truth(share)
    columns = {"verbs": function(y, 1, 0.3, 0.9, 0), "negation": function(y, 0, 0.6 * with_negative, 0.99, 1)}
    votes = Votes.from_columns(columns.items(), ["none", "causes"], len(y))
    model = LabelModel(2).fit(votes, class_balance=[1 - share, share])
    silent, voted = positive(model, [[-1, -1], [1, -1]])
    assert silent <= share + 1e-9
    assert voted > 0.5


def test_a_rare_class_is_not_overrated():
    y = truth(0.03)
    L = np.column_stack([function(y, j % 2, 0.3, 0.8 if j % 2 else 0.995, j) for j in range(6)])
    assert 0.015 < positive(LabelModel(2).fit(L), L).mean() < 0.06


def test_many_functions_for_a_class_do_not_make_it_common():
    y = truth(0.2)
    L = np.column_stack([function(y, 0, 0.1, 0.97, 0), *(function(y, 1, 0.1, 0.9, j) for j in range(1, 9))])
    assert LabelModel(2).fit(L).class_balance[1] == pytest.approx(0.2, abs=0.08)


def test_learned_accuracies_follow_the_true_ones():
    y, rng = np.arange(6000) % 3, np.random.default_rng(0)
    true = [0.9, 0.8, 0.7, 0.6, 0.5]
    L = np.column_stack([np.where(rng.random(6000) < a, y, (y + rng.integers(1, 3, 6000)) % 3) for a in true])
    model = LabelModel(3).fit(L)
    assert list(model.accuracies().values()) == pytest.approx(true, abs=0.12)
    assert (np.diff(list(model.function_weights().values())) < 0).all()


def test_gold_corrects_the_rows_without_votes():
    y = truth(0.6)
    L = function(y, 1, 0.1, 0.95, 0)[:, None]
    gold = np.where(np.arange(len(y)) % 25 == 0, y, -1)
    assert positive(LabelModel(2).fit(L, y_gold=gold), [[-1]])[0] == pytest.approx(
        y[L[:, 0] < 0].mean(), abs=0.07
    )


def test_a_sample_of_a_large_matrix_ignores_the_order_of_rows(monkeypatch):
    L = mixed(truth(0.4, 20_000))
    whole = LabelModel(2).fit(L).predict_proba(L)
    monkeypatch.setattr(table, "SAMPLE_ROWS", 4000)
    monkeypatch.setattr(table, "MOST_PATTERNS", 10)
    sampled, backwards = (LabelModel(2).fit(x).predict_proba(L) for x in (L, L[::-1]))
    assert (sampled == backwards).all()
    assert 0 < np.abs(sampled - whole).max() < 0.02


@st.composite
def small_inputs(draw):
    k, n = draw(st.integers(2, 4)), draw(st.integers(1, 12))
    L = draw(arrays(int, (n, draw(st.integers(0, 5))), elements=st.integers(-1, k - 1)))
    balance = draw(st.sampled_from([None, np.full(k, 1 / k), np.eye(k)[0]]))
    return k, L, draw(arrays(int, n, elements=st.integers(-1, k - 1))), balance


@pytest.mark.filterwarnings("error")
@settings(max_examples=100, derandomize=True, deadline=None)
@given(small_inputs())
def test_any_votes_give_probabilities_whatever_their_order(case):
    k, L, y, balance = case
    p = LabelModel(k).fit(L, y_gold=y, class_balance=balance).predict_proba(L)
    assert (p >= 0).all()
    assert p.sum(1) == pytest.approx(1)
    turned = LabelModel(k).fit(L[::-1, ::-1], y_gold=y[::-1], class_balance=balance)
    assert turned.predict_proba(L[:, ::-1]) == pytest.approx(p, abs=1e-5)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(small_inputs())
def test_without_gold_no_vote_lowers_its_own_class(case):
    k, L, _, balance = case
    model, m = LabelModel(k).fit(L, class_balance=balance), L.shape[1]
    silent = model.predict_proba(np.full((1, m), -1))[0]
    for label in range(k):
        alone = np.where(np.eye(m, dtype=bool), label, -1)
        assert (model.predict_proba(alone)[:, label] >= silent[label] - 1e-12).all()
