"""One manager a campaign, and the clock of how long managers have run."""

import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from sqlalchemy import Connection, select, update

from campaign.core.errors import CampaignError
from campaign.store import schema
from campaign.store.database import Database
from simulators.identity import Identity

HEARTBEAT_S = 5.0
EXPIRY_S = 120.0  # for a manager on another host; generous, since clocks differ


class Tenure(NamedTuple):
    manager: Identity | None  # the one at work now
    run_s: float


def _read(connection: Connection, database: Database) -> tuple[Tenure, dict[str, Any]]:
    columns = schema.campaign.c
    held, run_s = connection.execute(select(columns.manager, columns.run_s)).one()
    held = held or {}
    manager = Identity(*held["identity"]) if held.get("identity") else None
    if manager:
        here = manager.host == socket.gethostname()
        alive = manager.is_running() if here else time.time() - held["beat"] < EXPIRY_S
        if not (alive and manager.works_in(database.path.parent)):
            manager = None
    return Tenure(manager, run_s), held


def read_tenure(database: Database) -> Tenure:
    if not database.path.exists():
        return Tenure(None, 0.0)
    with database.transaction(write=False) as connection:
        return _read(connection, database)[0]


class Lease:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._identity = Identity.of_this_process(database.path.parent)
        self._taken_over = False
        self._began = time.monotonic()
        self._earlier_s = 0.0

    @property
    def run_s(self) -> float:
        """Of this manager and all before it."""
        return self._earlier_s + time.monotonic() - self._began

    def confirm(self) -> None:
        if self._taken_over:
            raise CampaignError("another manager took over while this one was suspended.")

    @contextmanager
    def held(self, stepping: bool = False) -> Iterator["Lease"]:
        """With `stepping` the clock runs on between steps, as the jobs do."""
        with self._database.transaction(write=True) as connection:
            (other, self._earlier_s), held = _read(connection, self._database)
            if other:
                raise CampaignError(
                    f"a manager is already running this campaign (process {other.pid} on "
                    f"{other.host}). Wait for it, or use `campaign stop`."
                )
            if stepping and held.get("stepping"):
                self._earlier_s += time.time() - held["beat"]
            self._record(connection, identity=self._identity)
        ended = threading.Event()
        heart = threading.Thread(target=self._beat_until, args=[ended], daemon=True)
        heart.start()
        try:
            yield self
        finally:
            ended.set()
            heart.join()
            self._renew(stepping=stepping)

    def _beat_until(self, ended: threading.Event) -> None:
        while not ended.wait(HEARTBEAT_S):
            self._renew(identity=self._identity)

    def _renew(self, **held: Any) -> None:
        # A full disk is the loop's to report, and a lease that cannot be written lapses anyway.
        with suppress(CampaignError), self._database.transaction(write=True) as connection:
            holder = _read(connection, self._database)[1].get("identity")
            if holder == list(self._identity):
                self._record(connection, **held)
            else:
                self._taken_over = True

    def _record(self, connection: Connection, **held: Any) -> None:
        manager = {**held, "beat": time.time()}
        connection.execute(update(schema.campaign).values(manager=manager, run_s=self.run_s))
