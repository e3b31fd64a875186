import pytest
from support.cli import exported, invoke, refusal
from support.reviewing import answer, queues_after_run
from support.tasks import FORWARD, read_jsonl, relation_rows, relation_task, write_csv, write_jsonl

import bootstrap

ROWS, TRUTH = relation_rows()
QUEUES = ("improve", "audit", "audit-facts")


@pytest.fixture
def reviewed(tmp_path):
    rows = [
        row | {"text": "=" + row["text"][1:] + ' "é",\n', "doc_id": f"00{at // 3}"}
        for at, row in enumerate(ROWS)
    ]
    write_jsonl(relation_task(tmp_path) / "corpus.jsonl", rows)
    queues = queues_after_run(tmp_path)
    for queue in QUEUES:
        answer(queues, queue, TRUTH, 8)
    return queues


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", "xlsx"])
def test_another_store_goes_on_where_the_first_stopped(suffix, reviewed, tmp_path):
    file, db = tmp_path / f"labels.{suffix}", tmp_path / "other.db"
    first = queues_after_run(tmp_path)
    expected = [first.standing(queue, 5) for queue in QUEUES]
    assert "Wrote 24 labels" in invoke("review", tmp_path, "--export", file).stdout
    assert "24 added" in invoke("review", tmp_path, "--import", file, "--db", db).stdout
    assert "0 added, 0 changed, 24 unchanged" in invoke("review", tmp_path, "--import", file).stdout
    other = queues_after_run(tmp_path, db)
    assert [other.standing(queue, 5).model_copy(update={"run": 2}) for queue in QUEUES] == expected


def test_ids_and_labels_as_typed_in_a_spreadsheet_are_enough(tmp_path):
    invoke("run", relation_task(tmp_path))
    (file := tmp_path / "typed.csv").write_text("ID;Label\r\nr0; Causes(E1, E2) \r\nr2;None\r\nr3;\r\n")
    assert "2 added, 0 changed, 0 unchanged, 1 blank" in invoke("review", tmp_path, "--import", file).stdout
    assert bootstrap.review(tmp_path).import_labels([{"id": "r2", "label": FORWARD}]).changed == 1
    invoke("run", tmp_path)
    assert {row["id"]: row["label"] for row in exported(tmp_path) if row["source"] == "gold"} == {
        "r0": FORWARD,
        "r2": FORWARD,
    }


def test_a_bad_line_is_named_and_nothing_is_stored(reviewed, tmp_path):
    invoke("review", tmp_path, "--export", saved := tmp_path / "saved.jsonl")
    audited = next(row["id"] for row in read_jsonl(saved) if row["queue"] == "audit")
    fresh = reviewed.standing("improve").questions[0].id
    for line, message in {
        (audited, "none", ""): "the queue audit has this row's text or document",
        ("r1", "none", "audit"): "needs the weight",
        ("r1", "nonne", ""): "Did you mean 'none'",
        ("gone", "none", ""): "no candidate 'gone'",
        (fresh, FORWARD, ""): "an earlier line",
    }.items():
        file = write_csv(tmp_path / "bad.csv", ["id", "label", "queue"], [[fresh, "none", ""], line])
        said = refusal("review", tmp_path, "--import", file)
        assert "bad.csv, line 3" in said and message in said
    assert len(bootstrap.review(tmp_path).labels()) == 24
    assert "one of the inputs" in refusal("review", tmp_path, "--export", tmp_path / "seeds.csv")
