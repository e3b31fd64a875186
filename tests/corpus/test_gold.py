import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.corpora import held_out, marked, relation_task, seeded, text_task, training, write

from bootstrap.core.errors import InputError
from bootstrap.corpus.holdout import Reviewed
from bootstrap.corpus.loading import load_corpus

ROWS = [{"id": f"r{n:02}", "text": f"text {n}", "label": ("ham", "spam")[n % 2]} for n in range(40)]
STORY = [{"id": "d", "text": "Ann Lee married\n  Bob Ray in Rome. Later, Bob Ray left Ann Lee."}]


def load(rows=ROWS, extras=None, random_seed=0, **gold):
    task = text_task(gold={"column": "label"} | gold, random_seed=random_seed, limits={"query_seconds": 0.2})
    return load_corpus(task, source=rows, **extras or {})


@pytest.mark.parametrize(("fraction", "count"), [(0, 0), (0.25, 10), (0.5, 20), (1, 40)])
def test_the_fraction_sets_the_counts(fraction, count):
    loaded = load(holdout_fraction=fraction)
    assert len(held_out(loaded)) == count
    assert held_out(loaded) | training(loaded) == {row["id"]: row["label"] for row in ROWS}
    assert len(training(loaded)) == 40 - count


@given(st.permutations(ROWS), st.lists(st.sampled_from(["ham", "spam"]), min_size=40, max_size=40))
def test_the_split_depends_on_neither_order_nor_labels(rows, labels):
    relabelled = [row | {"label": label} for row, label in zip(rows, labels, strict=True)]
    assert held_out(load(relabelled)).keys() == held_out(load()).keys()


def test_the_random_seed_changes_the_split():
    assert held_out(load(random_seed=1)).keys() != held_out(load()).keys()


@given(st.lists(st.tuples(st.integers(0, 25), st.integers(0, 25)), min_size=1, max_size=30))
def test_documents_and_copies_stay_on_one_side(links):
    rows = [
        {"id": n, "doc_id": doc, "text": ("Text %d", " TEXT  %d")[n % 2] % text, "label": "ham"}
        for n, (doc, text) in enumerate(links)
    ]
    loaded = load(rows, holdout_fraction=0.5)
    for part in 0, 1:
        assert not {links[int(n)][part] for n in held_out(loaded)} & {
            links[int(n)][part] for n in training(loaded)
        }


def test_a_query_replaces_the_fraction_and_keeps_copies_out_of_training():
    rows = [*ROWS, {"id": "z", "text": "Text 1", "label": "spam"}]
    loaded = load(rows, holdout_query="SELECT id FROM candidates WHERE id < 'r03';")
    assert held_out(loaded) == {"r00": "ham", "r01": "spam", "r02": "ham"}
    assert len(training(loaded)) == 37 and "1 label whose document or text" in loaded.notes[0]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("DELETE FROM candidates", "not authorized"),
        ("ATTACH 'other.db' AS other", "not authorized"),
        ("SELECT id FROM candidates; DROP TABLE candidates", "one statement"),
        ("SELECT id FROM candidates WHERE random() > 0", "random"),
        ("SELECT label FROM candidates", "no such column"),
        ("SELECT text FROM candidates", "which is no id"),
        ("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT max(i) FROM n", "query_seconds"),
    ],
)
def test_a_query_can_only_read_ids(query, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        load(holdout_query=query)
    assert not list(tmp_path.iterdir())


def test_reviewed_labels_go_to_their_own_side():
    rows = [{"id": name, "text": name, "label": None} for name in "abc"]
    reviewed = Reviewed(gold={0: "ham"}, holdout={1: "spam"}, weights={1: 9}, unmatched=1)
    loaded = load(rows, {"reviewed": lambda candidates: reviewed}, holdout_fraction=1)
    assert (training(loaded), held_out(loaded), list(loaded.holdout.weights)) == (
        {"a": "ham"},
        {"b": "spam"},
        [9],
    )
    assert "1 reviewed labels are unused" in loaded.notes[0]


def test_a_holdout_row_still_matches_its_seed():
    task, rows = relation_task(gold={"holdout_fraction": 1}), [marked("[rain] and [floods]", "a")]
    seeds, gold = [{"head": "rain", "tail": "floods"}], [{"id": "a", "label": "none"}]
    loaded = load_corpus(task, source=rows, seeds=seeds, gold=gold)
    assert (seeded(loaded), held_out(loaded)) == ([("a", "causes(e1,e2)")], {"a": "none"})


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("r00,ham\nr00,spam", "gold.csv, line 3: 'r00' is labelled 'spam', but 'ham' in .*line 2"),
        ("r00,spma", "gold.csv, line 2: 'spma' is not a label of this task. Did you mean 'spam'"),
        ("0,ham", "No gold id is in the corpus: the first is '0' .*line 2.* such as 'r00'"),
        (",ham", "line 2: the label has no id"),
    ],
)
def test_bad_gold_is_named(tmp_path, lines, message):
    with pytest.raises(InputError, match=message):
        load_corpus(
            text_task(tmp_path, gold=write(tmp_path, "gold.csv", f"id,label\n{lines}\n")), source=ROWS
        )


def test_gold_that_is_unused_is_reported():
    gold = [{"id": "r00", "label": "ham"}] * 2 + [
        {"id": "r01", "label": ""},
        {"id": "nobody", "label": "ham"},
    ]
    notes = " ".join(load_corpus(text_task(), source=ROWS, gold=gold).notes)
    assert "1 gold rows have no label" in notes and "'nobody'" in notes


