import csv
import json

import pyarrow.parquet as pq
import pytest

from bootstrap.core.errors import InputError
from bootstrap.corpus.writers import BATCH, write_rows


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


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet", "spacy"])
def test_no_rows_make_an_empty_file(tmp_path, suffix):
    assert write_rows([], tmp_path / f"o.{suffix}") == 0
    assert (tmp_path / f"o.{suffix}").exists()


def test_the_filter_counts_both_directions(tmp_path):
    rows = [{"label": "r(e1,e2)", "probabilities": {"r(e1,e2)": 0.5, "r(e2,e1)": p}} for p in (0.4, 0.1)]
    assert write_rows(rows, tmp_path / "o.jsonl", min_probability=0.8) == 1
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
