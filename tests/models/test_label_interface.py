import numpy as np
import pandas as pd
import pytest

import bootstrap
from bootstrap.core.errors import InputError
from bootstrap.core.votes import Votes
from bootstrap.models.label_model import LabelModel, MajorityVote, label_models

L = np.array([[1, 1, -1], [1, -1, 0], [-1, -1, 0], [-1, -1, -1], [1, 1, 0], [-1, 0, 0]])
NAMES, LABELS = ["prize", "link", "short"], ["ham", "spam"]
both = pytest.mark.parametrize("kind", [LabelModel, MajorityVote])


def named(matrix=L, names=NAMES, labels=LABELS):
    return Votes.from_columns(zip(names, matrix.T, strict=True), labels, len(matrix))


def test_the_plugin_offers_both_models():
    assert label_models() == {"default": LabelModel, "majority": MajorityVote}


def test_majority_vote_shares_ties():
    assert MajorityVote(2).fit(L).predict_proba(L)[:, 1].tolist() == [1, 0.5, 0, 0.5, 1, 0]
    skewed = MajorityVote(2).fit(named(), class_balance={"spam": 0.8, "ham": 0.2})
    assert skewed.predict_proba(L)[:, 1].tolist() == [1, 0.8, 0, 0.8, 1, 0]


def test_score_counts_every_labelled_row_with_or_without_votes():
    score = MajorityVote(2).fit(named()).score(named(), ["spam", "spam", "ham", "spam", "ham", None])
    assert score == pytest.approx({"accuracy": 2 / 5, "f1": 2 / 5, "brier": 1.5 / 5, "count": 5})
    assert MajorityVote(2).fit(L).score(L, [-1] * 6) == {
        "accuracy": None,
        "f1": None,
        "brier": None,
        "count": 0,
    }


@pytest.mark.parametrize("form", [named(), L.tolist(), L.astype(float), L.astype(np.int8), pd.DataFrame(L)])
def test_every_form_of_votes_gives_the_same_probabilities(form):
    assert LabelModel(2).fit(form).predict_proba(form) == pytest.approx(LabelModel(2).fit(L).predict_proba(L))


@both
def test_a_stored_model_knows_functions_and_labels_by_name(kind, tmp_path):
    model = kind(2).fit(named(), y_gold=["spam", "ham", None, None, None, None])
    model.save(tmp_path / "model.json")
    loaded = kind.load(tmp_path / "model.json")
    turned = named(np.where(L < 0, -1, 1 - L)[:, ::-1], NAMES[::-1], LABELS[::-1])
    assert (loaded.predict_proba(turned) == model.predict_proba(named())).all()
    assert loaded.accuracies() == model.accuracies()
    assert loaded.function_weights() == model.function_weights()


def test_a_dataframe_s_columns_are_matched_by_name():
    frame = pd.DataFrame(L, columns=NAMES)
    model = LabelModel(2).fit(frame)
    assert (model.predict_proba(frame[NAMES[::-1]]) == model.predict_proba(frame)).all()
    assert list(model.accuracies()) == NAMES


def test_a_stored_model_refuses_other_functions(tmp_path):
    LabelModel(2).fit(named()).save(tmp_path / "model.json")
    model = LabelModel.load(tmp_path / "model.json")
    with pytest.raises(InputError, match=r"Gone: link\. New: url\."):
        model.predict_proba(named(names=["prize", "url", "short"]))
    with pytest.raises(InputError, match="fitted on 3 functions, but these votes have 2"):
        model.predict_proba(L[:, :2])


def test_a_stored_model_refuses_functions_that_have_changed(tmp_path):
    def votes(word, version):
        functions = [
            bootstrap.keywords("offer", [word], "spam"),
            bootstrap.regex("link", "http", "spam"),
            bootstrap.labeling_function(lambda x: "ham", name="short", version=version),
        ]
        return bootstrap.apply(functions, ["free gift", "see http"], labels=LABELS)

    LabelModel(2).fit(votes("free", "1")).save(tmp_path / "model.json")
    model = LabelModel.load(tmp_path / "model.json")
    assert len(model.predict(votes("free", "1"))) == 2
    with pytest.raises(InputError, match=r"fitted: offer, short\. Fit it again"):
        model.predict(votes("gift", "2").take(np.array([0])))


@pytest.mark.parametrize("content", ["", "[]", '{"format": 1, "model": "LabelModel"}', None])
def test_a_file_that_holds_no_model_is_named(content, tmp_path):
    if content is not None:
        (tmp_path / "model.json").write_text(content)
    with pytest.raises(InputError, match=r"Cannot load a LabelModel from .*model\.json"):
        LabelModel.load(tmp_path / "model.json")


@pytest.mark.parametrize(
    ("votes", "options", "message"),
    [
        ([[0, 1], [2, 0]], {}, "Row 1, column 0 of the votes is 2"),
        ([[0, -2]], {}, "Row 0, column 1 of the votes is -2"),
        ([0, 1], {}, "rows x functions"),
        ([[0, 1], [0]], {}, "rows x functions"),
        ([[0.5]], {}, "whole numbers"),
        ([[np.nan]], {}, "whole numbers"),
        ([["spam"]], {}, "whole numbers"),
        (np.empty((0, 2), int), {}, "no rows"),
        (named(labels=["a", "b", "c"]), {}, "n_classes=3"),
        (L, {"L_gold": L}, "needs y_gold"),
        (L, {"y_gold": [0, 1]}, "2 labels for 6 rows"),
        (L, {"y_gold": [0, 1, 2, 0, 0, 0]}, r"y_gold\[2\] is 2"),
        (named(), {"y_gold": ["spma"] * 6}, "'spma'.*ham, spam"),
        (L, {"class_balance": [0.5, 0.2]}, "add up to 1"),
        (L, {"class_balance": [1.0]}, "each of the 2 classes"),
    ],
)
def test_bad_input_is_explained(votes, options, message):
    with pytest.raises(InputError, match=message):
        LabelModel(2).fit(votes, **options)


@both
def test_an_unfitted_model_says_so(kind):
    with pytest.raises(InputError, match="not fitted"):
        kind(2).predict(L)
