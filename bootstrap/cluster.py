"""Dask's side of the engine. Importing it takes about a second, so only work that is shared does."""

import concurrent.futures
import logging
import os
import pickle
import subprocess
import sys
import threading
import time
from asyncio import CancelledError
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

import cloudpickle
import dask.config
from dask.system import CPU_COUNT
from distributed import Client, Future, KilledWorker, LocalCluster, get_worker
from distributed.comm.addressing import resolve_address

from bootstrap.core.errors import BootstrapError, InputError

CONNECT_SECONDS = 10
NO_WORKER_SECONDS = 60
_ONE_PROCESS = "Set engine.workers = 1, and no engine.scheduler, to work in one process."
_PACKAGE = "weak-bootstrap"
_CONFIG: dict[str, Any] = {
    # A task carries its partition, so that any worker can redo it when another is lost.
    "distributed.admin.large-graph-warning-threshold": "2GB",
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    # A function that holds the interpreter for minutes is slow, not dead.
    "distributed.scheduler.worker-ttl": None,
    # These checks feed a dashboard, and each one takes the interpreter from the work.
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "10s",
    "distributed.worker.profile.enabled": False,
}
# A local worker's input is a pipe from us. It closes when we end, however we end, and so ends the worker.
_WORKER = """
import os, threading
threading.Thread(target=lambda: (os.read(0, 1), os._exit(1)), daemon=True).start()
from distributed.cli.dask_worker import main
main()
"""
_on_this_thread = threading.local()


class Cluster:
    """Work travels as bytes, so that what a worker cannot load is our error to explain, not Dask's."""

    def __init__(self, client: Client, watch: Callable[[], None], *, remote: bool) -> None:
        self._client, self._watch = client, watch
        self._version = version(_PACKAGE) if remote else None

    def accepts(self, work: object) -> bool:
        try:
            self._result(self._submit(_perform, uuid4().hex, _pack(work), None, None))
        except InputError:
            return False
        return True

    def map(self, work: Callable[[Any], Any], parts: Iterable[Any]) -> Iterator[Any]:
        """Only a few parts for each worker are under way at once, so a stream is never held whole."""
        token, pending = uuid4().hex, deque["Future[bytes]"]()
        packed = self._submit(bytes, _pack(work))
        with _explained():
            window = 3 * max(2, sum(self._client.nthreads().values()))
        for part in parts:
            pending.append(self._submit(_perform, token, packed, _pack(part), self._version))
            if len(pending) >= window:
                yield self._result(pending.popleft())
        while pending:
            yield self._result(pending.popleft())

    def _submit(self, function: Callable[..., bytes], *arguments: object) -> "Future[bytes]":
        with _explained():
            return self._client.submit(function, *arguments, pure=False)

    def _result(self, future: "Future[bytes]") -> Any:
        # Dask's own timeout would cancel a transfer that is under way, and so break the next attempt.
        fetched = concurrent.futures.Future[bytes]()

        def fetch() -> None:
            try:
                fetched.set_result(future.result())
            except BaseException as error:
                fetched.set_exception(error)

        threading.Thread(target=fetch, daemon=True).start()
        with _explained():
            while concurrent.futures.wait([fetched], timeout=0.5).not_done:
                self._watch()
            packed = fetched.result()
        failed, value = pickle.loads(packed)
        if failed:
            raise value
        return value


@contextmanager
def _explained() -> Iterator[None]:
    """For calls into Dask. The work's own errors come back as values, so any raised here is the cluster's."""
    try:
        yield
    except BootstrapError:
        raise
    except KilledWorker:
        raise BootstrapError(
            "Each worker that took one part of the corpus died. A labeling function may crash on it, "
            "or memory may be short: try fewer engine.workers."
        ) from None
    except (Exception, CancelledError) as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise BootstrapError(
            f"The Dask cluster failed: {cause}. Check its scheduler, then run again."
        ) from error


def _pack(value: object) -> bytes:
    try:
        return bytes(cloudpickle.dumps(value))
    except Exception as error:
        raise InputError(
            f"A function or its data cannot be sent to workers: {error}. {_ONE_PROCESS}"
        ) from error


def _perform(token: str, work: bytes, part: bytes | None, needed: str | None) -> bytes:
    """Runs on a worker. Each thread loads the work once, so what it compiles or opens is reused.

    ``needed`` is the driver's version, for a remote worker: it may have joined since they were all checked.
    """
    try:
        if getattr(_on_this_thread, "token", None) != token:
            if needed and version(_PACKAGE) != needed:
                raise InputError(f"Every worker needs {_PACKAGE}=={needed}. Install it there.")
            _on_this_thread.work, _on_this_thread.token = _unpack(work), token
        return bytes(cloudpickle.dumps((False, part and _on_this_thread.work(_unpack(part)))))
    except Exception as error:
        if needed:
            error.add_note(f"This happened on the Dask worker {get_worker().address}.")
        return _pack_error(error)


def _unpack(data: bytes) -> Any:
    try:
        return pickle.loads(data)
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"A worker cannot load its work: {error}. "
            f"Install the task's plugins, and what they import, on every worker. {_ONE_PROCESS}"
        ) from error


