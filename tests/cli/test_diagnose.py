import random

import pytest
from support.cli import invoke
from support.reported import as_json
from support.tasks import pair_row, relation_rows, relation_task, seed_pairs, text_task, write_csv, write_task

import bootstrap

ROWS, TRUTH = relation_rows()
RELATION = {"name": "causes", "kind": "relation", "labels": ["causes"]}


def causes(folder, *settings):
    invoke("run", folder, *(word for setting in settings for word in ("--set", setting)))
    return [found["cause"] for found in as_json("diagnose", folder)["diagnoses"]]


@pytest.mark.parametrize("make", [relation_task, text_task])
def test_a_healthy_run_has_no_diagnosis(make, tmp_path):
    assert causes(make(tmp_path, gold=120)) == []
    assert "No fault found" in invoke("diagnose", tmp_path).stdout


def test_one_seed_is_too_little_positive_evidence(tmp_path):
    assert "positive_evidence" in causes(write_task(tmp_path, RELATION, ROWS, seed_pairs(ROWS, TRUTH, 1)))


def test_texts_that_say_nothing_of_their_label_lack_features(tmp_path):
    rows = [{"id": str(row), "text": f"ticket number{row}"} for row in range(300)]
    gold = {str(row): ["ham", "spam"][row % 2] for row in range(160)}
    settings = {"name": "blank", "kind": "text", "labels": ["ham", "spam"]}
    assert "features" in causes(write_task(tmp_path, settings, rows, gold=gold))


def test_look_alikes_that_only_the_holdout_denies_are_a_lack_of_negative_evidence(tmp_path):
    seeds = seed_pairs(ROWS, TRUTH)
    gold = {row["id"]: "none" for row in ROWS[100:]}
    folder = write_task(tmp_path, RELATION, ROWS, seeds, gold)
    assert "negative_evidence" in causes(folder, "gold.holdout_fraction=1")


def test_a_loop_cut_short_did_not_converge(tmp_path):
    assert "convergence" in causes(relation_task(tmp_path), "loop.iterations=1", "loop.tolerance=0")


def test_seeds_that_each_pull_their_own_way_end_in_a_local_optimum(tmp_path):
    draw = random.Random(1).randrange
    rows = [pair_row(f"r{at}", f"a{at}", f"w{draw(30)} w{draw(30)}", f"b{at}") for at in range(400)]
    seeds = [[f"a{at}", f"b{at}", "causes"] for at in range(4)]
    assert "local_optimum" in causes(write_task(tmp_path, RELATION, rows, seeds))


def test_a_function_that_spreads_a_class_as_rows_are_accepted_is_drift(tmp_path):
    @bootstrap.adaptive_function
    def spreads(accepted):
        return lambda x: "spam" if accepted and not {"lunch", "meeting"} & set(x.text.split()) else None

    task, settings = text_task(tmp_path, gold=200), {"gold.holdout_fraction": 1}
    run = bootstrap.run(task, functions=[spreads], settings=settings, quiet=True)
    assert [found.cause for found in run.diagnose().diagnoses] == ["drift"]


def test_bias_and_variance_split_with_a_labelled_corpus_and_store_nothing(tmp_path):
    invoke("run", relation_task(tmp_path, gold=60), "--set", "loop.iterations=1")
    asked = "diagnose", tmp_path, "--bias-variance", "--resamples", 2
    assert "total alone" in invoke(*asked).stdout
    labels = write_csv(
        tmp_path / "truth.csv", ["id", "label"], [item for item in TRUTH.items() if item[1] != "none"]
    )
    found = as_json(*asked, "--labels", labels, "--unlisted", "none")["bias_variance"]
    total, learning = found["total"], found["learning"]
    assert total["variance"] > 0 and total["bias"] + total["variance"] == pytest.approx(total["error"])
    assert learning["error"] < 0.05 and found["inference"]["error"] == pytest.approx(
        total["error"] - learning["error"]
    )
    invoke("report", tmp_path, "--run", 2, status=2)


def test_bias_and_variance_need_test_labels(tmp_path):
    invoke("run", text_task(tmp_path))
    assert "--labels" in invoke("diagnose", tmp_path, "--bias-variance", status=2).stderr
