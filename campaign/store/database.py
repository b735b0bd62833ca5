"""Connections, transactions and format versions."""

import signal
import sqlite3
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, create_engine, insert, inspect, select, text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.pool import NullPool

from campaign.core.errors import CampaignError, InputError
from campaign.store import schema

MIGRATIONS = Path(__file__).parent / "migrations"
VERSIONS = sorted(path.stem for path in (MIGRATIONS / "versions").glob("*.py"))
_LOCK_WAIT_S = 120


@contextmanager
def _deferring_ctrl_c() -> Iterator[None]:
    """A statement that is interrupted keeps SQLite's lock for as long as the traceback lives."""
    handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield
        return
    heard: list[int] = []
    signal.signal(signal.SIGINT, lambda number, _: heard.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if heard:
            handler(signal.SIGINT, None)


class Database:
    """The first write makes the file. It keeps SQLite's plain journal: WAL is unsafe on NFS."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            poolclass=NullPool,  # no handle outlives its transaction, so forks and moves are safe
            connect_args={"timeout": _LOCK_WAIT_S, "isolation_level": None},
        )
        self._current = False

    @contextmanager
    def transaction(self, write: bool) -> Iterator[Connection]:
        """A writer takes the lock first, so that what it reads stays true until it commits."""
        if not (self._current and self.path.exists()):
            self._bring_up_to_date()
        with self._begin(write) as connection:
            yield connection

    @contextmanager
    def _begin(self, write: bool) -> Iterator[Connection]:
        try:
            with _deferring_ctrl_c(), self._engine.begin() as connection:
                connection.exec_driver_sql("PRAGMA foreign_keys = ON")
                # Deleting the journal is the commit, and only EXTRA makes that survive a power cut.
                connection.exec_driver_sql("PRAGMA synchronous = EXTRA")
                connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
                yield connection
        except DBAPIError as error:
            if (explained := self._explain(error.orig)) is None:
                raise
            raise explained from error

    def _explain(self, cause: BaseException | None) -> CampaignError | None:
        remedy = {
            sqlite3.SQLITE_FULL: "Free some disk space, then go on: nothing stored was lost.",
            sqlite3.SQLITE_IOERR: "Check the disk's space and quota: nothing stored was lost.",
            sqlite3.SQLITE_BUSY: "Another program holds it. Close that, and try again.",
            sqlite3.SQLITE_READONLY: "Check the permissions of the file and its folder.",
            sqlite3.SQLITE_CANTOPEN: "Check that the folder is still there, and writable.",
            sqlite3.SQLITE_CORRUPT: "Restore it from a backup.",
            sqlite3.SQLITE_NOTADB: "Restore it from a backup, or move it away to start afresh.",
        }.get(getattr(cause, "sqlite_errorcode", 0) & 0xFF)
        return CampaignError(f"{self.path}: {cause}. {remedy}") if remedy else None

    def _bring_up_to_date(self) -> None:
        with self._begin(write=False) as connection:
            outdated = self._version(connection) != VERSIONS[-1]
        if outdated:
            from alembic import command, config  # slow to import, and seldom needed

            with self._begin(write=True) as connection:
                settings = config.Config(attributes={"connection": connection})
                settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
                command.upgrade(settings, "head")
                if connection.execute(select(schema.campaign.c.uid)).first() is None:
                    first = {"uid": uuid.uuid4().hex, "revision": 0, "notes": {}, "run_s": 0.0}
                    connection.execute(insert(schema.campaign), first)
        self._current = True

    def _version(self, connection: Connection) -> str | None:
        tables = inspect(connection).get_table_names()
        if not tables:
            return None
        if "alembic_version" not in tables:
            raise InputError(f"{self.path} is not a campaign's database. Move it away.")
        version: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
        if version not in VERSIONS:
            raise InputError(
                f"{self.path} was written by a newer version of campaign (format {version}; this "
                f"one reads up to {VERSIONS[-1]}). Upgrade campaign. The file was not touched."
            )
        return version
