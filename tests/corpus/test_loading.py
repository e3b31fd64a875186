import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.corpora import load_file, marked, relation_task, text_task, texts, training, write

from bootstrap.core.errors import InputError
from bootstrap.corpus.loading import load_corpus, stream_candidates

RAIN = {"text": "Rain caused floods.", "e1": [0, 4], "e2": [12, 18]}


def test_a_row_keeps_its_mentions_votes_and_columns():
    row = RAIN | {"id": 7, "doc_id": "d", "e1_type": "Weather", "votes": {"f": " CAUSES "}, "Size": 3}
    (x,) = load_corpus(relation_task(), source=[row]).dataset.candidates
    assert (x.id, x.doc_id, x.e1.text, x.e1.type, x.e2.text) == ("7", "d", "Rain", "Weather", "floods")
    assert (x.votes, x.columns) == ({"f": "causes"}, {"Size": 3})


def test_rows_are_sorted_by_id_and_remember_their_order():
    loaded = load_corpus(text_task(), source=[{"id": name, "text": "x"} for name in "cab"])
    assert list(texts(loaded)) == ["a", "b", "c"]
    assert loaded.file_order.tolist() == [2, 0, 1]


REPEATS = [{"text": text, "n": n} for n, text in enumerate("aabab")]


@given(st.permutations(REPEATS))
def test_made_ids_do_not_depend_on_the_order_of_rows(rows):
    def by_id(source):
        return {x.id: x.columns for x in load_corpus(text_task(), source=source).dataset.candidates}

    assert by_id(rows) == by_id(REPEATS)
    assert len(by_id(rows)) == 5


def test_predict_gives_rows_the_ids_that_a_run_does():
    streamed = [x.id for chunk in stream_candidates(text_task(), None, REPEATS) for x in chunk]
    assert sorted(streamed) == list(texts(load_corpus(text_task(), source=REPEATS)))


def test_predict_reads_only_as_far_as_it_must():
    rows = ({"text": f"row {n}"} for n in range(10**9))
    assert next(stream_candidates(text_task(), None, rows))[0].text == "row 0"


def test_predict_takes_another_format_than_the_corpus(tmp_path):
    task = text_task(
        corpus={"paths": ["old.dat"], "format": "tsv", "names": ["id", "body"], "text_column": "body"}
    )
    write(tmp_path, "new.jsonl", [{"text": "hello"}])
    assert [x.text for x in next(stream_candidates(task, None, tmp_path / "new.jsonl"))] == ["hello"]


def test_mentions_out_of_order_take_their_directions_with_them():
    row = RAIN | {
        "id": "a",
        "e1": [12, 18],
        "e2": [0, 4],
        "label": "causes(e2,e1)",
        "votes": {"f": "causes(e2,e1)"},
    }
    loaded = load_corpus(relation_task(gold={"column": "label", "holdout_fraction": 0}), source=[row])
    (x,) = loaded.dataset.candidates
    assert (x.e1.text, x.votes, training(loaded)) == ("Rain", {"f": "causes(e1,e2)"}, {"a": "causes(e1,e2)"})
    assert "e1 comes after e2" in loaded.notes[0]


def test_decomposed_accents_are_composed_and_the_spans_follow():
    (x,) = load_corpus(
        relation_task(), source=[marked("[Cafe\u0301] near [Zu\u0308rich]")]
    ).dataset.candidates
    assert (x.text, x.e1.text, x.text[x.e2.start : x.e2.end]) == ("Café near Zürich", "Café", "Zürich")
    assert x.e2.source == (11, 18)


def test_spans_counted_before_accents_were_decomposed_still_fit():
    row = {"text": "Cafe\u0301 noise causes stress.", "e1": [0, 10], "e2": [18, 24]}
    (x,) = load_corpus(relation_task(), source=[row]).dataset.candidates
    assert (x.e1.text, x.e2.text) == ("Café noise", "stress")


def test_spans_that_cut_words_are_pointed_out():
    assert "'Rai'" in load_corpus(relation_task(), source=[RAIN | {"e1": [0, 3]}]).notes[0]


