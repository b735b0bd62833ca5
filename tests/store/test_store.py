import shutil
import signal
import sqlite3
import time
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import update

from campaign import CampaignError, InputError
from campaign.store import database, lease, schema
from campaign.store.lease import Lease, read_tenure
from campaign.store.records import Basis, Reading, Result, Setup, Status
from campaign.store.store import Store

SETUP = Setup({"kind": "lab"}, {})


def add(store, name="m"):
    with store.change() as ledger:
        ledger.add_setup(SETUP)
        return ledger.add_trial(name, "lab", Basis(SETUP.digest, "{}", ""))


@pytest.fixture
def store(tmp_path):
    (tmp_path / "first").mkdir()
    store = Store(tmp_path / "first")
    add(store)
    return store


def sql(store, statement):
    with closing(sqlite3.connect(store.database.path)) as connection, connection:
        return connection.execute(statement).fetchall()


def test_the_migrations_build_the_schema(store):
    with store.database.transaction(write=False) as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []
    assert sql(store, "PRAGMA journal_mode") == [("delete",)]


def test_reading_makes_no_file(tmp_path):
    assert Store(tmp_path).snapshot().trials == ()
    assert not list(tmp_path.iterdir())


def test_a_newer_database_is_refused_untouched(store):
    sql(store, "UPDATE alembic_version SET version_num = '9999'")
    before = store.database.path.read_bytes()
    with pytest.raises(InputError, match="newer version"):
        add(Store(store.database.path.parent))
    assert store.database.path.read_bytes() == before


def test_a_damaged_file_is_named(tmp_path):
    (tmp_path / "campaign.db").write_text("not a database" * 100)
    with pytest.raises(CampaignError, match="backup"):
        Store(tmp_path).snapshot()


def test_a_change_is_whole_or_absent(store):
    def half():
        with store.change() as ledger:
            ledger.add_result(1, Result("measurement", 0, {"y": Reading(1.0)}))
            ledger.move(1, Status.DONE)
            ledger.move(1, Status.CANCELLED)

    with pytest.raises(InputError, match="is done"):
        half()
    assert store.snapshot().trial(1).results == ()


def test_amendments_are_new_rows_and_a_reader_follows_them(store):
    reader = Store(store.database.path.parent)
    steps = [
        (Result("measurement", 0, {"y": Reading(1.0), "z": Reading(5.0)}), {0: [1.0, 5.0]}),
        (Result("correction", 0, {"y": Reading(2.0)}), {0: [2.0, 5.0]}),
        (Result("measurement", 1, {"y": Reading(3.0)}), {0: [2.0, 5.0], 1: [3.0]}),
        (Result("retraction", 0), {1: [3.0]}),
        (Result("retraction", None), {}),
    ]
    for result, standing in steps:
        with store.change() as ledger:
            ledger.add_result(1, result)
        add(store)
        replicates = reader.snapshot().trial(1).replicates
        assert {k: [r.value for r in v.values()] for k, v in replicates.items()} == standing
    assert sql(store, "SELECT count(*) FROM result") == [(5,)]
    assert reader.snapshot().trials == Store(store.database.path.parent).snapshot().trials


def test_one_manager_at_a_time_but_a_copy_has_its_own(store, tmp_path):
    with Lease(store.database).held():
        with pytest.raises(CampaignError, match="already running"), Lease(store.database).held():
            pass
        copy = Store(shutil.copytree(tmp_path / "first", tmp_path / "copy"))
        assert read_tenure(copy.database).manager is None
    assert read_tenure(store.database).manager is None


@pytest.mark.parametrize(("silent_s", "holds"), [(1, True), (lease.EXPIRY_S + 1, False)])
def test_a_manager_on_another_host_holds_the_lease_by_its_heartbeat(store, silent_s, holds):
    identity = ["elsewhere", 1, 0.0, store.database.path.parent.stat().st_ino]
    held = {"identity": identity, "beat": time.time() - silent_s}
    with store.database.transaction(write=True) as connection:
        connection.execute(update(schema.campaign).values(manager=held))
    assert bool(read_tenure(store.database).manager) == holds


@pytest.mark.usefixtures("hearing_ctrl_c")
def test_ctrl_c_in_the_middle_of_a_read_leaves_no_lock_behind(store, monkeypatch):
    monkeypatch.setattr(database, "_LOCK_WAIT_S", 0.1)
    add(store, "second")
    add(store, "third")

    def read():
        with store.database.transaction(write=False) as connection:
            rows = connection.execute(schema.trial.select())
            for _ in rows:
                signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt) as caught:  # kept, as a notebook keeps a traceback
        read()
    assert add(Store(store.database.path.parent)) == 4
    assert caught.traceback
