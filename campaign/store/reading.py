"""Rows into a Snapshot."""

from collections import defaultdict
from collections.abc import Iterable

from sqlalchemy import Connection, select

from campaign.store import schema
from campaign.store.records import Attempt, Basis, Reading, Result, Setup, Snapshot, Status, Trial


def read_snapshot(connection: Connection, known: Snapshot) -> Snapshot:
    """Fetches only what has changed since `known`."""
    head = schema.campaign.c
    uid, revision = connection.execute(select(head.uid, head.revision)).one()
    if (uid, revision) == (known.uid, known.revision):
        return known
    if uid != known.uid or revision < known.revision:  # another file, or a backup put back
        known = Snapshot()
    trials = {trial.number: trial for trial in known.trials}
    trials.update((trial.number, trial) for trial in _trials_after(connection, known.revision))
    last = connection.execute(select(schema.batch).order_by(schema.batch.c.number.desc()).limit(1))
    batch = last.first()
    setups = connection.execute(select(schema.setup))
    return Snapshot(
        uid=uid,
        revision=revision,
        trials=tuple(trials[number] for number in range(1, len(trials) + 1)),
        setups={row.digest: Setup(row.settings, row.files) for row in setups},
        batches=batch.number + 1 if batch else 0,
        planner_state=batch.planner_state if batch else {},
        notes=connection.execute(select(head.notes)).scalar_one(),
    )


def _trials_after(connection: Connection, revision: int) -> Iterable[Trial]:
    changed = schema.trial.c.revision > revision
    results, attempts = defaultdict(list), defaultdict(list)
    columns = (schema.result.c[name] for name in Result._fields)
    query = select(schema.result.c.trial, *columns).join(schema.trial).where(changed)
    rows = connection.execute(query.order_by(schema.result.c.number))
    for number, kind, replicate, stored, *rest in rows:
        readings = {name: Reading(*reading) for name, reading in stored.items()}
        results[number].append(Result(kind, replicate, readings, *rest))
    query = select(schema.attempt).join(schema.trial).where(changed)
    # The open one comes last, whatever the clocks of different hosts said.
    order = schema.attempt.c.ended.is_(None), schema.attempt.c.started
    for attempt in map(Attempt._make, connection.execute(query.order_by(*order))):
        attempts[attempt.trial].append(attempt)
    for row in connection.execute(select(schema.trial).where(changed)).mappings():
        yield Trial(
            number=row["number"],
            candidate=row["candidate"],
            simulator=row["simulator"],
            status=Status(row["status"]),
            basis=Basis(row["setup"], row["fields"], row["structure"], row["answers"]),
            remark=row["remark"],
            batch=row["batch"],
            why=row["why"],
            predicted=row["predicted"],
            strikes=row["strikes"],
            revision=row["revision"],
            results=tuple(results.get(row["number"], ())),
            attempts=tuple(attempts.get(row["number"], ())),
        )
