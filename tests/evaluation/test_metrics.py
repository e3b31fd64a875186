import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics as sk

from bootstrap.core.candidate import Candidate
from bootstrap.core.classes import Classes
from bootstrap.core.dataset import Holdout
from bootstrap.evaluation.metrics import Predictions, bucket_of, by_class, ece, measure, share, wilson

TEXT = Classes("text", ("a", "b", "c"))
RELATION = Classes("relation", ("r",))


@st.composite
def samples(draw):
    count = draw(st.integers(1, 40))
    labels = st.lists(st.integers(0, 2), min_size=count, max_size=count).map(np.array)
    random = np.random.default_rng(draw(st.integers(0, 1000)))
    weights = random.uniform(0.5, 20, count) if draw(st.booleans()) else None
    return Predictions(draw(labels), random.dirichlet([1, 1, 1], count)), Holdout(
        np.arange(count), draw(labels), weights
    )


def scored(classes, said, true, **more):
    return measure(
        classes,
        Predictions(np.array(said), np.eye(3)[said]),
        Holdout(np.arange(len(true)), np.array(true), **more),
    )


def same(figure, expected):
    return figure.value is None if np.isnan(expected) else figure.value == pytest.approx(expected)


@given(samples(), st.sampled_from([TEXT, RELATION]))
def test_metrics_agree_with_scikit_learn(sample, classes):
    predicted, truth = sample
    found, weights = measure(classes, predicted, truth), {"sample_weight": truth.weights}
    over = (
        {"labels": [1, 2], "average": "micro"}
        if classes is RELATION
        else {"labels": np.unique(truth.labels), "average": "macro"}
    )
    expected = sk.precision_recall_fscore_support(
        truth.labels, predicted.labels, zero_division=np.nan, **over, **weights
    )
    assert all(map(same, (found.precision, found.recall, found.f1), expected))
    assert same(found.accuracy, sk.accuracy_score(truth.labels, predicted.labels, **weights))
    brier = sk.brier_score_loss(
        truth.labels, predicted.probabilities, labels=[0, 1, 2], scale_by_half=True, **weights
    )
    assert same(found.brier, brier)
    for _, figure in found:
        assert figure.value is None or 0 <= figure.interval[0] <= figure.value <= figure.interval[1] <= 1


@given(samples())
def test_each_class_agrees_with_scikit_learn(sample):
    predicted, truth = sample
    expected = sk.precision_recall_fscore_support(
        truth.labels, predicted.labels, labels=[0, 1, 2], zero_division=np.nan, sample_weight=truth.weights
    )
    for row, *figures in zip(by_class(TEXT, predicted.labels, truth), *expected[:3], strict=True):
        assert all(map(same, (row.precision, row.recall, row.f1), figures))


@given(st.integers(0, 50), st.integers(1, 50))
def test_wilson_agrees_with_scipy(hits, more):
    expected = binomtest(hits, hits + more).proportion_ci(method="wilson")
    assert wilson(hits, hits + more) == pytest.approx(tuple(expected), abs=1e-6)


def test_calibration_error_leaves_out_none_and_small_probabilities():
    probabilities = np.array([[0.05, 0.9, 0.05], [0.0, 1.0, 0.0], [0.7, 0.0, 0.3]])
    found = ece(RELATION, probabilities, Holdout(np.arange(3), np.array([1, 0, 2])))
    # The top bucket claims 1.9 and holds 1; the fourth claims 0.3 and holds 1.
    assert (found.value, found.count) == (pytest.approx((0.9 + 0.7) / 3), 3)


@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_an_edge_falls_in_the_bucket_above_and_one_in_the_last(kind):
    assert bucket_of(np.array([tenth / 10 for tenth in range(11)], kind)).tolist() == [*range(10), 9]


def test_a_figure_with_nothing_to_count_is_undefined():
    found = scored(RELATION, [0, 0], [0, 0])
    assert [found[name].value for name in ("precision", "recall", "f1", "ece")] == [None] * 4
    assert found.accuracy.value == 1


def test_facts_that_never_became_candidates_cost_recall_alone():
    found = scored(RELATION, [1, 1, 0], [1, 1, 0], missed=2)
    assert (found.precision.value, found.recall.value, found.recall.count) == (1, 0.5, 4)
    assert found.f1.value == pytest.approx(2 / 3)


def test_uneven_weights_widen_an_interval():
    holds = np.arange(40) % 2 == 0
    even, uneven = share(holds, np.full(40, 7.0)), share(holds, np.repeat([1.0, 30.0], 20))
    assert even.interval == pytest.approx(wilson(20, 40))
    assert uneven.value == pytest.approx(0.5)
    assert uneven.interval[0] < even.interval[0] - 0.03


@pytest.mark.parametrize("classes", [TEXT, RELATION])
def test_intervals_of_f1_cover_the_true_figure(classes):
    random = np.random.default_rng(0)
    true = random.choice(3, 50_000, p=[0.6, 0.25, 0.15])
    said = np.where(random.random(len(true)) < 0.7, true, random.integers(3, size=len(true)))
    whole = scored(classes, said, true).f1.value
    intervals = [
        scored(classes, said[rows], true[rows]).f1.interval
        for rows in random.integers(len(true), size=(300, 80))
    ]
    assert 0.91 <= np.mean([low <= whole <= high for low, high in intervals]) <= 0.99


def test_a_perfect_small_sample_is_still_uncertain():
    assert scored(TEXT, [0, 1, 2] * 3, [0, 1, 2] * 3).f1.interval[0] < 0.9


def test_intervals_cover_the_truth_when_whole_documents_are_right_or_wrong():
    random, covered = np.random.default_rng(0), {"by row": 0, "by document": 0}
    candidates = [Candidate(str(row), str(row), doc_id=str(row // 25)) for row in range(300)]
    truth = Holdout(np.arange(300), np.ones(300, int))
    for _ in range(200):  # Each document has its own accuracy; their mean is 0.7.
        said = (random.random(300) < random.beta(1.4, 0.6, 12).repeat(25)).astype(int)
        predicted = Predictions(said, np.eye(3)[said])
        for way, known in ("by row", ()), ("by document", candidates):
            low, high = measure(RELATION, predicted, truth, known).recall.interval
            covered[way] += low <= 0.7 <= high
    assert covered["by row"] < 120 and 180 <= covered["by document"] < 200
