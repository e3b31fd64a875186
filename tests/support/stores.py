"""An empty store's URL, on either database."""

import os
from contextlib import contextmanager
from uuid import uuid4

import pytest
from sqlalchemy import NullPool, create_engine

from bootstrap.store.database import parse_url

DATABASES = ["sqlite", "postgresql"]


@contextmanager
def empty_database(kind, folder):
    """On PostgreSQL it is a schema of its own, dropped afterwards."""
    if kind == "sqlite":
        yield f"sqlite:///{folder}/store.db"
        return
    if not (server := os.environ.get("BOOTSTRAP_TEST_POSTGRES")):
        pytest.skip("PostgreSQL tests need a server's URL in BOOTSTRAP_TEST_POSTGRES")
    schema = f"test_{uuid4().hex}"
    sql(server, f"CREATE SCHEMA {schema}")
    try:
        url = parse_url(server).update_query_dict({"options": f"-csearch_path={schema}"})
        yield url.render_as_string(hide_password=False)
    finally:
        sql(server, f"DROP SCHEMA {schema} CASCADE")


def sql(url, statement):
    """Run a statement as a user would, with none of the store's code in between."""
    with create_engine(parse_url(url), poolclass=NullPool).begin() as connection:
        result = connection.exec_driver_sql(statement)
        return [tuple(row) for row in result] if result.returns_rows else None
