"""A lock for each run, held while a process works on it. It ends with the process, however that ends."""

import time
from collections.abc import Callable
from contextlib import suppress

from sqlalchemy import func, select

from bootstrap.store.database import Database

LOCK_SPACE = 0x626F6F74
"""The first half of our advisory locks' keys on PostgreSQL."""

Release = Callable[[], None]


def try_lock(database: Database, run_id: int, patience: float = 0) -> Release | None:
    """Take a run's lock and return what releases it, or None if another holds it."""
    attempt = _lock_file if database.path else _lock_on_server
    deadline = time.monotonic() + patience
    while (release := attempt(database, run_id)) is None and time.monotonic() < deadline:
        time.sleep(0.05)
    return release


def is_locked(database: Database, run_id: int) -> bool:
    if release := try_lock(database, run_id):
        release()
    return release is None


def _lock_file(database: Database, run_id: int) -> Release | None:
    """An empty SQLite file makes a lock that works wherever the store itself does."""
    import sqlite3

    assert database.path
    path = database.path.with_name(f"{database.path.name}-run{run_id}.lock")
    with database.explained():
        connection = sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)
    try:
        connection.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.OperationalError:
        connection.close()
        return None

    def release() -> None:
        with suppress(OSError):
            path.unlink()
        connection.close()

    return release


def _lock_on_server(database: Database, run_id: int) -> Release | None:
    with database.explained():
        connection = database.engine.connect().execution_options(isolation_level="AUTOCOMMIT")
        if not connection.scalar(select(func.pg_try_advisory_lock(LOCK_SPACE, run_id))):
            connection.close()
            return None

    def release() -> None:
        # Closing alone would free the lock too, but only once the server has noticed.
        with suppress(Exception):
            connection.execute(select(func.pg_advisory_unlock(LOCK_SPACE, run_id)))
        connection.close()

    return release
