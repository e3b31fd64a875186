import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.corpora import marked, relation_task, seeded, text_task, write

from bootstrap.core.errors import InputError
from bootstrap.corpus.loading import load_corpus

ROWS = [
    marked("[Rain] caused the [floods].", "a"),
    marked("The [floods] came from [rain].", "b"),
    marked("A [train] ran through [floods].", "c"),
    marked("[Acid rain] and [floods].", "d"),
    marked("[Ann Lee] married [Bo].", "e"),
]


def load(*seeds, **settings):
    rows = [dict(zip(("head", "tail", "label"), seed.split(","), strict=False)) for seed in seeds]
    return load_corpus(relation_task(**settings), source=ROWS, seeds=rows)


def test_a_seed_matches_whole_mentions_in_any_case_with_their_direction():
    loaded = load(" RAIN , floods, Causes")
    assert seeded(loaded) == [("a", "causes(e1,e2)"), ("b", "causes(e2,e1)")]
    assert loaded.known_pairs == {("rain", "floods", "causes")}
    assert loaded.seed_report.lines() == ["1 of 1 seed matches 2 candidates."]
    assert loaded.seed_report.found[0].sentences == ["Rain caused the floods.", "The floods came from rain."]


def test_the_only_relation_needs_no_label_column():
    assert len(seeded(load("rain,floods"))) == 2
    with pytest.raises(InputError, match="row 1: the seed has no label"):
        load("rain,floods", labels=["causes", "follows"])


def test_a_symmetric_seed_is_one_seed_in_either_order():
    loaded = load("bo,ann lee,wed", "Ann  Lee,Bo,wed", labels=["wed"], symmetric=["wed"])
    assert seeded(loaded) == [("e", "wed")] and loaded.seed_report.total == 1


def test_a_pair_may_have_several_relations():
    loaded = load("bo,ann lee,wed", "bo,ann lee,pays", labels=["wed", "pays"], symmetric=["wed"])
    assert seeded(loaded) == [("e", "pays(e2,e1)"), ("e", "wed")]


def test_a_negative_seed_matches_both_orders_but_does_not_deny_the_reverse_fact():
    assert seeded(load("rain,floods,none")) == [("a", "none"), ("b", "none")]
    assert seeded(load("rain,floods,causes", "floods,rain,none")) == seeded(load("rain,floods,causes"))


def test_a_pair_given_as_true_and_as_false_is_reported():
    loaded = load("rain,floods,causes", "rain,floods,none")
    assert loaded.dataset.given.tolist()[:2] == [0, 0]
    assert "rain / floods is a negative seed too" in loaded.seed_report.lines()[-1]


def test_an_incompatible_relation_makes_negatives_of_pairs_not_known_to_be_true():
    seeds = "train,floods,crosses", "rain,floods,crosses", "rain,floods,causes"
    found = seeded(load(*seeds, seeds={"incompatible": ["Crosses"]}))
    assert found == [("a", "causes(e1,e2)"), ("b", "causes(e2,e1)"), ("c", "none")]


def test_an_unknown_label_suggests_the_nearest_and_the_setting():
    with pytest.raises(InputError, match=r"row 2: 'cuases' .* Did you mean 'causes'.* seeds\.incompatible"):
        load("rain,floods,causes", "a,b,cuases")


def test_an_alias_matches_and_names_its_mention(tmp_path):
    write(tmp_path, "aliases.csv", "name,alias\nRainfall,rain\nRainfall,acid rain\n")
    loaded = load("rainfall,floods", folder=tmp_path, seeds={"aliases": ["aliases.csv"]})
    assert [name for name, _ in seeded(loaded)] == ["a", "b", "d"]
    assert loaded.dataset.candidates[3].e1.entity == "Rainfall"
    assert loaded.known_pairs == {("rainfall", "floods", "causes")}


def test_seeds_that_match_nothing_are_listed_with_the_nearest_spellings():
    report = load("rian,flood", "rain,bo").seed_report
    with pytest.raises(InputError) as refusal:
        report.require_match()
    assert "rian / flood: the nearest to 'rian': 'rain'" in str(refusal.value)
    assert "'flood': 'floods'" in str(refusal.value)
    assert "rain / bo: both are mentioned, but never as a pair" in str(refusal.value)


def test_a_knowledge_base_is_counted_but_not_listed():
    report = load("rain,floods", *(f"head {n},tail {n}" for n in range(12_000))).seed_report
    assert (report.total, report.matched, len(report.lines())) == (12_001, 1, 5)


SEEDS = ["rain,floods,causes", "train,floods,none", "ann lee,bo,causes", "x,y,causes", "p,q,causes"]


@given(st.permutations(SEEDS))
def test_the_order_of_seeds_does_not_matter(seeds):
    def summary(loaded):
        matches = loaded.dataset.seeds
        return seeded(loaded), matches.seeds.tolist(), matches.keys, loaded.seed_report

    assert summary(load(*seeds)) == summary(load(*SEEDS))


@pytest.mark.parametrize(
    ("seed", "text", "matches"),
    [
        ("win", "You WIN!", True),
        ("win", "a window", False),
        ("free entry", "Free\n entry today", True),
        ("free entry", "free reentry", False),
        ("£100", "won £100.", True),
        ("£100", "won £1000", False),
        ("don't", "Don’t go", True),
        ("免费", "今天免费送", True),
        ("किताब", "किताबें", False),
    ],
)
def test_a_text_seed_matches_whole_words(seed, text, matches):
    loaded = load_corpus(text_task(), source=[text], seeds=[{"text": seed, "label": "spam"}])
    assert bool(seeded(loaded)) == matches
