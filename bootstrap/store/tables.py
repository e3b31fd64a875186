"""The schema. A change here needs a migration in `migrations/versions/`, and a new ``REVISION``."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
)

from bootstrap.store.columns import AnyText, Json, Moment, now

REVISION = "0001"
VERSION_TABLE = "bootstrap_version"

metadata = MetaData()


def _run_id(primary_key: bool = True) -> Column[int]:
    return Column("run_id", Integer, ForeignKey("runs.id"), primary_key=primary_key, nullable=False)


runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("task", AnyText, nullable=False, index=True),
    Column("sweep", Boolean, nullable=False),
    Column("state", Text, nullable=False),
    Column("started_at", Moment, nullable=False, default=now),
    Column("ended_at", Moment),
    Column("version", Text, nullable=False),
    Column("folder", AnyText, nullable=False),
    Column("settings", Json, nullable=False),
    Column("fingerprints", Json),
    Column("details", Json),
    Column("candidates", Integer),
    Column("step", AnyText),
    Column("done", BigInteger),
    Column("total", BigInteger),
    Column("cancel", Boolean, nullable=False, default=False),
    Column("stop_reason", Text),
    Column("stop_message", AnyText),
    Column("error", AnyText),
    Column("passed", Boolean),
    Column("gates", Json),
    sqlite_autoincrement=True,  # Or a deleted run's id would be given out again.
)

pins = Table("pins", metadata, Column("task", AnyText, primary_key=True), _run_id(primary_key=False))

iterations = Table(
    "iterations",
    metadata,
    _run_id(),
    Column("iteration", Integer, primary_key=True),
    Column("promoted", Integer, nullable=False),
    Column("demoted", Integer, nullable=False),
    Column("accepted", Integer, nullable=False),
    Column("positive_share", Double, nullable=False),
    Column("seed_recall", Double),
    Column("cutoff", Double),
    Column("unreliable", AnyText),
    Column("summary", Json, nullable=False),
)

metrics = Table(
    "metrics",
    metadata,
    _run_id(),
    Column("iteration", Integer, primary_key=True),
    Column("model", Text, primary_key=True),
    Column("metric", Text, primary_key=True),
    Column("value", Double),
    Column("count", Integer, nullable=False),
    Column("low", Double),
    Column("high", Double),
)

function_votes = Table(
    "function_votes",
    metadata,
    _run_id(),
    Column("iteration", Integer, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("function", AnyText, nullable=False),
    Column("votes", Integer, nullable=False),
    Column("positives", Integer, nullable=False),
    Column("weight", Double),
)

promotions = Table(
    "promotions",
    metadata,
    _run_id(),
    Column("iteration", Integer, primary_key=True),
    Column("row", Integer, primary_key=True),
    Column("candidate_id", AnyText, nullable=False),
    Column("label", AnyText, nullable=False),
    Column("probability", Double, nullable=False),
    Column("reason", AnyText, nullable=False),
    Column("parent_row", Integer),
)

demotions = Table(
    "demotions",
    metadata,
    _run_id(),
    Column("iteration", Integer, primary_key=True),
    Column("row", Integer, primary_key=True),
    Column("candidate_id", AnyText, nullable=False),
)

run_weights = Table(
    "run_weights",
    metadata,
    _run_id(),
    Column("id", Integer, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("isfixed", Boolean, nullable=False),
    Column("initvalue", Double, nullable=False),
    Column("cardinality", AnyText),
    Column("description", AnyText, nullable=False),
    Column("weight", Double, nullable=False),
)

WEIGHTS_VIEW = (
    "CREATE VIEW weights AS "
    "SELECT id, isfixed, initvalue, cardinality, description, weight, kind, run_id "
    "FROM run_weights ORDER BY run_id DESC, abs(weight) DESC, id"
)

# Data with a value for each row is kept in blobs, named by their content so that runs share them.
blobs = Table(
    "blobs",
    metadata,
    Column("key", String(32), primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

run_blobs = Table(
    "run_blobs",
    metadata,
    _run_id(),
    Column("name", Text, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("key", String(32), ForeignKey("blobs.key"), nullable=False),
)

periodic_reports = Table(
    "periodic_reports",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("task", AnyText, nullable=False, index=True),
    Column("run_id", Integer, nullable=False),  # No foreign key: the trend outlasts a deleted run.
    Column("made_at", Moment, nullable=False, default=now),
    Column("report", Json, nullable=False),
)

review_labels = Table(
    "review_labels",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("task", AnyText, nullable=False, index=True),
    Column("candidate_id", AnyText, nullable=False),
    Column("queue", Text, nullable=False),
    Column("label", AnyText, nullable=False),
    Column("weight", Double),
    Column("text", AnyText, nullable=False),
    Column("spans", Json),
    Column("details", Json),
    Column("made_at", Moment, nullable=False, default=now),
)
