import pandas as pd
import pytest
from support.cli import exported, invoke
from support.tasks import FORWARD, read_jsonl, relation_rows, relation_task, seed_pairs, text_rows

import bootstrap

WORDS_ONLY = {"features.encoder": "none"}


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def mail():
    @bootstrap.labeling_function
    def family(x):
        return "ham" if "mother" in x.text or "dinner" in x.text else None

    frame = pd.DataFrame(text_rows()[0])[["text"]]
    functions = [family, bootstrap.keywords("offer", ["prize", "cash"], "spam")]
    return bootstrap.run(
        corpus=frame,
        functions=functions,
        labels=["ham", "spam"],
        name="<b>mail",
        settings=WORDS_ONLY,
        quiet=True,
    )


def test_a_frame_and_functions_need_no_file(mail, capsys):
    assert (mail.labels().label == list(text_rows()[1].values())).mean() > 0.95
    assert mail.metrics.iteration.tolist() == list(range(len(mail.metrics))) and mail.metrics.f1.isna().all()
    offers = mail.votes.to_numpy()[:, mail.votes.functions.index("offer")] == 1
    assert offers.tolist() == mail.labels().text.str.contains("prize|cash").tolist()
    assert capsys.readouterr().out == ""


def test_predictions_line_up_with_the_frame(mail):
    new = pd.DataFrame({"text": ["claim your bonus voucher", "homework tomorrow, thanks"]}, index=[9, 4])
    assert mail.predict(new).label.to_dict() == {9: "spam", 4: "ham"}
    assert mail.predict(new.text.tolist())["probabilities.spam"].gt(0.5).tolist() == [True, False]
    assert mail.predict(new[:0]).label.tolist() == []


def test_a_run_displays_as_text_and_as_escaped_html(mail):
    assert repr(mail).startswith("Run 1 of <b>mail: 200 candidates")
    assert "&lt;b&gt;mail" in mail._repr_html_() and "<table" in mail._repr_html_()


def test_a_run_without_a_file_has_a_report_and_a_diagnosis(mail):
    assert mail.report().stop_reason == mail.stop_reason
    assert "mail" in mail.diagnose().to_markdown()


def test_a_stored_run_opens_again_by_its_id(mail):
    pd.testing.assert_frame_equal(bootstrap.open_run(run=mail.id).labels(), mail.labels())


def test_frames_give_the_same_run_as_files(tmp_path):
    rows, truth = relation_rows()
    invoke("run", task := relation_task(tmp_path / "task", gold=80))
    run = bootstrap.run(
        corpus=pd.DataFrame(rows),
        seeds=pd.DataFrame(seed_pairs(rows, truth), columns=["head", "tail", "label"]),
        gold=pd.DataFrame(list(truth.items())[-80:], columns=["id", "label"]),
        labels=["causes"],
        settings={"features": {"encoder": "none"}},
    )
    assert run.export("rows.jsonl") == 300
    assert read_jsonl(tmp_path / "rows.jsonl") == exported(task)
    pd.testing.assert_frame_equal(run.metrics, bootstrap.open_run(task).metrics)
    assert run.facts()["head"].tolist() == [fact["head"] for fact in exported(task, "--facts")]
    assert set(run.promotions.id) >= set(run.labels().query("source == 'promoted'").id) != set()
    assert run.weights.weight.abs().is_monotonic_decreasing
    assert set(run.weights[run.weights.isfixed].kind) == {"given"} and FORWARD in set(run.patterns.label)


def test_a_task_file_takes_overrides(tmp_path):
    run = bootstrap.run(relation_task(tmp_path / "task"), settings={"loop.iterations": 0})
    assert len(run.metrics) == 1 and run.task.loop.iterations == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"task": pd.DataFrame()}, "corpus="),
        ({"corpus": ["a text"]}, "labels="),
        ({"labels": ["a", "b"]}, "corpus"),
        (
            {"corpus": ["a"], "labels": ["a", "b"], "settings": {"loop.treshold": 1}},
            "Did you mean 'threshold'",
        ),
    ],
)
def test_wrong_arguments_are_input_errors(arguments, message):
    with pytest.raises(bootstrap.InputError, match=message):
        bootstrap.run(**arguments)


def test_a_corpus_whose_votes_teach_nothing_runs_and_is_unreliable():
    rule = bootstrap.keywords("hello", ["hello"], "ham")
    run = bootstrap.run(
        corpus=["hello"] * 5, functions=[rule], labels=["ham", "spam"], settings=WORDS_ONLY, quiet=True
    )
    assert run.unreliable and not run.metrics.promoted.any()
    assert run.predict(["hello"]).probability.between(0, 1).all()


def test_a_whole_number_names_its_label_and_is_never_a_place():
    def stars(x):
        return 5 if "good" in x.text else None

    functions = [stars, bootstrap.regex("bad", "bad", 1)]
    votes = bootstrap.apply(functions, ["good", "bad"], labels=[5, 1])
    assert votes.to_numpy().tolist() == [[0, -1], [-1, 1]]
    with pytest.raises(bootstrap.InputError, match="A vote is one of '5', '1'"):
        bootstrap.apply([bootstrap.regex("bad", "bad", 0)], ["bad"], labels=[5, 1])


def test_a_task_s_rules_and_renamed_gold_may_give_labels_as_numbers():
    rows, truth = text_rows(40)
    rules = [
        {"name": "cash", "keywords": ["cash"], "label": 1},
        {"name": "us", "regex": "mother", "label": 0},
    ]
    run = bootstrap.run(
        corpus=rows,
        labels=[0, 1],
        gold=[{"id": name, "label": label} for name, label in truth.items()],
        settings=WORDS_ONLY | {"rules": rules, "gold.rename": {"ham": 0, "spam": 1}},
        quiet=True,
    )
    assert list(run.labels().label) == ["0", "1"] * 20


def test_missing_values_among_gold_numbers_are_rows_without_gold():
    votes = bootstrap.apply([bootstrap.regex("a", "a", "spam")], ["a"] * 3, labels=["ham", "spam"])
    row = bootstrap.analyze(votes, pd.Series([1, None, 0])).iloc[0]
    assert (row.precision, row.precision_count) == (0.5, 2)


@pytest.mark.parametrize("shape", [pd.Series, pd.Series.to_frame])
def test_predictions_stay_beside_their_texts_after_an_empty_row(mail, shape):
    texts = pd.Series([None, "claim your cash prize", "dinner with mother"], [7, 8, 9], name="text")
    assert mail.predict(shape(texts)).label[[8, 9]].tolist() == ["spam", "ham"]


def test_a_row_without_columns_is_told_to_add_text(mail):
    with pytest.raises(bootstrap.InputError, match=r"has no column 'text'\. Add it\."):
        mail.predict([{}])
