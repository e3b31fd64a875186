import json
from itertools import islice, permutations
from types import SimpleNamespace

import numpy as np
import pytest
from support.cli import exported, invoke
from support.reviewing import answer, queues_after_run
from support.tasks import BACKWARD, FORWARD, relation_rows, relation_task, write_jsonl

from bootstrap.core.classes import Classes
from bootstrap.core.dataset import Holdout
from bootstrap.evaluation.audit import measure_sample
from bootstrap.runs.review.answers import audit_weights
from bootstrap.runs.review.audit import Sampler
from bootstrap.store.records import ReviewLabel

ROWS, TRUTH = relation_rows()
CLASSES = Classes("relation", ("r",), ("r",))


def weights_of(drawn):
    return audit_weights([ReviewLabel("", "audit", "", "", weight=weight) for weight in drawn])


@pytest.mark.parametrize("stop", [1, 2, 3, 4])
def test_each_row_counts_once_on_average_wherever_the_audit_stops(stop):
    # Every possible sample is gone through. The rates change after the first draw, as with a new run.
    rates, expected = [np.array([1, 2, 5, 9.0]), np.array([7, 1, 1, 3.0])], np.zeros(4)
    for order in permutations(range(4), stop):
        chances = [
            rates[at > 0][row] / np.delete(rates[at > 0], order[:at]).sum() for at, row in enumerate(order)
        ]
        expected[list(order)] += np.prod(chances) * weights_of([1 / chance for chance in chances])
    assert expected == pytest.approx(1)


@pytest.mark.parametrize("stop", [30, 120])
def test_intervals_cover_the_truth_about_95_times_in_100(stop):
    random = np.random.default_rng(0)
    confidence = random.beta(0.25, 1.5, 3000)
    said, true = (
        (confidence >= 0.45).astype(int),
        (random.random(3000) < 0.01 + 0.85 * confidence).astype(int),
    )
    wanted, figures = [true[said == 1].mean(), said[true == 1].mean()], []
    for seed in range(200):
        run = SimpleNamespace(classes=CLASSES, task=SimpleNamespace(random_seed=seed))
        units = SimpleNamespace(run=run, said=said, confidence=confidence, names=map(str, range(3000)))
        rows, drawn = zip(*islice(Sampler(units).draws(np.ones(3000, bool), 0), stop), strict=True)
        order = np.argsort(confidence[list(rows)])
        rows = np.array(rows)[order]
        truth = Holdout(rows, true[rows], weights_of(drawn)[order])
        figures.append(
            measure_sample(CLASSES, said[rows], truth, [None] * stop, said[rows].sum() / said.sum())
        )
    for at, value in enumerate(wanted):
        assert 0.91 <= np.mean([f[at].interval[0] <= value <= f[at].interval[1] for f in figures]) < 1
    assert np.mean([f[0].value for f in figures]) == pytest.approx(wanted[0], abs=0.02)


def test_misses_that_the_sample_could_not_see_keep_recall_uncertain():
    said = np.repeat([1, 0], 30)
    truth = Holdout(np.arange(60), said, np.repeat([1.0, 1000], 30))
    _, recall, _ = measure_sample(CLASSES, said, truth, [None] * 60, 0)
    assert recall.value == 1 and recall.interval[0] < 0.05


def test_rows_of_a_few_documents_tell_less():
    said, truth = np.ones(80, int), Holdout(np.arange(80), np.tile([1, 0], 40), np.ones(80))
    apart, together = ([None] * 80, [str(at % 4) for at in range(80)])
    widths = [
        np.ptp(measure_sample(CLASSES, said, truth, names, 0)[0].interval) for names in (apart, together)
    ]
    assert widths[1] > 3 * widths[0]


def test_the_report_measures_at_once_and_says_when_the_corpus_has_grown(tmp_path):
    queues = queues_after_run(relation_task(tmp_path))
    assert "No holdout labels" in invoke("report", tmp_path).stdout
    # The reviewer agrees with the run on one direction, and denies the other.
    said = {row["id"]: row["label"] for row in exported(tmp_path)}
    answer(queues, "audit", {name: label if label == FORWARD else "none" for name, label in said.items()}, 60)
    [audit] = json.loads(invoke("report", tmp_path, "--json").stdout)["audits"]
    forward, backward = (list(said.values()).count(label) for label in (FORWARD, BACKWARD))
    low, high = audit["precision"]["interval"]
    assert 0.2 < low < forward / (forward + backward) < high < 0.8
    assert (audit["answers"], audit["recall"]["value"]) == (60, pytest.approx(1))
    shown = invoke("report", tmp_path).stdout
    assert "Audit" in shown and "No holdout labels" not in shown and "grown" not in shown

    more = [row | {"id": f"new{row['id']}"} for row in relation_rows(50, seed=1)[0]]
    write_jsonl(tmp_path / "corpus.jsonl", ROWS + more)
    invoke("run", tmp_path)
    assert "The corpus has grown" in invoke("report", tmp_path).stdout


def test_a_fact_is_asked_once_with_its_sentences_in_either_order(tmp_path):
    queues = queues_after_run(relation_task(tmp_path))
    questions = queues.standing("audit-facts", 1000).questions
    pairs = [{tuple(t.text[start:end] for start, end in t.spans) for t in asked.texts} for asked in questions]
    assert all(len(orders) == 1 for orders in pairs)
    assert len({frozenset(*orders) for orders in pairs}) == len(pairs)
    assert any(text.spans[0] > text.spans[1] for asked in questions for text in asked.texts)
    answer(queues, "audit-facts", {row["id"]: row["label"] for row in exported(tmp_path)}, 40)
    audit = queues.standing("audit-facts").audit
    assert audit.unit == "facts" and audit.precision.count > 10
    assert (audit.precision.value, audit.recall.value) == pytest.approx((1, 1))
