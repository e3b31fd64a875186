import json
import shutil
import subprocess
import sys

import pytest
from support.cli import exported, invoke, listed, refusal
from support.tasks import (
    pair_row,
    relation_rows,
    relation_task,
    text_rows,
    text_task,
    write_jsonl,
    write_task,
)

from bootstrap.store.records import ReviewLabel
from bootstrap.store.store import Store


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    task = relation_task(tmp_path_factory.mktemp("finished"), gold=80)
    return task, invoke("run", task).stdout


def test_a_run_shows_its_seeds_iterations_facts_and_what_to_do_next(finished):
    _, shown = finished
    order = [
        "300 candidates",
        "10 of 10 seeds",
        "Promoted",
        "cut-off",
        "Top new facts",
        "current run",
        "Next",
    ]
    places = [shown.index(words) for words in order]
    assert places == sorted(places)
    assert "\x1b" not in shown
    assert all(len(line) <= 80 for line in shown.splitlines() if "─" in line)


def test_a_run_learns_the_relation_and_its_direction_from_seeds_alone(tmp_path):
    invoke("run", task := relation_task(tmp_path))
    truth = relation_rows()[1]
    assert sum(row["label"] == truth[row["id"]] for row in exported(task)) >= 290


def append(name, line):
    def change(task):
        with (task / name).open("a") as file:
            file.write(line + "\n")

    return change


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda task: (task / "seeds.csv").unlink(), ["seeds.csv"]),
        (append("task.toml", "[loop]\ntreshold = 0.9"), ["task.toml, line", "Did you mean 'threshold'"]),
        (append("seeds.csv", "rain,floods,cuases"), ["seeds.csv, line 12", "'causes'"]),
        (append("gold.csv", "r1,nome"), ["gold.csv, line 82", "'none'"]),
        (append("corpus.jsonl", json.dumps(pair_row("x", "a", "b", "c") | {"e2": [8, 99]})), ["line 301"]),
        (append("corpus.jsonl", json.dumps(pair_row("r7", "a", "b", "c"))), ["line 301", "'r7'"]),
        (lambda task: (task / "corpus.jsonl").write_text(""), ["corpus.jsonl", "empty"]),
        (append("task.toml", '[report]\ngates = ["f2>0.5"]'), ["f2"]),
    ],
)
def test_bad_input_gets_one_message_and_leaves_the_store_as_it_was(finished, tmp_path, change, words):
    task = shutil.copytree(finished[0], tmp_path / "task")
    store = (task / ".bootstrap" / "store.db").read_bytes()
    change(task)
    message = refusal("run", task)
    assert all(word in message for word in words), message
    assert (task / ".bootstrap" / "store.db").read_bytes() == store


def test_seeds_that_match_nothing_are_listed_and_make_no_store(tmp_path):
    (relation_task(tmp_path) / "seeds.csv").write_text("head,tail,label\nstrom,delays,causes\n")
    message = refusal("run", tmp_path)
    assert "No seed is found" in message and "strom" in message and "'storm'" in message
    assert not (tmp_path / ".bootstrap").exists()


def test_a_task_with_no_supervision_is_refused(tmp_path):
    task, rule = text_task(tmp_path), 'rules=[{name = "odd", label = "ham", keywords = ["zzz"]}]'
    assert "nothing to learn from" in refusal("run", task, "--set", "seeds.paths=[]")
    assert "no row gets a vote from odd" in refusal("run", task, "--set", "seeds.paths=[]", "--set", rule)


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        ("plugins=[absent]", "pip install"),
        ("nlp.pipeline=blank:french", "as in `blank:fr`"),
        ("nlp.pipeline=xx_absent_sm", "spacy download xx_absent_sm"),
        ("label_model=absent", "majority"),
    ],
)
def test_what_is_not_installed_is_an_error_that_says_how_to_get_it(tmp_path, setting, words):
    assert words in refusal("run", text_task(tmp_path), "--set", setting)


def test_a_run_that_fails_a_gate_exits_with_1_and_is_not_current(finished, tmp_path):
    task = shutil.copytree(finished[0], tmp_path / "task")
    shown = invoke("run", task, "--set", "report.gates=f1>1", status=1).stdout
    assert "f1>1 failed" in shown and "run 1 stays" in shown
    assert "in place of run 1" in invoke("run", task, "--set", "report.gates=f1>=0.5").stdout
    assert [(run["passed"], run["current"]) for run in listed(task)] == [
        (True, False),
        (False, False),
        (True, True),
    ]