def _pack_error(error: Exception) -> bytes:
    # Its cause may be of a class that does not survive the journey; the message has already described it.
    error.__cause__ = error.__context__ = None
    try:
        pickle.loads(packed := cloudpickle.dumps((True, error)))
    except Exception:
        return pickle.dumps((True, BootstrapError(f"{type(error).__name__}: {error}")))
    return bytes(packed)


@contextmanager
def _quiet_dask() -> Iterator[None]:
    levels = {
        logger: logger.level for logger in map(logging.getLogger, ("distributed", "distributed.client"))
    }
    for logger in levels:
        logger.setLevel(logging.CRITICAL)
    try:
        with dask.config.set(_CONFIG):
            yield
    finally:
        for logger, level in levels.items():
            logger.setLevel(level)


@contextmanager
def remote_cluster(address: str) -> Iterator[Cluster]:
    with _quiet_dask():
        try:
            resolve_address(address)  # A client given a malformed address would hang as it is cleaned up.
            client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(
                f"engine.scheduler: cannot reach a Dask scheduler at {address}: {error}. "
                "Check the address, such as tcp://127.0.0.1:8786, and that the scheduler is running."
            ) from None
        last_seen = time.monotonic()

        def watch() -> None:
            nonlocal last_seen
            if client.status == "running" and client.nthreads():
                last_seen = time.monotonic()
            elif time.monotonic() - last_seen > NO_WORKER_SECONDS:
                raise BootstrapError(
                    f"The Dask cluster at {address} has no workers. Start some, then resume."
                )

        try:
            with _explained():
                _check_versions(client)
            yield Cluster(client, watch, remote=True)
        finally:
            client.close()


def _check_versions(client: Client) -> None:
    """Other code on a worker could give other labels."""
    ours = version(_PACKAGE)
    for worker, theirs in client.run(version, _PACKAGE, on_error="return").items():
        if theirs != ours:
            has = "does not have it" if isinstance(theirs, PackageNotFoundError) else f"has {theirs}"
            raise InputError(f"Every worker needs {_PACKAGE}=={ours}, and {worker} {has}. Install it there.")


@contextmanager
def local_cluster(count: int) -> Iterator[Cluster]:
    """A scheduler in this process, and workers beside it. All listen on loopback only."""
    if count > (most := max(8, 4 * CPU_COUNT)):
        raise InputError(f"engine.workers is {count}, on {CPU_COUNT} cores. Set it to at most {most}.")
    with ExitStack() as stack:
        stack.enter_context(_quiet_dask())
        folder = stack.enter_context(TemporaryDirectory(prefix="bootstrap-", ignore_cleanup_errors=True))
        scheduler = LocalCluster(
            n_workers=0,
            host="127.0.0.1",
            protocol="tcp://",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            silence_logs=False,
        )
        client = stack.enter_context(Client(stack.enter_context(scheduler), set_as_default=False))
        workers = _LocalWorkers(scheduler.scheduler_address, count, Path(folder))
        stack.callback(workers.stop)
        while len(client.nthreads()) < count:
            workers.replace_dead()
            time.sleep(0.05)
        yield Cluster(client, workers.replace_dead, remote=False)


class _LocalWorkers:
    """Plain subprocesses. Dask's own would import the user's script again, and so start its run again."""

    def __init__(self, address: str, count: int, folder: Path) -> None:
        self._command = [sys.executable, "-Pu", "-c", _WORKER, address]
        self._command += ["--no-nanny", "--nthreads=1", "--memory-limit=0", "--death-timeout=30"]
        self._command += ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        self._command += [f"--local-directory={folder}"]
        threads = str(max(1, CPU_COUNT // count))
        self._environment = {"OMP_NUM_THREADS": threads, "OPENBLAS_NUM_THREADS": threads, **os.environ}
        self._environment["PYTHONPATH"] = os.pathsep.join(str(Path(path).resolve()) for path in sys.path)
        self._environment |= {
            f"DASK_{key.replace('.', '__').replace('-', '_').upper()}": repr(value)
            for key, value in _CONFIG.items()
        }
        self._log, self._spare_lives = folder / "workers.log", 4 * count
        self._processes = [self._start() for _ in range(count)]

    def _start(self) -> subprocess.Popen[bytes]:
        # In a session of its own, a worker does not get the terminal's Ctrl-C, which is ours to handle.
        with self._log.open("ab") as log:
            return subprocess.Popen(
                self._command,
                env=self._environment,
                stdin=subprocess.PIPE,
                stdout=2,  # A function's prints must not reach output that is JSON.
                stderr=log,
                start_new_session=True,
            )

    def replace_dead(self) -> None:
        for at, process in enumerate(self._processes):
            if process.poll() is None:
                continue
            if not self._spare_lives:
                last_words = self._log.read_text(errors="replace").strip().rpartition("\n")[2]
                raise BootstrapError(
                    f"Workers keep dying, the last with status {process.returncode} after logging "
                    f"{last_words!r}. Memory may be short. {_ONE_PROCESS}"
                )
            process.communicate()
            self._spare_lives -= 1
            self._processes[at] = self._start()

    def stop(self) -> None:
        for process in self._processes:
            process.kill()
            process.communicate()
