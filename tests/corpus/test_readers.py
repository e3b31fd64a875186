import gzip
import json
import os
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from openpyxl import Workbook
from support.corpora import load_file, pairs, relation_task, text_task, texts, training, write

from bootstrap.core.errors import InputError
from bootstrap.core.settings.inputs import FileSettings, LimitSettings
from bootstrap.core.sources import Source
from bootstrap.corpus.loading import load_corpus
from bootstrap.corpus.readers.documents import read_pubtator

RAW = Path(__file__).parents[3] / "shared" / "data" / "raw"
TEXTS = {"007": "NA", "b": "null", "c": "Café; crème"}
ROWS = [{"id": name, "text": text} for name, text in TEXTS.items()]
ALL_GOLD = {"column": "label", "holdout_fraction": 0}
PUBTATOR = (
    "1|t|Zorbex and rash.\n1|a|It hurt.\n"
    "1\t0\t6\tZorbex\tChemical\tC1\n1\t11\t15\trash\tDisease\tD1\n1\tCID\tC1\tD1\n1\tCID\tC1\tD2\n\n"
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.json", json.dumps(ROWS, indent=1)),
        ("c.json", json.dumps({"version": 2, "data": ROWS})),
        ("c.json", json.dumps({name: {"text": text} for name, text in TEXTS.items()})),
        ("c.json", ROWS),
        ("c.jsonl", json.dumps(ROWS, indent=1)),
        ("c.JSONL.gz", gzip.compress("\n".join(map(json.dumps, ROWS)).encode())),
        ("c.parquet", pd.DataFrame(ROWS).to_parquet()),
        ("c.txt", "id\ttext\n007\tNA\nb\tnull\nc\tCafé; crème".encode("utf-16")),
    ],
    ids=range(8),
)
def test_each_format_gives_the_same_rows(tmp_path, name, content):
    assert texts(load_file(tmp_path, name, content)) == TEXTS


def test_json_as_python_writes_it(tmp_path):
    (x,) = load_file(tmp_path, "c.jsonl", [{"text": "cut \ud83d", "n": float("nan")}]).dataset.candidates
    assert (x.text, x.columns) == ("cut \ufffd", {"n": None})


def test_a_frame_gives_plain_values():
    frame = pd.DataFrame({"id": [1.0, 2.0], "Text": ["a", "b"], "day": pd.to_datetime(["2020-01-02", None])})
    found = load_corpus(text_task(), source=frame.set_index("id")).dataset.candidates
    assert [(x.id, x.text, x["day"]) for x in found] == [("1", "a", "2020-01-02T00:00:00"), ("2", "b", None)]


def test_excel_with_a_cover_sheet_and_a_title(tmp_path):
    book = Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Rows")
    for cells in [["Export"], [], [" ID", "Text "], *TEXTS.items(), [], [8, 42]]:
        sheet.append(cells)
    book.save(tmp_path / "c.xlsx")
    assert texts(load_corpus(text_task(tmp_path, corpus={"paths": ["c.xlsx"]}))) == TEXTS | {"8": "42"}
    book.copy_worksheet(sheet)
    book.save(tmp_path / "c.xlsx")
    with pytest.raises(InputError, match=r"Set corpus\.sheet to one of: 'Rows', 'Rows Copy'"):
        load_corpus(text_task(tmp_path, corpus={"paths": ["c.xlsx"]}))
    assert len(texts(load_corpus(text_task(tmp_path, corpus={"paths": ["c.xlsx"], "sheet": "Rows"})))) == 4


@pytest.mark.parametrize("name", ["c.xlsx", "c.parquet", "c.spacy", "c.csv.gz", "c.pdf"])
def test_a_file_that_cannot_be_read_is_named(tmp_path, name):
    with pytest.raises(InputError, match=name):
        load_file(tmp_path, name, b"not what it claims")


@pytest.mark.parametrize("paths", [["docs"], ["docs/*"], ["docs/**/*.txt", "docs/a.txt"]])
def test_folders_and_globs_give_a_document_for_each_file(tmp_path, paths):
    for name in "docs/a.txt", "docs/old/a.txt", "docs/.DS_Store":
        write(tmp_path, name, f"In {name}")
    found = texts(load_corpus(text_task(tmp_path, corpus={"paths": paths})))
    assert found == {"docs/a.txt": "In docs/a.txt", "docs/old/a.txt": "In docs/old/a.txt"}


