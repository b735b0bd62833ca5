"""The manager: collect, refit, propose, dispatch."""

import time
from collections.abc import Callable, Sequence

from campaign.core.errors import CampaignError, InputError
from campaign.spec.tables import DEFAULT_BATCH
from campaign.store.lease import Lease
from campaign.store.records import Attempt, Snapshot, Trial
from campaign.workspace.budget import out_of_time
from campaign.workspace.checking import check_simulators
from campaign.workspace.jobs import collect, launch
from campaign.workspace.pausing import lift_pause_and_stop, pause_if_all_go_wrong
from campaign.workspace.proposing import propose, refit
from campaign.workspace.workspace import Workspace

_STOPPED = "it was asked to stop"


def run(workspace: Workspace, watch: Callable[[], None], once: bool, resume: bool) -> str:
    """Until a limit is reached, or for one pass. Returns why it ended, or "" if it has not."""
    _check_can_run(workspace)
    spec, store = workspace.spec, workspace.store
    with Lease(store.database).held(stepping=once) as lease:
        if resume:
            lift_pause_and_stop(workspace)
        elif pause := store.snapshot().notes.get("pause"):
            raise CampaignError(f"paused: {pause['reason']}\nMend the cause, then add --resume.")
        seen, ending, changed_at = None, None, time.monotonic()
        while True:
            lease.confirm()
            unsubmitted = collect(workspace)
            snapshot = store.snapshot()
            halt = _STOPPED if snapshot.notes.get("stop") else out_of_time(spec, lease.run_s)
            if not halt and (snapshot is not seen or unsubmitted):
                ending = _refill(workspace, unsubmitted)
                seen, changed_at = snapshot, time.monotonic()
            watch()
            snapshot = store.snapshot()
            if halt and len(snapshot.jobs) <= len(unsubmitted):
                break
            if ending and not _awaited(workspace, snapshot):
                pause_if_all_go_wrong(workspace, ending=True)
                break
            if once:
                return halt or ""
            if halt or snapshot is seen:  # look often while jobs are quick, seldom when slow
                time.sleep(min(0.01 + (time.monotonic() - changed_at) / 50, 1.0))
        refit(workspace)
        return halt or ending or ""


def _refill(workspace: Workspace, unsubmitted: Sequence[Attempt]) -> str | None:
    """Gives every free worker a trial. Returns why no more can be proposed, if so."""
    pause_if_all_go_wrong(workspace)
    workspace.meaning.confirm(workspace.store.snapshot())
    launch(workspace, unsubmitted)
    if not (wanted := _wanted(workspace, workspace.store.snapshot())):
        return None
    ending = propose(workspace, wanted).ending
    launch(workspace)
    return ending


def _awaited(workspace: Workspace, snapshot: Snapshot) -> list[Trial]:
    """The pending trials, less those that someone took with `ask` from a simulator of ours."""
    labs = {simulator.name for simulator in workspace.spec.simulators if simulator.is_lab}
    taken = {trial.number for trial in snapshot.handed_out if trial.simulator not in labs}
    return [trial for trial in snapshot.pending if trial.number not in taken]


def _wanted(workspace: Workspace, snapshot: Snapshot) -> int:
    """How many trials to propose now."""
    spec, awaited = workspace.spec, _awaited(workspace, snapshot)
    batch = spec.budget.batch or DEFAULT_BATCH
    if spec.run.synchronous:
        return 0 if awaited else batch
    in_lab = sum(spec.by_name[trial.simulator].is_lab for trial in awaited)
    free = workspace.workers - (len(awaited) - in_lab)
    if free <= 0 or in_lab >= batch:
        return 0
    if not any(simulator.runs_jobs for simulator in spec.simulators):
        return batch
    return max(free, spec.budget.batch or 0)


def _check_can_run(workspace: Workspace) -> None:
    if all(simulator.is_lab for simulator in workspace.spec.simulators):
        raise InputError(
            "this campaign is answered from outside: use `campaign ask` and `campaign tell`, or "
            "add a [simulator] to campaign.toml."
        )
    if not workspace.spec.budget.has_limit:
        raise InputError(
            "campaign.toml: a run needs a limit. Add [budget], with evaluations = 100 or with "
            "cost, hours or stop_when."
        )
    check_simulators(workspace)
