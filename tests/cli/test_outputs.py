"""`predict` and `export`."""

import csv
import shutil

import pytest
from support.cli import exported, invoke, listed, refusal
from support.stores import sql
from support.tasks import (
    BACKWARD,
    FORWARD,
    pair_row,
    read_jsonl,
    relation_rows,
    relation_task,
    seed_pairs,
    text_task,
    write_jsonl,
)

NEW = [
    pair_row("z", "delays", "resulted from", "storm"),
    pair_row("a", "book", "lay beside a", "lamp") | {"doc_id": "d1"},
    pair_row("m", "virus", "led to", "fever"),
]
PLUGIN = """
import bootstrap
led = bootstrap.regex("led", "led to", "causes(e1,e2)")
"""


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    folder = relation_task(tmp_path_factory.mktemp("outputs"), gold=80, plugins=["rules.py"])
    (folder / "rules.py").write_text(PLUGIN)
    invoke("run", folder)
    return folder


def predicted(task, folder, *options, rows=NEW):
    invoke("predict", task, write_jsonl(folder / "new.jsonl", rows), "--out", folder / "out.jsonl", *options)
    return read_jsonl(folder / "out.jsonl")


def test_predictions_keep_the_file_s_order_and_name_the_head(task, tmp_path):
    first, second, third = rows = predicted(task, tmp_path)
    assert [(row["id"], row["label"]) for row in rows] == [("z", BACKWARD), ("a", "none"), ("m", FORWARD)]
    assert (first["head"], first["tail"], third["head"]) == ("storm", "delays", "virus")
    assert (second["doc_id"], second["e1"], second["e2"]) == ("d1", NEW[1]["e1"], NEW[1]["e2"])
    assert list(first["probabilities"]) == list(first["raw_scores"]) == ["none", FORWARD, BACKWARD]
    assert sum(first["probabilities"].values()) == pytest.approx(1)
    assert first["probability"] == pytest.approx(1 - first["probabilities"]["none"], abs=1e-6)


def test_predict_needs_neither_the_corpus_nor_the_plugins(task, tmp_path):
    moved = shutil.copytree(task, tmp_path / "first")
    invoke("run", moved)
    moved = moved.rename(tmp_path / "second")
    for name in ("corpus.jsonl", "seeds.csv", "gold.csv", "rules.py"):
        (moved / name).unlink()
    assert predicted(moved, tmp_path) == predicted(task, tmp_path)
    assert exported(moved) == exported(task)


def test_predict_loads_the_plugin_that_reads_its_files(tmp_path):
    task = text_task(tmp_path, plugins=["notes.py"])
    (task / "notes.py").write_text(
        "import bootstrap\n"
        "@bootstrap.hookimpl\n"
        "def corpus_readers():\n"
        "    return {'note': lambda source: iter([(1, {'text': source.path.read_text()})])}\n"
    )
    (task / "new.note").write_text("cash prize winner")
    invoke("run", task)
    invoke("predict", task, task / "new.note", "--out", task / "out.jsonl")
    assert [row["label"] for row in read_jsonl(task / "out.jsonl")] == ["spam"]


def test_a_prediction_does_not_depend_on_the_rows_beside_it(task, tmp_path):
    assert predicted(task, tmp_path, rows=NEW[2:]) == predicted(task, tmp_path)[2:]


def test_the_cut_off_and_the_filters_choose_rows(task, tmp_path):
    assert "none" not in {row["label"] for row in predicted(task, tmp_path, "--cutoff", 0)}
    assert [row["id"] for row in predicted(task, tmp_path, "--positives")] == ["z", "m"]
    rows = exported(task)
    middle = sorted(row["probability"] for row in rows)[150]
    assert exported(task, "--min-probability", middle) == [r for r in rows if r["probability"] >= middle]
    assert "from 0 to 1" in refusal("export", task, "--out", tmp_path / "x.csv", "--cutoff", 80)


def test_export_says_where_each_label_came_from(task):
    corpus, truth = relation_rows()
    rows = exported(task)
    assert [row["id"] for row in rows] == [row["id"] for row in corpus]
    assert {row["source"] for row in rows} == {"gold", "seed", "promoted", "model"}
    given = [row for row in rows if row["source"] in ("gold", "seed")]
    assert all((row["label"], row["probability"]) == (truth[row["id"]], 1) for row in given)
    labelled = {row["id"] for row in rows if row["source"] == "gold" or row["split"] == "holdout"}
    assert labelled == set(list(truth)[-80:])


