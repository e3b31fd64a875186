from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from spacy.language import Language

import bootstrap
from bootstrap import labeling_function
from bootstrap.core.nlp import load_pipeline
from bootstrap.labeling import applier
from bootstrap.testing import candidate

LABELS = ["ham", "spam"]


def votes(functions, rows, labels=LABELS, **options):
    named = [
        labeling_function(f, name=f"f{at}") if f.__class__.__name__ == "function" else f
        for at, f in enumerate(functions)
    ]
    return bootstrap.apply(named, rows, labels=labels, **options).to_numpy().tolist()


def test_rows_and_functions_keep_the_order_given(monkeypatch):
    monkeypatch.setattr(applier, "PARTITION_ROWS", 2)
    frame = pd.DataFrame({"text": ["b", "a", "b", "c", "a"]}, index=[9, 3, 3, 1, 0])
    functions = [bootstrap.keywords("z", ["a"], "spam"), lambda x: "ham" if x.text == "b" else None]
    assert votes(functions, frame) == [[-1, 0], [1, -1], [-1, 0], [-1, -1], [1, -1]]


def test_a_relation_vote_may_leave_its_direction_open():
    rows = [{"text": "rain, flood", "e1": [0, 4], "e2": [6, 11]}]
    said = ["none", "cause(e2,e1)", "cause", "Cause(e1, e2)"]
    functions = [labeling_function(lambda x, s=s: s, name=s) for s in said]
    table = bootstrap.apply(functions, rows, labels=["cause"])
    assert [table.labels[v] for v in table.to_numpy()[0]] == [*said[:3], "cause(e1,e2)"]


@pytest.mark.parametrize("value", [True, False, 0.9, 7, 0, ["spam"], "spma", "", np.array([1, 2])])
def test_a_bad_vote_names_the_function_the_value_and_the_labels(value):
    with pytest.raises(bootstrap.InputError) as raised:
        votes([lambda x: value if x.text == "b" else "ham"], ["a", "b"], on_error="skip")
    for part in ("'f0'", repr(value), "row '1'", "'ham', 'spam'"):
        assert part in str(raised.value)


@pytest.mark.parametrize(
    "change",
    [
        lambda x: setattr(x, "text", "changed"),
        lambda x: setattr(x, "size", 0),
        lambda x: setattr(x, "extra", 1),
        lambda x: x.__setitem__("size", 0),
        lambda x: x.columns.clear(),
        lambda x: x.columns.update(size=0),
        lambda x: x.tags.append("b"),
        lambda x: x["meta"]["seen"].append(1),
        lambda x: x.votes.update(mine="spam"),
        lambda x: delattr(x, "text"),
        lambda x: replace(x, text="copy").text and None,
    ],
)
def test_a_change_to_the_row_is_seen_by_nobody_else(change):
    def make():
        return {"text": "kept", "size": 3, "tags": ["a"], "meta": {"seen": []}}

    def unchanged(x):
        return (
            "ham" if (x.text, x.size, dict(x.columns), dict(x.votes)) == ("kept", 3, make(), {}) else "spam"
        )

    rows = [make(), make()]
    assert votes([change, unchanged, change, unchanged], rows) == [[-1, 0, -1, 0]] * 2
    assert rows == [make(), make()]


def test_a_function_sees_its_own_change():
    def shout(x):
        x.loud = x.text.upper()
        x.tags.append("b")
        return "spam" if (x.loud, x.tags) == ("A", ["a", "b"]) else None

    assert votes([shout], [{"text": "a", "tags": ["a"]}]) == [[1]]


@pytest.mark.parametrize("column", ["name", "size", "text_2", "index", "values"])
def test_a_column_reads_as_an_attribute_or_an_item(column):
    frame = pd.DataFrame({"text": ["a"], column: ["spam"]})
    assert votes([lambda x: getattr(x, column), lambda x: x[column]], frame) == [[1, 1]]


def test_a_missing_column_lists_those_that_exist():
    with pytest.raises(bootstrap.BootstrapError, match=r"no column 'nmae'.*id, text, name\."):
        votes([lambda x: x.nmae], [{"text": "a", "name": "b"}])


@pytest.fixture
def parsed(monkeypatch):
    seen, make_doc = [], Language.make_doc
    monkeypatch.setattr(Language, "make_doc", lambda self, text: seen.append(text) or make_doc(self, text))
    return seen


def test_a_sentence_is_parsed_once_for_all_its_candidates_and_functions(parsed, monkeypatch):
    monkeypatch.setattr(applier, "PARTITION_ROWS", 2)
    rows = [
        {"text": text, "e1": [0, 1], "e2": e2}
        for e2 in ([2, 3], [4, 5])
        for text in ("a b c", "d e f", "g h i")
    ]
    assert votes([lambda x: "none" if len(x.doc) == 3 else None] * 3, rows, ["r"]) == [[0] * 3] * 6
    assert sorted(parsed) == ["a b c", "d e f", "g h i"]


