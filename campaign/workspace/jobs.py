"""Turns queued trials into jobs, and what jobs leave into results."""

import hashlib
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from campaign.core.candidates import Entry
from campaign.core.errors import CampaignError
from campaign.dispatch.executor import JobState
from campaign.spec.simulator import SimulatorSettings
from campaign.spec.spec import Spec
from campaign.store.ledger import Ledger
from campaign.store.records import ANSWERED, Attempt, Reading, Result, Status, Trial
from campaign.workspace.workspace import Workspace
from simulators import contract
from simulators.answers import UNNAMED, parse_bound
from simulators.files import MISHAP, REQUEST, RESULT, read_json, write_durably

DISK_RESERVE_BYTES = 20_000_000


class Mishap(NamedTuple):
    """A lost attempt."""

    reason: str
    cost: float | None = None
    counts: bool = True  # against the trial's retries


def collect(workspace: Workspace) -> list[Attempt]:
    """Stores what has ended. Returns the attempts that were committed but never submitted."""
    snapshot, executor = workspace.store.snapshot(), workspace.executor
    folders = [workspace.job_folder(attempt) for attempt in snapshot.jobs]
    ended, unsubmitted = [], []
    # The executor is asked first: a job may write its result and end between the two looks.
    for attempt, folder, state in zip(snapshot.jobs, folders, executor.poll(folders), strict=True):
        unwanted = snapshot.trial(attempt.trial).status != Status.RUNNING
        if unwanted or state == JobState.GONE:
            executor.cancel(folder)
        if result := read_result(workspace.spec, folder, attempt.seed):
            ended.append((attempt, result))
        elif unwanted:
            ended.append((attempt, Mishap("cancelled", counts=False)))
        elif state == JobState.FOREIGN:
            ended.append(
                (attempt, Mishap("it runs in the folder this was copied from", counts=False))
            )
        elif state == JobState.GONE:
            _require_disk_space(workspace)  # or every trial would be lost in turn
            ended.append((attempt, read_mishap(folder)))
        elif state == JobState.UNSUBMITTED:
            unsubmitted.append(attempt)
    if ended:
        with workspace.store.change() as ledger:
            for attempt, ending in ended:
                _store(workspace.spec, ledger, attempt, ending)
    return unsubmitted


def launch(workspace: Workspace, unsubmitted: Sequence[Attempt] = ()) -> None:
    """Fills the free workers from the queue, and answers what a table can."""
    spec, snapshot = workspace.spec, workspace.store.snapshot()
    queue = [t for t in snapshot.pending if t.status == Status.QUEUED and not t.job]
    automatic = {s.name: s for s in spec.simulators if not s.is_lab}
    queue = [trial for trial in queue if trial.simulator in automatic]
    free = max(workspace.workers - len(snapshot.jobs), 0)
    chosen = [t for t in queue if automatic[t.simulator].runs_jobs][:free]
    chosen += [t for t in queue if not automatic[t.simulator].runs_jobs]
    if not chosen and not unsubmitted:
        return
    workspace.meaning.confirm(snapshot)
    _require_disk_space(workspace)
    attempts = list(unsubmitted)
    for name, simulator in automatic.items():
        if trials := [trial for trial in chosen if trial.simulator == name]:
            attempts += _begin(workspace, simulator, trials)
    snapshot = workspace.store.snapshot()
    for attempt in attempts:
        trial = snapshot.trial(attempt.trial)
        folder = workspace.job_folder(attempt)
        submit(workspace, folder, automatic[trial.simulator], trial.asked, attempt.seed)


def _begin(
    workspace: Workspace, simulator: SimulatorSettings, trials: Sequence[Trial]
) -> list[Attempt]:
    bases, attempts = workspace.meaning.today(trials, simulator), []
    answers = workspace.answers.get(simulator.name)
    known = answers.results([trial.asked for trial in trials]) if answers else []
    with workspace.store.change() as ledger:
        workspace.meaning.register(ledger)
        for index, number in enumerate(trial.number for trial in trials):
            if ledger.trial(number).status != Status.QUEUED:  # told or cancelled meanwhile
                continue
            ledger.rebase(number, bases[index], simulator.name)
            if not answers:
                attempts.append(ledger.open_attempt(number, seed_for(workspace.spec.seed, number)))
            elif result := known[index]:
                _answer(ledger, number, result)
            else:
                ledger.move(number, Status.LOST, "the table of answers has no row for it")
    return attempts


def seed_for(campaign_seed: int, trial: int) -> int:
    """The same for every attempt, so that a crash changes no result. Engines take 31 bits."""
    digest = hashlib.sha256(f"{campaign_seed} {trial}".encode()).digest()
    return int.from_bytes(digest[:4]) % (2**31 - 1) + 1


