import subprocess
import sys
from textwrap import dedent

import pytest

import bootstrap
from bootstrap.core.settings.task import EngineSettings
from bootstrap.engine import Engine
from bootstrap.hooks.loading import load_plugins
from bootstrap.labeling import applier
from bootstrap.labeling.voting import cast_votes

ROWS = [bootstrap.Candidate("r1", "win now"), bootstrap.Candidate("r2", "hello")]
FRAGILE = """
    @bootstrap.labeling_function
    def second_word(x):
        word = x.text.split()[1]
        return "spam" if word else None
"""


@pytest.fixture
def task(tmp_path):
    def make(files, **settings):
        for name, source in files.items():
            (tmp_path / f"{name}.py").write_text("import bootstrap\n" + dedent(source))
        settings.setdefault("plugins", [f"{name}.py" for name in files])
        return bootstrap.Task(name="t", kind="text", labels=["ham", "spam"], folder=tmp_path, **settings)

    return make


def cast(task, rows=ROWS, **options):
    return cast_votes(task, load_plugins(task), rows, **options)


def columns(task, rows=ROWS, **options):
    votes = cast(task, rows, **options).votes
    return dict(zip(votes.functions, votes.to_numpy().T.tolist(), strict=True))


def test_a_local_file_needs_no_hook(task):
    source = """
        win = bootstrap.keywords("win", ["win"], "spam")
        many = [win, *(bootstrap.regex(word, word, "ham") for word in ("hello", "bye"))]
        _draft = bootstrap.regex("draft", "", "ham")
        def helper(x): ...
    """
    assert columns(task({"rules": source})) == {"bye": [-1, -1], "hello": [-1, 0], "win": [1, -1]}


def test_two_plugins_may_use_one_name_in_either_order(task):
    files = {"a": 'f = bootstrap.regex("f", "win", "spam")', "b": 'f = bootstrap.regex("f", "hello", "ham")'}
    for order in (["a.py", "b.py"], ["b.py", "a.py"]):
        assert list(columns(task(files, plugins=order)).items()) == [("a.f", [1, -1]), ("b.f", [-1, 0])]


def test_task_rules_and_the_corpus_s_votes_join_in(task):
    rules = [
        {"name": "k", "label": "spam", "keywords": ["WIN"]},
        {"name": "r", "label": "ham", "regex": "^H", "ignore_case": True},
        {"name": "t", "label": "spam", "tokens": [{"LOWER": "now"}]},
    ]
    rows = [ROWS[0], bootstrap.Candidate("r2", "hello", votes={"k": "Ham", "crowd": "spam"})]
    expected = {"corpus.k": [-1, 0], "crowd": [-1, 1], "k": [1, -1], "r": [-1, 0], "t": [1, -1]}
    assert columns(task({}, rules=rules), rows) == expected


def test_a_misspelt_vote_in_the_corpus_names_its_row(task):
    with pytest.raises(bootstrap.InputError, match=r"Row 'r9', vote of 'crowd'.*Did you mean 'spam'"):
        cast(task({}), [bootstrap.Candidate("r9", "a", votes={"crowd": "spma"})])


def test_a_function_that_raises_is_blamed_down_to_its_line(task):
    with pytest.raises(bootstrap.BootstrapError) as raised:
        cast(task({"rules": FRAGILE}))
    for part in ("plugin 'rules'", "'second_word'", "row 'r2'", "rules.py, line 5: word = x.text.split()[1]"):
        assert part in str(raised.value)


def test_the_line_blamed_is_the_author_s_and_not_a_library_s(task):
    source = "import json\nf = bootstrap.labeling_function(lambda x: json.loads(x.text), name='f')"
    with pytest.raises(bootstrap.BootstrapError, match=r"rules\.py, line 3"):
        cast(task({"rules": source}))


def test_skipping_is_opt_in_and_counted(task):
    result = cast(task({"rules": FRAGILE}, functions={"on_error": "skip"}))
    assert (result.votes.to_numpy().tolist(), result.skipped) == ([[1], [-1]], {"second_word": 1})


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import no_such_package", r"(?s)failed on import: ModuleNotFoundError.*line 2"),
        ("def broken(:", "failed on import: SyntaxError.*line 2"),
        ("raise SystemExit(1)", "failed on import: SystemExit"),
        ("@bootstrap.hookimpl\ndef labelling_functions(): ...", "Did you mean 'labeling_functions'"),
        ("@bootstrap.hookimpl\ndef labeling_functions(config): ...", "cannot take 'config'.*task, settings"),
        ("@bootstrap.hookimpl\ndef labeling_functions(task=None): ...", "cannot take 'task=None'"),
        ("def labeling_functions(task): ...", "put @bootstrap.hookimpl above"),
        ("@bootstrap.hookimpl\ndef labeling_functions(): return [7]", "must return a list of functions"),
        ("@bootstrap.hookimpl\ndef labeling_functions(): yield 1 / 0", r"failed in labeling_functions\(\)"),
        ("@bootstrap.hookimpl(wrapper=True)\ndef label_models(): yield", "not a wrapper"),
        (
            "@bootstrap.hookimpl\ndef label_models(): ...\n"
            "@bootstrap.hookimpl(specname='label_models')\ndef more(): ...",
            r"implements label_models\(\) twice",
        ),
        ("def forgot_the_decorator(x): ...", "no labeling function"),
    ],
)
def test_a_faulty_plugin_is_named_with_the_cause(task, source, message):
    with pytest.raises(bootstrap.InputError, match=message) as raised:
        cast(task({"faulty": source}))
    assert "'faulty" in str(raised.value)
    assert columns(task({"sound": 'f = bootstrap.regex("f", "win", "spam")'})) == {"f": [1, -1]}


