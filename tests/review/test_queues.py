import json

import numpy as np
import pytest
from support.cli import exported, invoke, refusal
from support.reviewing import answer, queues_after_run
from support.stores import DATABASES, empty_database
from support.tasks import (
    BACKWARD,
    FORWARD,
    WORDS,
    pair_row,
    relation_rows,
    relation_task,
    text_rows,
    text_task,
    write_jsonl,
)

import bootstrap
from bootstrap.core.errors import InputError

ROWS, TRUTH = relation_rows()


def ids(queues, queue):
    return {question.id for question in queues.standing(queue, 1000).questions}


@pytest.mark.parametrize("database", DATABASES)
def test_improve_trains_and_audit_is_held_out(database, tmp_path):
    with empty_database(database, tmp_path) as db:
        queues = queues_after_run(relation_task(tmp_path), db)
        taught, audited = answer(queues, "improve", TRUTH, 12), answer(queues, "audit", TRUTH, 15)
        answer(queues, "audit-facts", TRUTH, 5)
        invoke("run", tmp_path, "--db", db)
        rows = exported(tmp_path, "--db", db)
    assert {row["id"] for row in rows if row["source"] == "gold"} == set(taught)
    assert {row["id"] for row in rows if row["split"] == "holdout"} == set(audited)


def test_audit_answers_change_no_probability(tmp_path):
    queues = queues_after_run(relation_task(tmp_path))
    answer(queues, "audit", dict.fromkeys(TRUTH, FORWARD), 30)
    later = queues_after_run(tmp_path)
    assert (later.run.iteration.probabilities == queues.run.iteration.probabilities).all()
    assert later.standing("audit", 0).audit == queues.standing("audit", 0).audit


@pytest.mark.parametrize("documents", [5, 60])
@pytest.mark.parametrize(
    "first, second", [("improve", "audit"), ("audit", "improve"), ("audit-facts", "improve")]
)
def test_the_queues_share_no_text_or_document(documents, first, second, tmp_path):
    rows = [row | {"doc_id": f"d{at % documents}"} for at, row in enumerate(ROWS)]
    if documents > 5:  # copies that cross documents
        rows += [
            row | {"id": f"c{at}", "text": row["text"].upper(), "doc_id": f"e{at}"}
            for at, row in enumerate(ROWS[:40])
        ]
    write_jsonl(relation_task(tmp_path) / "corpus.jsonl", rows)
    queues, by_id = queues_after_run(tmp_path), {row["id"]: row for row in rows}

    def shown(queue, count):
        texts = [by_id[text.id] for asked in queues.standing(queue, count).questions for text in asked.texts]
        return {row["doc_id"] for row in texts} | {row["text"].lower() for row in texts}

    taken = shown(first, count := 1 if documents == 5 else 8)
    answer(queues, first, dict.fromkeys(by_id, "none"), count)
    left = shown(second, 1000)
    assert left and not left & taken


def test_improve_leaves_the_audit_as_it_was(tmp_path):
    queues = queues_after_run(relation_task(tmp_path))
    before = queues.standing("audit", 1000).questions
    assert len(answer(queues, "improve", TRUTH, 1000)) > 100
    assert queues.standing("audit", 1000).questions == before
    assert not queues.standing("improve").questions


def test_the_files_gold_stays_on_its_side(tmp_path):
    queues = queues_after_run(relation_task(tmp_path, gold=100))
    held = {queues.run.candidates[row].id for row in queues.run.holdout.rows}
    gold = set(list(TRUTH)[200:])
    assert not ids(queues, "improve") & gold and not ids(queues, "audit") & (gold - held)
    with pytest.raises(InputError, match="cannot be trained on"):
        queues.answer("improve", {min(held): "none"})


def test_an_audit_cannot_be_picked_from(tmp_path):
    queues = queues_after_run(relation_task(tmp_path))
    first, _, third = (question.id for question in queues.standing("audit", 3).questions)
    with pytest.raises(InputError, match="not the audit's next"):
        queues.answer("audit", {first: "none", third: "none"})
    with pytest.raises(InputError, match="skips no row"):
        queues.standing("audit", skip=[first])
    assert queues.standing("audit").answers == 0


@pytest.mark.parametrize("queue", ["improve", "audit", "audit-facts"])
def test_one_at_a_time_equals_all_at_once_and_undo_goes_back(queue, tmp_path):
    queues = queues_after_run(relation_task(tmp_path))
    planned = [question.id for question in queues.standing(queue, 6).questions]
    assert [answer(queues, queue, TRUTH, 1)[0] for _ in planned] == planned
    measured = queues.standing(queue).audit
    queues.answer(queue, {planned[1]: BACKWARD if TRUTH[planned[1]] == "none" else "none"})
    assert queues.standing(queue).answers == 6
    queues.undo(queue)
    assert queues.standing(queue).audit == measured
    assert queues.undo(queue).candidate_id == planned[-1]
    assert queues.standing(queue).questions[0].id == planned[-1]


def test_answers_follow_their_text_when_ids_change(tmp_path):
    queues = queues_after_run(relation_task(tmp_path))
    taught, audited = answer(queues, "improve", TRUTH, 10), answer(queues, "audit", TRUTH, 10)
    kept = [row for row in ROWS if row["id"] != taught[0]]
    write_jsonl(tmp_path / "corpus.jsonl", [row | {"id": f"r{at}"} for at, row in enumerate(kept[::-1])])
    assert "1 reviewed labels are unused" in invoke("run", tmp_path).stdout
    rows, text = exported(tmp_path), {row["id"]: row["text"] for row in ROWS}
    gold = {row["text"]: row["label"] for row in rows if row["source"] == "gold"}
    assert gold == {text[name]: TRUTH[name] for name in taught[1:]}
    assert {row["text"] for row in rows if row["split"] == "holdout"} == {text[name] for name in audited}

    # New answers on reused ids push no earlier one out.
    review = bootstrap.review(tmp_path)
    review.answer(labels := {question.id: "none" for question in review.questions(1000)})
    assert labels.keys() & {*taught, *audited} and len(review.labels()) == 20 + len(labels)


