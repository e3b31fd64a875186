"""Alembic runs this with the connection, and so within the transaction, that `schema.migrate` gives it."""

from alembic import context

from bootstrap.store.tables import VERSION_TABLE, metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    version_table=VERSION_TABLE,
    render_as_batch=True,
)
with context.begin_transaction():
    context.run_migrations()
