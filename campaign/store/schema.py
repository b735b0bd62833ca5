"""The tables. A change here needs a migration, and a test compares the two."""

from sqlalchemy import JSON, Column, Float, ForeignKey, Integer, MetaData, String, Table, Text

metadata = MetaData()

# One row. Every write raises the revision, so that a reader fetches only what changed.
campaign = Table(
    "campaign",
    metadata,
    Column("uid", String, primary_key=True),
    Column("revision", Integer, nullable=False),
    Column("notes", JSON, nullable=False),  # the last outlook, a wish to stop, a pause
    Column("manager", JSON),  # who holds the lease
    Column("run_s", Float, nullable=False),
)

setup = Table(
    "setup",
    metadata,
    Column("digest", String, primary_key=True),
    Column("settings", JSON, nullable=False),
    Column("files", JSON, nullable=False),
)

batch = Table(
    "batch",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("time", Float, nullable=False),
    Column("planner_state", JSON, nullable=False),
)

trial = Table(
    "trial",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("revision", Integer, nullable=False, index=True),
    Column("candidate", String, nullable=False),
    Column("simulator", String, nullable=False),
    Column("status", String, nullable=False),
    Column("remark", Text, nullable=False),
    Column("batch", ForeignKey("batch.number")),  # empty where it was never asked for
    Column("why", Text, nullable=False),
    Column("predicted", JSON, nullable=False),
    Column("setup", ForeignKey("setup.digest"), nullable=False),
    Column("fields", Text, nullable=False),  # JSON, parsed only by those who need it
    Column("structure", String, nullable=False),
    Column("answers", Text, nullable=False),
    Column("strikes", Integer, nullable=False),
)

attempt = Table(
    "attempt",
    metadata,
    Column("token", String, primary_key=True),
    Column("trial", ForeignKey("trial.number"), nullable=False, index=True),
    Column("seed", Integer, nullable=False),
    Column("started", Float, nullable=False),
    Column("ended", Float),
    Column("mishap", Text, nullable=False),
    Column("wasted_cost", Float),
)

# Only ever appended to.
result = Table(
    "result",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("trial", ForeignKey("trial.number"), nullable=False, index=True),
    Column("time", Float, nullable=False),
    Column("kind", String, nullable=False),
    Column("replicate", Integer),
    Column("readings", JSON, nullable=False),
    Column("actual", JSON(none_as_null=True)),
    Column("cost", Float),
    Column("seed", Integer),
    Column("engine", String, nullable=False),
    Column("reason", Text, nullable=False),
    Column("setup", ForeignKey("setup.digest"), nullable=False),
    Column("content", String, nullable=False),
)

event = Table(
    "event",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("time", Float, nullable=False),
    Column("trial", ForeignKey("trial.number"), index=True),
    Column("text", Text, nullable=False),
)