def test_holdout_rows_are_exported_as_predict_labels_them(task, tmp_path):
    held = {row["id"]: row for row in exported(task) if row["split"] == "holdout"}
    corpus, truth = relation_rows()
    again = predicted(task, tmp_path, rows=[row for row in corpus if row["id"] in held])
    for row in again:
        assert row["probabilities"] == pytest.approx(held[row["id"]]["probabilities"], abs=1e-6)
    right = sum(row["label"] == truth[row["id"]] != "none" for row in again)
    claims = sum((row["label"] != "none") + (truth[row["id"]] != "none") for row in again)
    assert listed(task)[0]["f1"] == pytest.approx(2 * right / claims)


def test_facts_join_the_mentions_of_a_pair(task):
    mentions, facts = exported(task, "--positives"), exported(task, "--facts")
    assert sorted((f["head"], f["tail"]) for f in facts) == sorted({(m["head"], m["tail"]) for m in mentions})
    assert [fact["probability"] for fact in facts] == sorted((f["probability"] for f in facts), reverse=True)
    seeds = {(head, tail) for head, tail, _ in seed_pairs(*relation_rows())}
    for fact in facts:
        own = [m for m in mentions if (m["head"], m["tail"]) == (fact["head"], fact["tail"])]
        assert {item["text"] for item in fact["evidence"]} == {m["text"] for m in own}
        known = (fact["head"], fact["tail"]) in seeds or any(m["source"] == "gold" for m in own)
        assert (fact["label"], fact["mentions"], fact["new"]) == ("causes", len(own), not known)


def test_a_symmetric_relation_has_one_fact_for_both_orders(tmp_path):
    invoke("run", relation_task(tmp_path, symmetric=["causes"]))
    pairs = [frozenset((fact["head"], fact["tail"])) for fact in exported(tmp_path, "--facts")]
    assert len(pairs) == len(set(pairs)) < len(exported(tmp_path, "--positives"))


def test_facts_open_in_a_spreadsheet(task, tmp_path):
    invoke("export", task, "--facts", "--out", tmp_path / "facts.csv")
    with (tmp_path / "facts.csv").open(encoding="utf-8-sig", newline="") as file:
        first = next(csv.DictReader(file))
    assert first["head"] in first["evidence"] and first["label"] == "causes"


def test_an_output_never_replaces_an_input(task, tmp_path):
    new = write_jsonl(tmp_path / "new.jsonl", NEW)
    assert "inputs" in refusal("predict", task, new, "--out", new)
    assert "inputs" in refusal("predict", task, tmp_path / "*.jsonl", "--out", new)
    assert "inputs" in refusal("export", task, "--out", task / "gold.csv")
    assert read_jsonl(new) == NEW


def test_a_bad_row_leaves_the_earlier_output_whole(task, tmp_path):
    before = predicted(task, tmp_path)
    broken = write_jsonl(tmp_path / "broken.jsonl", [*NEW, NEW[0] | {"id": "far", "e2": [5, 500]}])
    assert "line 4" in refusal("predict", task, broken, "--out", tmp_path / "out.jsonl")
    assert read_jsonl(tmp_path / "out.jsonl") == before


def test_a_text_task_has_no_facts_and_no_cut_off(tmp_path):
    out = ["--out", tmp_path / "out.jsonl"]
    assert "has no run" in refusal("export", text_task(tmp_path), *out)
    invoke("run", tmp_path)
    assert "text task" in refusal("export", tmp_path, "--facts", *out)
    assert "--min-probability" in refusal("export", tmp_path, "--cutoff", 0.5, *out)


def test_unreliable_probabilities_are_marked_in_the_file_and_on_the_screen(task, tmp_path):
    assert "unreliable" not in predicted(task, tmp_path)[0]
    marked = shutil.copytree(task, tmp_path / "marked")
    sql(marked / ".bootstrap" / "store.db", "UPDATE iterations SET unreliable = 'Add seeds.'")
    assert all(row["unreliable"] for row in predicted(marked, tmp_path) + exported(marked, "--facts"))
    assert "unreliable. Add seeds." in invoke("export", marked, "--out", tmp_path / "rows.csv").stdout


def test_a_fact_s_sentences_add_up_and_copies_of_one_do_not(tmp_path):
    rows = [
        pair_row(f"x{at}", "flood", "triggered", "smoke", day) for at, day in enumerate(["a", "b", "b", "b"])
    ]
    write_jsonl(relation_task(tmp_path) / "corpus.jsonl", relation_rows()[0] + rows)
    invoke("run", tmp_path)
    (fact,) = [fact for fact in exported(tmp_path, "--facts", "--cutoff", 0) if fact["head"] == "flood"]
    best, second = (item["probability"] for item in fact["evidence"])
    assert fact["mentions"] == 4
    assert fact["probability"] == pytest.approx(best + (1 - best) * 0.8 * second, abs=1e-7)
