"""The service's rate beside Python's own, and how it bears many clients during a run.

python benchmarks/service.py [--task TASK] [--encoder none] [--seconds 60] [--clients 32]

It starts its own server on loopback, with a temporary store, and stops it again.
"""

import argparse
import re
import signal
import subprocess
import sys
import time
import tomllib
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

import httpx
import psutil
import tomli_w
from cases import SHARED, load

from bootstrap.runs.predicting import Predictor
from bootstrap.runs.running import run_task
from bootstrap.runs.workspace import open_task

BATCH, BATCHES, TURNS = 100, 5, 5
LOAD_BATCH = 10


def write_task(name: str, encoder: str | None, folder: Path) -> None:
    """The public task's settings in a folder of our own, so that its store is ours too."""
    source = next(SHARED.glob(f"data/*/{name}/task.toml"))
    settings = tomllib.loads(source.read_text())
    for section in filter(settings.__contains__, ("corpus", "seeds")):
        settings[section]["paths"] = [str(source.parent / path) for path in settings[section]["paths"]]
    (folder / "task.toml").write_text(
        tomli_w.dumps(settings | ({"features": {"encoder": encoder}} if encoder else {}))
    )


@contextmanager
def serving(folder: Path) -> Iterator[tuple[str, psutil.Process]]:
    command = [sys.executable, "-m", "bootstrap", "serve", folder, "--port", "0", "--db", folder / "store.db"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            found = next(
                filter(None, (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stdout))
            )
            yield found[0], psutil.Process(server.pid)
        finally:
            server.send_signal(signal.SIGINT)


def compare_rates(url: str, predictor: Predictor, rows: list[dict]) -> None:
    """The two take turns on the same batches, so that other load on the machine falls on both."""
    batches = [rows[start : start + BATCH] for start in range(0, BATCH * BATCHES, BATCH)]
    with httpx.Client(timeout=300, trust_env=False) as client:
        ways = {
            "in process": lambda batch: list(predictor.predict(batch)),
            "over HTTP": lambda batch: client.post(f"{url}/predict", json={"rows": batch}).json()[
                "predictions"
            ],
        }
        seconds = {name: [[] for _ in batches] for name in ways}
        for _ in range(TURNS + 1):
            for at, batch in enumerate(batches):
                results = []
                for name, predict in ways.items():
                    start = time.perf_counter()
                    results.append(predict(batch))
                    seconds[name][at].append(time.perf_counter() - start)
                assert results[0] == results[1], "HTTP predictions differ from Python's"
    rates = {name: BATCH * BATCHES / sum(median(times[1:]) for times in seconds[name]) for name in ways}
    print(*(f"{name}: {rate:,.0f} rows a second" for name, rate in rates.items()), sep="; ", end="; ")
    print(f"ratio {rates['over HTTP'] / rates['in process']:.0%}")


def bear_load(url: str, server: psutil.Process, rows: list[dict], clients: int, seconds: float) -> None:
    """Runs follow one another throughout, so the model also changes under the clients."""
    deadline, statuses, waits, models, memory = time.monotonic() + seconds, [], [], set(), []

    def ask(number: int) -> None:
        with httpx.Client(timeout=300, trust_env=False) as client:
            while (start := time.monotonic()) < deadline:
                at = (number := number + clients) * LOAD_BATCH % (len(rows) - LOAD_BATCH)
                response = client.post(f"{url}/predict", json={"rows": rows[at : at + LOAD_BATCH]})
                statuses.append(response.status_code)
                waits.append(time.monotonic() - start)
                models.add(response.json().get("run"))

    with ThreadPoolExecutor(clients) as pool, httpx.Client(timeout=300, trust_env=False) as client:
        asking = [pool.submit(ask, number) for number in range(clients)]
        while time.monotonic() < deadline:
            if not client.get(url).raise_for_status().json()["waiting"]:
                client.post(f"{url}/runs").raise_for_status()
            memory.append(server.memory_info().rss / 1e6)
            time.sleep(0.5)
        for future in asking:
            future.result()
        states = Counter(run["state"] for run in client.get(f"{url}/runs").json()[1:])
    sixths = (memory[len(memory) * at // 6 : len(memory) * (at + 1) // 6] for at in range(6))
    print(
        f"{clients} clients, {seconds:g} s: statuses {dict(Counter(statuses))}; runs meanwhile {dict(states)}"
    )
    print(
        f"wait: median {median(waits):.2f} s, 99% {quantiles(waits, n=100)[-1]:.2f} s;", len(models), "models"
    )
    print(
        "the server's peak memory in each sixth of the time, MB:",
        *(f"{max(part):.0f}" for part in sixths if part),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", default="cause-effect")
    parser.add_argument("--encoder")
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--clients", type=int, default=32)
    args = parser.parse_args()
    with TemporaryDirectory() as name:
        write_task(args.task, args.encoder, folder := Path(name))
        workspace, rows = open_task(folder, folder / "store.db"), load(args.task).test
        run_task(workspace)
        with serving(folder) as (address, server):
            url = f"{address}/tasks/{workspace.task.name}"
            compare_rates(url, Predictor(workspace.run()), rows)
            if args.seconds:
                bear_load(url, server, rows, args.clients, args.seconds)


if __name__ == "__main__":
    main()
