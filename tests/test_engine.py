import os
import socket
import subprocess
import sys
import threading
import types
from contextlib import suppress
from itertools import count, islice

import psutil
import pytest
from distributed import LocalCluster
from support.cli import exported, invoke, refusal, wait_until
from support.tasks import relation_rows, relation_task, write_jsonl

from bootstrap import engine as engine_module
from bootstrap.cluster import remote_cluster
from bootstrap.core.errors import BootstrapError, InputError
from bootstrap.core.nlp import load_pipeline
from bootstrap.core.settings.task import EngineSettings
from bootstrap.engine import Engine

PLUGIN = """
import os, pathlib
import bootstrap

@bootstrap.labeling_function
def led(x):
    if x.id == "r0":
        pathlib.Path(__file__).with_name("voter").write_text(str(os.getpid()))
    return "causes(e1,e2)" if "led to" in x.between else None
"""
LOOPBACK = {
    "host": "127.0.0.1",
    "dashboard_address": "127.0.0.1:0",
    "worker_dashboard_address": "127.0.0.1:0",
    "scheduler_kwargs": {"dashboard": False},
}
SCRIPT = """
import time
from bootstrap.core.settings.task import EngineSettings
from bootstrap.engine import Engine

print("started", flush=True)
with Engine(EngineSettings(workers=2)) as engine:
    list(engine.map(lambda seconds: print("working", flush=True) or time.sleep(seconds), [60]))
"""


def listening():
    processes = [psutil.Process(), *psutil.Process().children()]
    return {c.laddr for process in processes for c in process.net_connections() if c.status == "LISTEN"}


@pytest.fixture(scope="module")
def two():
    with Engine(EngineSettings(workers=2)) as engine:
        yield engine


@pytest.fixture(scope="module")
def scheduler():
    with LocalCluster(n_workers=1, threads_per_worker=2, **LOOPBACK) as cluster:
        yield cluster.scheduler_address


def test_local_workers_listen_on_loopback_only_and_end_with_the_block():
    before, children = listening(), psutil.Process().children()
    with Engine(EngineSettings(workers=2)) as engine:
        assert list(engine.map(abs, [])) == [] and listening() == before
        assert list(engine.map(abs, [-1])) == [1]
        assert {address.ip for address in listening() - before} == {"127.0.0.1"}
    assert psutil.Process().children() == children


def test_results_come_in_order_from_other_processes_and_a_stream_is_not_drained(two):
    stream = count()
    results = list(islice(two.map(lambda n: (n * n, os.getpid()), stream), 20))
    assert [square for square, _ in results] == [n * n for n in range(20)]
    assert os.getpid() not in {pid for _, pid in results}
    assert next(stream) < 40


def test_an_error_keeps_its_type_and_message(two):
    def refuse(part):
        raise InputError(f"row {part} is wrong") from KeyError(threading.Lock())

    with pytest.raises(InputError, match=r"^row 3 is wrong$"):
        list(two.map(refuse, [3]))
    with pytest.raises(ZeroDivisionError):
        list(two.map(lambda n: 1 / n, [1, 0]))


def test_a_plugin_that_a_worker_lacks_is_a_clear_error(two, monkeypatch):
    monkeypatch.setitem(sys.modules, "only_here", module := types.ModuleType("only_here"))
    exec("def vote(part): return part", vars(module))
    with pytest.raises(InputError, match=r"No module named 'only_here'. Install the task's plugins"):
        list(two.map(module.vote, [1]))


def test_work_that_cannot_travel_says_how_to_stay_in_one_process(two):
    lock = threading.Lock()
    with pytest.raises(InputError, match=r"cannot be sent to workers.*engine.workers = 1"):
        list(two.map(lambda part: lock.locked(), [1]))


def test_a_killed_worker_s_part_is_done_again(two, tmp_path):
    def die_once(part):
        if part == 2 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            psutil.Process().kill()
        return -part

    assert list(two.map(die_once, range(6))) == [0, -1, -2, -3, -4, -5]
    assert (tmp_path / "died").exists()


def test_a_part_that_kills_every_worker_is_an_error_and_no_hang(two):
    with pytest.raises(BootstrapError, match="died"):
        list(two.map(lambda part: os._exit(1), [1]))


def test_far_more_workers_than_cores_are_refused():
    with Engine(EngineSettings(workers=100_000)) as engine, pytest.raises(InputError, match="at most"):
        list(engine.map(abs, [1]))


