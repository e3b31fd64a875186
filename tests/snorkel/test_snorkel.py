"""Against the real Snorkel."""

import json
import random
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import bootstrap
from bootstrap.hooks.loading import load_plugins
from bootstrap.labeling.voting import cast_votes
from bootstrap.testing import candidate, check_functions

labeling = pytest.importorskip("snorkel.labeling", reason="Snorkel is not installed")
preprocess = pytest.importorskip("snorkel.preprocess")

YOUTUBE = Path(__file__).parents[3] / "shared/data/corpora/youtube/train.jsonl"
ABSTAIN, HAM, SPAM = -1, 0, 1
LABELS = ["ham", "spam"]


@preprocess.preprocessor(memoize=True)
def shouting(x):
    x.capitals = sum(map(str.isupper, x.text)) / max(len(x.text), 1)
    return x


@preprocess.preprocessor()
def lower(x):
    x.text = x.text.lower()
    return x


def has_word(x, words, label):
    return label if any(word in x.text for word in words) else ABSTAIN


@labeling.labeling_function(pre=[shouting])
def loud(x):
    return SPAM if x.capitals > 0.3 else ABSTAIN


@labeling.labeling_function()
def check_out(x):
    return SPAM if re.search(r"check.*out", x["text"], re.I) else ABSTAIN


@labeling.labeling_function()
def short(x):
    return np.int64(HAM) if len(x.text.split()) < 5 else ABSTAIN


FUNCTIONS = [
    labeling.LabelingFunction("mine", has_word, {"words": ["my", "subscribe"], "label": SPAM}, [lower]),
    labeling.LabelingFunction("song", has_word, {"words": ["song"], "label": HAM}, [lower]),
    loud,
    check_out,
    short,
]


@pytest.fixture(params=["written", "youtube"])
def frame(request):
    if request.param == "written":
        return pd.DataFrame({"text": ["CHECK MY SONG OUT", "Lovely song", "so good to hear this again", ""]})
    if not YOUTUBE.exists():
        pytest.skip("the YouTube comments are not beside the checkout")
    return pd.DataFrame(map(json.loads, YOUTUBE.read_text(encoding="utf-8").splitlines()))


def test_votes_and_analysis_equal_snorkel_s(frame):
    expected = labeling.PandasLFApplier(FUNCTIONS).apply(frame, progress_bar=False)
    votes = bootstrap.apply(FUNCTIONS, frame, labels=LABELS)
    np.testing.assert_array_equal(votes.to_numpy(), expected)
    theirs, ours = labeling.LFAnalysis(expected, FUNCTIONS).lf_summary(), bootstrap.analyze(votes)
    assert list(ours.index) == list(theirs.index)
    assert theirs.Conflicts.max() > 0
    for figure in ("Coverage", "Overlaps", "Conflicts"):
        np.testing.assert_allclose(ours[figure.lower()], theirs[figure])


def test_an_nlp_function_gets_its_parse():
    pytest.importorskip("en_core_web_sm")
    from snorkel.labeling.lf.nlp import nlp_labeling_function

    @nlp_labeling_function()
    def names_a_person(x):
        return HAM if any(entity.label_ == "PERSON" for entity in x.doc.ents) else ABSTAIN

    votes = bootstrap.apply([names_a_person], ["I met Barack Obama.", "It rains."], labels=LABELS)
    assert votes.to_numpy().tolist() == [[HAM], [ABSTAIN]]


MARRIED = """
from snorkel.labeling import labeling_function
from snorkel.preprocess import preprocessor

@preprocessor()
def words_between(x):
    x.words = x.text[x.e1[1] : x.e2[0]].split()
    return x

@labeling_function(pre=[words_between], resources={"cues": {"married": 1, "met": 0}})
def married(x, cues):
    return next((cues[word] for word in x.words if word in cues), -1)

lfs = [married]
"""
PAIRS = [candidate(f"<e1>Ann</e1> {verb} <e2>Bo</e2>") for verb in ("married", "met", "saw")]


def cast_married(tmp_path, labels, **settings):
    (tmp_path / "lfs.py").write_text(MARRIED)
    plugins = ["snorkel", "lfs.py"]
    task = bootstrap.Task(
        name="t", kind="relation", labels=labels, plugins=plugins, folder=tmp_path, **settings
    )
    cast = cast_votes(task, load_plugins(task), PAIRS)
    return [cast.votes.labels[v] if v >= 0 else None for (v,) in cast.votes.to_numpy()], cast.notes


def test_for_one_relation_0_is_none_and_1_the_relation(tmp_path):
    said, notes = cast_married(tmp_path, ["spouse"])
    assert said == ["spouse", "none", None]
    assert notes == ["Snorkel's votes: -1 abstains, 0 is none, 1 is spouse."]


def test_several_relations_need_a_stated_mapping(tmp_path):
    labels = ["friend", "spouse"]
    with pytest.raises(bootstrap.InputError, match=r"\[plugin.snorkel\]"):
        cast_married(tmp_path, labels)
    stated = {"snorkel": {"votes": {"0": "friend", "1": "spouse(e1,e2)"}}}
    assert cast_married(tmp_path, labels, plugin=stated)[0] == ["spouse(e1,e2)", "friend", None]


@pytest.mark.parametrize("vote", [2, "spam", None, 0.9, True])
def test_a_vote_outside_the_mapping_is_an_error(vote):
    with pytest.raises(bootstrap.InputError, match=f"'odd'.*returned {vote!r}.*1 is spam"):
        bootstrap.apply([labeling.LabelingFunction("odd", lambda x: vote)], ["a"], labels=LABELS)


def test_the_label_model_is_snorkel_s_own_and_leaves_global_randomness_alone(frame):
    from snorkel.labeling.model import LabelModel

    votes = bootstrap.apply(FUNCTIONS, frame, labels=LABELS)
    theirs = LabelModel(2, verbose=False)
    theirs.fit(votes.to_numpy(), seed=0, progress_bar=False)
    random.random()
    state = random.getstate()
    task = bootstrap.Task(name="t", kind="text", labels=LABELS)
    ours = load_plugins(task).label_model("snorkel")(2).fit(votes)
    np.testing.assert_allclose(ours.predict_proba(votes), theirs.predict_proba(votes.to_numpy()))
    assert random.getstate() == state
    two = votes.select(["mine", "song"])
    assert ours.fit(two).predict_proba(two).shape == (len(frame), 2)


def test_the_contract_check_takes_snorkel_s_functions():
    check_functions(FUNCTIONS, [candidate("CHECK MY SONG OUT"), "hello"], labels=LABELS)
    with pytest.raises(AssertionError, match="returned 1"):
        check_functions(loud, ["LOUD"], labels=LABELS, plugin={"snorkel": {"votes": {0: "ham"}}})
