import tomllib

import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from bootstrap.core.errors import InputError
from bootstrap.core.secrets import hide_passwords, without_passwords
from bootstrap.core.task_file import is_starter, load_task, make_task, with_settings

CLEAN = """\
name = "café"
kind = "relation"
labels = ["born-in", "spouse"]

[corpus]
paths = ["corpus.jsonl"]

[loop]
threshold = 0.9
"""
BASE = tomllib.loads(CLEAN)


@pytest.fixture
def load(tmp_path):
    def load(text=CLEAN, *overrides, encoding="utf-8"):
        (tmp_path / "task.toml").write_bytes(text.encode(encoding))
        return load_task(tmp_path, overrides)

    return load


def test_a_file_its_folder_and_a_starter_name_are_all_tasks(load, tmp_path):
    task = load()
    assert (task.name, task.loop.threshold, task.loop.iterations) == ("café", 0.9, 10)
    assert task == load_task(tmp_path / "task.toml")
    assert task.folder == tmp_path.resolve() and not is_starter(task)
    assert is_starter(load_task("causality"))
    with pytest.raises(InputError, match=r"no task causalty.*causality"):
        load_task("causalty")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (CLEAN, "utf-16"),
        (CLEAN.replace("\n", "\r\n"), "utf-8"),
        (CLEAN.replace('"relation"', '"Relation "'), "utf-8"),
        (CLEAN.replace('["corpus.jsonl"]', '"corpus.jsonl"'), "utf-8"),
        (CLEAN.replace("0.9", '"0.9"'), "utf-8"),
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(load, text, encoding):
    assert load(text, encoding=encoding) == load()


def test_a_file_in_another_encoding_is_refused_with_its_line(load):
    with pytest.raises(InputError, match=r"line 1: this is not UTF-8"):
        load(encoding="cp1252")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("threshold", "treshold", r"line 9: loop.treshold is not a setting. Did you mean 'threshold'\?"),
        ("labels", "lables", r"line 3: lables is not a setting. Did you mean 'labels'\?"),
        ("[loop]", "[Loop]", r"line 8: Loop is not a setting. Did you mean 'loop'\?"),
        ("threshold = 0.9", 'plugins = ["x"]', r"line 9: .*'plugins' belongs at the top"),
        ("[loop]\n", "", r"line 8: .*'threshold' belongs under \[loop\]"),
        ("0.9", "90", r"line 9: loop.threshold should be less than or equal to 1; it is 90"),
        ("0.9", "0,9", r"not valid TOML: .*line 9"),
        ('"café"', "“café”", "curly quotes"),
        ("corpus.jsonl", r"data\corpus.jsonl", "single quotes"),
        ('kind = "relation"\n', "", "kind is missing"),
        ('"relation"', '"relations"', r"line 2: kind should be 'relation' or 'text'"),
        ('"spouse"', '"Born-In"', r"line 3: labels has 'Born-In' twice"),
        ('"spouse"', '"none"', "Remove 'none'"),
        ('"spouse"', '"spouse(e1,e2)"', "Write 'spouse' once"),
        ("\n[corpus]", 'symmetric = ["spose"]\n[corpus]', r"line 4: .*Did you mean 'spouse'"),
        ("\n[corpus]", "class_balance = { spouse = 2 }\n[corpus]", r"line 4: .*2% is 0.02"),
        ("\n[corpus]", "class_balance = { spouse = 0.5, born-in = 0.5 }\n[corpus]", "leaves nothing"),
        ("\n[corpus]", 'seeds = "seeds.csv"\n[corpus]', r"line 4: seeds is a table. Write \[seeds\].*paths"),
        ("\n[corpus]", 'folder = "/"\n[corpus]', "folder is not a setting"),
        ("0.9", "[" * 5000, "too deeply"),
    ],
)
def test_a_mistake_is_named_with_its_line(load, old, new, message):
    with pytest.raises(InputError, match=message):
        load(CLEAN.replace(old, new))


def test_a_mistake_in_a_later_rule_has_that_rule_s_line(load):
    rule = '[[rules]]\nname = "{}"\nlabel = "spouse"\n{} = "wed"\n'
    with pytest.raises(InputError, match=r"line 17: rules.regx is not a setting. Did you mean 'regex'"):
        load(CLEAN + rule.format("a", "regex") + rule.format("b", "regx"))


def test_labels_are_matched_whatever_their_letter_case():
    task = make_task(BASE, {"symmetric": ["Spouse"], "class_balance": {"BORN-IN": 0.1}})
    assert (task.symmetric, task.class_balance) == (["spouse"], {"born-in": 0.1})


def test_overrides_are_read_as_a_shell_leaves_them(load):
    overrides = ["loop.threshold = 0.7", "loop.soft=false", "name=2024", "plugins=[a, rules.py]"]
    task = load(CLEAN, *overrides, "gold.paths=g.csv", "gold.holdout_query=SELECT id FROM c WHERE a='b'")
    assert (task.loop.threshold, task.loop.soft, task.name) == (0.7, False, "2024")
    assert (task.plugins, task.gold.paths) == (["a", "rules.py"], ["g.csv"])
    assert task.gold.holdout_query == "SELECT id FROM c WHERE a='b'"


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("loop.treshold=0.9", r"^--set loop.treshold: .*Did you mean 'threshold'"),
        ("threshold=0.9", r"^--set threshold: .*belongs under \[loop\]"),
        ("loop.threshold=high", r"^--set loop.threshold: .*should be a valid number; it is 'high'"),
        ("loop.threshold", "write KEY=VALUE"),
        ("name.first=x", "name is not a table"),
    ],
)
def test_a_wrong_override_is_blamed_and_not_the_file(load, override, message):
    with pytest.raises(InputError, match=message):
        load(CLEAN, override)


def test_changing_a_section_keeps_its_other_keys(load):
    changed = with_settings(task := load(), {"loop": {"iterations": 2}})
    assert (changed.loop.threshold, changed.loop.iterations, changed.folder) == (0.9, 2, task.folder)


@given(st.text(min_size=1).filter(str.strip))
def test_any_name_survives_an_override(name):
    assert make_task(BASE, [tomli_w.dumps({"name": name})]).name == name


KEYS = st.sampled_from(
    ["loop", "loop.threshold", "labels", "rules", "corpus.paths", "class_balance", "plugin.x"]
)


@given(KEYS, st.text() | st.sampled_from(["[]", "{}", "[[1]]", "[{}]", "nan", "1979-05-27", "{a = {b = 1}}"]))
def test_any_override_gives_a_task_or_a_message(key, value):
    try:
        assert make_task(BASE, [f"{key}={value}"]).name == "café"
    except InputError as error:
        assert str(error).startswith("--set")


@given(st.text("abcXYZ019@:/?#%!$&=+", min_size=1))
def test_any_password_in_a_url_is_hidden(password):
    assert (
        hide_passwords(f"at postgresql://ada:{password}@db:5432/x.") == "at postgresql://ada:***@db:5432/x."
    )


def test_settings_lose_their_passwords_and_keep_their_rules():
    rules = [{"regex": r"ftp://\w+:\w+@"}]
    settings = {"corpus": {"database": "mysql://db/x?password=abc"}, "plugin": {"kb": {"password": "abc"}}}
    assert "abc" not in str(kept := without_passwords(settings | {"rules": rules}))
    assert kept["rules"] == rules


def test_no_encoder_may_be_typed_as_python_spells_it():
    assert load_task("causality", ["features.encoder=None"]).features.encoder == "none"