def test_a_choice_reads_in_the_rows_own_words(tmp_path):
    rows = [pair_row(f"p{at}", "mist", "came before", "harm", f"on day {at}") for at in range(9)]
    rows += [pair_row(f"q{at}", "harm", "came after", "mist", f"on day {at}") for at in range(9)]
    write_jsonl(relation_task(tmp_path) / "corpus.jsonl", ROWS + rows)
    questions = queues_after_run(tmp_path).standing("audit", 1000).questions
    asked = next(question for question in questions if question.id.startswith("q"))
    assert [(c.key, c.label, c.reading) for c in asked.choices] == [
        ("0", "none", "none"),
        ("1", FORWARD, "causes: harm → mist"),
        ("2", BACKWARD, "causes: mist → harm"),
    ]
    assert asked.reason is None and asked.texts[0].label is None and asked.texts[0].probability is None


def test_keys_label_skip_and_undo_in_the_terminal(tmp_path):
    queues = queues_after_run(relation_task(tmp_path))
    first = queues.standing("improve").questions[0].id
    second = queues.standing("improve", skip=[first]).questions[0].id
    shown = invoke("review", tmp_path, input="s u s 1 u 2 ? q").stdout
    assert f"Back at {first}." in shown and "Press one of the keys" in shown and "1 answer\n" in shown
    assert bootstrap.review(tmp_path).labels()[["id", "label"]].values.tolist() == [[second, BACKWARD]]


def test_the_terminal_shows_a_text_as_typed(tmp_path):
    rows = [row | {"text": row["text"] + " [red]\x1b[2J"} for row in text_rows()[0]]
    write_jsonl(text_task(tmp_path) / "corpus.jsonl", rows)
    invoke("run", tmp_path)
    shown = invoke("review", tmp_path, "--queue", "audit", input="1").stdout
    assert "[red]\\x1b[2J" in shown and "\x1b" not in shown
    assert json.loads(invoke("review", tmp_path, "--queue", "Audit", "--json").stdout)["answers"] == 1
    assert "is a text task" in refusal("review", tmp_path, "--queue", "audit-facts")
    assert "Did you mean 'audit'" in refusal("review", tmp_path, "--queue", "audt")


def test_a_run_without_a_file_is_reviewed_in_its_own_store(tmp_path):
    rows, truth = text_rows()
    job = {"corpus": rows, "labels": ["ham", "spam"], "db": tmp_path / "x.db", "quiet": True}
    job |= {"settings": {"features.encoder": "none"}}
    job["functions"] = [bootstrap.keywords("a", ["lunch"], "ham"), bootstrap.keywords("b", ["cash"], "spam")]
    review = bootstrap.review(bootstrap.run(**job))
    review.answer({question.id: truth[question.id] for question in review.questions(7)})
    assert (bootstrap.run(**job).labels().source == "gold").sum() == 7


def test_improve_starts_with_an_undecided_wording_and_then_varies(tmp_path):
    rows = [pair_row(f"w{at}", "spill", "was followed by", "delays", f"on day {at}") for at in range(40)]
    write_jsonl(relation_task(tmp_path) / "corpus.jsonl", ROWS + rows)
    queues = queues_after_run(tmp_path)
    last, is_new = queues.run.iteration, np.array([x.id.startswith("w") for x in queues.run.candidates])
    undecided = is_new | (np.arange(len(is_new)) % 10 == 0)
    last.probabilities[:] = np.where(undecided[:, None], [1 - last.cutoff, last.cutoff, 0], [1, 0, 0])
    asked = queues.standing("improve", 8).questions
    assert all(undecided[queues.run.row_of(question.id)] for question in asked)
    assert asked[0].reason == "40 undecided rows share the wording “was followed by”."
    assert not all(question.id.startswith("w") for question in asked[:4])


def test_improve_says_where_the_votes_and_the_model_disagree(tmp_path):
    rules = [{"name": label, "label": label, "keywords": words[:5]} for label, words in WORDS.items()]
    rows = [
        *text_rows()[0],
        *({"id": f"x{at}", "text": f"bonus urgent voucher lunch {at}"} for at in range(12)),
    ]
    write_jsonl(text_task(tmp_path, rules=rules) / "corpus.jsonl", rows)
    queues = queues_after_run(tmp_path)
    queues.run.iteration.model_scores.probabilities[-12:] = [0, 1]
    reasons = {q.reason for q in queues.standing("improve", 200).questions if q.id.startswith("x")}
    assert "The votes say ham, and the model spam." in reasons


def test_the_label_model_learns_only_from_the_rows_asked_at_random(tmp_path):
    rules = [{"name": label, "label": label, "keywords": words[:5]} for label, words in WORDS.items()]
    queues = queues_after_run(text_task(tmp_path, rules=rules))
    wrong = {name: "ham" if label == "spam" else "spam" for name, label in text_rows()[1].items()}
    asked, weights = queues.standing("improve", 40).questions, [queues.run.iteration.function_weights]
    for random in (False, True):
        queues.answer("improve", {q.id: wrong[q.id] for q in asked if ("random" in q.reason) == random})
        weights.append(queues_after_run(tmp_path).run.iteration.function_weights)
    before, picked, by_lot = (sum(w for name, w in each.items() if name in WORDS) for each in weights)
    assert picked == pytest.approx(before, rel=0.1) and by_lot < 0.7 * before
