"""Runs a function over partitions of the work: in this process, on local workers, or on a Dask cluster."""

import os
import pickle
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from operator import length_hint
from time import perf_counter, process_time
from typing import TYPE_CHECKING, Self, TypeVar

if TYPE_CHECKING:
    from bootstrap.cluster import Cluster
    from bootstrap.core.settings.task import EngineSettings

Part = TypeVar("Part")
Result = TypeVar("Result")

WORTH_SHARING = 12.0
"""Seconds of work that repay the start of local workers."""
MAX_CHOSEN_WORKERS = 8
WORKER_BYTES = 2 << 30


class Engine:
    """Without settings it stays in this process. Workers start when first needed, and end with the block."""

    def __init__(self, settings: "EngineSettings | None" = None) -> None:
        self._workers, self._scheduler = (settings.workers, settings.scheduler) if settings else (1, None)
        self._cluster: Cluster | None = None
        self._resources = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cluster = None
        self._resources.close()

    def map(self, work: Callable[[Part], Result], parts: Iterable[Part]) -> Iterator[Result]:
        """Yield each part's result, in order. ``work`` and the parts must survive cloudpickle."""
        if self._scheduler or self._workers > 1:
            return self._shared(work, parts, self._workers)
        return map(work, parts) if self._workers == 1 else self._choosing(work, iter(parts))

    def _shared(self, work: Callable[[Part], Result], parts: Iterable[Part], count: int) -> Iterator[Result]:
        for part in (parts := iter(parts)):  # Nothing starts for no work.
            yield from self._connected(count).map(work, chain([part], parts))

    def _connected(self, count: int) -> "Cluster":
        from bootstrap.cluster import local_cluster, remote_cluster

        if self._cluster is None:
            opened = remote_cluster(self._scheduler) if self._scheduler else local_cluster(count)
            self._cluster = self._resources.enter_context(opened)
        return self._cluster

    def _choosing(self, work: Callable[[Part], Result], parts: Iterator[Part]) -> Iterator[Result]:
        """Start here, and hand the rest to workers once the parts done so far show that it would pay."""
        spent = 0.0
        for number, part in enumerate(parts):
            started, cpu_started = perf_counter(), process_time()
            result = work(part)
            seconds, cpu_seconds = perf_counter() - started, process_time() - cpu_started
            yield result
            # The first part also pays for imports and loading models, so its time says little.
            spent += seconds if number else 0
            # Where the length is unknown, expect as much again as has been done.
            left = length_hint(parts, -1)
            if number and (spent if left < 0 else left * seconds) > WORTH_SHARING:
                one_busy_core = 0.7 < cpu_seconds / seconds < 1.3
                count = _affordable_workers() if one_busy_core and _cheap_to_send(part, seconds) else 1
                if count > 1 and self._connected(count).accepts(work):
                    yield from self._shared(work, parts, count)
                break
        yield from map(work, parts)


def _cheap_to_send(part: object, work_seconds: float) -> bool:
    started = perf_counter()
    try:
        pickle.dumps(part)
    except Exception:
        return False
    return perf_counter() - started < work_seconds / 8


def _affordable_workers() -> int:
    if os.cpu_count() == 1:
        return 1
    # Dask's figures heed a container's limits.
    from dask.system import CPU_COUNT
    from distributed.system import MEMORY_LIMIT

    return int(min(CPU_COUNT, MEMORY_LIMIT // WORKER_BYTES, MAX_CHOSEN_WORKERS))
