"""Merges told rows into the trials, by trial and outcome."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import fmean
from typing import Literal

from campaign.core.errors import InputError
from campaign.spec.spec import Spec
from campaign.store.ledger import Ledger
from campaign.store.records import ANSWERED, PENDING, Basis, Reading, Result, Status, Trial
from campaign.workspace.meaning import same_value
from campaign.workspace.measurements import Readings
from campaign.workspace.told import Row
from simulators.contract import Scalar

OnConflict = Literal["refuse", "correct", "replicate"]
Effect = Literal["stored", "corrected", "replicates"]  # the counts of a Receipt


@dataclass
class Receipt:
    """How many rows had each effect."""

    stored: int = 0
    corrected: int = 0
    replicates: int = 0
    unchanged: int = 0
    blank: int = 0
    unasked: int = 0  # of those stored, the ones that became new trials
    deviating: int = 0  # rows whose parameters were not those asked for
    pending: int = 0  # trials that still wait for a result
    ignored_columns: list[str] = field(default_factory=list)


class Merger:
    def __init__(self, spec: Spec, ledger: Ledger, on_conflict: OnConflict) -> None:
        self.receipt = Receipt()
        self._spec, self._ledger, self._on_conflict = spec, ledger, on_conflict
        self._rows: dict[tuple[int, int], Row] = {}  # (trial, replicate) -> the row that told it
        self._trials: dict[str, list[int]] = {}  # by candidate
        for trial in ledger.snapshot.trials:
            self._trials.setdefault(trial.candidate, []).append(trial.number)

    def take(self, row: Row, basis: Basis | None) -> None:
        """`basis` is for a row that turns out to be a new trial."""
        trial = self._ledger.trial(row.trial) if row.trial else self._find(row)
        if row.status in (Status.RETRACTED, Status.APART) or self._is_withdrawn(trial, row):
            self.receipt.unchanged += 1
        elif not (row.readings or row.status or (trial and self._actual(trial, row))):
            self.receipt.blank += 1
        else:
            try:
                self._merge(trial or self._add_trial(row, basis), row)
            except InputError as error:
                raise InputError(f"{row.place}: {error}") from None

    def _trials_of(self, row: Row) -> list[Trial]:
        """Those of the row's candidate on the row's simulator."""
        trials = map(self._ledger.trial, self._trials.get(row.entry.id, ()))
        return [t for t in trials if t.simulator == (row.simulator or self._spec.truth.name)]

    def _is_withdrawn(self, trial: Trial | None, row: Row) -> bool:
        """An old sheet, told again, must not revive what was retracted or set apart."""
        if self._on_conflict == "correct":
            return False
        for old in [trial] if trial and row.trial else self._trials_of(row):
            if not any(self._repeats(old, result, row) for result in old.withdrawn):
                continue
            if trial and trial.status in PENDING:
                raise InputError(
                    f"{row.place} repeats what was withdrawn from trial {old.number}. Remove the "
                    "row or, if it was measured anew, use --correct."
                )
            return True
        return False

    def _repeats(self, trial: Trial, result: Result, row: Row) -> bool:
        if row.status == Status.FAILED:
            return result.kind == "failure"
        readings = self._measured(trial, row.readings)
        return bool(readings) and _says(result.readings, readings)

    def _find(self, row: Row) -> Trial | None:
        """The candidate's trial that has these values, else one that waits, else the last."""
        every = map(self._ledger.trial, self._trials.get(row.entry.id, ()))
        waiting = {trial.simulator for trial in every if trial.status in PENDING}
        if not row.simulator and waiting - {self._spec.truth.name}:
            raise InputError(
                f"{row.place}: {row.entry.id!r} is pending for {', '.join(sorted(waiting))}. Say "
                "whose result this is, in a trial or a simulator column."
            )
        trials = [trial for trial in self._trials_of(row) if trial.status != Status.APART]
        for trial in trials if row.readings else ():
            if any(_says(old, row.readings) for old in self._open(trial, row).values()):
                return trial
        return next(iter([t for t in trials if t.status in PENDING] + trials[-1:]), None)

    def _add_trial(self, row: Row, basis: Basis | None) -> Trial:
        if basis is None:
            raise InputError(f"campaign.toml no longer has the simulator {row.simulator!r}.")
        number = self._ledger.add_trial(row.entry.id, row.simulator or self._spec.truth.name, basis)
        self._trials.setdefault(row.entry.id, []).append(number)
        self.receipt.unasked += 1
        return self._ledger.trial(number)

    def _merge(self, trial: Trial, row: Row) -> None:
        if row.simulator not in (None, trial.simulator):
            raise InputError(f"trial {trial.number} is one of {trial.simulator!r}.")
        row = row._replace(readings=self._measured(trial, row.readings))
        given_up = row.status in (Status.LOST, Status.CANCELLED)
        effect = None if given_up or self._is_own_mean(trial, row) else self._record(trial, row)
        status = self._status(self._ledger.trial(trial.number), row, recorded=bool(effect))
        if status != trial.status:
            self._ledger.move(trial.number, status, row.reason)
        count = effect or ("unchanged" if status == trial.status else "stored")
        setattr(self.receipt, count, getattr(self.receipt, count) + 1)

    def _record(self, trial: Trial, row: Row) -> Effect | None:
        """Appends what the row adds to the trial's record, and says how it counts."""
        failed, actual = row.status == Status.FAILED, self._actual(trial, row)
        fitting = {
            r: old for r, old in self._open(trial, row).items() if not _clashes(old, row.readings)
        }
        replicate = max(fitting, key=lambda r: _says(fitting[r], row.readings), default=None)
        clash = _contradiction(trial, row, actual, fits=bool(fitting) or not trial.replicates)
        joins = clash and self._on_conflict == "replicate" and replicate is None and not failed
        if clash and not joins:
            replicate = max(trial.replicates, default=None) if replicate is None else replicate
            self._allow_correction(trial, row, replicate, clash)
        still_failed = failed and trial.status == Status.FAILED
        if replicate is None:
            replicate = trial.next_replicate - still_failed
        self._rows[trial.number, replicate] = row

        old = trial.replicates.get(replicate, {})
        new = {name: r for name, r in row.readings.items() if not _says(old, {name: r})}
        cost = row.cost if new or clash or trial.cost is None else None
        if not (clash or new or actual or cost is not None or (failed and not still_failed)):
            return None
        self.receipt.deviating += bool(actual)
        corrects = clash and not joins
        result = Result(
            "correction" if corrects else "measurement",
            replicate,
            new,
            actual,
            cost,
            reason=row.reason,
        )
        self._ledger.add_result(trial.number, result._replace(kind="failure") if failed else result)
        return "corrected" if corrects else "replicates" if joins else "stored"

    def _allow_correction(self, trial: Trial, row: Row, replicate: int | None, clash: str) -> None:
        if replicate is not None and (other := self._rows.get((trial.number, replicate))):
            remedy = f"It repeats {other.place}: remove one, or keep both with --replicate."
        elif self._on_conflict != "correct":
            remedy = "Use --correct to replace the old result, or --replicate to keep both."
        elif len(trial.replicates) > 1 and row.status != Status.FAILED:
            remedy = (
                "It has several replicates: take the wrong one back with `campaign trial retract "
                "--replicate N`, then tell this one with --replicate."
            )
        else:
            return
        raise InputError(f"trial {trial.number} ({trial.candidate}) {clash}.\n{remedy}")

    def _status(self, trial: Trial, row: Row, recorded: bool) -> Status:
        """Of a trial that has taken the row in."""
        known = {name for readings in trial.replicates.values() for name in readings}
        if row.status in (Status.LOST, Status.CANCELLED):
            return row.status
        if row.status == Status.FAILED:
            return Status.FAILED if recorded else trial.status
        if row.status == Status.DONE and not known and not trial.results:
            raise InputError("it is done, but has no outcome. Fill one in, or write failed.")
        if not known or not (recorded or row.status == Status.DONE):
            return trial.status
        whole = not self._spec.lacking(known)
        awaited = trial.batch is not None and trial.status in PENDING and row.status != Status.DONE
        return Status.RUNNING if awaited and not whole else Status.DONE

    def _open(self, trial: Trial, row: Row) -> Mapping[int, Readings]:
        """The replicates that the row may be one of. Two rows of replicates are never the same."""
        if self._on_conflict != "replicate":
            return trial.replicates
        told = {r: self._rows.get((trial.number, r)) for r in trial.replicates}
        taken = {r for r, other in told.items() if other and other.readings.keys() & row.readings}
        return {r: old for r, old in trial.replicates.items() if r not in taken}

    def _is_own_mean(self, trial: Trial, row: Row) -> bool:
        """An export holds the mean of a trial's replicates, which is no further one."""
        if len(trial.replicates) < 2 or trial.status != Status.DONE or not row.readings:
            return False
        if row.status == Status.FAILED or self._on_conflict == "replicate":
            return False
        stored = {
            n: [old[n].value for old in trial.replicates.values() if n in old] for n in row.readings
        }
        return all(stored[n] and _close(fmean(stored[n]), r.value) for n, r in row.readings.items())

    def _measured(self, trial: Trial, readings: Readings) -> Readings:
        """Less the outcomes that follow by formula from the others."""
        known = {*readings, *(name for old in trial.replicates.values() for name in old)}
        return {
            name: reading
            for name, reading in readings.items()
            if name not in self._spec.formulas or not known >= {*self._spec.measured_for(name)}
        }

    def _actual(self, trial: Trial, row: Row) -> dict[str, Scalar]:
        """The parameters that are news. A second instrument's sheet may still hold those asked."""
        known = [trial.made] if self._on_conflict == "correct" else [trial.made, trial.asked]
        if not self._spec.is_parametric or not row.trial:
            return {}
        return {
            name: value
            for name, value in row.entry.fields.items()
            if not any(same_value(e.fields.get(name), value) for e in known)
        }