def test_only_the_rows_that_need_a_parse_get_one(parsed):
    votes([lambda x: "ham" if x.text.endswith("77") and x.doc else None], [f"t{n}" for n in range(300)])
    assert parsed == ["t77", "t177", "t277"]


def test_merged_tokens_are_not_seen_by_the_next_function():
    def merge(x):
        with x.doc.retokenize() as retokenizer:
            retokenizer.merge(x.doc[:])
        return "spam" if len(x.doc) == 1 else None

    assert votes([merge, lambda x: "ham" if len(x.doc) == 2 else None], ["a b"]) == [[1, 0]]


def test_a_batch_function_gets_a_frame_and_answers_by_index():
    @bootstrap.batch_function
    def scores(frame):
        frame["text"] = "changed"
        sure = frame[frame.score != 0.5].sort_values("score")
        return (sure.score > 0.5).map({True: "spam", False: "ham"})

    listed = bootstrap.batch_function(lambda f: np.where(f.text == "a", "ham", None), name="listed")
    frame = pd.DataFrame({"text": list("abc"), "score": [0.9, 0.5, 0.1]})
    assert votes([scores, listed], frame) == [[1, 0], [-1, -1], [0, -1]]


def test_a_failing_batch_names_the_row_or_skips_only_it():
    ratio = bootstrap.batch_function(lambda f: ["ham" if 1 / n else None for n in f.n.tolist()], name="ratio")
    rows = [{"text": "a", "n": n} for n in (1, 2, 0, 4)]
    with pytest.raises(bootstrap.BootstrapError, match="row '2': ZeroDivisionError"):
        votes([ratio], rows)
    with pytest.warns(UserWarning, match="ratio raised on 1 of the rows"):
        assert votes([ratio], rows, on_error="skip") == [[0], [0], [-1], [0]]


def test_a_batch_of_the_wrong_length_is_refused():
    with pytest.raises(bootstrap.InputError, match="1 answers for 2 rows"):
        votes([bootstrap.batch_function(lambda f: ["ham"], name="short")], ["a", "b"])


def test_votes_are_cached_only_under_a_version_and_by_all_that_the_row_holds(tmp_path, monkeypatch):
    monkeypatch.setenv("BOOTSTRAP_CACHE", str(tmp_path))

    def asked(rows, version, labels=LABELS):
        calls = []
        function = labeling_function(lambda x: calls.append(x.text) or "spam", name="f", version=version)
        assert votes([function], rows, labels) == [[labels.index("spam")]] * len(rows)
        return calls

    assert asked(["a"], None) == asked(["a"], None) == asked(["a"], "1") == ["a"]
    assert asked(["a", "b"], "1") == ["b"]
    assert asked(["a"], "2") == asked(["a"], "1", LABELS[::-1]) == ["a"]
    long, other = np.zeros(5000), np.zeros(5000)
    other[2500] = 1
    assert asked([{"text": "a", "v": long}], "1") == asked([{"text": "a", "v": other}], "1") == ["a"]
    for entry in tmp_path.rglob("*.npz"):
        entry.write_bytes(b"damaged")
    assert asked(["a"], "1") == ["a"]


def test_a_gazetteer_finds_whole_names():
    cities = ["New York", "Köln"]
    anywhere = bootstrap.gazetteer("city", cities, "spam")
    assert votes([anywhere], ["in NEW  YORK.", "a new yorker", "köln"]) == [[1], [-1], [1]]
    second = bootstrap.gazetteer("city", cities, "r", on="e2")
    assert second(candidate("<e1>Ann</e1> of <e2>new york</e2>")) == "r"
    assert second(candidate("<e1>Köln</e1> and the <e2>New York Times</e2>")) is None


def test_a_knowledge_base_gives_the_direction():
    known = bootstrap.knowledge_base("kb", [("Rain", "flood")], "cause")
    assert known(candidate("<e1>rain</e1>, <e2>Flood</e2>")) == "cause(e1,e2)"
    assert known(candidate("<e1>flood</e1>, <e2>rain</e2>")) == "cause(e2,e1)"
    assert known(candidate("<e1>train</e1>, <e2>flood</e2>")) is None
    rows = [candidate("<e1>flood</e1>, <e2>rain</e2>")]
    assert votes([known], rows, ["cause"], symmetric=["cause"]) == [[1]]


def test_a_token_pattern_stays_within_its_part():
    led = bootstrap.token_pattern("led", [{"LOWER": "led"}, {"LOWER": "to"}], "r(e1,e2)", on="between")
    rows = [candidate("<e1>Rain</e1> LED to <e2>floods</e2>"), candidate("<e1>a</e1> <e2>b</e2> led to c")]
    assert votes([led], rows, ["r"]) == [[1], [-1]]


