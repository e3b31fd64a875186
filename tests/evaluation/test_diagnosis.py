import numpy as np
import pytest
from support.results import CAUSES, SPAM, forward, run_result, two_way

from bootstrap.core.task_file import with_settings
from bootstrap.evaluation.diagnosis import diagnose

TRUE = [1] * 60 + [0] * 240
STEADY = {"seed_recall": 0.8, "positive_share": 0.2, "disagreement": 0.1}
HEALTHY = {
    "probabilities": forward([0.9 if true else 0.05 for true in TRUE]),
    "seeds": dict.fromkeys(range(10), 1),
    "holdout": {row: TRUE[row] for row in range(30, 130)},
    "steps": [STEADY, STEADY],
}
FAULTS = [
    ("features", {"probabilities": forward([0.55 if true else 0.05 for true in TRUE])}),
    ("positive_evidence", {"seeds": {0: 1, 1: 1}}),
    ("positive_evidence", {"steps": [STEADY | {"seed_recall": 0.2}]}),
    ("positive_evidence", {"stop": "no_signal"}),
    ("negative_evidence", {"probabilities": forward([0.9] * 120 + [0.05] * 180)}),
    ("negative_evidence", {"holdout": {}, "steps": [{"positive_share": 0.8}]}),
    ("convergence", {"stop": "limit", "steps": [STEADY, STEADY | {"change": 0.3}]}),
    ("local_optimum", {"steps": [STEADY | {"disagreement": 0.9}]}),
    ("drift", {"steps": [STEADY, STEADY | {"positive_share": 0.45, "seed_recall": 0.7}]}),
    ("drift", {"steps": [STEADY, STEADY | {"probabilities": forward([0.9] * 40 + [0.05] * 260)}]}),
]


@pytest.mark.parametrize(("cause", "fault"), FAULTS)
def test_each_fault_is_named_alone(cause, fault):
    assert [found.cause for found in diagnose(run_result(CAUSES, **HEALTHY | fault))] == [cause]


@pytest.mark.parametrize(
    "harmless", [{}, {"holdout": {}}, {"stop": "limit", "steps": [{"change": None}]}, {"stop": "harm"}]
)
def test_a_healthy_run_has_no_diagnosis(harmless):
    assert diagnose(run_result(CAUSES, **HEALTHY | harmless)) == []


def test_one_seed_in_five_that_crosses_the_cutoff_is_no_drift():
    steps = [STEADY | {"held_back": 5, "seed_recall": recall} for recall in (0.8, 0.6)]
    assert diagnose(run_result(CAUSES, **HEALTHY | {"steps": steps})) == []


def test_several_relations_may_label_more_rows_positive_than_they_recall_seeds():
    task = with_settings(CAUSES, {"labels": ["a", "b", "c"], "symmetric": ["a", "b", "c"]})
    seeds, steps = {row: 1 + row % 3 for row in range(18)}, [{"seed_recall": 0.7, "positive_share": 0.75}]
    assert diagnose(run_result(task, np.eye(4)[np.arange(100) % 4], seeds=seeds, steps=steps)) == []


def test_a_text_class_that_nothing_votes_for_is_named():
    (found,) = diagnose(run_result(SPAM, two_way([0.9] * 30), votes={"f": [1] * 10 + [-1] * 20}))
    assert found.cause == "positive_evidence" and "ham (0)" in found.evidence and "spam" not in found.evidence