@pytest.mark.skipif(sys.platform == "win32", reason="It needs POSIX signals")
def test_an_unguarded_script_runs_once_and_its_workers_die_with_it(tmp_path):
    (script := tmp_path / "script.py").write_text(SCRIPT)
    with subprocess.Popen(
        [sys.executable, script], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        lines = [process.stdout.readline() for _ in range(2)]
        workers = psutil.Process(process.pid).children()
        process.kill()
    assert lines == ["started\n", "working\n"] and len(workers) == 2
    wait_until(lambda: not any(map(is_alive, workers)), seconds=20)


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE


def test_the_default_stays_in_this_process_for_small_work():
    with Engine(EngineSettings()) as engine:
        assert set(engine.map(lambda part: os.getpid(), range(100))) == {os.getpid()}


def test_the_default_shares_long_work_unless_it_cannot_travel(monkeypatch):
    # A clock on which each part takes ten seconds of one core, and sending one takes no time.
    now, lock = [0], threading.Lock()
    monkeypatch.setattr(engine_module, "perf_counter", lambda: now[0])
    monkeypatch.setattr(engine_module, "process_time", lambda: now[0])
    monkeypatch.setattr(engine_module, "_affordable_workers", lambda: 2)

    def slow(part):
        now[0] += 10
        return part, os.getpid()

    with Engine(EngineSettings()) as engine:
        here = [(part, pid == os.getpid()) for part, pid in engine.map(slow, range(5))]
        assert here == [(0, True), (1, True), (2, False), (3, False), (4, False)]
        assert {pid for _, pid in engine.map(lambda part: slow(lock.locked()), range(5))} == {os.getpid()}


def test_one_worker_two_and_a_cluster_give_the_same_labels(scheduler, tmp_path, monkeypatch):
    task = relation_task(tmp_path / "task", gold=40, plugins=["rules.py"])
    write_jsonl(task / "corpus.jsonl", relation_rows(4500)[0])
    (task / "rules.py").write_text(PLUGIN)
    results, voters = [], []
    for at, setting in enumerate(["workers=1", "workers=2", f"scheduler={scheduler}"]):
        monkeypatch.setenv("BOOTSTRAP_CACHE", str(tmp_path / f"cache{at}"))
        invoke("run", task, "--set", f"engine.{setting}", "--set", "loop.iterations=1")
        results.append(exported(task))
        voters.append(int((task / "voter").read_text()))
    assert results[0] == results[1] == results[2]
    assert voters[0] == os.getpid() and len(set(voters)) == 3


def test_a_model_that_a_cluster_s_worker_lacks_is_blamed_on_that_worker(scheduler):
    with Engine(EngineSettings(scheduler=scheduler)) as engine, pytest.raises(InputError) as raised:
        list(engine.map(load_pipeline, ["xx_absent_sm"]))
    assert "spacy download xx_absent_sm" in str(raised.value)
    assert "Dask worker tcp://127.0.0.1" in raised.value.__notes__[0]


def test_a_scheduler_that_goes_away_breaks_the_run_with_a_message():
    with (
        LocalCluster(n_workers=1, processes=False, protocol="tcp://", **LOOPBACK) as cluster,
        Engine(EngineSettings(scheduler=cluster.scheduler_address)) as engine,
    ):
        results = engine.map(abs, count())
        next(results)
        cluster.close()
        with pytest.raises(BootstrapError, match="The Dask cluster failed"):
            list(results)


@pytest.mark.parametrize("address", ["nonsense://127.0.0.1:1", "127.0.0.1"])
def test_a_malformed_address_is_bad_input(address):
    with Engine(EngineSettings(scheduler=address)) as engine, pytest.raises(InputError, match="such as"):
        list(engine.map(abs, [1]))


def test_a_scheduler_that_is_not_there_is_bad_input(tmp_path, monkeypatch):
    monkeypatch.setattr("bootstrap.cluster.CONNECT_SECONDS", 0.2)
    monkeypatch.setenv("BOOTSTRAP_CACHE", str(tmp_path / "cache"))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        assert "cannot reach" in refusal(
            "run", relation_task(tmp_path), "--set", f"engine.scheduler={address}"
        )


def test_a_worker_that_joins_with_another_version_is_refused(scheduler):
    with remote_cluster(scheduler) as cluster, pytest.raises(InputError, match=r"needs weak-bootstrap==99"):
        cluster._version = "99"  # As it would be for a worker that came after the first check.
        list(cluster.map(abs, [1]))
