"""Files as people save them give what the clean file gives, or a message that names the cause."""

import csv
import io
import unicodedata

import pytest
from support.corpora import load_file, relation_task, seeded, texts, training, write

from bootstrap.core.errors import InputError
from bootstrap.corpus.loading import load_corpus

TABLES = {
    "corpus": [
        ["id", "text"],
        ["007", '<e1>Café</e1>, he said; "bad", causes <e2>None</e2>'],
        ["NA", "<e1>null</e1>\tand <e2>x</e2>"],
    ],
    "seeds": [["head", "tail", "label"], ["café", "None", "causes"], ["null", "x", "none"]],
    "gold": [["id", "label"], ["007", "causes(e1,e2)"], ["NA", "none"]],
}


def saved(rows, separator=",", ending="\n", **options):
    csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=ending, **options).writerows(rows)
    return text.getvalue()


def loud(rows):
    return [
        [f" {c.upper()} " if not at or rows[0][n] in "head tail label" else c for n, c in enumerate(row)]
        for at, row in enumerate(rows)
    ]


FORMS = {
    "semicolons": lambda rows: saved(rows, ";"),
    "tabs": lambda rows: saved(rows, "\t"),
    "separator line": lambda rows: "sep=;\n" + saved(rows, ";"),
    "all quoted": lambda rows: saved(rows, quoting=csv.QUOTE_ALL),
    "crlf": lambda rows: saved(rows, ending="\r\n"),
    "cr": lambda rows: saved(rows, ending="\r"),
    "no last newline": lambda rows: saved(rows).rstrip(),
    "title": lambda rows: "Our data, March\n\n" + saved(rows),
    "padded title": lambda rows: saved([["Our data", ""], ["", ""], *rows], ";"),
    "empty rows": lambda rows: saved([[], rows[0], ["", ""], rows[1], [" "], rows[2], []]),
    "empty columns": lambda rows: saved([["", *row, "", ""] for row in rows]),
    "repeated header": lambda rows: saved(rows[:2]) + saved(rows[::2]),
    "other order": lambda rows: saved([row[::-1] for row in rows]),
    "spaces and case": lambda rows: saved(loud(rows)),
    "decomposed": lambda rows: unicodedata.normalize("NFD", saved(rows)),
    "utf-8 mark": lambda rows: saved(rows).encode("utf-8-sig"),
    "utf-16": lambda rows: saved(rows, "\t", "\r\n").encode("utf-16"),
}


@pytest.mark.parametrize("section", TABLES)
@pytest.mark.parametrize("form", FORMS)
def test_a_saved_form_gives_the_clean_result(tmp_path, section, form):
    files = {
        s: write(tmp_path, f"{s}.csv", (FORMS[form] if s == section else saved)(t)) for s, t in TABLES.items()
    }
    files["gold"]["holdout_fraction"] = 0
    loaded = load_corpus(relation_task(tmp_path, **files))
    assert texts(loaded) == {"007": 'Café, he said; "bad", causes None', "NA": "null\tand x"}
    assert dict(seeded(loaded)) == training(loaded) == {"007": "causes(e1,e2)", "NA": "none"}


def test_another_encoding_is_refused_until_it_is_named(tmp_path):
    content = "id,text\n1,plain\n2,café\n".encode("cp1252")
    with pytest.raises(InputError, match=r"c\.csv, line 3: this is not utf-8 text.* corpus\.encoding"):
        load_file(tmp_path, "c.csv", content)
    assert texts(load_file(tmp_path, "c.csv", content, corpus={"encoding": "cp1252"}))["2"] == "café"


def test_a_byte_order_mark_outranks_the_setting(tmp_path):
    content = "id,text\n1,café\n".encode("utf-8-sig")
    assert texts(load_file(tmp_path, "c.csv", content, corpus={"encoding": "cp1252"})) == {"1": "café"}


def test_quotes_in_a_plain_tsv_do_not_join_rows(tmp_path):
    found = texts(load_file(tmp_path, "c.tsv", 'id\ttext\n1\t"Go on\n2\the said"\n3\t"Hi" you\n'))
    assert found == {"1": '"Go on', "2": 'he said"', "3": '"Hi" you'}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,text\n1,a\n2,one, two\n", "line 3: 3 values for 2 columns"),
        ('id,text\n1,"never closed\n2,b\n', "line 2: a quote is out of place"),
        ("text,Text\na,b\n", "two columns are named 'text'"),
        ("1,hello\n2,there\n", r"no column 'text'.* corpus\.names"),
        ("id,text\n", "The corpus is empty"),
    ],
)
def test_an_ambiguous_table_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        load_file(tmp_path, "c.csv", content)
