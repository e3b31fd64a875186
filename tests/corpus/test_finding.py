from importlib.util import find_spec

import cloudpickle
import pytest
from support.corpora import marked, pairs, relation_task, seeded, write

from bootstrap.core.errors import InputError
from bootstrap.corpus import builtin
from bootstrap.corpus.finding import partitions
from bootstrap.corpus.loading import load_corpus, stream_candidates
from bootstrap.hooks.loading import load_plugins

TRAINED = pytest.mark.skipif(not find_spec("en_core_web_sm"), reason="needs en_core_web_sm")


def find(text, *seeds, folder=".", pipeline="blank:en", engine=None, **candidates):
    task = relation_task(folder, candidates=candidates, nlp={"pipeline": pipeline})
    rows = [dict(zip(("head", "tail"), seed.split(","), strict=True)) for seed in seeds]
    return load_corpus(task, source=[text] if isinstance(text, str) else text, seeds=rows, engine=engine)


@pytest.fixture
def lists(tmp_path):
    write(tmp_path, "drugs.txt", "Zorbex\nZX-9\tZorbex\n\nNO\nnitric oxide\nAlfa\nBeta\n")
    write(tmp_path, "ills.csv", "Term\nfailure\nacute renal failure\nrash\nfever\n")
    return {"folder": tmp_path, "terms": {"Drug": "drugs.txt", "Illness": "ills.csv"}}


def test_the_default_finds_names_when_the_seeds_are_names_and_says_so():
    text = "Yesterday Dr. Ann van Lee met Will Smith in May. Reporters from Rome saw reporters. "
    text += "Oslo hosts the Bank of Norway."
    loaded = find(text, "ann van lee,will smith")
    assert pairs(loaded) == [("Ann van Lee", "Will Smith"), ("Oslo", "Bank of Norway")]
    assert len(seeded(loaded)) == 1
    assert "'names'" in loaded.notes[0] and "en_core_web_sm" in loaded.notes[0]


def test_the_default_finds_phrases_when_the_seeds_are_common_nouns():
    loaded = find(
        "Heavy smoking causes cancer. The delays were caused by a storm. Frost causes damage.",
        "Smoking,Cancer",
    )
    assert {("smoking", "cancer"), ("delays", "storm"), ("Frost", "damage")} <= set(pairs(loaded))
    assert "'phrases'" in loaded.notes[0]


def test_predict_repeats_the_choices_of_the_run():
    text = "Rust in the pipes causes leaks."
    loaded = find(text, "rust in the pipes,leaks")
    assert next(stream_candidates(loaded.task, None, [text])) == list(loaded.dataset.candidates)


def test_a_task_with_given_spans_can_predict_raw_text():
    task, notes = load_corpus(relation_task(), source=[marked("[rain] brings [floods]")]).task, []
    ((x,),) = stream_candidates(task, None, ["Frost causes cracks.", "No."], notes=notes)
    assert (x.e1.text, x.e2.text, notes) == (
        "Frost",
        "cracks",
        ["Texts without a pair of mentions, and so without a prediction: 1."],
    )


def test_terms_match_whole_words_and_the_longest_wins(lists):
    loaded = find("There is no crash in ZORBEX-induced acute renal\nfailure. NO gave zx-9 a rash.", **lists)
    assert pairs(loaded) == [
        ("ZORBEX", "acute renal failure"),
        ("NO", "zx-9"),
        ("NO", "rash"),
        ("zx-9", "rash"),
    ]
    assert {x.e1.key for x in loaded.dataset.candidates} == {"zorbex", "no"}


def test_pairs_are_filtered_by_type_in_any_case_and_by_distance(lists):
    text = "A rash followed Zorbex and Alfa, and much later a fever."
    loaded = find(text, **lists, head_types=["DRUG"], tail_types=["illness"], max_distance=3)
    assert pairs(loaded) == [("rash", "Zorbex"), ("rash", "Alfa")]
    with pytest.raises(InputError, match=r"no mention has the type 'Drugs'.*Did you mean 'drug'"):
        find(text, **lists, head_types=["Drugs"])


def test_types_follow_from_the_seeds(lists):
    loaded = find("Zorbex, Alfa and Beta cause rash.", "zorbex,rash", "alfa,rash", "beta,rash", **lists)
    assert pairs(loaded) == [("Zorbex", "rash"), ("Alfa", "rash"), ("Beta", "rash")]
    assert (loaded.task.candidates.head_types, loaded.task.candidates.tail_types) == (["Drug"], ["Illness"])
    assert "3 other pairs are left out" in loaded.notes[1]


def test_pairs_are_neighbours_where_ten_seeds_are():
    couples = [(f"Ann{letter}", f"Bob{letter}") for letter in "abcdefghij"]
    text = " ".join(f"We saw Cy, then {head} and her husband {tail}." for head, tail in couples)
    seeds = list(map(",".join, couples))
    loaded = find(text, *seeds)
    assert pairs(loaded)[:3] == [("Cy", "Anna"), ("Anna", "Boba"), ("Cy", "Annb")]
    assert loaded.task.candidates.max_between == 0 and "10 pairs with more are left out" in loaded.notes[1]
    assert len(pairs(find(text, *seeds[1:]))) == len(pairs(find(text, *seeds, max_between=1))) == 30


