import pandas as pd
import pytest
from support.corpora import write

from bootstrap.core.settings.task import Task
from bootstrap.corpus.inspection import inspect_file
from bootstrap.corpus.loading import load_corpus

MESSAGES = [("ham", "See you at six, then"), ("spam", "Win a prize now")] * 3
GOLD = {"gold": {"column": "label"}}


@pytest.mark.parametrize(
    ("name", "content", "kind", "labels", "settings"),
    [
        (
            "c.csv",
            "Export\n\nKey;Message;Class\n" + "".join(f"{n};{t};{c}\n" for n, (c, t) in enumerate(MESSAGES)),
            "text",
            ["ham", "spam"],
            {"corpus": {"text_column": "Message"}, "gold": {"column": "Class"}},
        ),
        (
            "c.tsv",
            "".join(f"{c}\t{t}\n" for c, t in MESSAGES),
            "text",
            ["ham", "spam"],
            {"corpus": {"names": ["label", "text"]}} | GOLD,
        ),
        ("c.txt", "Good food.\nSlow service.\n", "text", [], {"corpus": {"format": "lines"}}),
        (
            "c.jsonl",
            [{"id": 1, "text": "a", "votes": 4}] * 2,
            "text",
            [],
            {"corpus": {"columns": {"id": "", "votes": ""}}},
        ),
        ("c.jsonl", [{"text": "a", "votes": {"f": "x", "g": "y"}}], "text", ["x", "y"], {}),
        (
            "c.txt",
            '1\t"<e1>a</e1> <e2>b</e2>"\nPart(e2,e1)\n\n2\t"<e1>c</e1> <e2>d</e2>"\nOther\n',
            "relation",
            ["Part"],
            GOLD,
        ),
        (
            "c.tsv",
            "".join(f"d{n}\t" + r"Ann Lee met Bob Ray.\n\n" * 50 + "\n" for n in range(2)),
            "relation",
            [],
            {"corpus": {"names": ["id", "text"], "unescape": True}},
        ),
    ],
    ids=range(7),
)
def test_the_settings_found_load_the_file(tmp_path, name, content, kind, labels, settings):
    corpus = write(tmp_path, name, content)
    found = inspect_file(tmp_path / name)
    assert (found.kind, found.labels, found.settings) == (kind, labels, settings)
    sections = settings | {"corpus": corpus | settings.get("corpus", {})}
    assert len(
        load_corpus(
            Task(name="t", kind=kind, labels=labels or ["a", "b"], folder=tmp_path, **sections)
        ).dataset
    )


def test_a_workbook(tmp_path):
    pd.DataFrame(MESSAGES, columns=["label", "Body"]).to_excel(tmp_path / "c.xlsx")
    assert inspect_file(tmp_path / "c.xlsx").settings == {"corpus": {"text_column": "Body"}} | GOLD
