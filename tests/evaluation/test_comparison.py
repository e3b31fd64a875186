import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.results import SPAM, run_result, two_way

from bootstrap.core.task_file import with_settings
from bootstrap.evaluation.bias_variance import bias_variance, decompose
from bootstrap.evaluation.comparison import compare
from bootstrap.reports.markdown import render_markdown
from bootstrap.reports.quality.comparison import describe_comparison

TRUE = dict(enumerate([0, 1] * 50))


def right_on(count, task=SPAM, holdout=TRUE, **more):
    said = [label if row < count else 1 - label for row, label in TRUE.items()]
    return run_result(task, two_way(np.where(said, 0.9, 0.1)), holdout=holdout, **more)


def test_pairing_finds_a_gain_that_separate_intervals_hide():
    before, after = right_on(60), right_on(70, run=2)
    assert before.last.final.accuracy.interval[1] > after.last.final.accuracy.interval[0]
    found = compare([before, after], [{}, {}])
    (contrast,) = found.contrasts
    # Ten rows of a hundred changed, all for the better: about 0.1 +- 2 * 0.03.
    assert contrast.differences.accuracy.value == pytest.approx(0.1)
    assert contrast.differences.accuracy.interval == pytest.approx((0.04, 0.16), abs=0.015)
    assert contrast.same_holdout and sum(change.rows for change in contrast.label_changes) == 10
    assert "better +0.100" in render_markdown(describe_comparison(found))


def test_it_lists_what_differs_and_says_when_the_holdouts_do():
    holdout = {row: 1 - label if row < 5 else label for row, label in TRUE.items() if row < 40}
    other = right_on(
        60, with_settings(SPAM, {"loop.threshold": 0.9}), holdout, votes={"new": [1] * 100}, run=2
    )
    found = compare([right_on(60), other], [{"a": "1", "b": "1"}, {"a": "1", "b": "2"}])
    differences = [(row.name, row.values) for row in (*found.settings, *found.inputs, *found.functions)]
    assert differences == [("loop.threshold", (0.8, 0.9)), ("b", ("1", "2")), ("new", (None, 100))]
    assert (found.contrasts[0].paired_rows, found.contrasts[0].differences.f1.interval) == (35, (0, 0))
    assert "The holdouts differ" in render_markdown(describe_comparison(found))


@given(st.integers(1, 6), st.integers(1, 20), st.integers(2, 4), st.integers(0, 1000))
def test_bias_plus_variance_is_the_error(fits, rows, classes, seed):
    random = np.random.default_rng(seed)
    total, learning = random.dirichlet(np.ones(classes), (2, fits, rows))
    found = bias_variance(total, learning, random.integers(classes, size=rows))
    for parts in found.total, found.learning, found.inference:
        assert parts.bias + parts.variance == pytest.approx(parts.error)
    assert found.learning.error + found.inference.error == pytest.approx(found.total.error)


def test_bias_and_variance_of_two_fits():
    found = decompose(np.array([two_way([0.9]), two_way([0.5])]), np.array([1]))
    assert (found.bias, found.variance) == pytest.approx((0.3**2, 0.2**2))
