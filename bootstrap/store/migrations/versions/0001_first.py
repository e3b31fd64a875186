"""The first schema."""

from alembic import op
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    String,
    Text,
)

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "runs",
        Column("id", Integer, primary_key=True),
        Column("task", Text, nullable=False, index=True),
        Column("sweep", Boolean, nullable=False),
        Column("state", Text, nullable=False),
        Column("started_at", DateTime, nullable=False),
        Column("ended_at", DateTime),
        Column("version", Text, nullable=False),
        Column("folder", Text, nullable=False),
        Column("settings", Text, nullable=False),
        Column("fingerprints", Text),
        Column("details", Text),
        Column("candidates", Integer),
        Column("step", Text),
        Column("done", BigInteger),
        Column("total", BigInteger),
        Column("cancel", Boolean, nullable=False),
        Column("stop_reason", Text),
        Column("stop_message", Text),
        Column("error", Text),
        Column("passed", Boolean),
        Column("gates", Text),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "pins",
        Column("task", Text, primary_key=True),
        Column("run_id", Integer, ForeignKey("runs.id"), nullable=False),
    )
    op.create_table(
        "iterations",
        Column("run_id", Integer, ForeignKey("runs.id"), primary_key=True),
        Column("iteration", Integer, primary_key=True),
        Column("promoted", Integer, nullable=False),
        Column("demoted", Integer, nullable=False),
        Column("accepted", Integer, nullable=False),
        Column("positive_share", Double, nullable=False),
        Column("seed_recall", Double),
        Column("cutoff", Double),
        Column("unreliable", Text),
        Column("summary", Text, nullable=False),
    )
    op.create_table(
        "metrics",
        Column("run_id", Integer, ForeignKey("runs.id"), primary_key=True),
        Column("iteration", Integer, primary_key=True),
        Column("model", Text, primary_key=True),
        Column("metric", Text, primary_key=True),
        Column("value", Double),
        Column("count", Integer, nullable=False),
        Column("low", Double),
        Column("high", Double),
    )
    op.create_table(
        "function_votes",
        Column("run_id", Integer, ForeignKey("runs.id"), primary_key=True),
        Column("iteration", Integer, primary_key=True),
        Column("position", Integer, primary_key=True),
        Column("function", Text, nullable=False),
        Column("votes", Integer, nullable=False),
        Column("positives", Integer, nullable=False),
        Column("weight", Double),
    )
    op.create_table(
        "promotions",
        Column("run_id", Integer, ForeignKey("runs.id"), primary_key=True),
        Column("iteration", Integer, primary_key=True),
        Column("row", Integer, primary_key=True),
        Column("candidate_id", Text, nullable=False),
        Column("label", Text, nullable=False),
        Column("probability", Double, nullable=False),
        Column("reason", Text, nullable=False),
        Column("parent_row", Integer),
    )
    op.create_table(
        "demotions",
        Column("run_id", Integer, ForeignKey("runs.id"), primary_key=True),
        Column("iteration", Integer, primary_key=True),
        Column("row", Integer, primary_key=True),
        Column("candidate_id", Text, nullable=False),
    )
    op.create_table(
        "run_weights",
        Column("run_id", Integer, ForeignKey("runs.id"), primary_key=True),
        Column("id", Integer, primary_key=True),
        Column("kind", Text, nullable=False),
        Column("isfixed", Boolean, nullable=False),
        Column("initvalue", Double, nullable=False),
        Column("cardinality", Text),
        Column("description", Text, nullable=False),
        Column("weight", Double, nullable=False),
    )
    op.create_table(
        "blobs",
        Column("key", String(32), primary_key=True),
        Column("data", LargeBinary, nullable=False),
    )
    op.create_table(
        "run_blobs",
        Column("run_id", Integer, ForeignKey("runs.id"), primary_key=True),
        Column("name", Text, primary_key=True),
        Column("position", Integer, primary_key=True),
        Column("key", String(32), ForeignKey("blobs.key"), nullable=False),
    )
    op.create_table(
        "periodic_reports",
        Column("id", Integer, primary_key=True),
        Column("task", Text, nullable=False, index=True),
        Column("run_id", Integer, nullable=False),
        Column("made_at", DateTime, nullable=False),
        Column("report", Text, nullable=False),
    )
    op.create_table(
        "review_labels",
        Column("id", Integer, primary_key=True),
        Column("task", Text, nullable=False, index=True),
        Column("candidate_id", Text, nullable=False),
        Column("queue", Text, nullable=False),
        Column("label", Text, nullable=False),
        Column("weight", Double),
        Column("text", Text, nullable=False),
        Column("spans", Text),
        Column("details", Text),
        Column("made_at", DateTime, nullable=False),
    )
    op.execute(
        "CREATE VIEW weights AS "
        "SELECT id, isfixed, initvalue, cardinality, description, weight, kind, run_id "
        "FROM run_weights ORDER BY run_id DESC, abs(weight) DESC, id"
    )