def test_an_id_saved_as_a_decimal_matches_and_an_empty_file_is_reported(tmp_path):
    write(tmp_path, "a.csv", "id,label\n7.0,ham\n")
    write(tmp_path, "b.csv", "id,label\n")
    task = text_task(tmp_path, gold={"paths": ["*.csv"], "holdout_fraction": 0})
    loaded = load_corpus(task, source=[{"id": 7, "text": "x"}])
    assert training(loaded) == {"7": "ham"} and loaded.notes[0].endswith("b.csv has no rows.")


def test_labels_can_be_renamed():
    typed = {"a": "Cause-Effect(e2,e1)", "b": "Other(e1,e2)", "c": "CAUSES (e1, e2)"}
    gold = {"column": "label", "holdout_fraction": 0, "rename": {"cause-effect": "causes", "*": "none"}}
    loaded = load_corpus(
        relation_task(gold=gold), source=[marked("[x] [y]", n, label=v) for n, v in typed.items()]
    )
    assert training(loaded) == {"a": "causes(e2,e1)", "b": "none", "c": "causes(e1,e2)"}


def story(gold, **settings):
    task = relation_task(
        labels=["weds"], candidates={"finders": ["names"]}, gold={"holdout_fraction": 1} | settings
    )
    return load_corpus(task, source=STORY, gold=gold)


def test_a_gold_pair_labels_each_of_its_mentions_and_a_missing_one_is_lost_recall():
    facts = [("ann lee", "Bob Ray", "weds"), ("Cy", "Di", "weds"), ("Cy", "Ed", "none")]
    loaded = story([dict(zip(("head", "tail", "label"), fact, strict=True)) for fact in facts])
    assert held_out(loaded) == {"d-0-18": "weds(e1,e2)", "d-42-55": "weds(e2,e1)"}
    assert loaded.holdout.missed == 1


@pytest.mark.parametrize(
    ("start", "overlap", "found"), [(18, 1, True), (21, 0.5, True), (22, 0.5, False), (22, 0.4, True)]
)
def test_a_gold_span_matches_by_its_overlap_in_the_source(start, overlap, found):
    loaded = story(
        [{"doc_id": "d", "e1": [0, 7], "e2": [start, 25], "label": "weds(e1,e2)"}], overlap=overlap
    )
    assert (held_out(loaded), loaded.holdout.missed) == (({"d-0-18": "weds(e1,e2)"}, 0) if found else ({}, 1))


def test_the_mentions_of_a_gold_pair_go_to_one_side():
    rows = [marked(f"[a{n % 4}] and [b], {n}", f"{n % 4}-{n}") for n in range(24)]
    gold = [{"head": f"a{n}", "tail": "b", "label": "causes"} for n in range(4)]
    held = held_out(load_corpus(relation_task(), source=rows, gold=gold))
    assert len(held) == 6 and len({name[0] for name in held}) == 1


def test_facts_that_are_no_candidate_do_not_move_the_split():
    def loaded(facts):
        rows = [{"id": n, "text": f"Then Ann met Bob {n} times.", "label": facts(n)} for n in range(8)]
        return load_corpus(relation_task(gold={"column": "label"}), source=rows)

    with_lost = loaded(lambda n: [[f"x{at}", "y", "causes"] for at in range(n * n)])
    assert held_out(with_lost) == held_out(loaded(lambda n: []))
    assert with_lost.holdout.missed == sum(int(name[0]) ** 2 for name in held_out(with_lost))


def test_gold_from_one_document_cannot_be_split_and_says_so():
    loaded = load([row | {"doc_id": "d"} for row in ROWS])
    assert not held_out(loaded) and loaded.notes[0].startswith("None of the gold is held out")


def test_one_label_for_a_whole_document_is_refused():
    with pytest.raises(InputError, match="one label cannot describe every pair"):
        load_corpus(relation_task(gold={"column": "label"}), source=[STORY[0] | {"label": "causes"}])


def test_copies_whose_gold_differs_are_named():
    copy = {"id": "z", "text": "TEXT 0", "label": "ham"}
    assert not load([*ROWS, copy], holdout_fraction=0).notes
    (note,) = load([*ROWS, copy | {"label": "spam"}], holdout_fraction=0).notes
    assert "'r00' (ham) and 'z' (spam)" in note


@pytest.mark.parametrize("negatives", [0, 1])
def test_relation_gold_without_a_none_is_remarked_on(negatives):
    task = relation_task(gold={"column": "label", "holdout_fraction": 0})
    labels = [task.classes.names[1]] * 3 + ["none"] * negatives
    rows = [{"text": f"a b {n}", "e1": [0, 1], "e2": [2, 3], "label": y} for n, y in enumerate(labels)]
    notes = load_corpus(task, source=rows).notes
    assert any("Add rows labelled none" in note for note in notes) == (not negatives)


@pytest.mark.parametrize("where", ["id < 3", "doc_id < 3", "id IN ('0', '1', '2')"])
def test_a_query_compares_whole_number_ids_as_numbers(where):
    rows = [row | {"id": n, "doc_id": n} for n, row in enumerate(ROWS)]
    loaded = load(rows, holdout_query=f"SELECT id FROM candidates WHERE {where}")
    assert held_out(loaded).keys() == {"0", "1", "2"}


def test_a_query_keeps_ids_with_leading_zeros_as_text():
    rows = [row | {"id": f"{n:03}"} for n, row in enumerate(ROWS)]
    loaded = load(rows, holdout_query="SELECT id FROM candidates WHERE id = '007'")
    assert held_out(loaded).keys() == {"007"}
