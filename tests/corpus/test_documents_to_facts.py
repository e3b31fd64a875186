"""A folder of documents and a spreadsheet of pairs, as an analyst has them."""

import shutil

import openpyxl
import pytest
from support.cli import invoke
from support.corpora import load_file, pairs, relation_task, seeded, text_task, texts, write

from bootstrap.core.errors import InputError
from bootstrap.core.task_file import load_task
from bootstrap.corpus.loading import load_corpus

PEOPLE = ["Ann Lee", "Bob Ray", "Cy Young", "Di Moss", "Ed Fox", "Flo Kay"]
FIRMS = ["Acme", "Borax", "Cobalt", "Dynamo", "Elmco", "Fabrix"]
KNOWN = list(zip(PEOPLE[:4], FIRMS, strict=False))
WORDS_ONLY = "--set", "features.encoder=none"


def workbook(path, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)
    return path


@pytest.fixture
def cuttings(tmp_path):
    for at, (person, firm) in enumerate(zip(PEOPLE, FIRMS, strict=True)):
        story = f"We hear that {person} now leads\r\n{firm}. Last year {person} sued {FIRMS[at - 1]}."
        write(tmp_path, f"cuttings/{at}.txt", story)
    write(tmp_path, "cuttings/Thumbs.db", b"\0\1")
    return tmp_path / "cuttings"


@pytest.mark.parametrize(
    "rows",
    [
        [["Known bosses"], [], ["Person", "Firm"], *KNOWN],
        [["Head", "Tail"], *KNOWN],
        KNOWN,
    ],
)
def test_init_fits_the_users_own_table_of_pairs(tmp_path, cuttings, rows):
    known, task = workbook(tmp_path / "known.xlsx", rows), tmp_path / "bosses"
    invoke("init", "task", task, "--corpus", cuttings, "--seeds", known, "--labels", "leads")
    assert load_corpus(load_task(task)).known_pairs == {(a.lower(), b.lower(), "leads") for a, b in KNOWN}


def test_init_takes_the_kind_and_labels_from_the_seeds(tmp_path, cuttings):
    write(tmp_path, "words.csv", "text;label\nleads;job\nsued;Law\ncourt;law\n")
    invoke("init", "task", tmp_path / "t", "--corpus", cuttings, "--seeds", tmp_path / "words.csv")
    task = load_task(tmp_path / "t")
    assert (task.kind, sorted(task.labels)) == ("text", ["job", "law"])


def test_other_headers_get_the_line_that_maps_them(tmp_path, cuttings):
    seeds = write(tmp_path, "known.csv", "Person;Firm\nAnn Lee;Acme\n")
    with pytest.raises(InputError, match=r'columns = \{ head = "Person", tail = "Firm" \}'):
        load_corpus(relation_task(tmp_path, seeds=seeds), source=cuttings)


def test_another_relation_does_not_pass_for_the_only_one(cuttings):
    seeds = [{"head": "Ann Lee", "tail": "Fabrix", "Relation": "sued"}]
    with pytest.raises(InputError, match="'sued' is not a label"):
        load_corpus(relation_task(labels=["leads"]), source=cuttings, seeds=seeds)
    task = relation_task(labels=["leads"], seeds={"columns": {"label": ""}})
    assert [label for _, label in seeded(load_corpus(task, source=cuttings, seeds=seeds))] == ["leads(e1,e2)"]


def test_a_seed_that_the_finder_missed_is_not_called_absent(cuttings):
    task = relation_task(candidates={"inline_terms": {"person": PEOPLE[1:], "firm": FIRMS}})
    seeds = [{"head": head, "tail": "Acme"} for head in ("Ann Lee", "Zadok")]
    missed, absent = load_corpus(task, source=cuttings, seeds=seeds).seed_report.unmatched
    assert missed.reason.startswith("'ann lee' is in the text")
    assert absent.reason == "nothing like 'zadok' is found."


def test_a_run_predicts_after_its_term_lists_have_gone(tmp_path, cuttings):
    lists = tmp_path / "lists"
    write(tmp_path, "lists/people.txt", "\n".join([*PEOPLE, "gus\tGustav Orr"]))
    write(tmp_path, "lists/firms.csv", "Term\n" + "\n".join(FIRMS))
    known, task = workbook(lists / "known.xlsx", KNOWN), tmp_path / "bosses"
    invoke("init", "task", task, "--corpus", cuttings, "--seeds", known)
    terms = 'candidates.terms={person="../lists/people.txt", firm="../lists/firms.csv"}'
    invoke("run", task, "--set", terms, *WORDS_ONLY)
    shutil.rmtree(lists)
    shutil.rmtree(cuttings)
    write(tmp_path, "new.txt", "We hear that gus now leads acme.")
    invoke("predict", task, tmp_path / "new.txt", "--out", tmp_path / "new.xlsx")
    row = dict(zip(*openpyxl.load_workbook(tmp_path / "new.xlsx").active.values, strict=True))
    assert (row["e1"], row["e2"]) == ("[13,16]", "[27,31]")


def test_a_workbook_with_a_repeated_header_and_windows_line_ends(tmp_path):
    rows = [["id", "text"], ["a", "one_x000D_\ntwo"], ["id", "text"], ["b", "three"]]
    loaded = load_file(tmp_path, "c.xlsx", workbook(tmp_path / "made.xlsx", rows).read_bytes())
    assert texts(loaded) == {"a": "one\r\ntwo", "b": "three"}


def test_text_that_a_table_holds_as_bytes():
    assert texts(load_corpus(text_task(), source=[{"id": b"a", "text": "café".encode()}])) == {"a": "café"}


def test_a_german_surname_may_be_a_stop_word():
    task = relation_task(nlp={"pipeline": "blank:de"}, candidates={"finders": ["names"]})
    loaded = load_corpus(task, source=["Dann kam Jörg Groß nach Kassel."])
    assert pairs(loaded) == [("Jörg Groß", "Kassel")]
    assert "de_core_news_sm" in loaded.notes[0]