def test_types_do_not_stop_a_finder_that_gives_none():
    loaded = find("Then Ann met Bob.", head_types=["PERSON"])
    assert pairs(loaded) == [("Ann", "Bob")] and "are not applied" in loaded.notes[1]


def test_token_patterns():
    patterns = [{"type": "dose", "pattern": [{"LIKE_NUM": True}, {"LOWER": "mg"}]}]
    assert pairs(find("From 5 mg to ten MG.", patterns=patterns)) == [("5 mg", "ten MG")]
    for wrong in {"LOWR": "mg"}, {"POS": "NOUN"}:
        with pytest.raises(InputError, match=r"candidates\.patterns"):
            find("From 5 mg.", patterns=[{"type": "dose", "pattern": [wrong]}])


def test_a_surname_links_to_its_only_full_name_in_the_same_document():
    documents = [
        {"id": "a", "text": "Ann Lee spoke. Bob Ray and Sue Ray left. Then Lee sued Ray."},
        {"id": "b", "text": "Then Lee sued Bob Ray."},
    ]
    loaded = find(documents, "ann lee,ray", finders=["names"])
    assert [(x.e1.entity, x.e2.entity) for x in loaded.dataset.candidates[1:]] == [
        ("Ann Lee", None),
        (None, None),
    ]
    assert seeded(loaded) == [("a-46-55", "causes(e1,e2)")]
    assert not seeded(find(documents, "ann lee,ray", finders=["names"], link=False))


def test_an_abbreviation_stands_for_the_term_that_defines_it(lists):
    (x,) = find("We saw acute renal failure (ARF). Alfa led to ARF.", **lists).dataset.candidates
    assert (x.e2.text, x.e2.entity, x.e2.type) == ("ARF", "acute renal failure", "Illness")


def test_another_language():
    loaded = find(
        "Ayer la firma de Ana Ruiz compró la de José Peña.", "ana ruiz,josé peña", pipeline="blank:es"
    )
    assert len(seeded(loaded)) == 1


def test_a_long_document_is_read_in_blocks():
    text = "Ann Lee met Bob Ray near the old mill. " * 1100
    found = find(text, finders=["names"]).dataset.candidates
    assert len(found) == 1100 and {text[slice(*x.e2.source)] for x in found} == {"Bob Ray"}


@TRAINED
def test_a_trained_pipeline_gives_entities_or_noun_chunks():
    text = "On Monday, Mary Smith's husband John Brown joined Microsoft. The heavy rain caused a flood."
    people = find(text, pipeline="en_core_web_sm", head_types=["person"], tail_types=["person"])
    assert pairs(people) == [("Mary Smith", "John Brown")]
    relatives = find("John Brown and his daughter Florence moved to Paris.", pipeline="en_core_web_sm")
    assert relatives.dataset.candidates[0].types == ("PERSON", "PERSON")
    assert ("heavy rain", "flood") in pairs(find(text, "heavy rain,flood", pipeline="en_core_web_sm"))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"finders": ["entities"]}, "'blank:en' cannot find entities"),
        ({"finders": ["nmes"]}, "Did you mean 'names'"),
        ({"finders": ["terms"]}, "candidates.terms has no term"),
        ({"terms": {"drug": "missing.txt"}}, "candidates.terms.drug: there is no file"),
        ({"finders": ["names"]}, "No sentence in .* has a pair of mentions"),
    ],
)
def test_a_finder_that_cannot_work_says_why(settings, message):
    with pytest.raises(InputError, match=message):
        find("nothing here", **settings)


class Shipping:
    """Sends the work through cloudpickle, as a cluster does, and keeps what it was asked to read."""

    def __init__(self):
        self.texts = []

    def map(self, work, parts):
        self.texts += [text for part in parts for text, _ in part]
        return map(cloudpickle.loads(cloudpickle.dumps(work)), parts)


def test_only_new_documents_are_read_again_until_a_term_list_changes(lists, monkeypatch):
    monkeypatch.setenv("BOOTSTRAP_CACHE", str(lists["folder"] / "cache"))
    monkeypatch.setattr(partitions, "PARTITION_CHARS", 1)
    documents = ["Alfa gave a rash.", "Beta gave a fever."]
    first = find(documents, **lists, engine=Shipping())
    again = find([*documents, "No news."], **lists, engine=(engine := Shipping()))
    assert engine.texts == ["No news."] and again.dataset.candidates == first.dataset.candidates
    write(lists["folder"], "drugs.txt", "Alfa\n")
    assert pairs(find(documents, **lists)) == [("Alfa", "rash")]


PLUGIN = """
import bootstrap

@bootstrap.hookimpl
def corpus_readers():
    return {"log": lambda source: enumerate(({"text": t} for t in source.path.read_text().split("|")), 1)}

@bootstrap.hookimpl
def candidate_finders():
    return {"numbers": lambda task: lambda doc: [doc[t.i : t.i + 1] for t in doc if t.is_digit]}
"""


def test_a_plugin_adds_a_reader_and_a_finder(tmp_path):
    write(tmp_path, "extra.py", PLUGIN)
    corpus = write(tmp_path, "c.log", "1 before 2|3 after 4")
    task = relation_task(tmp_path, plugins=["extra.py"], corpus=corpus, candidates={"finders": ["numbers"]})
    assert pairs(load_corpus(task, load_plugins(task, builtins=[builtin]))) == [("1", "2"), ("3", "4")]
