"""What the store holds, as immutable values."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, Literal, NamedTuple

from campaign.core.candidates import Entry
from campaign.core.errors import InputError
from simulators.contract import Scalar


class Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"  # as a job, or handed out by `ask`
    DONE = "done"
    FAILED = "failed"  # the candidate's doing
    LOST = "lost"  # every attempt went wrong, which teaches nothing
    CANCELLED = "cancelled"
    RETRACTED = "retracted"
    APART = "apart"  # set apart, because what gave it meaning has changed


PENDING = frozenset({Status.QUEUED, Status.RUNNING})
ANSWERED = frozenset({Status.DONE, Status.FAILED})


def digest(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()[
        :20
    ]


class Reading(NamedTuple):
    value: float
    sd: float | None = None
    bound: int = 0  # -1 where the truth is below the value, +1 above

    def __str__(self) -> str:
        return {-1: "<", 0: "", 1: ">"}[self.bound] + f"{self.value:.10g}"

    def with_error(self) -> str:
        return str(self) if self.sd is None else f"{self} ± {self.sd:.3g}"


@dataclass(frozen=True)
class Setup:
    """A simulator's scientific settings, and a hash of each of its input files."""

    settings: Mapping[str, Any]
    files: Mapping[str, str]

    @cached_property
    def digest(self) -> str:
        return digest(json.dumps([self.settings, self.files], sort_keys=True))


class Basis(NamedTuple):
    """All that gives a trial's result its meaning."""

    setup: str  # Setup.digest
    fields: str  # the candidate's columns or parameters, as JSON
    structure: str = ""  # a hash of its CIF
    answers: str = "{}"  # what a `table` simulator holds for it, as JSON


class Result(NamedTuple):
    """One row of a trial's record. A later row amends an earlier one, which stays."""

    kind: Literal["measurement", "correction", "failure", "retraction"]
    replicate: int | None = 0  # None retracts them all
    readings: Mapping[str, Reading] = {}
    actual: Mapping[str, Scalar] | None = None  # the parameters used, where not those asked for
    cost: float | None = None
    seed: int | None = None
    engine: str = ""
    reason: str = ""
    time: float = 0.0  # the store sets it


class Attempt(NamedTuple):
    token: str
    trial: int
    seed: int
    started: float
    ended: float | None
    mishap: str
    wasted_cost: float | None

    @property
    def folder(self) -> str:
        """Within the campaign's. The candidate's id is no part of it."""
        return f"jobs/{self.trial:06d}-{self.token}"


@dataclass(frozen=True)
class Trial:
    number: int
    candidate: str
    simulator: str
    status: Status
    basis: Basis
    remark: str = ""  # why it has this status
    batch: int | None = None
    why: str = ""  # why it was proposed
    predicted: Mapping[str, Sequence[float]] = field(default_factory=dict)  # mean, low, high
    strikes: int = 0  # attempts lost since it was last queued by hand
    revision: int = 0
    results: tuple[Result, ...] = ()
    attempts: tuple[Attempt, ...] = ()

    @cached_property
    def asked(self) -> Entry:
        return Entry(self.candidate, json.loads(self.basis.fields))

    @property
    def made(self) -> Entry:
        """The candidate as it was really made."""
        standing = (result for result in self.results if result not in self.retracted)
        actual = {name: v for result in standing for name, v in (result.actual or {}).items()}
        return Entry(self.candidate, {**self.asked.fields, **actual}) if actual else self.asked

    @cached_property
    def retracted(self) -> list[Result]:
        """The results that a later one took back."""
        return [
            result
            for place, result in enumerate(self.results)
            for later in self.results[place + 1 :]
            if later.kind == "retraction" and later.replicate in (None, result.replicate)
        ]

    @property
    def withdrawn(self) -> Sequence[Result]:
        return self.results if self.status == Status.APART else self.retracted

    @cached_property
    def replicates(self) -> Mapping[int, Mapping[str, Reading]]:
        """The readings that stand, after corrections and retractions."""
        standing: dict[int, dict[str, Reading]] = {}
        for result in self.results:
            if result.replicate is None:
                standing.clear()
            elif result.kind == "retraction":
                standing.pop(result.replicate, None)
            elif result.readings:
                standing.setdefault(result.replicate, {}).update(result.readings)
        return standing

    @property
    def next_replicate(self) -> int:
        return max((r.replicate for r in self.results if r.replicate is not None), default=-1) + 1

    @cached_property
    def costs(self) -> Mapping[int | None, float]:
        """What each replicate cost, retracted ones too."""
        return {result.replicate: result.cost for result in self.results if result.cost is not None}

    @property
    def cost(self) -> float | None:
        """All that was paid, lost attempts included."""
        paid = [*self.costs.values(), *(a.wasted_cost for a in self.attempts if a.wasted_cost)]
        return sum(paid) if paid else None

    @property
    def job(self) -> Attempt | None:
        """The attempt that has not been collected yet."""
        return self.attempts[-1] if self.attempts and self.attempts[-1].ended is None else None


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The whole campaign at one revision."""

    uid: str = ""
    revision: int = 0
    trials: tuple[Trial, ...] = ()  # numbered from 1, in the order proposed
    setups: Mapping[str, Setup] = field(default_factory=dict)
    batches: int = 0
    planner_state: Mapping[str, Any] = field(default_factory=dict)
    notes: Mapping[str, Any] = field(default_factory=dict)

    def trial(self, number: int) -> Trial:
        if not 1 <= number <= len(self.trials):
            known = f"from 1 to {len(self.trials)}" if self.trials else "nowhere yet: ask first"
            raise InputError(f"there is no trial {number}. Their numbers run {known}.")
        return self.trials[number - 1]

    @cached_property
    def pending(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.status in PENDING]

    @property
    def handed_out(self) -> list[Trial]:
        """The pending trials that someone will answer from outside."""
        return [trial for trial in self.pending if trial.status == Status.RUNNING and not trial.job]

    @cached_property
    def jobs(self) -> list[Attempt]:
        return [trial.job for trial in self.trials if trial.job]
