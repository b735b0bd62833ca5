"""The changes that one transaction makes, and the rules of a trial's life."""

import secrets
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Executable, Table, bindparam, insert, update

from campaign.core.errors import InputError
from campaign.store import schema
from campaign.store.records import (
    ANSWERED,
    PENDING,
    Attempt,
    Basis,
    Result,
    Setup,
    Snapshot,
    Status,
    Trial,
    digest,
)

_UNANSWERED = {Status.LOST, Status.CANCELLED, Status.RETRACTED}
# Where a trial may come from. A result is welcome late, even after the trial was given up.
_MAY_FOLLOW: dict[Status, frozenset[Status]] = {
    Status.QUEUED: frozenset({Status.RUNNING, Status.FAILED, *_UNANSWERED}),
    Status.RUNNING: PENDING | _UNANSWERED,
    Status.DONE: PENDING | ANSWERED | _UNANSWERED,
    Status.FAILED: PENDING | ANSWERED | _UNANSWERED,
    Status.LOST: PENDING,
    Status.CANCELLED: PENDING | {Status.LOST},
    Status.RETRACTED: PENDING | ANSWERED,
    Status.APART: frozenset(Status),
}


class Ledger:
    """Gathers changes to `snapshot`, the state when the lock was taken, and writes them in bulk."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.notes = dict(snapshot.notes)
        self._time = time.time()
        self._count = len(snapshot.trials)
        self._changed: dict[int, Trial] = {}
        self._setups: dict[str, Setup] = {}
        self._ended: list[dict[str, Any]] = []
        self._rows: dict[Table, list[dict[str, Any]]] = {
            table: [] for table in (schema.batch, schema.attempt, schema.result, schema.event)
        }

    def trial(self, number: int) -> Trial:
        """As changed so far."""
        return self._changed.get(number) or self.snapshot.trial(number)

    def add_setup(self, setup: Setup) -> None:
        if setup.digest not in self.snapshot.setups:
            self._setups[setup.digest] = setup

    def add_batch(self, planner_state: Mapping[str, Any]) -> int:
        number = self.snapshot.batches
        self._append(schema.batch, number=number, time=self._time, planner_state=planner_state)
        return number

    def add_trial(
        self,
        candidate: str,
        simulator: str,
        basis: Basis,
        batch: int | None = None,
        why: str = "",
        predicted: Mapping[str, Sequence[float]] | None = None,
    ) -> int:
        self._count += 1
        self._changed[self._count] = Trial(
            self._count, candidate, simulator, Status.QUEUED, basis, "", batch, why, predicted or {}
        )
        return self._count

    def move(self, number: int, status: Status, remark: str = "") -> None:
        now = self.trial(number).status
        if now not in _MAY_FOLLOW[status]:
            raise InputError(f"trial {number} is {now}, so it cannot become {status}.")
        self._change(number, status=status, remark=remark)

    def rebase(self, number: int, basis: Basis, simulator: str) -> None:
        self._change(number, basis=basis, simulator=simulator)

    def add_result(self, number: int, result: Result) -> None:
        trial = self.trial(number)
        result = result._replace(time=self._time)
        setup, *content = trial.basis
        meaning = {"setup": setup, "content": digest("".join(content))}
        self._append(schema.result, trial=number, **meaning, **result._asdict())
        self._change(number, results=(*trial.results, result))

    def open_attempt(self, number: int, seed: int) -> Attempt:
        """The intent to run a queued trial. Commit it before submitting the job."""
        attempt = Attempt(secrets.token_hex(5), number, seed, self._time, None, "", None)
        self.move(number, Status.RUNNING)
        self._append(schema.attempt, **attempt._asdict())
        self._change(number, attempts=(*self.trial(number).attempts, attempt))
        return attempt

    def close_attempt(self, attempt: Attempt, mishap: str = "", cost: float | None = None) -> None:
        ending = {"ended": self._time, "mishap": mishap, "wasted_cost": cost}
        self._ended.append({"key": attempt.token, **ending})
        earlier = self.trial(attempt.trial).attempts[:-1]
        closed = attempt._replace(ended=self._time, mishap=mishap, wasted_cost=cost)
        self._change(attempt.trial, attempts=(*earlier, closed))

    def strike(self, number: int, retries: int, mishap: str) -> None:
        """A running trial lost an attempt."""
        strikes = self.trial(number).strikes + 1
        self.move(number, Status.QUEUED if strikes <= retries else Status.LOST, mishap)
        self._change(number, strikes=strikes)

    def requeue(self, number: int) -> None:
        self.move(number, Status.QUEUED)
        self._change(number, strikes=0)

    def log(self, text: str, trial: int | None = None) -> None:
        self._append(schema.event, time=self._time, trial=trial, text=text)

    def write(self, connection: Connection) -> None:
        if not (self._changed or any(self._rows.values()) or self.notes != self.snapshot.notes):
            return
        revision = self.snapshot.revision + 1
        trials = {number: _row(trial, revision) for number, trial in self._changed.items()}
        known = len(self.snapshot.trials)
        setups = [
            {"digest": key, "settings": setup.settings, "files": setup.files}
            for key, setup in self._setups.items()
        ]
        added = [{"number": n, **row} for n, row in trials.items() if n > known]
        altered = [{"key": n, **row} for n, row in trials.items() if n <= known]
        steps: list[tuple[Executable, list[dict[str, Any]]]] = [
            (insert(schema.setup), setups),
            (insert(schema.batch), self._rows[schema.batch]),
            (insert(schema.trial), added),
            (update(schema.trial).where(schema.trial.c.number == bindparam("key")), altered),
            (insert(schema.attempt), self._rows[schema.attempt]),
            (update(schema.attempt).where(schema.attempt.c.token == bindparam("key")), self._ended),
            (insert(schema.result), self._rows[schema.result]),
            (insert(schema.event), self._rows[schema.event]),
            (update(schema.campaign), [{"revision": revision, "notes": self.notes}]),
        ]
        for statement, rows in steps:
            if rows:
                connection.execute(statement, rows)

    def _change(self, number: int, **changes: Any) -> None:
        self._changed[number] = replace(self.trial(number), **changes)

    def _append(self, table: Table, **row: Any) -> None:
        self._rows[table].append(row)


def _row(trial: Trial, revision: int) -> dict[str, Any]:
    names = "candidate", "simulator", "status", "remark", "batch", "why", "predicted", "strikes"
    row = {name: getattr(trial, name) for name in names}
    return {**row, **trial.basis._asdict(), "revision": revision}