def test_a_pinned_run_stays_current_until_it_is_unpinned(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(task := shutil.copytree(finished[0], tmp_path / "task"))
    invoke("runs", "use", 1)
    assert "run 1 stays" in invoke("run", task).stdout
    assert "from run 1" in invoke("export", task, "--out", "rows.csv").stdout
    assert "from run 2" in invoke("export", task, "--out", "rows.csv", "--run", 2).stdout
    assert "pinned" in invoke("runs", task).stdout
    assert "now 2" in invoke("runs", "use", task, "latest").stdout
    assert "has no run 9" in refusal("runs", "use", 9)


def test_the_store_is_where_db_or_the_variable_says(tmp_path, monkeypatch):
    task = text_task(tmp_path / "task")
    monkeypatch.setenv("BOOTSTRAP_DB", f"sqlite:///{tmp_path}/variable.db")
    assert json.loads(invoke("run", task, "--json").stdout)["iterations"][0]["f1"] is None
    assert len(listed(task)) == 1 and listed(task, "--db", tmp_path / "other.db") == []
    assert not (task / ".bootstrap").exists()


def test_a_starter_task_keeps_its_store_in_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    invoke("run", "causality", "--set", "features.encoder=none")
    assert [run["task"] for run in listed()] == ["causality"]


def test_review_labels_join_the_training_gold_and_the_holdout(tmp_path):
    rows, _ = text_rows()
    store = Store(text_task(tmp_path) / ".bootstrap" / "store.db")
    answers = [ReviewLabel("t0", "improve", "spam", rows[0]["text"])]
    answers += [ReviewLabel(f"t{at}", "audit", "spam", rows[at]["text"], weight=10 * at) for at in (1, 3)]
    store.add_labels("mail", answers)
    invoke("run", tmp_path)
    improved, audited = exported(tmp_path)[:2]
    assert (improved["label"], improved["source"], improved["split"]) == ("spam", "gold", "train")
    assert (audited["source"], audited["split"]) == ("model", "holdout")
    light, heavy = store.run("mail").holdout.weights
    assert heavy > 2 * light > 0


def test_markup_and_escape_codes_show_as_typed(tmp_path):
    rows, _ = relation_rows()
    rows += [pair_row(f"x{at}", "[red]fog", "led to", "\x1b[2Jpanic") for at in range(2)]
    name = "[bold]\x1b]0;title\x07"
    write_jsonl(relation_task(tmp_path, name=name) / "corpus.jsonl", rows)
    shown = invoke("run", tmp_path).output + invoke("runs", tmp_path).output
    assert "\x1b" not in shown and r"[bold]\x1b]0;title\x07" in shown


def test_nul_in_a_text_does_not_break_a_run(tmp_path):
    rows, truth = text_rows()
    rows[0]["text"] = "lunch\0 with mother"
    invoke(
        "run",
        write_task(tmp_path, {"name": "n", "kind": "text", "labels": ["ham", "spam"]}, rows, gold=truth),
    )
    assert exported(tmp_path)[0]["text"] == "lunch\ufffd with mother"


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "bootstrap", *map(str, arguments)]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    return {line.rpartition("|")[2].strip() for line in lines}


def test_commands_import_only_what_they_need(tmp_path):
    heavy = {"pandas", "spacy", "sklearn", "distributed", "alembic", "matplotlib", "fastapi"}
    assert imported_by("--help") & (heavy | {"typer", "numpy", "sqlalchemy"}) == {"typer"}
    assert imported_by("run", task := text_task(tmp_path)) & (heavy | {"numpy"}) == {"numpy"}
    assert imported_by("runs", task) & (heavy | {"sqlalchemy", "numpy"}) == {"sqlalchemy"}


def test_a_plugin_s_prints_stay_out_of_the_json(tmp_path):
    task = text_task(tmp_path, plugins=["noisy.py"])
    source = "import bootstrap\n@bootstrap.labeling_function\ndef noisy(x):\n    print('looking')\n"
    (task / "noisy.py").write_text(source)
    for command in (["run"], ["functions", "analyze"]):
        result = invoke(*command, task, "--json")
        assert json.loads(result.stdout) and "looking" in result.stderr
    words = [sys.executable, "-m", "bootstrap", "run", task, "--json", "--set", "engine.workers=2"]
    on_workers = subprocess.run(words, capture_output=True, text=True, check=True)
    assert json.loads(on_workers.stdout) and "looking" in on_workers.stderr
