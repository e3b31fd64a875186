import random

import pandas as pd
import pytest
from support.cli import invoke, refusal, start
from support.reported import as_json
from support.tasks import relation_rows, text_rows, text_task, write_csv, write_jsonl

import bootstrap

ROWS, TRUTH = text_rows(120, seed=1)
DRIFT = "--gate", "batch.drift<=0.05"


@pytest.fixture
def task(tmp_path):
    rules = [{"name": "cash", "label": "spam", "keywords": ["cash", "bonus"]}]
    folder = text_task(tmp_path / "task", gold=80, rules=rules)
    invoke("run", folder)
    return folder


def labelled(path, wrong=0):
    other = {"ham": "spam", "spam": "ham"}
    rows = [
        row | {"label": other[TRUTH[row["id"]]] if at < wrong else TRUTH[row["id"]]}
        for at, row in enumerate(ROWS)
    ]
    return write_jsonl(path, rows)


def test_another_corpus_trips_a_drift_gate_and_a_new_sample_does_not(task, tmp_path):
    invoke("report", task, "--on", write_jsonl(tmp_path / "same.jsonl", ROWS), *DRIFT)
    other = [{"text": row["text"]} for row in relation_rows(120)[0]]
    report = as_json("report", task, "--on", write_jsonl(tmp_path / "other.jsonl", other), *DRIFT, status=1)
    (cash,) = [shift for shift in report["batch"]["shifts"] if shift["name"] == "cash"]
    assert cash["batch"] == 0 < cash["run"]
    assert [(point["source"], point["passed"]) for point in report["trend"]] == [
        ("same.jsonl", True),
        ("other.jsonl", False),
    ]


def test_a_drop_is_measured_from_the_last_labelled_report(task, tmp_path):
    gate = "--gate", "batch.accuracy.drop_since_last<=0.1"
    first = as_json("report", task, "--on", labelled(tmp_path / "one.jsonl"), *gate)
    assert (first["gates"][0]["passed"], first["batch"]["labelled"]) == (None, 120)
    between = invoke("report", task, "--on", write_jsonl(tmp_path / "two.jsonl", ROWS), *gate, *DRIFT)
    assert "not judged: the batch has" in between.stdout
    last = as_json("report", task, "--on", labelled(tmp_path / "three.jsonl", wrong=60), *gate, status=1)
    assert last["gates"][0]["value"] == pytest.approx(0.5, abs=0.05)
    assert "Since the report before" in invoke("report", task).stdout


def test_an_empty_batch_or_one_that_no_gate_can_judge_is_an_error_and_is_not_stored(task, tmp_path):
    batch = write_jsonl(tmp_path / "batch.jsonl", ROWS)
    assert (
        "No gate could be judged"
        in invoke("report", task, "--on", batch, "--gate", "batch.f1>=0.5", status=2).stderr
    )
    for empty in write_jsonl(tmp_path / "empty.jsonl", []), write_csv(tmp_path / "empty.csv", ["text"], []):
        assert "batch is empty" in invoke("report", task, "--on", empty, status=2).stderr
    assert as_json("report", task)["trend"] == []


def test_the_models_own_predictions_are_not_taken_for_labels(task, tmp_path):
    invoke("predict", task, write_jsonl(tmp_path / "new.jsonl", ROWS), "--out", tmp_path / "said.jsonl")
    batch = as_json("report", task, "--on", tmp_path / "said.jsonl")["batch"]
    assert batch["metrics"] is None and "not taken as labels" in batch["notes"][0]


def test_labels_come_from_a_file_a_named_column_or_a_frame(task, tmp_path):
    some = dict(random.Random(0).sample(sorted(TRUTH.items()), 30))
    gold = write_csv(tmp_path / "gold.csv", ["id", "label"], some.items())
    by_file = as_json("report", task, "--on", write_jsonl(tmp_path / "new.jsonl", ROWS), "--labels", gold)
    frame = pd.DataFrame([row | {"Verdict": some.get(row["id"])} for row in ROWS])
    batch = bootstrap.report(task, on=frame, label_column="verdict").batch
    assert (batch.rows, batch.labelled) == (120, 30)
    assert batch.metrics.model_dump(mode="json") == by_file["batch"]["metrics"]


def test_the_tasks_gates_apply_and_those_on_batches_wait_for_one(tmp_path):
    folder = text_task(tmp_path, gold=80, report={"gates": ["batch.f1>=0.9", "f1.drop_since_last<=0"]})
    invoke("run", folder)
    assert [[gate["passed"] for gate in as_json("report", folder)["gates"]] for _ in range(2)] == [
        [None],
        [True],
    ]
    invoke("report", folder, "--on", labelled(tmp_path / "poor.jsonl", wrong=60), status=1)


def test_a_batch_that_dropped_fails_again_on_a_retry(task, tmp_path):
    gate = "--gate", "batch.accuracy.drop_since_last<=0.1"
    invoke("report", task, "--on", labelled(tmp_path / "new.jsonl"), *gate)
    invoke("report", task, "--on", labelled(tmp_path / "new.jsonl", wrong=60), *gate, status=1)
    assert "very same rows" in invoke("report", task, "--on", tmp_path / "new.jsonl", *gate, status=1).stdout


def test_a_renamed_label_column_does_not_switch_a_gate_off_in_silence(task, tmp_path):
    batch = write_jsonl(tmp_path / "new.jsonl", [row | {"class": TRUTH[row["id"]]} for row in ROWS])
    result = invoke("report", task, "--on", batch, "--gate", "batch.f1>=0.5", *DRIFT)
    assert "Not judged: batch.f1>=0.5" in result.stderr and "--label-column: class" in result.stdout
    assert "no column 'label'" in refusal("report", task, "--on", batch, "--label-column", "label")


def test_a_batch_with_few_labels_is_called_rough(task, tmp_path):
    few = write_jsonl(tmp_path / "few.jsonl", [row | {"label": TRUTH[row["id"]]} for row in ROWS[:20]])
    assert "figures are rough" in invoke("report", task, "--on", few).stdout
    assert "figures are rough" not in invoke("report", task, "--on", labelled(tmp_path / "all.jsonl")).stdout


def test_a_new_file_that_is_laid_out_otherwise_is_read_with_set(task, tmp_path):
    new = write_csv(tmp_path / "new.csv", ["body"], [[row["text"]] for row in ROWS])
    for command in ("report", task, "--on", new), ("predict", task, new, "--out", tmp_path / "out.csv"):
        assert "--set corpus.text_column=VALUE" in refusal(*command)
        assert "120 " in invoke(*command, "--set", "corpus.text_column=body").stdout
        assert "keeps its settings" in refusal(*command, "--set", "features.layers=2")
    assert "--on: there is no file" in refusal("report", task, "--on", tmp_path / "absent.csv")


def test_a_reader_that_stops_early_is_not_a_failed_gate(task):
    with start("report", task) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 141)
