import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.results import CAUSES, SPAM, forward, run_result, two_way

from bootstrap.core.errors import InputError
from bootstrap.evaluation.metrics import pooled
from bootstrap.evaluation.report import Report, build_report
from bootstrap.reports.markdown import render_markdown
from bootstrap.reports.quality.run import describe_report


def shown(run):
    return render_markdown(describe_report(build_report(run)))


def test_rows_without_votes_are_predictions_too():
    run = run_result(
        CAUSES,
        forward([0.9] * 6 + [0.1] * 4),
        holdout=dict.fromkeys(range(10), 1),
        votes={"f": [1] * 6 + [-1] * 4},
    )
    for metrics in run.last.majority, run.last.label_model, run.last.final:
        assert (
            metrics.accuracy.value,
            metrics.accuracy.count,
            metrics.recall.count,
            metrics.brier.count,
        ) == (0.6, 10, 10, 10)
    assert sum(row.count for row in build_report(run).profile.predicted) == 10


def test_only_rows_with_gold_are_scored_and_their_number_is_shown():
    run = run_result(SPAM, two_way([0.9] * 20), holdout={3: 1, 7: 0, 11: 1})
    assert (run.last.final.accuracy.hits, run.last.final.accuracy.count) == (2, 3)
    assert "on 3 holdout rows" in shown(run)


def test_a_function_has_precision_and_recall_with_counts():
    labels = [1] * 40 + [0] * 60
    said = [1] * 8 + [-1] * 32 + [1] * 2 + [-1] * 58
    run = run_result(CAUSES, forward([0.5] * 100), holdout=dict(enumerate(labels)), votes={"f": said})
    (row,) = run.last.functions
    assert (row.precision.value, row.recall.value) == (0.8, 0.2)
    assert "0.80 (.49-.94, 8/10) | 0.20 (.10-.35, 8/40)" in shown(run)


def test_a_function_that_votes_only_negative_has_a_precision():
    run = run_result(
        CAUSES, forward([0.5] * 10), holdout=dict(enumerate([0] * 9 + [1])), votes={"f": [0] * 10}
    )
    assert (run.last.functions[0].precision.value, run.last.functions[0].positives) == (0.9, 0)


def test_overall_precision_counts_votes_not_functions():
    votes = {"busy": [1] * 99 + [-1], "wrong": [-1] * 99 + [0], "silent": [-1] * 100}
    run = run_result(SPAM, two_way([0.9] * 100), holdout=dict.fromkeys(range(100), 1), votes=votes)
    assert [f.precision.value for f in run.last.functions] == [1, 0, None]
    assert pooled(f.precision for f in run.last.functions).value == 0.99
    assert "99 of 100 votes on the holdout are right (0.99)" in shown(run)


@pytest.mark.parametrize(("label_model", "said"), [([0.9, 0.9], True), ([0.1, 0.9], False)])
def test_the_report_says_when_majority_vote_beats_the_label_model(label_model, said):
    text = shown(
        run_result(
            SPAM,
            two_way([0.1, 0.9]),
            holdout={0: 0, 1: 1},
            votes={"f": [0, 1]},
            label_probabilities=two_way(label_model),
        )
    )
    assert "| Majority vote |" in text and "| Label model |" in text
    assert ("Majority vote beats the label model" in text) == said


def test_a_vote_without_direction_counts_for_the_relation_in_majority_vote():
    votes = {"open": [3, 3], "backward": [2, -1], "against": [0, -1]}
    assert (
        run_result(
            CAUSES, forward([0.5, 0.5]), holdout={0: 2, 1: 1}, votes=votes
        ).last.majority.accuracy.value
        == 1
    )


def test_one_falls_in_the_tenth_bucket_and_three_tenths_in_the_fourth():
    spam = (
        build_report(run_result(SPAM, two_way([1.0, 0.3, 0.3]), holdout={0: 1, 1: 0})).calibration[1].buckets
    )
    assert [(b.num_predictions, b.num_true, b.num_false) for b in (spam[9], spam[3])] == [
        (1, 1, 0),
        (2, 0, 1),
    ]