@pytest.mark.parametrize(
    ("name", "message"),
    [("causalty", "Did you mean 'causality'.*pip install"), ("rules", '"rules.py"'), ("gone.py", "no file")],
)
def test_a_plugin_that_is_not_there_says_how_to_get_it(task, name, message):
    with pytest.raises(bootstrap.InputError, match=message):
        load_plugins(task({"rules": ""}, plugins=[name]))


WITH_SETTINGS = """
    from pydantic import BaseModel

    class Settings(BaseModel):
        longest: int = 3

    @bootstrap.hookimpl
    def labeling_functions(task, settings):
        def short(x):
            return task.labels[0] if len(x.text) <= settings.longest else None
        return [short]
"""


def test_a_plugin_gets_its_validated_settings(task):
    assert columns(task({"p": WITH_SETTINGS})) == {"short": [-1, -1]}
    assert columns(task({"p": WITH_SETTINGS}, plugin={"p": {"longest": 5}})) == {"short": [-1, 0]}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"p": {"longst": 5}}, "Did you mean 'longest'"),
        ({"p": {"longest": "many"}}, r"plugin\.p\.longest: .*integer"),
        ({"q": {"longest": 5}}, r"\[plugin.q\]"),
    ],
)
def test_wrong_settings_are_refused(task, settings, message):
    with pytest.raises(bootstrap.InputError, match=message):
        load_plugins(task({"p": WITH_SETTINGS}, plugin=settings))


@pytest.mark.parametrize(
    ("hook", "ask"),
    [
        ("label_models", lambda plugins: plugins.label_model("mine")),
        ("corpus_readers", lambda plugins: plugins.readers()["mine"]),
        ("candidate_finders", lambda plugins: plugins.finders()["mine"]),
    ],
)
def test_what_a_plugin_provides_is_found_by_name_and_may_not_clash(task, hook, ask):
    source = f"@bootstrap.hookimpl\ndef {hook}(): return {{'mine': len}}"
    assert ask(load_plugins(task({"a": source}))) is len
    with pytest.raises(bootstrap.InputError, match="'a' and 'b' both provide 'mine'"):
        ask(load_plugins(task({"a": source, "b": source})))


USES_HELPER = """
    from functools import cache
    import helper

    @cache
    def word():
        return helper.WORD

    @bootstrap.labeling_function
    def has_word(x):
        return "spam" if word() in x.doc.text else None
"""


def test_an_edit_to_a_neighbouring_module_takes_effect_and_changes_the_fingerprint(task):
    seen = []
    for word in ("win", "llo"):
        made = task({"rules": USES_HELPER, "helper": f"WORD = {word!r}"}, plugins=["rules.py"])
        seen.append((columns(made)["has_word"], load_plugins(made).fingerprints))
    assert [votes for votes, _ in seen] == [[1, -1], [-1, 1]]
    assert seen[0][1] != seen[1][1]


def test_local_files_reach_workers_that_cannot_read_them(task, tmp_path, monkeypatch):
    monkeypatch.setattr(applier, "PARTITION_ROWS", 1)
    made = task({"rules": USES_HELPER.replace(".doc", ""), "helper": "WORD = 'win'"}, plugins=["rules.py"])
    plugins = load_plugins(made)
    for file in tmp_path.glob("*.py"):
        file.unlink()
    with Engine(EngineSettings(workers=2)) as engine:
        assert cast_votes(made, plugins, ROWS, engine=engine).votes.to_numpy().tolist() == [[1], [-1]]


def test_plain_functions_import_no_heavy_library():
    script = """
        import sys, bootstrap
        bootstrap.apply([bootstrap.labeling_function(lambda x: None, name="f")], ["a"], labels=["a", "b"])
        print(sorted({"pandas", "spacy", "dask"} & set(sys.modules)))
    """
    assert subprocess.check_output([sys.executable, "-c", dedent(script)], text=True).strip() == "[]"


def test_one_plugin_may_not_use_a_name_twice(task):
    with pytest.raises(bootstrap.InputError, match="called 'f'"):
        cast(task({"p": 'both = [bootstrap.regex("f", word, "ham") for word in "ab"]'}))
