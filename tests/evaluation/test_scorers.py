import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_curve
from support.results import CAUSES, forward, run_result

from bootstrap.evaluation.scorers import Fact, aggregate_on_holdout, aggregate_on_knowledge, sentential


@given(st.lists(st.tuples(st.integers(1, 10), st.booleans()), min_size=1))
def test_the_sentential_curve_agrees_with_scikit_learn(rows):
    scores, true = [score / 10 for score, _ in rows] + [0.5], [int(holds) for _, holds in rows] + [1]
    curve = sentential(run_result(CAUSES, forward(scores), holdout=dict(enumerate(true)))).curve
    precision, recall, levels = precision_recall_curve(true, scores)
    expected = dict(zip(levels, zip(precision, recall, strict=True), strict=False))
    assert all((p.precision, p.recall) == pytest.approx(expected[p.probability]) for p in curve)
    assert curve[-1].recall == 1


def test_lost_recall_is_split_by_cause():
    run = run_result(
        CAUSES, forward([0.9, 0.8, 0.7, 0.3, 0.1]), holdout=dict(enumerate([1, 2, 0, 1, 0])), missed=1
    )
    found = sentential(run)
    assert dict(found.lost) == {"found": 1, "below_cutoff": 1, "wrong_class": 1, "no_candidate": 1}
    best = found.at_highest_recall
    assert (best.probability, best.precision.value, best.recall.value) == (0.3, 0.5, 0.5)
    assert (found.at_cutoff.precision, found.at_cutoff.recall) == (
        run.last.final.precision,
        run.last.final.recall,
    )


def test_a_fact_is_right_if_any_mention_of_its_pair_states_it():
    pairs = [("Rain", "mud"), ("mud", "rain"), ("fog", "art"), ("sun", "heat"), ("sun", "heat"), ("x", "y")]
    run = run_result(
        CAUSES,
        forward([0.9, 0.1, 0.9, 0.9, 0.9, 0.9]),
        pairs=pairs,
        holdout={0: 0, 1: 2, 2: 0, 3: 1},
        seeds={4: 1},
    )
    # Rain-mud is right through its second mention, fog-art is wrong, sun-heat is a seed, x-y has no label.
    point = aggregate_on_holdout(run).at_cutoff
    assert (point.precision.hits, point.precision.count, point.recall.hits, point.recall.count) == (
        1,
        2,
        1,
        1,
    )


def test_a_knowledge_base_judges_only_pairs_withheld_from_the_seeds():
    pairs = [("rain", "mud"), ("sun", "heat"), ("fog", "art"), ("ice", "falls"), ("smoke", "fire")]
    run = run_result(CAUSES, forward([0.9, 0.9, 0.9, 0.2, 0.9]), pairs=pairs, seeds={1: 1})
    known = [
        Fact(*pair, 1)
        for pair in [
            ("rain", "mud"),
            ("sun", "heat"),
            ("ice", "falls"),
            ("fire", "smoke"),
            ("war", "want"),
            ("wind", "waves"),
        ]
    ]
    found = aggregate_on_knowledge(run, known, seeded=[("wind", "waves")])
    assert dict(found.lost) == {"found": 1, "below_cutoff": 1, "wrong_class": 1, "no_candidate": 1}
    assert (found.at_cutoff.precision.hits, found.at_cutoff.precision.count) == (1, 3)


def test_several_sentences_raise_a_facts_rank_but_do_not_carry_it_over_the_cut_off():
    run = run_result(
        CAUSES, forward([0.4, 0.4, 0.45]), pairs=[("rain", "mud"), ("rain", "mud"), ("fog", "art")]
    )
    found = aggregate_on_knowledge(run, [Fact("rain", "mud", 1)])
    assert (found.curve[0].probability, found.curve[0].precision) == (pytest.approx(1 - 0.6 * 0.68), 1)
    assert (found.at_cutoff.precision.count, found.lost.below_cutoff) == (0, 1)


def test_a_long_curve_is_thinned_and_keeps_its_end():
    scores = np.linspace(0.01, 1, 3000)
    curve = sentential(run_result(CAUSES, forward(scores), holdout=dict.fromkeys(range(3000), 1))).curve
    assert len(curve) <= 200 and (curve[-1].probability, curve[-1].recall) == (0.01, 1)