@given(
    st.lists(
        st.tuples(st.floats(0, 1), st.sampled_from(["gold", "seed", "holdout", "plain"]), st.integers(0, 2)),
        min_size=1,
    )
)
def test_bucket_counts_add_up(rows):
    sides = {
        side: {at: row[2] for at, row in enumerate(rows) if row[1] == side}
        for side in ("gold", "seed", "holdout", "plain")
    }
    run = run_result(
        CAUSES,
        forward([row[0] for row in rows]),
        gold=sides["gold"],
        seeds=sides["seed"],
        holdout=sides["holdout"],
    )
    report = build_report(run)
    for label, table in enumerate(report.calibration):
        assert sum(b.num_predictions for b in table.buckets) == len(sides["holdout"]) + len(sides["plain"])
        assert sum(b.num_true + b.num_false for b in table.buckets) == len(sides["holdout"])
        assert sum(b.num_true for b in table.buckets) == [*sides["holdout"].values()].count(label)
    assert Report.model_validate_json(report.model_dump_json()) == report


def test_holdout_rows_that_match_a_seed_are_shown_apart():
    report = build_report(
        run_result(
            CAUSES, forward([0.9, 0.9, 0.1, 0.9]), holdout=dict.fromkeys(range(4), 1), seeds={0: 1, 1: 1}
        )
    )
    assert (
        report.last.recall,
        report.seed_matches.recall.value,
        report.without_seed_matches.recall.value,
    ) == (0.75, 1, 0.5)


def test_a_small_holdout_is_called_rough_and_joined_by_cross_validation():
    labels = dict(enumerate([1, 0, 0, 0] * 10))
    run = run_result(
        CAUSES,
        forward([0.9] * 40),
        holdout={r: labels[r] for r in range(20)},
        gold={r: labels[r] for r in range(20, 40)},
    )
    report = build_report(run)
    # 15 more positives, at one in four.
    assert (report.holdout.positives, report.holdout.labels_needed) == (5, 60)
    assert (report.cross_validated.precision.value, report.cross_validated.precision.count) == (0.25, 20)
    assert "rough" in shown(run) and "Cross-validated" in shown(run)


def test_twenty_positives_are_not_rough():
    report = build_report(
        run_result(CAUSES, forward([0.9] * 21), holdout=dict.fromkeys(range(20), 1), gold={20: 1})
    )
    assert (report.holdout.rough, report.cross_validated) == (False, None)


def test_without_labels_nothing_is_passed_off_as_measured():
    run = run_result(CAUSES, forward([0.9, 0.1]), seeds={0: 1}, steps=[{"seed_recall": 0.8}])
    assert [run.last.model_dump()[name] for name in ("accuracy", "precision", "recall", "f1", "ece")] == [
        None
    ] * 5
    assert "need labels" in shown(run) and "estimated on held-back seeds" in shown(run)


def test_profiles_count_each_relation_and_none():
    profile = build_report(
        run_result(CAUSES, forward([0.1] * 6), gold={0: 0, 1: 2}, seeds={2: 1, 3: 1}, holdout={4: 0})
    ).profile
    assert [(r.label, r.count, r.share) for r in profile.training] == [("none", 1, 0.25), ("causes", 3, 0.75)]
    assert [r.count for r in profile.holdout] == [1, 0]


def test_slices_score_each_value_of_a_column():
    columns = [{"Source": "web"}, {"Source": "web"}, {"Source": "fax"}, {}]
    run = run_result(SPAM, two_way([0.9] * 4), holdout={0: 1, 1: 0, 2: 1}, columns=columns)
    found = [(s.value, s.rows, s.metrics.accuracy.value) for s in build_report(run, ["source"]).slices]
    assert found == [("web", 2, 0.5), ("fax", 1, 1), ("(empty)", 1, None)]
    with pytest.raises(InputError, match="Did you mean 'Source'"):
        build_report(run, ["Sourc"])


def test_rare_values_share_one_slice():
    run = run_result(
        SPAM, two_way(np.ones(50)), holdout=dict.fromkeys(range(50), 1), columns=[{"n": n} for n in range(50)]
    )
    slices = build_report(run, ["n"]).slices
    assert (slices[-1].value, sum(s.metrics.accuracy.count for s in slices)) == ("(20 others)", 50)
