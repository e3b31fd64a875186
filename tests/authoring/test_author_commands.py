"""On a small corpus whose every vote and label is known by construction."""

import json
import tomllib

import pandas as pd
import pytest
from support.cli import invoke

import bootstrap

TASK = """
name = "shop"
kind = "text"
labels = ["billing", "delivery"]
plugins = ["rules.py"]
corpus.paths = ["rows.jsonl"]
gold.column = "label"
gold.holdout_query = "SELECT id FROM candidates WHERE id LIKE 'held%'"
features.encoder = "none"
"""
RULES = """
import bootstrap

invoice = bootstrap.keywords("invoice", ["invoice"], "billing")
parcel = bootstrap.keywords("parcel", ["parcel"], "delivery")
twin = bootstrap.regex("twin", "parcel", "delivery")
silent = bootstrap.regex("silent", "zzz", "billing")

@bootstrap.costly_function(budget=3, version="1")
def oracle(x):
    return "billing" if "payment" in x.text else None

@bootstrap.labeling_function
def peeks(x):
    return x.columns.get("label")
"""
ADAPTS = """
import bootstrap

@bootstrap.adaptive_function
def by_last_word(accepted):
    known = {x.text.split()[-1]: label for x, label in accepted if "payment" in x.text}
    return lambda x: known.get(x.text.split()[-1])
"""
ODD = "The parcel \x1b[2J is [red]late[/red] again"


def rows():
    for n in range(40):
        billing, delivery = ("invoice", "parcel") if n < 30 else ("order", "order")
        labelled = n < 4 or n >= 38
        for name, text, label in (
            ("b", f"The {billing} {n} shows a double payment", "billing"),
            ("d", f"The {delivery} {n} is with the courier", "delivery"),
        ):
            yield {"id": f"{name}{n}", "text": text, "via": "mail", "label": label if labelled else None}
    yield {"id": "odd", "text": ODD, "via": "chat", "label": "billing"}
    yield {"id": "held1", "text": "The parcel is with the courier", "via": "chat", "label": "billing"}


@pytest.fixture(scope="module")
def task(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shop")
    (folder / "task.toml").write_text(TASK)
    (folder / "rules.py").write_text(RULES)
    (folder / "rows.jsonl").write_text("\n".join(map(json.dumps, rows())))
    invoke("run", folder)
    return folder


def ask(*arguments):
    return json.loads(invoke(*arguments, "--json").stdout)


def ids(examples):
    return sorted(row["id"] for row in examples["shown"])


def test_try_shows_hits_mistakes_and_misses_on_the_training_gold(task):
    trial = ask("functions", "try", task, "parcel", "--limit", 3)
    precision, recall = trial["function"]["precision"], trial["function"]["recall"]
    assert (trial["hits"]["total"], len(trial["hits"]["shown"])) == (32, 3)
    assert (precision["hits"], precision["count"], recall["hits"], recall["count"]) == (4, 5, 4, 6)
    assert (ids(trial["wrong"]), ids(trial["missed"])) == (["odd"], ["d38", "d39"])


def test_the_holdout_is_shown_only_when_asked_for(task):
    assert ids(ask("functions", "try", task, "parcel", "--holdout")["wrong"]) == ["held1"]
    hits = ask("functions", "try", task, "parcel", "--limit", 99)["hits"]["shown"]
    assert [row["gold"] for row in hits if row["id"] == "held1"] == [None]
    assert ask("explain", task, "held1")["row"]["gold"] is None
    assert ask("explain", task, "held1", "--holdout")["row"]["gold"] == "billing"
    assert ids(ask("errors", task, "--holdout")["lists"]["wrong_class"]) == ["held1"]


def test_a_function_cannot_read_the_gold_column(task):
    assert ask("functions", "try", task, "peeks")["hits"]["total"] == 0


def test_trying_a_costly_function_keeps_to_its_budget(task):
    trial = ask("functions", "try", task, "oracle")
    assert (trial["rows"], trial["labelled"]) == (3, 3)


def test_an_adaptive_function_is_tried_on_the_training_gold(task):
    (task / "adapts.py").write_text(ADAPTS)
    trial = ask("functions", "try", task, "by_last_word", "--set", 'plugins=["adapts.py"]')
    assert trial["hits"]["total"] == 40


def test_analyze_names_copies_and_leaves_a_silent_function_undefined(task):
    analysis = ask("functions", "analyze", task)
    functions = {f["name"]: f for f in analysis["functions"]}
    assert (analysis["rows"], analysis["covered"], analysis["labelled"]) == (82, 62, 13)
    assert functions["parcel"]["copies"] == ["twin"]
    assert functions["silent"]["precision"]["value"] is None
    assert "parcel, twin" in invoke("functions", "analyze", task).stdout
    assert "oracle" in [f["name"] for f in ask("functions", "analyze", task, "--run", 1)["functions"]]


def test_ablation_finds_the_function_that_matters(task):
    def changes(**patterns):
        rules = ", ".join(f'{{name="{name}", regex="{p}", label="delivery"}}' for name, p in patterns.items())
        options = "--ablate", "--set", "plugins=[]", "--set", f"rules=[{rules}]"
        found = ask("functions", "analyze", task, *options)["ablation"]["changes"]
        return {name: change["value"] for name, change in found.items()}

    found = changes(right="parcel", wrong="invoice 1. ", silent="zzz")
    assert found["right"] < -0.2
    assert found["silent"] == 0
    assert changes(only="parcel") == {"only": None}


def test_suggested_rules_can_be_pasted_and_reach_the_missed_rows(task, tmp_path):
    pasted = invoke("functions", "suggest", task).stdout
    (task / "pasted.toml").write_text(TASK + pasted)
    found = {rule["label"]: rule for rule in tomllib.loads(pasted)["rules"]}
    for label, first in (("billing", "b"), ("delivery", "d")):
        trial = ask("functions", "try", task / "pasted.toml", found[label]["name"], "--limit", 99)
        assert {f"{first}{n}" for n in range(30, 40)} <= set(ids(trial["hits"]))


def test_errors_are_listed_by_function_and_by_column(task):
    assert ids(ask("errors", task)["lists"]["wrong_class"]) == ["odd"]
    assert ask("errors", task, "--function", "invoice")["lists"]["wrong_class"]["total"] == 0
    assert ask("errors", task, "--where", "via=Mail")["rows"] == 12
    groups = ask("errors", task, "--by", "via")["groups"]
    assert {via: (g["hits"], g["count"]) for via, g in groups.items()} == {"chat": (1, 1), "mail": (0, 12)}
    assert ask("errors", task, "--by", "function")["groups"]["parcel"]["count"] == 5


@pytest.mark.parametrize(
    "command", [["errors", "TASK"], ["explain", "TASK", "odd"], ["functions", "try", "TASK", "twin"]]
)
def test_markup_and_escape_codes_show_as_typed(task, command):
    shown = invoke(*(task if word == "TASK" else word for word in command)).stdout
    assert r"\x1b[2J is [red]late[/red]" in shown


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (["functions", "try", "TASK", "parcle"], "Did you mean 'parcel'"),
        (["functions", "try", "TASK", "patterns"], "only inside a run"),
        (["errors", "TASK", "--function", "parcle"], "Did you mean 'parcel'"),
        (["errors", "TASK", "--by", "vie"], "Did you mean 'via'"),
        (["errors", "TASK", "--where", "via"], "COLUMN=VALUE"),
        (["errors", "TASK", "--between", "0.6", "0.4"], "the lower first"),
        (["explain", "TASK", "nobody"], "no candidate 'nobody'"),
    ],
)
def test_bad_arguments_say_what_to_do(task, command, message):
    assert message in invoke(*(task if word == "TASK" else word for word in command), status=2).output


