"""Creates a store's tables, or brings an older store up to date."""

from pathlib import Path

from sqlalchemy import Connection, func, inspect, select, text

from bootstrap.core.errors import InputError
from bootstrap.store.database import Database, StoreError
from bootstrap.store.tables import REVISION, VERSION_TABLE, WEIGHTS_VIEW, metadata

MIGRATIONS = Path(__file__).parent / "migrations"
SCHEMA_LOCK = 0x626F6F74
"""The PostgreSQL advisory lock that is held while the schema changes."""


def check_schema(database: Database) -> bool:
    """Whether the database is a store yet. An older one is upgraded; a newer one is refused untouched."""
    if database.path and not database.path.exists():
        return False
    try:
        with database.reading() as connection:
            revision = _revision(database, connection)
    except StoreError as error:
        advice = "Check --db or BOOTSTRAP_DB" + ("" if database.path else ", and that the server is running")
        raise InputError(f"Cannot open the store {error.store}: {error.cause}. {advice}.") from None
    if revision not in (None, REVISION):
        create_schema(database)
    return revision is not None


def create_schema(database: Database) -> None:
    """Two processes may do this at once: the second finds the work done."""
    if database.path:
        database.path.parent.mkdir(parents=True, exist_ok=True)
    with database.writing() as connection:
        if not database.path:
            connection.execute(select(func.pg_advisory_xact_lock(SCHEMA_LOCK)))
        revision = _revision(database, connection)
        if revision is None:
            # The same result as the migrations give, without the time that importing Alembic takes.
            metadata.create_all(connection, checkfirst=False)
            connection.execute(text(WEIGHTS_VIEW))
            connection.execute(text(f"CREATE TABLE {VERSION_TABLE} (version_num VARCHAR(32) PRIMARY KEY)"))
            connection.execute(text(f"INSERT INTO {VERSION_TABLE} VALUES ('{REVISION}')"))
        elif revision != REVISION:
            migrate(connection)


def migrate(connection: Connection) -> None:
    from alembic.command import upgrade
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    upgrade(config, "head")


def _revision(database: Database, connection: Connection) -> str | None:
    tables = set(inspect(connection).get_table_names())
    if VERSION_TABLE not in tables:
        if taken := sorted(tables & {*metadata.tables, "weights"}):
            raise InputError(
                f"{database.name} is not a store, and has tables whose names a store needs: "
                f"{', '.join(taken)}. Give --db another database."
            )
        return None
    revision = str(connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}")))
    if revision != REVISION and revision not in {path.name[:4] for path in MIGRATIONS.glob("versions/*.py")}:
        raise InputError(
            f"The store {database.name} was written by a newer version (its schema is {revision}, ours is "
            f"{REVISION}). Upgrade weak-bootstrap, or give --db another store. It has not been changed."
        )
    return revision
