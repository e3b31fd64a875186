"""Whatever another program writes in a format, its reader gives back."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.corpora import load_file, relation_task, text_task, texts, write

from bootstrap.core.errors import InputError
from bootstrap.corpus.loading import load_corpus, stream_candidates
from bootstrap.corpus.writers import write_rows

TEXT = st.text("ab é漢😀\"',;|\t\n\r=-\\[{\u2028", min_size=1, max_size=20).filter(str.strip)
TEXTS = st.lists(TEXT, min_size=1, max_size=5)
WORD = st.text("abé漢\"'|=-", min_size=1, max_size=6)
SENTENCES = st.lists(st.tuples(WORD, WORD, WORD), min_size=1, max_size=4)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("files")


def numbered(values):
    return {str(n): value for n, value in enumerate(values)}


def mentions(task, path):
    return [
        (x.e1.text, x.between.strip(), x.e2.text)
        for part in stream_candidates(task, None, path)
        for x in part
    ]


@given(
    TEXTS,
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
    st.sampled_from(["utf-8", "utf-16"]),
)
def test_delimited(folder, values, separator, quoting, encoding):
    table = io.StringIO()
    csv.writer(table, delimiter=separator, quoting=quoting).writerows([("id", "text"), *enumerate(values)])
    assert texts(load_file(folder, "c.csv", table.getvalue().encode(encoding))) == numbered(values)


@given(TEXTS, st.booleans())
def test_json_and_json_lines(folder, values, escaped):
    rows = [json.dumps({"id": n, "text": text}, ensure_ascii=escaped) for n, text in enumerate(values)]
    assert texts(load_file(folder, "c.jsonl", "\r\n".join(rows))) == numbered(values)
    assert texts(load_file(folder, "c.json", f"[{','.join(rows)}]")) == numbered(values)


@given(TEXTS, st.lists(st.integers(-1, 1), max_size=4))
def test_wrench(folder, values, votes):
    write(folder, "label.json", '{"0": "ham", "1": "spam"}')
    items = {n: {"label": 0, "weak_labels": votes, "data": {"text": text}} for n, text in enumerate(values)}
    found = load_file(folder, "dev.json", json.dumps(items)).dataset.candidates
    assert [x.text for x in found] == values
    assert list(found[0].votes.values()) == [("ham", "spam")[vote] for vote in votes if vote >= 0]


@given(TEXT)
def test_a_document(folder, text):
    assert texts(load_file(folder, "a.md", text)) == {"a.md": text}


@given(SENTENCES, st.sampled_from(['{n}\t"{text}"\nOther\nComment:\n\n', '{n}\t"{text}"\n', "{text}\n"]))
def test_semeval_and_tagged_lines(folder, sentences, layout):
    tagged = ("<e1>{}</e1> {} <e2>{}</e2>".format(*words) for words in sentences)
    write(folder, "c.txt", "".join(layout.format(n=n, text=text) for n, text in enumerate(tagged)))
    assert mentions(relation_task(), folder / "c.txt") == sentences


@given(SENTENCES)
def test_pubtator(folder, sentences):
    documents = (
        f"{n}|t|T\n{n}|a|{a} {b} {c}\n{n}\t2\t{2 + len(a)}\t{a}\tX\tC1\n"
        f"{n}\t{4 + len(a + b)}\t{4 + len(a + b + c)}\t{c}\tY\tC2\n"
        for n, (a, b, c) in enumerate(sentences)
    )
    write(folder, "c.txt", "\n".join(documents))
    assert mentions(relation_task(), folder / "c.txt") == sentences


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "tsv.gz", "parquet", "spacy"])
@given(sentences=SENTENCES)
def test_what_is_written_reads_back(folder, suffix, sentences):
    rows = [
        {
            "text": f"{a} {b} {c}",
            "e1": [0, len(a)],
            "e2": [len(a + b) + 2, len(a + b + c) + 2],
            "probabilities": {"none": 1.0},
        }
        for a, b, c in sentences
    ]
    write_rows(rows, folder / f"out.{suffix}")
    assert mentions(relation_task(), folder / f"out.{suffix}") == sentences


PIECES = [
    b"text",
    b"id",
    b'"',
    b",",
    b"\t",
    b"\n",
    b"\r",
    b"{",
    b"}",
    b"[",
    b"]",
    b":",
    b"1",
    b"\0",
    b"\xff",
    b"1|t|",
    b"<e1>",
]


@pytest.mark.parametrize("reader", ["csv", "tsv", "json", "jsonl", "txt", "semeval", "pubtator"])
@given(content=st.lists(st.sampled_from(PIECES), max_size=20).map(b"".join))
def test_any_bytes_give_rows_or_a_message(folder, reader, content):
    try:
        assert texts(
            load_corpus(text_task(folder, corpus=write(folder, "c.dat", content) | {"format": reader}))
        )
    except InputError as error:
        assert "c.dat" in str(error)