@pytest.fixture(scope="module")
def starter(tmp_path_factory):
    db = ["--db", tmp_path_factory.mktemp("starter") / "store.db"]
    invoke("run", "causality", "--set", "features.encoder=none", "--set", "loop.threshold=0.6", *db)
    return db, bootstrap.open_run("causality", db=db[1]).labels().set_index("id")


def test_undecided_rows_are_those_that_export_puts_in_the_range(starter):
    db, labels = starter
    found = ask("errors", "causality", "--between", 0.3, 0.7, "--limit", 999, *db)["lists"]["undecided"]
    free = labels[~labels.source.isin(["gold", "seed"])]
    expected = {key for key, p in zip(free.index, free.probability, strict=True) if 0.3 <= p <= 0.7}
    assert expected
    assert set(ids(found)) & set(free.index) == expected


def test_a_promotion_is_traced_back_to_a_given_row(starter):
    db, labels = starter
    key = labels.index[labels.source == "promoted"][0]
    explanation = ask("explain", "causality", key, *db)
    first, *_, last = explanation["chain"]
    assert (first["row"]["id"], first["source"]) == (key, "promoted")
    assert last["source"] == labels.source[last["row"]["id"]] != "promoted"
    assert explanation["features"]
    shown = invoke("explain", "causality", key, *db).stdout
    assert f"[{labels['head'][key]}]" in shown


def test_functions_from_a_notebook_run_on_a_frame(tmp_path):
    @bootstrap.adaptive_function
    def same_last_word(accepted):
        known = {x.text.split()[-1]: label for x, label in accepted if x.via == "mail"}
        return lambda x: known.get(x.text.split()[-1])

    def invoice(x):
        return "billing" if "invoice" in x.text else None

    run = bootstrap.run(
        corpus=pd.DataFrame(rows()).drop(columns="label"),
        functions=[invoice, bootstrap.keywords("parcel", ["parcel"], "delivery"), same_last_word],
        labels=["billing", "delivery"],
        settings={"features.encoder": "none"},
        db=tmp_path / "store.db",
        quiet=True,
    )
    assert run.labels().set_index("id").label[["b35", "d35"]].tolist() == ["billing", "delivery"]
    assert "<table" in run._repr_html_()
