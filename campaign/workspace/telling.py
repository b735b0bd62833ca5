"""Stores a table of results: all of it, or none."""

from campaign.spaces.table import Table
from campaign.store.ledger import Ledger
from campaign.store.records import PENDING, Basis
from campaign.workspace.merging import Merger, OnConflict, Receipt
from campaign.workspace.told import read_rows
from campaign.workspace.workspace import Workspace


def tell(workspace: Workspace, table: Table, on_conflict: OnConflict, dry_run: bool) -> Receipt:
    spec, store = workspace.spec, workspace.store
    rows, ignored = read_rows(workspace, table, store.snapshot())
    bases: dict[int, Basis] = {}
    for name, simulator in spec.by_name.items():
        own = [
            i
            for i, r in enumerate(rows)
            if not r.trial and (r.simulator or spec.truth.name) == name
        ]
        entries = [rows[index].entry for index in own]
        bases.update(zip(own, workspace.meaning.bases(entries, simulator), strict=True))

    def merge(ledger: Ledger) -> Receipt:
        workspace.meaning.register(ledger)
        merger = Merger(spec, ledger, on_conflict)
        for index, row in enumerate(rows):
            merger.take(row, bases.get(index))
        waiting = (ledger.trial(trial.number) for trial in ledger.snapshot.pending)
        merger.receipt.pending = sum(trial.status in PENDING for trial in waiting)
        merger.receipt.ignored_columns = ignored
        return merger.receipt

    if dry_run:
        return merge(Ledger(store.snapshot()))
    with store.change() as ledger:
        return merge(ledger)
