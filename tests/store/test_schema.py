import shutil
import socket

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect
from support.cli import invoke, refusal
from support.stores import empty_database, sql
from support.tasks import relation_rows, text_task

from bootstrap.core.errors import InputError
from bootstrap.store import schema, tables
from bootstrap.store.database import parse_url
from bootstrap.store.store import Store


def test_the_migrations_make_the_same_store_as_the_tables(store, url):
    def shape():
        with store.database.reading() as connection:
            context = MigrationContext.configure(connection, opts={"version_table": tables.VERSION_TABLE})
            assert compare_metadata(context, tables.metadata) == []
            assert context.get_current_revision() == tables.REVISION
            found = inspect(connection)
            keys = {
                name: found.get_pk_constraint(name)["constrained_columns"] for name in tables.metadata.tables
            }
            return keys, found.get_view_definition("weights")

    store.create()
    created = shape()
    sql(url, "DROP VIEW weights")
    sql(url, f"DROP TABLE {tables.VERSION_TABLE}")
    tables.metadata.drop_all(store.database.engine)
    with store.database.writing() as connection:
        schema.migrate(connection)
    assert shape() == created


def test_an_older_store_is_upgraded_when_it_is_opened(store, url, tmp_path, monkeypatch):
    store.create()
    later = shutil.copytree(schema.MIGRATIONS, tmp_path / "migrations")
    (later / "versions" / "9000_later.py").write_text(
        f"from alembic import op\nrevision, down_revision = '9000', {tables.REVISION!r}\n"
        "def upgrade():\n    op.execute('CREATE TABLE later (id INTEGER)')\n"
    )
    monkeypatch.setattr(schema, "MIGRATIONS", later)
    monkeypatch.setattr(schema, "REVISION", "9000")
    Store(url).close()
    assert sql(url, f"SELECT * FROM {tables.VERSION_TABLE}") == [("9000",)]
    assert sql(url, "SELECT * FROM later") == []


def test_a_store_from_a_newer_version_is_refused_untouched(store, url, tmp_path):
    store.create()
    sql(url, f"UPDATE {tables.VERSION_TABLE} SET version_num = '9999'")
    before = store.database.path and store.database.path.read_bytes()
    assert "newer version" in refusal("run", text_task(tmp_path / "task"), "--db", url)
    assert sql(url, "SELECT count(*) FROM runs") == [(0,)]
    assert before == (store.database.path and store.database.path.read_bytes())


def test_a_database_whose_tables_are_in_the_way_is_left_alone(url):
    sql(url, "CREATE TABLE runs (miles INTEGER)")
    with pytest.raises(InputError, match=r"is not a store.*: runs"):
        Store(url)


def test_a_file_that_is_no_database_is_left_alone(tmp_path):
    (notes := tmp_path / "notes.txt").write_text(text := str(relation_rows(20)))
    assert "not a database" in refusal("run", text_task(tmp_path / "task"), "--db", notes)
    assert notes.read_text() == text


def test_reading_creates_no_store(tmp_path):
    assert Store(tmp_path / "new" / "store.db").runs() == []
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ada:hunter2@127.0.0.1:{port}/db",
        "postgres://ada@127.0.0.1:{port}/db?password=hunter2",
        "postgresql://ada:x@hunter2@127.0.0.1:{port}/db",
        "postgresql://ada:hunter2@127.0.0.1:port/db",
        "postgresql:/ada:hunter2@127.0.0.1/db",
        "mysql://ada:hunter2@127.0.0.1/db",
        "host=127.0.0.1 password=hunter2",
    ],
)
def test_a_url_that_does_not_work_is_refused_without_its_password(url, monkeypatch):
    monkeypatch.setenv("BOOTSTRAP_DEBUG", "1")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        result = invoke("runs", "--db", url.format(port=closed.getsockname()[1]), status=2)
    assert "store" in result.output and "hunter2" not in result.output


def test_a_url_in_the_wrong_place_is_not_echoed_with_its_password():
    assert "ada:***@" in invoke("runs", "support", "postgresql://ada:hunter2@127.0.0.1/db", status=2).output


def test_passwords_reach_neither_the_output_nor_the_store(tmp_path):
    with empty_database("postgresql", tmp_path) as url:
        # A server that trusts its users takes any password.
        with_password = parse_url(url).set(password=parse_url(url).password or "hunter2")
        url, password = with_password.render_as_string(hide_password=False), with_password.password
        sql(url, "CREATE TABLE inbox AS SELECT 'a cash prize' AS text")
        source = ["--set", f"corpus.database={url}", "--set", "corpus.query=SELECT text FROM inbox"]
        task = text_task(tmp_path / "task")
        shown = (
            invoke("run", task, "--db", url, *source).output + invoke("runs", "--db", url, "--json").output
        )
        shown += refusal("run", task, "--db", url, *source, "--set", "corpus.query=SELECT nothing")
        stored = str(sql(url, "SELECT * FROM runs"))
    assert "201 candidates" in shown and ":***@" in stored
    assert f":{password}@" not in shown + stored
