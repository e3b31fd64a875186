"""Every test here runs on SQLite and on PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace

import numpy as np
import pytest
from sqlalchemy import select
from support.stores import sql

from bootstrap.core.candidate import Candidate, Mention
from bootstrap.core.dataset import Dataset, Holdout, SeedMatches
from bootstrap.core.errors import BootstrapError, InputError
from bootstrap.core.iteration import Iteration, Pattern, Promotion, Scores, Stop
from bootstrap.core.task_file import make_task
from bootstrap.core.votes import Votes
from bootstrap.evaluation.gates import Verdict
from bootstrap.evaluation.summary import summarise
from bootstrap.store import blobs
from bootstrap.store.layout import Known
from bootstrap.store.records import ReviewLabel, RunDetails, Weight
from bootstrap.store.store import Store
from bootstrap.store.tables import function_votes, metadata
from bootstrap.store.writer import RunWriter

ODD = "nul\0 lone\ud800 pair\ud83d\ude00 mark\uffff0041 \\N \t'\"; é"
TASK = make_task({"name": "pairs", "kind": "relation", "labels": ["r"]})
CANDIDATES = [
    Candidate("a", "x y", Mention("x", 0, 1, "T", "Ex", (10, 11)), Mention("y", 2, 3), "doc", 10),
    Candidate(f"b{ODD}", ODD, Mention("n", 0, 1), Mention("l", 2, 3), columns={ODD: [1, None, 2**70]}),
    Candidate("c", "y x", Mention("y", 0, 1), Mention("x", 2, 3), votes={"f": "r"}),
]
SEEDS = SeedMatches(np.array([0]), np.array([1]), np.array([0]), [ODD])
DATASET = Dataset(TASK.classes, CANDIDATES, SEEDS, np.array([-1, -1, -1]))
HOLDOUT = Holdout(np.array([2]), np.array([2]), np.array([7.5]), missed=1)
KNOWN = Known(DATASET, HOLDOUT, np.array([2, 0, 1]), frozenset({("ex", "y", "r")}))
P = np.array([[0.1, 0.9, 0], [1 / 7, 6 / 7, 0], [0.2, 0, 0.8]])
HELD = Scores(P[2:], P[2:])
ITERATION = Iteration(
    number=0,
    votes=Votes.from_columns([(ODD, np.array([1, 0, 3]))], TASK.classes.vote_names, 3),
    function_weights={ODD: 1.5},
    label_probabilities=P,
    model_scores=Scores(P, P),
    probabilities=P,
    cutoff=0.4,
    accepted=np.array([1, 1, -1]),
    promotions=[Promotion(1, 1, 6 / 7, ODD, 0)],
    demotions=np.array([2]),
    patterns=[Pattern(ODD, "r", 2, 3)],
    seed_recall=None,
    positive_share=1.0,
    churn=1.0,
    change=None,
)
SUMMARY = summarise(ITERATION, DATASET, HOLDOUT, HELD)
WEIGHTS = [Weight(at, "word", False, 0.0, "r", ODD, w) for at, w in enumerate([0.5, -2.0, 1.0])]


def write_run(store, task=TASK, passed=True, sweep=False):
    writer = RunWriter.begin(store, task, sweep=sweep)
    writer.save_inputs(task, KNOWN, {"corpus": "abc"})
    writer.add_iteration(ITERATION, SUMMARY, DATASET)
    verdicts = [Verdict(gate="f1>=0.5", passed=passed, value=0.5)]
    writer.finish(
        ITERATION, HELD, b"model", WEIGHTS, Stop("limit", ODD), verdicts, RunDetails([ODD], {"f": 2})
    )
    writer.release()
    return writer.id


def test_a_run_comes_back_as_it_went_in(store, monkeypatch):
    monkeypatch.setattr(blobs, "CHUNK_ROWS", 2)
    monkeypatch.setattr(blobs, "BLOB_BYTES", 1000)
    write_run(store)
    run = store.run("pairs")
    assert list(run.candidates) == CANDIDATES and run.candidates[-1] == CANDIDATES[2]
    assert (run.task, run.stop, run.summaries) == (TASK, ("limit", ODD), [SUMMARY])
    assert (run.details, run.known_pairs) == (RunDetails([ODD], {"f": 2}), KNOWN.pairs)
    np.testing.assert_equal(asdict(run.holdout), asdict(HOLDOUT))
    np.testing.assert_equal(asdict(run.dataset.seeds), asdict(SEEDS))
    assert run.file_order.tolist() == [2, 0, 1]
    last = run.iteration
    assert last.probabilities.tobytes() == P.tobytes()
    assert (last.votes.functions, last.votes.to_numpy().tolist()) == ((ODD,), [[1], [0], [3]])
    assert (last.promotions, last.patterns) == (ITERATION.promotions, ITERATION.patterns)
    assert run.promotions(row=1) == [(0, 1, f"b{ODD}", "r(e1,e2)", 6 / 7, ODD, 0)]
    assert store.database.read(select(function_votes)) == [(run.id, 0, 0, ODD, 3, 2, 1.5)]
    assert run.weights(2) == [WEIGHTS[1], WEIGHTS[2]]
    assert run.row_of("c") == 2
    with pytest.raises(InputError, match="no candidate 'bb'"):
        run.row_of("bb")


def test_results_can_be_read_in_plain_sql(store, url):
    write_run(store)
    assert sql(url, "SELECT task, state, stop_reason, candidates FROM runs") == [
        ("pairs", "finished", "limit", 3)
    ]
    assert sql(url, "SELECT iteration, promoted, demoted, cutoff FROM iterations") == [(0, 1, 1, 0.4)]
    assert sql(url, "SELECT value FROM metrics WHERE model = 'final' AND metric = 'precision'") == [(1.0,)]
    assert sql(url, "SELECT candidate_id FROM demotions") == [("c",)]
    view = sql(url, "SELECT id, isfixed, initvalue, cardinality, weight FROM weights")
    assert view == [(1, False, 0, "r", -2.0), (2, False, 0, "r", 1.0), (0, False, 0, "r", 0.5)]


def test_a_second_run_on_the_same_corpus_stores_no_more_blobs(store, url):
    write_run(store)
    before = sql(url, "SELECT count(*) FROM blobs")
    assert list(store.run("pairs", write_run(store)).candidates) == CANDIDATES
    assert sql(url, "SELECT count(*) FROM blobs") == before


def test_the_current_run_is_the_pinned_one_or_the_latest_that_passed(store):
    first, second = write_run(store), write_run(store)
    failed, swept = write_run(store, passed=False), write_run(store, sweep=True)
    other = write_run(store, make_task({"name": ODD, "kind": "relation", "labels": ["r"]}))
    assert [record.id for record in store.runs() if record.current] == [second, other]
    for run_id in (first, failed, swept):
        assert store.pin(run_id).pinned and store.run("pairs").id == run_id
    store.unpin("pairs")
    assert store.run("pairs").id == second
    with pytest.raises(InputError, match="belongs to the task"):
        store.run("pairs", other)
    with pytest.raises(InputError, match="has no run"):
        store.run("pairs", 10**30)


def test_a_task_without_a_current_run_is_told_why(store):
    with pytest.raises(InputError, match="has no run in"):
        store.run("pairs")
    write_run(store, passed=False)
    with pytest.raises(InputError, match="run 1 did not pass the task's gates"):
        store.run("pairs")


def test_an_iteration_is_stored_whole_or_not_at_all(store, url):
    writer = RunWriter.begin(store, TASK)
    with pytest.raises(BootstrapError, match="What it held before is unchanged"):
        writer.add_iteration(replace(ITERATION, demotions=np.array([2, 2])), SUMMARY, DATASET)
    writer.release()
    for table in ("iterations", "metrics", "promotions", "demotions"):
        assert sql(url, f"SELECT count(*) FROM {table}") == [(0,)]


def test_a_run_is_alive_just_while_its_lock_is_held(store):
    writer = RunWriter.begin(store, TASK)
    assert not writer.report("Encoding", 5, 10)
    (record,) = store.runs()
    assert (record.state, record.step, record.done, record.total) == ("running", "Encoding", 5, 10)
    with pytest.raises(InputError, match="has not finished"):
        store.pin(writer.id)
    store.cancel(writer.id)
    assert writer.report("Encoding", 6, 10)
    writer.release()
    assert store.record(writer.id).state == "interrupted" and store.record(writer.id).resumable
    again = RunWriter.reopen(store, writer.id)
    assert store.record(writer.id).state == "running" and not again.report("Encoding", 7, 10)
    again.release()


def test_writers_that_all_find_no_store_share_one(url):
    stores = [Store(url) for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(write_run, stores)) == [1, 2, 3, 4]
    assert [record.state for record in stores[0].runs()] == ["finished"] * 4
    for store in stores:
        store.close()


def test_a_review_label_replaces_the_last_and_undoing_brings_that_back(store):
    first = ReviewLabel(ODD, "audit", "none", ODD, [[0, 1], [2, 3]], 12.5, {"stratum": 2})
    store.add_labels("pairs", [first, ReviewLabel("b", "improve", "r", "text")])
    store.add_labels("pairs", [replace(first, label="r")])
    store.add_labels("other", [first])
    assert [(x.candidate_id, x.label) for x in store.labels("pairs")] == [("b", "r"), (ODD, "r")]
    store.remove_label("pairs", ODD)
    assert replace(store.labels("pairs")[0], made_at=None) == first


def test_periodic_reports_come_back_oldest_first(store):
    run_id = write_run(store)
    for value in (0.9, 0.1):
        store.add_report("pairs", run_id, {"f1": value, "file": ODD})
    assert store.reports("pairs") == [{"f1": p, "file": ODD} for p in (0.9, 0.1)]
    assert store.reports("other") == []


def test_a_damaged_blob_is_reported_and_not_read(store, url):
    write_run(store)
    sql(url, "UPDATE blobs SET data = substr(data, 1, 20)")
    with pytest.raises(BootstrapError, match="has lost part of this run"):
        _ = store.run("pairs").iteration


def test_deleting_keeps_what_other_runs_share_and_never_reuses_an_id(store, url):
    first, second = write_run(store), write_run(store)
    store.add_report("pairs", first, {"f1": 0.9})
    store.add_labels("pairs", [ReviewLabel("b", "improve", "r", "text")])
    store.delete([first])
    opened = store.run("pairs")
    assert list(opened.candidates) == CANDIDATES
    store.pin(second)
    store.delete([second])
    left = {name for name in metadata.tables if sql(url, f"SELECT 1 FROM {name}")}
    assert left == {"periodic_reports", "review_labels"}
    with pytest.raises(InputError, match="has been deleted"):
        _ = opened.iteration
    assert write_run(store) == 3


def test_deleting_spares_a_run_under_way(store):
    old, writer = write_run(store), RunWriter.begin(store, TASK)
    writer.save_inputs(TASK, KNOWN, {})
    store.delete([old])
    writer.add_iteration(ITERATION, SUMMARY, DATASET)
    writer.finish(ITERATION, HELD, b"model", WEIGHTS, Stop("limit", ""), [], RunDetails())
    writer.release()
    assert list(store.run("pairs").candidates) == CANDIDATES
