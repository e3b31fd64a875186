"""A lock for each run, held while a process works on it. It ends with the process, however that ends."""

import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from sqlalchemy import text
from sqlalchemy.exc import DBAPIError

from bootstrap.core.errors import InputError
from bootstrap.store.database import Database

Release = Callable[[], None]
PATIENCE = 2.0
"""Seconds to wait for a run's lock, which whoever lists the runs holds for a moment."""
# Stores in different schemas of one database share its advisory locks, so the key names our own table.
_KEY = "CAST(CAST(CAST('runs' AS regclass) AS oid) AS integer), CAST(:run AS integer)"


def lock(database: Database, run_id: int) -> Release:
    """Take a run's lock, and return what releases it."""
    deadline = time.monotonic() + PATIENCE
    while (release := _try(database, run_id, tidy=True)) is None:
        if time.monotonic() > deadline:
            raise InputError(f"Run {run_id} is going on in another process. Wait for it to end.")
        time.sleep(0.05)
    return release


def is_locked(database: Database, run_id: int) -> bool:
    if database.path and not _lock_path(database.path, run_id).exists():
        return False
    if release := _try(database, run_id, tidy=False):
        release()
    return release is None


def _try(database: Database, run_id: int, tidy: bool) -> Release | None:
    with database.explained():
        if database.path:
            return _lock_file(_lock_path(database.path, run_id), tidy)
        return _lock_on_server(database, run_id)


def _lock_path(store: Path, run_id: int) -> Path:
    return store.with_name(f"{store.name}-run{run_id}.lock")


def _lock_file(path: Path, tidy: bool) -> Release | None:
    """An empty SQLite file makes a lock that works wherever the store itself does."""
    connection = sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)
    try:
        connection.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.OperationalError:
        connection.close()
        return None

    def release() -> None:
        if tidy:
            with suppress(OSError):
                path.unlink()
        connection.close()

    return release


def _lock_on_server(database: Database, run_id: int) -> Release | None:
    connection = database.engine.connect().execution_options(isolation_level="AUTOCOMMIT")
    if not connection.scalar(text(f"SELECT pg_try_advisory_lock({_KEY})"), {"run": run_id}):
        connection.close()
        return None

    def release() -> None:
        with suppress(DBAPIError):  # A lost connection has lost its lock too.
            connection.execute(text(f"SELECT pg_advisory_unlock({_KEY})"), {"run": run_id})
        connection.close()

    return release
