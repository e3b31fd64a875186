"""Whatever stops a run, earlier runs are whole and `--resume` gives the labels of an unbroken one."""

import shutil
import signal
import sys

import pytest
from support.cli import exported, invoke, listed, refusal, start, wait_until
from support.stores import DATABASES, empty_database, sql
from support.tasks import relation_task

from bootstrap.core.errors import InputError
from bootstrap.runs.background import BackgroundRun
from bootstrap.runs.recording import Observer
from bootstrap.runs.running import run_task
from bootstrap.runs.workspace import open_task
from bootstrap.store.database import Database

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="It needs POSIX signals and limits")

# While the file `pause` exists, a run waits in iteration 1 and says so.
PAUSING = """
import pathlib, time
import bootstrap, numpy
from bootstrap.core.iteration import Revote

class Pausing:
    name = "pausing"

    def revote(self, state):
        pause = pathlib.Path(__file__).with_name("pause")
        while state.iteration == 1 and pause.exists():
            pause.with_name("paused").touch()
            time.sleep(0.02)
        return Revote(numpy.full(len(state.dataset), -1))

@bootstrap.hookimpl
def labeling_functions():
    return [Pausing()]
"""


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    task = relation_task(
        tmp_path_factory.mktemp("faults"), gold=40, plugins=["pausing.py"], loop={"tolerance": 0}
    )
    (task / "pausing.py").write_text(PAUSING)
    invoke("run", task)
    assert listed(task)[0]["iteration"] >= 1
    return task, exported(task)


@pytest.fixture
def task(unbroken, tmp_path):
    """A task with one finished run."""
    return shutil.copytree(unbroken[0], tmp_path / "task")


def paused(task, begin):
    (task / "pause").touch()
    running = begin()
    wait_until((task / "paused").exists)
    return running


def break_off(task):
    class Breaker(Observer):
        def iteration(self, summary):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_task(open_task(task), observer=Breaker())


@posix_only
@pytest.mark.parametrize("database", DATABASES)
def test_a_killed_run_resumes_to_the_same_labels(task, unbroken, database, tmp_path):
    with empty_database(database, tmp_path) as url:
        db = ["--db", url]
        invoke("run", task, *db)
        with paused(task, lambda: start("run", task, *db)) as process:
            during = [(run["state"], run["iteration"]) for run in listed(task, *db)]
            process.kill()
        (task / "pause").unlink()
        assert during[1] == ("running", 0)
        wait_until(lambda: listed(task, *db)[1]["resumable"])
        assert exported(task, *db) == unbroken[1]
        assert "Resuming run 2" in invoke("run", task, "--resume", *db).stdout
        assert [run["state"] for run in listed(task, *db)] == ["finished", "finished"]
        assert exported(task, "--run", 2, *db) == unbroken[1]
        first, second = (
            sql(url, f"SELECT iteration, candidate_id FROM promotions WHERE run_id = {n}") for n in (1, 2)
        )
        assert sorted(first) == sorted(second) != []


@posix_only
def test_ctrl_c_ends_a_run_with_a_word_on_resuming(task, unbroken):
    heeding = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    process = paused(task, lambda: start("run", task, **heeding))
    process.send_signal(signal.SIGINT)
    _, message = process.communicate()
    assert process.returncode == 130 and "--resume" in message and "Traceback" not in message
    (task / "pause").unlink()
    assert "did not finish" in invoke("runs", task).stdout
    invoke("run", task, "--resume")
    assert exported(task, "--run", 2) == unbroken[1]


def test_a_run_that_dies_in_any_of_its_transactions_can_be_resumed(task, monkeypatch):
    class Death(BaseException):
        pass

    def writing_until(left):
        def writing(database):
            if next(left, None) is None:
                raise Death
            return real(database)

        return writing

    outcomes = []
    real, store = Database.writing, task / ".bootstrap" / "store.db"
    for survived in range(100):
        store.unlink()
        with monkeypatch.context() as patch:
            patch.setattr(Database, "writing", writing_until(iter(range(survived))))
            try:
                run_task(open_task(task, overrides=["loop.iterations=1"]))
                break
            except Death:
                store.touch()
        invoke("run", task, "--resume", "--set", "loop.iterations=1")
        assert [run["state"] for run in listed(task)] == ["finished"]
        outcomes.append(exported(task))
    assert survived > 8 and outcomes == [exported(task)] * survived


