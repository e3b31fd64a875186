"""Connections and transactions on SQLite or PostgreSQL, with failures put in the user's terms."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Executable, NullPool, Table, create_engine, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from bootstrap.core.errors import BootstrapError, InputError
from bootstrap.core.secrets import hide_passwords
from bootstrap.store.columns import escape

BUSY_SECONDS = 120
"""How long to wait for another process that is writing to the same SQLite file."""
BATCH_ROWS = 20_000
_URL_FORMS = "Write sqlite:///FILE, or postgresql://USER:PASSWORD@HOST/DATABASE."


def parse_url(location: str | Path) -> URL:
    """A URL, or the path of a SQLite file."""
    text = str(location).strip()
    if "://" not in text and not text.startswith(("sqlite:", "postgres:", "postgresql:")):
        if "password" in text.lower() and "=" in text:
            raise InputError(f"The store's address is not a URL. {_URL_FORMS}")
        return URL.create("sqlite", database=str(Path(text).expanduser().resolve()))
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise InputError(f"The store's URL cannot be read. {_URL_FORMS}") from None
    if "@" in f"{url.host}{url.database}" and url.password:
        raise InputError("The store's URL has an @ in its password. Write it as %40.")
    backend = url.drivername.partition("+")[0]
    if backend in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if backend != "sqlite":
        raise InputError(f"The store can be SQLite or PostgreSQL, not {backend!r}. {_URL_FORMS}")
    if url.host or url.database in (None, "", ":memory:"):
        raise InputError(
            "A SQLite store needs a file. Write sqlite:///relative.db or sqlite:////absolute.db."
        )
    return URL.create("sqlite", database=str(Path(str(url.database)).expanduser().resolve()))


class Database:
    """Safe to share between threads. ``path`` is the SQLite file, or None for PostgreSQL."""

    def __init__(self, location: str | Path) -> None:
        self.url = parse_url(location)
        self.path = Path(str(self.url.database)) if self.url.drivername == "sqlite" else None
        self.name = str(self.path or hide_passwords(str(self.url.set(drivername="postgresql"))))
        if self.path:
            # The driver's own transactions leave out reads and schema changes, so we begin them ourselves.
            options: dict[str, Any] = {"timeout": BUSY_SECONDS, "isolation_level": None}
            self.engine = create_engine(self.url, connect_args=options, poolclass=NullPool)
            return
        try:
            options = {
                "connect_timeout": self.url.query.get("connect_timeout", 10),
                "client_encoding": "utf8",
            }
            self.engine = create_engine(self.url, connect_args=options, pool_pre_ping=True)
        except ImportError:
            raise InputError(
                "A PostgreSQL store needs its driver: `pip install 'weak-bootstrap[postgres]'`."
            ) from None

    @property
    def location(self) -> str:
        """What opens it again, password included."""
        return str(self.path or self.url.render_as_string(hide_password=False))

    def read(self, query: Executable) -> list[Any]:
        with self.reading() as connection:
            return list(connection.execute(query))

    def write(self, *statements: Executable) -> None:
        with self.writing() as connection:
            for statement in statements:
                connection.execute(statement)

    def shrink(self) -> None:
        """Give a SQLite file's free pages back. Where there is no room to, later runs reuse them."""
        if self.path:
            with suppress(DBAPIError), self.engine.connect() as connection:
                connection.exec_driver_sql("VACUUM")

    def reading(self) -> AbstractContextManager[Connection]:
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[Connection]:
        """All of the block is stored, or none of it."""
        # SQLite does not wait for a reader that turns into a writer, so the lock is taken at the start.
        return self._transaction("BEGIN IMMEDIATE")

    @contextmanager
    def _transaction(self, sqlite_begin: str) -> Iterator[Connection]:
        with self.explained(), self.engine.begin() as connection:
            if self.path:
                connection.exec_driver_sql(sqlite_begin)
            yield connection

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Replace the driver's errors, whose text quotes the statement and its data."""
        try:
            yield
        except (DBAPIError, self.engine.dialect.loaded_dbapi.Error) as error:
            cause = " ".join(str(getattr(error, "orig", error)).strip().partition("\n")[0].split())
            raise StoreError(self.name, hide_passwords(cause)) from None


class StoreError(BootstrapError):
    def __init__(self, store: str, cause: str) -> None:
        super().__init__(store, cause)
        self.store, self.cause = store, cause

    def __str__(self) -> str:
        full = any(words in self.cause.lower() for words in ("is full", "no space", "i/o error"))
        advice = "Free some disk space, then try again. " if full else ""
        return f"The store {self.store} failed: {self.cause}. {advice}What it held before is unchanged."


def insert_rows(connection: Connection, table: Table, rows: Iterable[Sequence[Any]]) -> None:
    """Write plain values, in the order of the table's columns, by each database's fastest way."""
    quote = connection.dialect.identifier_preparer.quote
    target = f"{table.name} ({', '.join(quote(column.name) for column in table.columns)})"
    storable = (tuple([escape(value) if type(value) is str else value for value in row]) for row in rows)
    if connection.dialect.name == "postgresql":
        driver: Any = connection.connection.driver_connection
        with driver.cursor() as cursor, cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for row in storable:
                copy.write_row(row)
        return
    while batch := list(islice(storable, BATCH_ROWS)):
        connection.exec_driver_sql(f"INSERT INTO {target} VALUES ({', '.join('?' * len(batch[0]))})", batch)
