"""The rules that hold everywhere, seen from outside."""

import json
import random
import sqlite3
import zipfile
import zlib
from io import BytesIO

import numpy as np
import pytest
from support.cli import exported, invoke, listed
from support.tasks import FORWARD, relation_task, text_task, write_csv

from bootstrap.runs.workspace import open_task

RULES = {
    "first.py": "import bootstrap\nled = bootstrap.keywords('led', ['led', 'lunch'], LABEL)\n",
    "second.py": (
        "import bootstrap\n@bootstrap.labeling_function\ndef odd(x):\n"
        "    return LABEL if 'from' in x.text or 'thanks' in x.text else None\n"
    ),
}


@pytest.fixture(params=[(relation_task, "causes"), (text_task, "ham")], ids=["relation", "text"])
def task(request, tmp_path):
    make, label = request.param
    folder = make(tmp_path / "task", gold=80, plugins=list(RULES))
    for name, code in RULES.items():
        (folder / name).write_text(code.replace("LABEL", repr(label)))
    invoke("run", folder)
    return folder


def test_flipping_the_holdout_s_labels_changes_metrics_and_no_prediction(task):
    before = exported(task)
    held = {row["id"] for row in before if row["split"] == "holdout"}
    gold = [line.split(",", 1) for line in (task / "gold.csv").read_text().replace('"', "").splitlines()[1:]]
    other = {"ham": "spam", "spam": "ham", "none": FORWARD}
    write_csv(
        task / "gold.csv", ["id", "label"], [[i, other.get(y, "none") if i in held else y] for i, y in gold]
    )
    invoke("run", task)
    assert exported(task) == before
    first, second = listed(task)
    assert first["f1"] > 0.8 > 0.2 > second["f1"]


def test_the_order_of_rows_seeds_gold_and_plugins_changes_nothing(task):
    before = exported(task)
    for name, header in (("corpus.jsonl", 0), ("seeds.csv", 1), ("gold.csv", 1)):
        lines = (task / name).read_text().splitlines(keepends=True)
        (task / name).write_text(
            "".join(lines[:header] + random.Random(1).sample(lines[header:], len(lines) - header))
        )
    invoke("run", task, "--set", "plugins=[second.py, first.py]")
    after = exported(task)
    assert after != before and {row["id"]: row for row in after} == {row["id"]: row for row in before}


def test_global_random_state_is_neither_read_nor_set(task):
    before = exported(task)
    random.seed(7)
    np.random.seed(7)  # noqa: NPY002
    invoke("run", task)
    assert random.random() == random.Random(7).random()
    assert np.random.random() == np.random.RandomState(7).random()  # noqa: NPY002
    assert exported(task) == before


def test_an_installed_plugin_votes_only_where_the_task_names_it(tmp_path):
    invoke("run", task := relation_task(tmp_path))
    assert open_task(task).run().details.fixed_functions == []


def test_an_edited_function_or_text_is_never_served_from_the_cache(task, tmp_path, monkeypatch):
    before = exported(task)
    (task / "second.py").write_text(
        (task / "second.py").read_text().replace("'from'", "'and'").replace("nks", "t")
    )
    (task / "corpus.jsonl").write_text((task / "corpus.jsonl").read_text().replace("Monday", "coast!", 20))
    invoke("run", task)
    warm = exported(task)
    monkeypatch.setenv("BOOTSTRAP_CACHE", str(tmp_path / "cold"))
    invoke("run", task)
    assert exported(task) == warm != before


def test_another_holdout_fraction_gives_new_counts_and_a_new_fingerprint(task):
    invoke("run", task, "--set", "gold.holdout_fraction=0.6")
    first, second = (open_task(task).run(run_id) for run_id in (1, 2))
    assert len(first.holdout.rows) < len(second.holdout.rows)
    assert first.fingerprints["the settings"] != second.fingerprints["the settings"]
    assert first.fingerprints["corpus.jsonl"] == second.fingerprints["corpus.jsonl"]


def test_nothing_in_the_store_is_a_pickle(task):
    connection = sqlite3.connect(task / ".bootstrap" / "store.db")
    stored = [zlib.decompress(data) for (data,) in connection.execute("SELECT data FROM blobs")]
    connection.close()
    for data in stored:
        if zipfile.is_zipfile(BytesIO(data)):
            assert all(array.dtype != object for array in np.load(BytesIO(data), allow_pickle=False).values())
        else:
            assert len(json.loads(data)) >= 200
    assert len(stored) == 4
