import csv
import json

import numpy as np
import openpyxl
import pyarrow.parquet as pq
import pytest
from support.corpora import relation_task

from bootstrap.core.errors import InputError
from bootstrap.corpus.writers import BATCH, write_rows
from bootstrap.runs.outputs import write_output
from bootstrap.runs.rows import label_probability


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    texts = ["=1+1", "+1", "-x", "@a", "\t=1", "a=b"]
    write_rows([{"text": text, "n": -1} for text in texts], tmp_path / "o.csv")
    assert [row["text"] for row in table(tmp_path / "o.csv")] == [
        "'=1+1",
        "'+1",
        "'-x",
        "'@a",
        "'\t=1",
        "a=b",
    ]
    assert table(tmp_path / "o.csv")[0]["n"] == "-1"


def test_a_table_has_every_column_of_every_row(tmp_path):
    rows = [{"probabilities": {"a": 0.5}}, {"evidence": [{"text": "One."}, {"text": "Two."}]}]
    write_rows(rows, tmp_path / "o.csv")
    assert table(tmp_path / "o.csv") == [
        {"probabilities.a": "0.5", "evidence": ""},
        {"probabilities.a": "", "evidence": "One.\nTwo."},
    ]


def test_parquet_types_a_column_that_starts_empty(tmp_path):
    write_rows([{"doc_id": None, "n": 1}] * BATCH + [{"doc_id": "d", "n": 0.5}], tmp_path / "o.parquet")
    assert pq.read_table(tmp_path / "o.parquet").to_pylist()[-1] == {"doc_id": "d", "n": 0.5}


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "xlsx", "xlsx.gz", "parquet", "spacy"])
def test_no_rows_make_an_empty_file(tmp_path, suffix):
    assert write_rows([], tmp_path / f"o.{suffix}") == 0
    assert (tmp_path / f"o.{suffix}").exists()


def test_text_stays_text_in_a_workbook(tmp_path):
    texts = ["=1+1", "#N/A", "007", "two\nlines", "bell\x07"]
    write_rows([{"text": text, "p": 0.5, "new": True} for text in texts], tmp_path / "o.xlsx")
    header, *rows = openpyxl.load_workbook(tmp_path / "o.xlsx").active
    assert [cell.value for cell in header] == ["text", "p", "new"]
    assert [row[0].value for row in rows] == [*texts[:-1], "bell\ufffd"]
    assert {tuple(cell.data_type for cell in row) for row in rows} == {("s", "n", "b")}


def test_a_text_too_long_for_excel_is_not_cut_short(tmp_path):
    with pytest.raises(InputError, match=r"Row 3 does not fit Excel.*\.csv"):
        write_rows([{"text": "a" * 32_767}, {"text": "a" * 32_768}], tmp_path / "o.xlsx")
    assert not list(tmp_path.iterdir())


def test_the_filter_counts_both_directions(tmp_path):
    classes = relation_task().classes
    found = label_probability(classes, np.array([[0.1, 0.5, 0.4], [0.4, 0.5, 0.1]]), np.array([1, 1]))
    rows = [{"label": "causes(e1,e2)", "probability": p} for p in found.tolist()]
    assert write_output(rows, tmp_path / "o.jsonl", [], min_probability=0.8).labels.total() == 1
    assert json.loads((tmp_path / "o.jsonl").read_text()) == rows[0]


def test_a_failure_leaves_the_earlier_file(tmp_path):
    def rows():
        yield {"a": 1}
        raise InputError("row 2 is bad")

    (out := tmp_path / "o.jsonl").write_text("earlier")
    with pytest.raises(InputError):
        write_rows(rows(), out)
    assert (out.read_text(), list(tmp_path.iterdir())) == ("earlier", [out])


def test_an_input_is_never_replaced_under_any_name(tmp_path):
    (source := tmp_path / "in.csv").write_text("mine")
    (tmp_path / "link.csv").symlink_to(source)
    with pytest.raises(InputError, match="is one of the inputs"):
        write_rows([{"a": 1}], tmp_path / "link.csv", inputs=[source])
    assert source.read_text() == "mine"


def test_an_unknown_suffix_lists_the_known(tmp_path):
    with pytest.raises(InputError, match=r"\.jsonl, \.csv"):
        write_rows([], tmp_path / "o.doc")
