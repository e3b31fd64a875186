"""`init task`, `cache` and `runs delete`."""

import json

import pytest
from support.cli import exported, invoke, listed, refusal
from support.tasks import relation_rows, text_rows, text_task, write_csv, write_jsonl

from bootstrap.core.task_file import load_task

WORDS_ONLY = ("--set", "features.encoder=none")


@pytest.mark.parametrize("kind", ["relation", "text"])
def test_an_example_task_runs_under_its_folder_s_name(tmp_path, kind):
    invoke("init", "task", folder := tmp_path / 'my "first" task', "--kind", kind)
    assert (load_task(folder).name, load_task(folder).kind) == ('my "first" task', kind)
    invoke("run", folder, *WORDS_ONLY)


def test_a_task_fits_the_columns_and_labels_of_its_corpus(tmp_path):
    rows, truth = text_rows()
    corpus = write_csv(
        tmp_path / "mail.csv", ["Message body", "Label"], [[r["text"], truth[r["id"]]] for r in rows]
    )
    invoke("init", "task", folder := tmp_path / "mail", "--corpus", corpus)
    task = load_task(folder)
    assert (task.labels, task.corpus.paths, task.gold.column) == (["ham", "spam"], ["../mail.csv"], "Label")
    invoke("run", folder, *WORDS_ONLY)
    assert [row["label"] for row in exported(folder)] == list(truth.values())


@pytest.mark.parametrize(
    ("rows", "options", "labels"),
    [
        (text_rows()[0], ["--labels", "ham, spam"], ["ham", "spam"]),
        (relation_rows()[0], [], ["related"]),
        (
            [{"text": f"Ann Lee met Bob Ray in {year}."} for year in range(1900, 1930)],
            ["--kind", "relation"],
            ["related"],
        ),
    ],
)
def test_a_corpus_without_labels_gets_placeholder_seeds_that_run(tmp_path, rows, options, labels):
    corpus = write_jsonl(tmp_path / "rows.jsonl", rows)
    assert "placeholders" in invoke("init", "task", tmp_path / "new", "--corpus", corpus, *options).stdout
    assert load_task(tmp_path / "new").labels == labels
    invoke("run", tmp_path / "new", *WORDS_ONLY)


def test_init_replaces_no_file(tmp_path):
    (tmp_path / "seeds.csv").write_text("mine")
    assert "already has seeds.csv" in refusal("init", "task", tmp_path)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("seeds.csv", "mine")]


def test_clearing_the_cache_spares_paid_answers_and_what_is_not_ours(tmp_path, monkeypatch):
    monkeypatch.setenv("BOOTSTRAP_CACHE", str(cache := tmp_path / "cache"))
    task = text_task(tmp_path / "task", plugins=["rules.py"])
    (task / "rules.py").write_text(
        "import bootstrap\n"
        "@bootstrap.labeling_function(version='1')\n"
        "def cash(x): return 'spam' if 'cash' in x.text else None"
    )
    invoke("run", task)
    on_disk = sum(path.stat().st_size for path in cache.rglob("*") if path.is_file())
    assert json.loads(invoke("cache", "info", "--json").stdout)["bytes"] == on_disk > 0
    (cache / "thesis.txt").write_text("mine")
    assert "cache clear votes" in invoke("cache", "clear").stdout
    assert sorted(path.name for path in cache.iterdir()) == ["thesis.txt", "votes"]
    invoke("cache", "clear", "votes")
    assert "takes 0 bytes" in invoke("cache", "info").stdout
    assert "no section '..'" in refusal("cache", "clear", "..")


def test_old_runs_are_deleted_but_never_the_current_one(tmp_path):
    task = text_task(tmp_path)
    for seed in range(4):
        invoke("run", task, "--set", f"random_seed={seed}", "--set", "loop.iterations=0")
    invoke("runs", "use", 1, task)
    size = (store := task / ".bootstrap" / "store.db").stat().st_size
    assert "is the current run" in refusal("runs", "delete", task, 2, 1)
    assert "--keep" in refusal("runs", "delete", task)
    assert "2 runs of mail: 2, 3." in invoke("runs", "delete", task, "--keep", 1).stdout
    invoke("runs", "delete", task, 4)
    assert [run["id"] for run in listed(task)] == [1]
    assert store.stat().st_size < size
    invoke("report", task)
