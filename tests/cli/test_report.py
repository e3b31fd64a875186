import json
import sqlite3
from collections import Counter
from contextlib import closing

import pytest
from matplotlib.image import imread
from sklearn.metrics import f1_score
from support.cli import invoke
from support.reported import as_json
from support.tasks import (
    BACKWARD,
    FORWARD,
    read_jsonl,
    relation_rows,
    relation_task,
    seed_pairs,
    text_task,
    write_csv,
)

import bootstrap

ROWS, TRUTH = relation_rows()


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    folder = relation_task(tmp_path_factory.mktemp("labelled"), gold=160)
    invoke("run", folder)
    return folder


@pytest.fixture(scope="module")
def unlabelled(tmp_path_factory):
    folder = text_task(tmp_path_factory.mktemp("unlabelled"))
    invoke("run", folder)
    return folder


def test_the_figures_and_buckets_can_be_worked_out_from_the_export(task, tmp_path):
    invoke("export", task, "--out", tmp_path / "labels.jsonl")
    held = [row for row in read_jsonl(tmp_path / "labels.jsonl") if row["split"] == "holdout"]
    report = as_json("report", task, "--out", tmp_path)
    true, said = [TRUTH[row["id"]] for row in held], [row["label"] for row in held]
    assert report["stop_reason"] and report["iterations"][0]["iteration"] == 0
    assert report["iterations"][-1]["f1"] == pytest.approx(
        f1_score(true, said, labels=[FORWARD, BACKWARD], average="micro")
    )
    assert json.loads((tmp_path / "report.json").read_text()) == report

    lines = [
        line.split("\t") for line in (tmp_path / "calibration" / f"{FORWARD}.tsv").read_text().splitlines()
    ]
    tally = Counter(
        (min(int(row["probabilities"][FORWARD] * 10), 9), TRUTH[row["id"]] == FORWARD) for row in held
    )
    expected = [[at / 10, (at + 1) / 10, tally[at, True], tally[at, False]] for at in range(10)]
    assert [[float(line[at]) for at in (0, 1, 3, 4)] for line in lines] == expected
    height, width, _ = imread(tmp_path / "calibration" / f"{FORWARD}.png").shape
    assert width > 3 * height


def test_without_a_holdout_the_metrics_are_null_and_the_picture_has_one_panel(unlabelled, tmp_path):
    last = as_json("report", unlabelled, "--out", tmp_path)["iterations"][-1]
    assert [last[name] for name in ("accuracy", "precision", "recall", "f1", "ece")] == [None] * 5
    height, width, _ = imread(tmp_path / "calibration" / "spam.png").shape
    assert width < 1.5 * height
    assert "need labels" in invoke("report", unlabelled).stdout


def test_gates_set_the_exit_status(task, unlabelled):
    invoke("report", task, "--gate", "f1>=0.1")
    assert (
        "Failed: accuracy>1"
        in invoke("report", task, "--gate", "f1>=0.1", "--gate", "accuracy>1", status=1).stderr
    )
    assert "no holdout labels" in invoke("report", unlabelled, "--gate", "f1>=0", status=2).stderr


def test_weights_come_largest_first_and_match_the_view(task):
    weights = as_json("report", task)["weights"]
    sizes = [abs(row["weight"]) for row in weights]
    assert sizes == sorted(sizes, reverse=True)
    assert {row["description"].split(":")[0] for row in weights if row["isfixed"]} == {"gold", "seeds"}
    with closing(sqlite3.connect(task / ".bootstrap" / "store.db")) as store:
        view = dict(store.execute("SELECT id, weight FROM weights"))
    assert all(view[row["id"]] == row["weight"] for row in weights)


def test_a_knowledge_base_scores_the_withheld_facts(tmp_path):
    folder, facts = relation_task(tmp_path), seed_pairs(ROWS, TRUTH, 1000)
    invoke("run", folder)
    known = write_csv(tmp_path / "known.csv", ["head", "tail", "label"], [*facts, ["Ice", "falls", "causes"]])
    (scorer,) = as_json("report", folder, "--knowledge-base", known)["scorers"]
    assert (scorer["at_cutoff"]["recall"]["count"], scorer["lost"]["no_candidate"]) == (
        len(facts) - 10 + 1,
        1,
    )
    assert "lower bound" in invoke("report", folder, "--knowledge-base", known).stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--slice", "author"], "no column 'author'"),
        (["--knowledge-base", "gone.csv"], "gone.csv"),
        (["--labels", "x.csv"], "--on"),
        (["--run", 99], "no run 99"),
    ],
)
def test_bad_options_are_named(task, options, message):
    assert message in invoke("report", task, *options, status=2).stderr


def test_python_gets_the_same_report(task):
    report = bootstrap.report(task, gates="f1>=0.1")
    assert report.passed and report.values.model_dump(mode="json") == as_json(
        "report", task, "--gate", "f1>=0.1"
    )
    assert report.to_markdown() == invoke("report", task, "--gate", "f1>=0.1", "--markdown").stdout