def submit(
    workspace: Workspace, folder: Path, simulator: SimulatorSettings, entry: Entry, seed: int
) -> None:
    if not (folder / REQUEST).exists():
        folder.mkdir(parents=True, exist_ok=True)
        for text in workspace.space.structures([entry.id]).values():
            (folder / contract.STRUCTURE_FILE).write_text(text, "utf-8")
        kind = type(simulator.science)
        request = {
            "candidate": {"id": entry.id, "fields": entry.fields, "seed": seed},
            "simulator": f"{kind.__module__}:{kind.__qualname__}",
            "settings": simulator.science.model_dump(mode="json"),
            "resources": simulator.model_dump(include={"timeout", "cpus", "memory", "setup"}),
        }
        write_durably(folder / REQUEST, request)
    workspace.executor.submit(folder, simulator.cpus)


def read_result(spec: Spec, folder: Path, seed: int) -> Result | Mishap | None:
    """None while the job has left no whole result."""
    if (written := read_json(folder / RESULT)) is None:
        return None
    try:
        left = contract.Result.model_validate(written)
    except ValidationError:
        return None
    readings, undefined = _readings(spec, left)
    result = Result("measurement", 0, readings, None, left.cost, seed, left.engine, left.reason)
    if left.status == "failed":
        return result._replace(kind="failure")
    ranked = [objective.outcome for objective in spec.aim.objectives] or spec.aim.names
    spoilt = [undefined & {name, *spec.measured_for(name)} for name in ranked]
    if all(spoilt):
        return result._replace(kind="failure", reason=f"{min(spoilt[0])} is not a finite number")
    if readings.keys() & {*spec.needed, *spec.aim.names}:
        return result
    given = f"only {', '.join([*readings][:8])}" if readings else "nor any other number"
    return Mishap(f"the result has no {spec.needed[0]!r}, {given}", left.cost)


def _readings(spec: Spec, left: contract.Result) -> tuple[dict[str, Reading], set[str]]:
    """Under the campaign's own names; and the outcomes that were not finite."""
    # As in a table, letter case does not count.
    ours = {(n + end).casefold(): n + end for n in spec.outcome_names for end in ("", "_sd")}
    if [*left.outcomes, *left.undefined] == [UNNAMED] and len(spec.needed) == 1:
        ours[UNNAMED] = spec.needed[0]

    def respelt(name: str) -> str:
        return (
            name
            if name.removesuffix("_sd") in spec.outcome_names
            else ours.get(name.casefold(), name)
        )

    outcomes = {respelt(name): value for name, value in left.outcomes.items()}
    undefined = set(map(respelt, left.undefined))
    readings = {}
    for name, value in outcomes.items():
        parsed = parse_bound(value) if isinstance(value, str) else (value, 0)
        if parsed and not (name.endswith("_sd") and name[:-3] in {*outcomes, *undefined}):
            sd = outcomes.get(f"{name}_sd")
            readings[name] = Reading(
                parsed[0], abs(sd) if isinstance(sd, float) else None, parsed[1]
            )
    return readings, undefined


def read_mishap(folder: Path) -> Mishap:
    if left := read_json(folder / MISHAP):
        return Mishap(left["reason"], left["cost"])
    if (folder / RESULT).exists():
        return Mishap(f"its {RESULT} is damaged")
    return Mishap("the job vanished: it was killed, or its machine went down")


def _store(spec: Spec, ledger: Ledger, attempt: Attempt, ending: Result | Mishap) -> None:
    trial = ledger.trial(attempt.trial)
    if trial.job != attempt:  # a manager that was suspended and replaced wakes up late
        return
    if isinstance(ending, Result):
        ledger.close_attempt(attempt)
        _answer(ledger, trial.number, ending)
        return
    ledger.close_attempt(attempt, ending.reason, ending.cost)
    if trial.status == Status.RUNNING and ending.counts:
        retries = spec.by_name.get(trial.simulator, spec.truth).retries
        ledger.strike(trial.number, retries, ending.reason)
    elif trial.status == Status.RUNNING:
        ledger.move(trial.number, Status.QUEUED)


def _answer(ledger: Ledger, number: int, result: Result) -> None:
    trial = ledger.trial(number)
    ledger.add_result(number, result._replace(replicate=trial.next_replicate))
    if trial.status not in (*ANSWERED, Status.APART):
        failed = result.kind == "failure"
        ledger.move(number, Status.FAILED if failed else Status.DONE, result.reason)


def _require_disk_space(workspace: Workspace) -> None:
    if shutil.disk_usage(workspace.folder).free < DISK_RESERVE_BYTES:
        raise CampaignError(
            f"paused: the disk of {workspace.folder} is full. Free some space, then "
            "`campaign resume`. Nothing stored was lost."
        )