def test_columns_can_be_mapped_and_named(tmp_path):
    corpus = {"text_column": "Body", "columns": {"id": "Ticket no"}}
    (x,) = load_file(tmp_path, "c.csv", "ticket No,id,body\n5,x,hi\n", corpus=corpus).dataset.candidates
    assert (x.id, x.text, x.columns) == ("5", "hi", {"original_id": "x"})
    assert texts(load_file(tmp_path, "c.csv", "5;hi, you\n", corpus={"names": ["id", "text"]})) == {
        "5": "hi, you"
    }


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.csv", 'text,e1,e2\nRain brings floods,"[0, 4]",12-18\n'),
        ("c.csv", "text,E1 start,E1 end,e2_start,e2_end\nRain brings floods,0.0,4.0,12,18\n"),
        ("c.txt", "<e1>Rain</e1> brings<e2> floods </e2>\n"),
        ("c.txt", '1\t"<e1>Rain</e1> brings <e2>floods</e2>"\r\nOther\r\nComment: x\r\n'),
    ],
)
def test_ways_to_give_mentions(tmp_path, name, content):
    assert pairs(load_file(tmp_path, name, content, relation_task)) == [("Rain", "floods")]


def test_pubtator_facts_are_gold_for_its_listed_mentions(tmp_path):
    loaded = load_file(tmp_path, "c.txt", PUBTATOR, relation_task, labels=["cid"], gold=ALL_GOLD)
    assert training(loaded) == {"1-0-11": "cid(e1,e2)"}
    assert "1 gold pairs match no candidate" in " ".join(loaded.notes)
    with pytest.raises(InputError, match=r"line 4: the text at .* is ' ras', not 'rash'"):
        load_file(tmp_path, "c.txt", PUBTATOR.replace("11\t15", "10\t14"), relation_task)


def test_wrench_names_its_classes_from_the_file_beside_it(tmp_path):
    write(tmp_path, "set/label.json", '{"0": "HAM", "1": "SPAM"}')
    write(tmp_path, "set/train.json", '{"0": {"label": 1, "weak_labels": [-1, 0], "data": {"text": "hi"}}}')
    loaded = load_corpus(text_task(tmp_path, corpus={"paths": ["set"]}, gold=ALL_GOLD))
    assert (training(loaded), loaded.dataset.candidates[0].votes) == ({"train-0": "spam"}, {"lf_001": "ham"})


def query(folder, sql, database="rows.db"):
    return texts(load_corpus(text_task(folder, corpus={"query": sql, "database": database})))


def test_a_query_reads_sqlite_and_cannot_change_it(tmp_path):
    with closing(sqlite3.connect(tmp_path / "rows.db")) as database, database:
        database.execute("CREATE TABLE notes (id, text)")
        database.executemany("INSERT INTO notes VALUES (?, ?)", TEXTS.items())
    with pytest.raises(InputError, match="readonly"):
        query(tmp_path, "DROP TABLE notes")
    assert query(tmp_path, "SELECT * FROM notes WHERE text NOT LIKE '%:x'") == TEXTS
    with pytest.raises(InputError, match="there is no file"):
        query(tmp_path, "SELECT 1", "other.db")


@pytest.mark.skipif("BOOTSTRAP_TEST_POSTGRES" not in os.environ, reason="needs a PostgreSQL server")
def test_a_query_reads_postgresql_and_cannot_change_it():
    assert query(".", "SELECT 1 AS id, '5%' AS text", "$BOOTSTRAP_TEST_POSTGRES") == {"1": "5%"}
    with pytest.raises(InputError, match=r"corpus\.query failed"):
        query(".", "CREATE TABLE made_by_a_query (id int)", "$BOOTSTRAP_TEST_POSTGRES")


@pytest.mark.parametrize("url", ["postgresql://me:s3cret@db/x", "postgresql://db/x?password=s3cret&a=1"])
def test_stored_settings_hold_no_password(url):
    assert text_task(corpus={"database": url}).model_dump()["corpus"]["database"] == url.replace(
        "s3cret", "***"
    )


@pytest.mark.skipif(not RAW.is_dir(), reason="needs the public data sets")
def test_public_data_sets_load_with_the_counts_that_they_hold():
    gold = ALL_GOLD | {"rename": {"*": "none"}}
    task = relation_task(RAW, labels=["cause-effect"], corpus={"paths": ["semeval"]}, gold=gold)
    labels = Counter(training(load_corpus(task)).values())
    assert labels == {"none": 9386, "cause-effect(e1,e2)": 478, "cause-effect(e2,e1)": 853}
    youtube = load_corpus(text_task(RAW, corpus={"paths": ["wrench-youtube"]}, gold=ALL_GOLD))
    assert len(training(youtube)) == sum(len(json.loads(p.read_bytes())) for p in RAW.glob("wrench-*/[tv]*"))
    for path in (RAW / "cdr").iterdir():
        rows = [row for _, row in read_pubtator(Source(path, "corpus", FileSettings(), LimitSettings()))]
        text = path.read_text(encoding="utf-8")
        assert len(rows) == 500
        assert sum(len(row["label"]) for row in rows) == text.count("\tCID\tD") + text.count("\tCID\tC")
        assert sum(len(row["mentions"]) for row in rows) == text.count("\tChemical\t") + text.count(
            "\tDisease\t"
        )
