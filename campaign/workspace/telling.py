"""Merges told results into the trials: a whole table, or none of it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import fmean
from typing import Literal

from campaign.core.errors import InputError
from campaign.spaces.table import Table
from campaign.spec.spec import Spec
from campaign.store.ledger import Ledger
from campaign.store.records import ANSWERED, PENDING, Basis, Reading, Result, Status, Trial
from campaign.workspace.meaning import same_value
from campaign.workspace.told import Row, read_rows
from campaign.workspace.workspace import Workspace
from simulators.contract import Scalar

OnConflict = Literal["refuse", "correct", "replicate"]
Readings = Mapping[str, Reading]


@dataclass
class Receipt:
    """How many rows had each effect."""

    stored: int = 0
    corrected: int = 0
    replicates: int = 0
    unchanged: int = 0
    blank: int = 0
    unasked: int = 0  # of those stored, the ones that became new trials
    pending: int = 0  # trials that still wait for a result
    ignored_columns: list[str] = field(default_factory=list)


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
        merger = _Merger(spec, ledger, on_conflict)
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


class _Merger:
    def __init__(self, spec: Spec, ledger: Ledger, on_conflict: OnConflict) -> None:
        self.receipt = Receipt()
        self._spec, self._ledger, self._on_conflict = spec, ledger, on_conflict
        self._touched: dict[tuple[int, int], str] = {}  # (trial, replicate) -> by which row
        self._trials: dict[str, list[int]] = {}  # by candidate
        for trial in ledger.snapshot.trials:
            if trial.status != Status.APART:
                self._trials.setdefault(trial.candidate, []).append(trial.number)

    def take(self, row: Row, basis: Basis | None) -> None:
        trial = self._ledger.trial(row.trial) if row.trial else self._find(row)
        if row.status in (Status.RETRACTED, Status.APART):  # as an export lists them
            self.receipt.unchanged += 1
        elif not (row.readings or row.status or (trial and self._actual(trial, row))):
            self.receipt.blank += 1
        elif trial:
            self._merge(trial, row, asked=trial.batch is not None)
        elif basis is None:
            raise InputError(f"{row.place}: campaign.toml has no simulator {row.simulator!r}.")
        else:
            number = self._ledger.add_trial(
                row.entry.id, row.simulator or self._spec.truth.name, basis
            )
            self._trials.setdefault(row.entry.id, []).append(number)
            self.receipt.unasked += 1
            self._merge(self._ledger.trial(number), row, asked=False)

    def _find(self, row: Row) -> Trial | None:
        """The candidate's trial that has these values, else one that waits, else the last."""
        trials = [self._ledger.trial(number) for number in self._trials.get(row.entry.id, ())]
        waiting = {trial.simulator for trial in trials if trial.status in PENDING}
        if not row.simulator and waiting - {self._spec.truth.name}:
            raise InputError(
                f"{row.place}: {row.entry.id!r} is pending for {', '.join(sorted(waiting))}. Say "
                "whose result this is, in a trial or a simulator column."
            )
        trials = [t for t in trials if t.simulator == (row.simulator or self._spec.truth.name)]
        holding = [t for t in trials if row.readings and self._holder(t, row.readings) is not None]
        return next(iter(holding + [t for t in trials if t.status in PENDING] + trials[-1:]), None)

    def _merge(self, trial: Trial, row: Row, asked: bool) -> None:
        if row.simulator not in (None, trial.simulator):
            raise InputError(f"{row.place}: trial {trial.number} is one of {trial.simulator!r}.")
        row = row._replace(readings=self._measured(trial, row.readings))
        if row.status in (Status.LOST, Status.CANCELLED) and row.status != trial.status:
            self._move(trial, row, row.status)
            self.receipt.stored += 1
            return
        result = self._result(trial, row)
        if result:
            self._ledger.add_result(trial.number, result)
            trial = self._ledger.trial(trial.number)
        known = {name for readings in trial.replicates.values() for name in readings}
        if row.status == Status.DONE and not known:
            raise InputError(
                f"{row.place}: it is done, but has no outcome. Fill one in, or write failed."
            )
        whole = all(
            n in known or known >= {*self._spec.measured_for(n)} for n in self._spec.aim.names
        )
        status = trial.status
        if row.status == Status.FAILED:
            status = Status.FAILED if result else status
        elif row.status == Status.DONE and status in PENDING:
            status = Status.DONE
        elif result and known:
            status = Status.DONE if whole or not asked or status not in PENDING else Status.RUNNING
        if status != trial.status:
            self._move(trial, row, status)
        if not result:
            self.receipt.stored += status != trial.status
            self.receipt.unchanged += status == trial.status

    def _result(self, trial: Trial, row: Row) -> Result | None:
        """The row to append to the trial's record, if anything is new."""
        correct, failed = self._on_conflict == "correct", row.status == Status.FAILED
        actual = self._actual(trial, row)
        replicate = self._holder(trial, row.readings)
        if replicate is None and not correct and _is_old_news(trial, row.readings):
            return None
        if replicate is None:
            fitting = (r for r, old in trial.replicates.items() if not _clashes(old, row.readings))
            replicate = next(fitting, None)
        old = trial.replicates.get(-1 if replicate is None else replicate, {})
        new = {name: r for name, r in row.readings.items() if not _says(old.get(name), r)}
        kind: Literal["measurement", "correction", "failure"] = (
            "failure" if failed else "measurement"
        )
        clash = self._clash(trial, row, replicate, actual)
        if clash and self._on_conflict == "replicate" and replicate is None and not failed:
            self.receipt.replicates += 1
        elif clash:
            replicate = self._to_correct(trial, row, replicate, clash)
            kind = "failure" if failed else "correction"
            self.receipt.corrected += 1
        if replicate is None:
            repeated = failed and trial.status == Status.FAILED
            replicate = trial.next_replicate - repeated
        self._touched[trial.number, replicate] = row.place
        priced = row.cost is not None and (new or trial.cost is None)
        if not (clash or new or actual or priced or (failed and trial.status != Status.FAILED)):
            return None
        self.receipt.stored += not clash
        return Result(kind, replicate, new, actual, row.cost if priced else None, reason=row.reason)

    def _clash(
        self, trial: Trial, row: Row, replicate: int | None, actual: Mapping[str, Scalar]
    ) -> str | None:
        """What the row contradicts."""
        failed = row.status == Status.FAILED
        if failed and trial.status == Status.DONE:
            return "is done, not failed"
        if trial.status == Status.FAILED and not failed and row.readings:
            return "has failed"
        if replicate is None and trial.replicates:
            old = [*trial.replicates.values()][-1]
            name = (_clashes(old, row.readings) or [*row.readings])[0]
            return f"already has {name} = {old[name]}, and this row says {row.readings[name]}"
        for name in actual if trial.status in ANSWERED else ():
            return f"was made with {name} = {trial.made.fields.get(name)}, not {actual[name]}"
        return None

    def _to_correct(self, trial: Trial, row: Row, replicate: int | None, clash: str) -> int | None:
        place = f"{row.place}: trial {trial.number} ({trial.candidate}) {clash}."
        if replicate is None and trial.replicates:
            replicate = [*trial.replicates][-1]
        if other := self._touched.get((trial.number, -1 if replicate is None else replicate)):
            raise InputError(
                f"{place}\nIt repeats {other}: remove one, or keep both with --replicate."
            )
        if self._on_conflict != "correct":
            raise InputError(
                f"{place}\nUse --correct to replace the old result, or --replicate to keep both."
            )
        if len(trial.replicates) > 1 and row.status != Status.FAILED:
            raise InputError(
                f"{place}\nIt has several replicates: take the wrong one back with `campaign trial "
                "retract --replicate N`, then tell this one with --replicate."
            )
        return replicate

    def _holder(self, trial: Trial, readings: Readings) -> int | None:
        """The replicate that already says all this. Two rows of replicates never share one."""
        for replicate, old in trial.replicates.items():
            taken = self._on_conflict == "replicate" and (trial.number, replicate) in self._touched
            if not (taken and readings) and all(_says(old.get(n), r) for n, r in readings.items()):
                return replicate
        return None

    def _measured(self, trial: Trial, readings: Readings) -> Readings:
        """Less the outcomes that follow by formula from the others."""
        known = {*readings, *(name for old in trial.replicates.values() for name in old)}
        return {
            name: reading
            for name, reading in readings.items()
            if name not in self._spec.formulas or not known >= {*self._spec.measured_for(name)}
        }

    def _actual(self, trial: Trial, row: Row) -> dict[str, Scalar]:
        """The parameters that were neither as asked, nor as told before."""
        if not self._spec.is_parametric or not row.trial:
            return {}
        return {
            name: value
            for name, value in row.entry.fields.items()
            if not any(same_value(e.fields.get(name), value) for e in (trial.asked, trial.made))
        }

    def _move(self, trial: Trial, row: Row, status: Status) -> None:
        try:
            self._ledger.move(trial.number, status, row.reason)
        except InputError as error:
            raise InputError(f"{row.place}: {error}") from None


def _close(a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=1e-9)  # a spreadsheet saves ten digits


def _agrees(old: Reading, new: Reading) -> bool:
    errors = old.sd is None or new.sd is None or _close(old.sd, new.sd)
    return errors and old.bound == new.bound and _close(old.value, new.value)


def _says(old: Reading | None, new: Reading) -> bool:
    """Whether `new` adds nothing to `old`."""
    return old is not None and _agrees(old, new) and (old.sd is not None or new.sd is None)


def _clashes(old: Readings, new: Readings) -> list[str]:
    return [name for name in new if name in old and not _agrees(old[name], new[name])]


def _is_old_news(trial: Trial, readings: Readings) -> bool:
    """An old worksheet must not revive a retracted result, nor an export add its own means."""
    if not readings:
        return False
    withdrawn = [r.readings for r in trial.results if r.replicate not in trial.replicates]
    if any(all(_says(old.get(name), new) for name, new in readings.items()) for old in withdrawn):
        return True
    values = {n: [old[n].value for old in trial.replicates.values() if n in old] for n in readings}
    return len(trial.replicates) > 1 and all(
        values[name] and _close(fmean(values[name]), reading.value)
        for name, reading in readings.items()
    )
