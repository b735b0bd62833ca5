"""A campaign's records: read as snapshots, changed through a ledger."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import select

from campaign.store import schema
from campaign.store.database import Database
from campaign.store.ledger import Ledger
from campaign.store.reading import read_snapshot
from campaign.store.records import Snapshot


class Store:
    def __init__(self, folder: Path) -> None:
        self.database = Database(folder / "campaign.db")
        self._known = Snapshot()

    def snapshot(self) -> Snapshot:
        """The same object for as long as nothing changes."""
        if not self.database.path.exists() and not self._known.uid:
            return self._known
        with self.database.transaction(write=False) as connection:
            self._known = snapshot = read_snapshot(connection, self._known)
        return snapshot

    @contextmanager
    def change(self) -> Iterator[Ledger]:
        """All of the changes are stored, or none. Others wait meanwhile, so fit no model in it."""
        self.snapshot()  # the long first read needs no lock
        with self.database.transaction(write=True) as connection:
            self._known = snapshot = read_snapshot(connection, self._known)
            ledger = Ledger(snapshot)
            yield ledger
            ledger.write(connection)

    def events(self, trial: int) -> list[tuple[float, str]]:
        """When, and what, someone did to a trial."""
        event = schema.event.c
        query = select(event.time, event.text).where(event.trial == trial).order_by(event.number)
        with self.database.transaction(write=False) as connection:
            return [(time, text) for time, text in connection.execute(query)]