def test_a_label_column_is_not_gold_until_it_is_named():
    loaded = load_corpus(text_task(), source=[{"text": "hi", "label": "ham"}])
    assert not training(loaded) and not len(loaded.holdout.rows)
    assert loaded.notes == ["The column 'label' is not gold. To use it, set gold.column = \"label\"."]


def test_functions_cannot_read_the_gold_column():
    task, rows = text_task(gold={"column": "class"}), [{"text": "hi", "Class": "ham", "from": "x"}]
    assert load_corpus(task, source=rows).dataset.candidates[0].columns == {"from": "x"}
    assert next(stream_candidates(task, None, rows))[0].columns == {"from": "x"}


def test_a_row_without_text_is_kept_and_reported():
    loaded = load_corpus(text_task(), source=[{"text": "hi"}, {"id": "b", "text": None}])
    assert texts(loaded)["b"] == "" and "row 2" in loaded.notes[0]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([RAIN, RAIN | {"e2": [12, 99]}], r"c.jsonl, line 2: e2 = \[12, 99\] is not a span.*19 characters"),
        ([RAIN | {"e1": [-1, 3]}], "line 1: e1 = "),
        ([RAIN | {"e1": "Rain"}], r"line 1: e1 is 'Rain'. Give it as \[start, end\]"),
        ([RAIN | {"e1": None}], "line 1: e1 is missing"),
        ([RAIN | {"e2": [2, 6]}], "line 1: the mentions .* overlap"),
        ([{"text": "<e1>a</e1> b"}], "line 1: the tags are incomplete"),
        ([RAIN | {"id": 1}, RAIN, RAIN | {"id": "1"}], "line 3: the id '1' is already used at .*line 1"),
        ([RAIN | {"votes": {"f": "cause"}}], "line 1: the vote of 'f': 'cause' .* Did you mean 'causes'"),
        ([RAIN | {"votes": 3}], "line 1: votes is '3'"),
        ([{"body": "x"}], "line 1 has no column 'text'. Set corpus.text_column to one of: 'body'"),
        ([{"text": ["a"]}], "line 1: the text is a list"),
        ([], "The corpus is empty: .*c.jsonl"),
        ('{"text": "a"}\n{"text": }\n', "line 2: this is not valid JSON"),
        ('{"text": "a"}\n7\n', "line 2: a row must be an object"),
    ],
)
def test_a_bad_row_is_named(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        load_file(tmp_path, "c.jsonl", rows, relation_task)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (
            {"corpus": {"paths": ["corpos.csv"]}},
            "corpus.paths: there is no file .* Did you mean 'corpus.csv'",
        ),
        ({"corpus": {"paths": ["corpus.csv"], "format": "cvs"}}, "corpus.format: no reader 'cvs'"),
        ({"corpus": {"paths": ["corpus.csv"], "encoding": "klingon"}}, "corpus.encoding: 'klingon'"),
        ({"corpus": {"paths": ["corpus.csv"], "text_column": "body"}}, "has no column 'body'"),
        ({"corpus": {"paths": ["corpus.csv"], "columns": {"id": "key"}}}, "has no column 'key'"),
        ({"corpus": {"paths": ["corpus.csv"]}, "gold": {"column": "lable"}}, "Did you mean 'label'"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, settings, message):
    write(tmp_path, "corpus.csv", "text,label\nhi,ham\n")
    with pytest.raises(InputError, match=message):
        load_corpus(text_task(tmp_path, **settings))


def test_fingerprints_follow_the_content_and_not_the_place(tmp_path):
    def fingerprints(name, text):
        (tmp_path / name).mkdir()
        return load_file(tmp_path / name, "c.csv", f"text\n{text}\n").fingerprints

    assert fingerprints("a", "one") == fingerprints("b", "one") != fingerprints("c", "two")


def test_rows_with_spans_load_without_the_heavy_libraries():
    code = f"""import sys
from bootstrap.core.settings.task import Task
from bootstrap.corpus.loading import load_corpus
load_corpus(Task(name="t", kind="relation", labels=["r"]), source=[{RAIN}])
assert not {{"pandas", "spacy", "pyarrow", "openpyxl", "sqlalchemy"}} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)