def _contradiction(trial: Trial, row: Row, actual: Mapping[str, Scalar], fits: bool) -> str | None:
    failed = row.status == Status.FAILED
    if failed and trial.status == Status.DONE:
        return "is done, not failed"
    if trial.status == Status.FAILED and not failed and row.readings:
        return "has failed"
    if not fits:
        old = [*trial.replicates.values()][-1]
        name = (_clashes(old, row.readings) or [*old.keys() & row.readings])[0]
        return (
            f"already has {name} = {old[name].with_error()}, not {row.readings[name].with_error()}"
        )
    for name in actual if trial.status in ANSWERED else ():
        return f"was made with {name} = {trial.made.fields.get(name)}, not {actual[name]}"
    paid = [] if trial.cost is None else [trial.cost, *trial.costs.values()]
    repeats = row.readings and any(_says(old, row.readings) for old in trial.replicates.values())
    if repeats and paid and row.cost is not None and not any(_close(c, row.cost) for c in paid):
        return f"cost {trial.cost:g}, not {row.cost:g}"
    return None


def _close(a: float, b: float) -> bool:
    return math.isclose(a, b, rel_tol=1e-9)  # a spreadsheet saves ten digits


def _clashes(old: Readings, new: Readings) -> list[str]:
    def agree(a: Reading, b: Reading) -> bool:
        errors = a.sd is None or b.sd is None or _close(a.sd, b.sd)
        return errors and a.bound == b.bound and _close(a.value, b.value)

    return [name for name in new if name in old and not agree(old[name], new[name])]


def _says(old: Readings, new: Readings) -> bool:
    """Whether `new` adds nothing to `old`, not even an error bar."""
    covered = all(n in old and (old[n].sd is not None or r.sd is None) for n, r in new.items())
    return covered and not _clashes(old, new)
