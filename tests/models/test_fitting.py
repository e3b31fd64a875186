import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from bootstrap.core.words import Words
from bootstrap.models import archive
from bootstrap.models.calibration.curve import Prior, apply_curve, fit_curve, histogram
from bootstrap.models.calibration.rescorer import Rescorer
from bootstrap.models.linear import Linear
from bootstrap.models.logistic import fit_logistic, softmax
from bootstrap.models.ridge import Ridge
from bootstrap.models.space.neighbours import Reference
from bootstrap.models.space.space import Points


def points(rows=200, columns=8, seed=0, dense=True):
    random = np.random.default_rng(seed)
    x = (random.normal(size=(rows, columns)) * (random.random((rows, columns)) < 0.5)).astype("f4")
    return x, Points({"context": x if dense else sparse.csr_array(x)}, rows)


@pytest.mark.parametrize("dense", [True, False])
def test_a_ridge_score_is_the_sum_over_the_other_rows(dense):
    x, placed = points(dense=dense)
    y = (x[:, :1] > 0.5).astype("f4")
    centred = x - x.mean(0)
    kernel = centred / (x.var(0) + 0.1 + (0 if dense else 0.003)) @ centred.T
    np.fill_diagonal(kernel, 0)
    expected = kernel @ (y - y.mean())
    scores = Ridge(placed).fit(y, {"context": 1}, 0.1).scores
    np.testing.assert_allclose(scores, (expected - expected.mean()) / expected.std(), atol=1e-3)


@pytest.mark.parametrize("dense", [True, False])
def test_logistic_regression_agrees_with_scikit_learn(dense):
    x, placed = points(dense=dense)
    labels = (x[:, :3] + np.random.default_rng(1).normal(size=(200, 3))).argmax(1)
    fitted = fit_logistic(placed, np.eye(3)[labels][..., None], {"context": 2.0}, None)
    expected = LogisticRegression(C=0.5).fit(x, labels).predict_proba(x)
    np.testing.assert_allclose(softmax(fitted.over_folds()(placed)), expected, atol=0.02)


def test_a_row_and_its_copies_are_not_its_neighbours():
    dense = np.random.default_rng(0).normal(size=(40, 3, 6)).astype("f4")
    dense[1] = dense[0]
    links = Reference.of(dense, np.arange(40)).link(dense)
    marked = np.isin(np.arange(40), [0, 1]).astype(float)
    assert links.average(marked)[:2].tolist() == [0, 0]
    np.testing.assert_allclose(links.average(np.ones(40)), 1, rtol=1e-5)


@pytest.mark.parametrize("share", [0.03, 0.1, 0.3])
def test_held_back_seeds_give_the_share_of_true_rows(share):
    random = np.random.default_rng(0)
    true = random.random(20_000) < share
    scores = random.normal(size=len(true)) + 3.5 * true
    scores, nothing = (scores - scores.mean()) / scores.std(), histogram(np.array([]))
    curve = fit_curve(
        histogram(scores), histogram(scores[true][:200]), nothing, nothing, Prior(0.07, 1.8, True)
    )
    assert apply_curve(curve, scores).mean() == pytest.approx(share, rel=0.3)


def rescored(stated, truth, spread):
    labels = (np.random.default_rng(2).random(len(truth)) < truth).astype(int)
    stated = np.column_stack([1 - stated, stated])
    return Rescorer.fit(stated, spread, labels)(stated, spread)[:, 1]


def test_the_calibrator_undoes_overconfidence_where_the_spread_shows_it():
    random = np.random.default_rng(0)
    logits, spread = random.normal(0, 2, 6000), random.integers(0, 2, 6000).astype(float)
    truth, stated = 1 / (1 + np.exp(-logits)), 1 / (1 + np.exp(-logits * (1 + 2 * spread)))
    assert np.abs(stated - truth).mean() > 0.06
    assert np.abs(rescored(stated, truth, spread) - truth).mean() < 0.025


def test_the_calibrator_leaves_right_probabilities_alone():
    truth, noise = np.random.default_rng(0).random((2, 150))
    assert np.abs(rescored(truth, truth, noise) - truth).max() < 0.06


def test_an_archive_builds_only_the_types_that_it_is_given():
    data = archive.dumps(Linear({"wörds": np.arange(4.0).reshape(2, 2)}, np.ones(2, "f2")))
    back = archive.loads(data, [Linear])
    assert (back.weights["wörds"].tolist(), back.bias.dtype) == ([[0, 1], [2, 3]], np.float16)
    with pytest.raises(KeyError):
        archive.loads(data, [])


ROWS = st.lists(st.lists(st.text("abé\t ", max_size=2), max_size=5), min_size=1, max_size=6)


@given(ROWS, ROWS)
def test_counts_survive_partitions_and_the_cache(first, second):
    words = Words.from_arrays(Words.stack([Words.count(first), Words.count(second)]).to_arrays())
    assert words.counts.toarray().tolist() == [
        [row.count(term) for term in words.terms] for row in first + second
    ]
    assert set(words.terms) == {term for row in first + second for term in row}