@posix_only
def test_a_full_disk_breaks_the_run_and_nothing_else(task, unbroken):
    import resource

    room = (task / ".bootstrap" / "store.db").stat().st_size + 4096
    process = start("run", task, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    _, message = process.communicate()
    assert process.returncode == 3 and "disk space" in message and "Traceback" not in message
    assert exported(task) == unbroken[1]
    invoke("run", task, "--resume")
    assert exported(task, "--run", 2) == unbroken[1]


def test_two_runs_share_a_new_store_and_a_new_cache(task, unbroken, tmp_path, monkeypatch):
    shutil.rmtree(task / ".bootstrap")
    monkeypatch.setenv("BOOTSTRAP_CACHE", str(tmp_path / "cache"))
    processes = paused(task, lambda: [start("run", task, "--resume") for _ in range(2)])
    try:
        wait_until(lambda: [(run["state"], run["iteration"]) for run in listed(task)] == [("running", 0)] * 2)
    finally:
        (task / "pause").unlink()
    messages = [process.communicate()[1] for process in processes]
    assert [process.returncode for process in processes] == [0, 0], messages
    assert exported(task, "--run", 1) == exported(task, "--run", 2) == unbroken[1]


def test_a_damaged_cache_entry_is_made_again(task, unbroken, tmp_path, monkeypatch):
    monkeypatch.setenv("BOOTSTRAP_CACHE", str(tmp_path / "cache"))
    invoke("run", task)
    entries = list((tmp_path / "cache").rglob("*.npz"))
    assert entries
    for entry in entries:
        entry.write_bytes(entry.read_bytes()[:500])
    invoke("run", task)
    assert exported(task) == unbroken[1]


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("corpus.jsonl", "Monday", "Friday", "resumed: corpus.jsonl"),
        ("seeds.csv", "label", "label\nfog,panic,causes", "seeds.csv changed"),
        ("pausing.py", "0.02", "0.03", "plugin pausing changed"),
        ("task.toml", "tolerance = 0", "tolerance = 0.5", "loop.tolerance was 0.0 and is now 0.5"),
    ],
)
def test_resume_refuses_changed_inputs(task, name, old, new, words):
    break_off(task)
    text = (task / name).read_bytes()
    (task / name).write_bytes(text.replace(old.encode(), new.encode()))
    assert words in refusal("run", task, "--resume")
    (task / name).write_bytes(text)
    assert "Resuming run 2" in invoke("run", task, "--resume", "--set", "engine.workers=1").stdout


def test_resume_refuses_a_replay_that_comes_out_differently(task):
    break_off(task)
    sql(
        task / ".bootstrap" / "store.db",
        "UPDATE iterations SET summary = json_set(summary, '$.promoted', 999)",
    )
    assert "iteration 0 now comes out differently" in refusal("run", task, "--resume")


def test_resume_with_nothing_to_resume_starts_a_new_run(task):
    assert "Run 2 is now" in invoke("run", task, "--resume").stdout


@posix_only
def test_a_run_in_another_process_is_watched_cancelled_and_resumed(task, unbroken, monkeypatch):
    monkeypatch.setattr("bootstrap.runs.background.GRACE_SECONDS", 1)
    workspace = open_task(task)
    running = paused(task, lambda: BackgroundRun(workspace))
    during = running.record()
    assert running.cancel().resumable and not running.alive
    assert (during.id, during.state, during.iteration) == (2, "running", 0)
    assert workspace.run().id == 1
    with pytest.raises(InputError, match="has not finished"):
        workspace.run(2)
    (task / "pause").unlink()
    finished = BackgroundRun(workspace, resume=True).wait()
    assert (finished.id, finished.state, finished.current) == (2, "finished", True)
    assert exported(task) == unbroken[1]


def test_a_run_is_cancelled_through_the_store(task, monkeypatch):
    class Canceller(Observer):
        def iteration(self, summary):
            open_task(task).store.cancel(2)

    monkeypatch.setattr("bootstrap.runs.recording.REPORT_SECONDS", 0)
    with pytest.raises(Exception, match="Run 2 was cancelled"):
        run_task(open_task(task), observer=Canceller())
    assert [(run["state"], run["resumable"]) for run in listed(task)][1] == ("cancelled", True)


def test_a_run_in_another_process_leaves_its_error_in_the_store(task):
    (task / "seeds.csv").unlink()
    record = BackgroundRun(open_task(task)).wait()
    assert record.state == "failed" and "seeds.csv" in record.error
