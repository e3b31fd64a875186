"""The rows of a SQL query, on a connection that cannot write."""

import os
import sqlite3
from pathlib import Path
from typing import TYPE_CHECKING

from bootstrap.core.errors import InputError
from bootstrap.core.sources import Rows
from bootstrap.corpus.columns import header_names
from bootstrap.corpus.readers.frames import plain

if TYPE_CHECKING:
    from sqlalchemy import URL, Engine


def database_url(database: str | None, folder: Path) -> "URL":
    from sqlalchemy import URL, make_url
    from sqlalchemy.exc import ArgumentError

    if database and database.startswith("$") and not (database := os.environ.get(name := database[1:])):
        raise InputError(f"corpus.database: the variable {name} is not set. Set it to the database's URL.")
    if not database:
        raise InputError("corpus.query needs corpus.database. Set it to a SQLite file or a URL.")
    try:
        url = make_url(database) if "://" in database else URL.create("sqlite", database=database)
    except (ArgumentError, ValueError):
        raise InputError("corpus.database is not a URL. Write it as postgresql://user@host/name.") from None
    if url.drivername in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite":
        return url
    if not (path := folder / (url.database or "")).is_file():
        raise InputError(f"corpus.database: there is no file {path}. Check the path.")
    return url.set(database=str(path.resolve()))


def read_query(url: "URL", query: str) -> Rows:
    from sqlalchemy.exc import SQLAlchemyError

    try:
        # Nothing is committed, which is all the protection that some databases offer.
        with _engine(url).connect() as connection:
            options = {"postgresql_readonly": True, "yield_per": 5000, "no_parameters": True}
            result = connection.execution_options(**options).exec_driver_sql(query)
            names = header_names(list(result.keys()), "corpus.query")
            for number, cells in enumerate(result, 1):
                yield number, dict(zip(names, map(plain, cells), strict=True))
    except ImportError as error:
        raise InputError(
            f"corpus.database needs the driver {error.name}. "
            "For PostgreSQL, run `pip install 'weak-bootstrap[postgres]'`."
        ) from error
    except SQLAlchemyError as error:
        cause = str(getattr(error, "orig", error)).strip()
        for secret in filter(None, (url.password, url.query.get("password"))):
            cause = cause.replace(str(secret), "***")
        raise InputError(
            f"corpus.query failed: {cause}. Check corpus.database, and write one SELECT."
        ) from None


def _engine(url: "URL") -> "Engine":
    from sqlalchemy import NullPool, create_engine

    if url.get_backend_name() != "sqlite":
        return create_engine(url, poolclass=NullPool)

    def connect() -> sqlite3.Connection:
        connection = sqlite3.connect(f"{Path(str(url.database)).as_uri()}?mode=ro", uri=True)
        connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        return connection

    return create_engine("sqlite://", creator=connect, poolclass=NullPool)