SUBJECT_AND_OBJECT = [
    {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"LEMMA": "cause"}},
    {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "e1", "RIGHT_ATTRS": {"DEP": "nsubj"}},
    {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "e2", "RIGHT_ATTRS": {"DEP": "dobj"}},
]


def test_a_dependency_pattern_is_tied_to_the_mentions():
    pytest.importorskip("en_core_web_sm")
    rows = [
        candidate("The <e1>storm</e1> caused long <e2>delays</e2> at the airport."),
        candidate("The <e1>storm</e1> caused long delays at the <e2>airport</e2>."),
    ]
    pattern = bootstrap.dependency_pattern("d", SUBJECT_AND_OBJECT, "r(e1,e2)")
    assert votes([pattern], rows, ["r"], pipeline="en_core_web_sm") == [[1], [-1]]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        (bootstrap.dependency_pattern("p", SUBJECT_AND_OBJECT, "r"), "nlp.pipeline"),
        (bootstrap.token_pattern("p", [{"POS": "VERB"}], "r"), "nlp.pipeline"),
        (bootstrap.token_pattern("p", [{"LOWRE": "a"}], "r"), "does not accept"),
        (bootstrap.token_pattern("p", [{"LOWER": "never"}], "wrong"), "votes 'wrong'"),
    ],
)
def test_a_pattern_that_could_never_vote_is_an_error_even_when_skipping(pattern, message):
    with pytest.raises(bootstrap.InputError, match=message):
        votes([pattern], [candidate("<e1>a</e1> caused <e2>b</e2>")], ["r"], on_error="skip")


def test_no_rows_and_no_functions_give_empty_tables():
    assert bootstrap.apply([bootstrap.regex("r", "a", "ham")], [], labels=LABELS).to_numpy().shape == (0, 1)
    assert bootstrap.apply([], ["a"], labels=LABELS).to_numpy().shape == (1, 0)


def test_a_function_may_be_given_again_but_two_may_not_share_a_name():
    rule = bootstrap.regex("r", "a", "ham")
    assert bootstrap.apply([rule] * 3, ["a"], labels=LABELS).functions == ("r", "r#2", "r#3")
    with pytest.raises(bootstrap.InputError, match="Two labeling functions are called 'r'"):
        bootstrap.apply([rule, bootstrap.regex("r", "b", "ham")], ["a"], labels=LABELS)


def test_a_text_that_spacy_refuses_costs_no_other_row_its_vote(monkeypatch):
    monkeypatch.setattr(load_pipeline("blank:en"), "max_length", 20)
    texts = ["a", "b", "c", "d", "long " * 9, "long " * 9, "e"]
    with pytest.warns(UserWarning, match="raised on 2 of the rows"):
        table = votes([lambda x: "ham" if len(x.doc) else None], texts, on_error="skip")
    assert table == [[0]] * 4 + [[-1]] * 2 + [[0]]


def test_a_pattern_on_entities_needs_a_pipeline_that_finds_them():
    with pytest.raises(bootstrap.InputError, match="entities needs a trained spaCy pipeline"):
        votes([bootstrap.token_pattern("t", [{"ENT_TYPE": "MONEY"}], "spam")], ["Win $5"])


def test_a_list_of_patterns_is_not_taken_for_one():
    with pytest.raises(bootstrap.InputError, match="one dict for each token"):
        bootstrap.token_pattern("t", [[{"LOWER": "win"}]], "spam")


def test_swapped_arguments_are_named():
    with pytest.raises(bootstrap.InputError, match="functions come first"):
        bootstrap.apply(pd.DataFrame({"text": ["a"]}), [bootstrap.regex("r", "a", "ham")], labels=LABELS)


@pytest.mark.parametrize(
    "row",
    [
        {"text": "<e1>rain</e1> led to <e2>mud</e2>"},
        {"text": "rain led to mud", "e1_start": 0, "e1_end": 4, "e2_start": 12.0, "e2_end": 15},
        {"text": "rain led to mud", "e1": (0, 4), "e2": np.array([12, 15]), "e1_type": np.nan},
        {"text": "rain led to mud", "e1": "[12, 15]", "e2": "[0, 4]"},
    ],
)
def test_mentions_are_read_in_each_form_that_a_corpus_has(row):
    def sees(x):
        seen = x.e1.text, x.between, x.e2.text, x["text"], x.types
        return "none" if seen == ("rain", " led to ", "mud", "rain led to mud", (None, None)) else None

    assert votes([sees], pd.DataFrame([row]), ["cause"]) == [[0]]
    with pytest.raises(bootstrap.InputError, match="Row '1': e1 is missing"):
        votes([sees], [row, {"text": "no mentions"}], ["cause"])
