"""The first format."""

from alembic import op
from sqlalchemy import JSON, Column, Float, ForeignKey, Integer, String, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "campaign",
        Column("uid", String, primary_key=True),
        Column("revision", Integer, nullable=False),
        Column("notes", JSON, nullable=False),
        Column("manager", JSON),
        Column("run_s", Float, nullable=False),
    )
    op.create_table(
        "setup",
        Column("digest", String, primary_key=True),
        Column("settings", JSON, nullable=False),
        Column("files", JSON, nullable=False),
    )
    op.create_table(
        "batch",
        Column("number", Integer, primary_key=True, autoincrement=False),
        Column("time", Float, nullable=False),
        Column("planner_state", JSON, nullable=False),
    )
    op.create_table(
        "trial",
        Column("number", Integer, primary_key=True, autoincrement=False),
        Column("revision", Integer, nullable=False, index=True),
        Column("candidate", String, nullable=False),
        Column("simulator", String, nullable=False),
        Column("status", String, nullable=False),
        Column("remark", Text, nullable=False),
        Column("batch", Integer, ForeignKey("batch.number")),
        Column("why", Text, nullable=False),
        Column("predicted", JSON, nullable=False),
        Column("setup", String, ForeignKey("setup.digest"), nullable=False),
        Column("fields", Text, nullable=False),
        Column("structure", String, nullable=False),
        Column("answers", Text, nullable=False),
        Column("strikes", Integer, nullable=False),
    )
    op.create_table(
        "attempt",
        Column("token", String, primary_key=True),
        Column("trial", Integer, ForeignKey("trial.number"), nullable=False, index=True),
        Column("seed", Integer, nullable=False),
        Column("started", Float, nullable=False),
        Column("ended", Float),
        Column("mishap", Text, nullable=False),
        Column("wasted_cost", Float),
    )
    op.create_table(
        "result",
        Column("number", Integer, primary_key=True),
        Column("trial", Integer, ForeignKey("trial.number"), nullable=False, index=True),
        Column("time", Float, nullable=False),
        Column("kind", String, nullable=False),
        Column("replicate", Integer),
        Column("readings", JSON, nullable=False),
        Column("actual", JSON(none_as_null=True)),
        Column("cost", Float),
        Column("seed", Integer),
        Column("engine", String, nullable=False),
        Column("reason", Text, nullable=False),
        Column("setup", String, ForeignKey("setup.digest"), nullable=False),
        Column("content", String, nullable=False),
    )
    op.create_table(
        "event",
        Column("number", Integer, primary_key=True),
        Column("time", Float, nullable=False),
        Column("trial", Integer, ForeignKey("trial.number"), index=True),
        Column("text", Text, nullable=False),
    )
