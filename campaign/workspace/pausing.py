"""Stops a run from spending its budget on a simulator that does not work."""

from campaign.core.errors import CampaignError
from campaign.store.records import ANSWERED, Snapshot, Status, Trial
from campaign.workspace.workspace import Workspace
from simulators.files import LOG

FIRST_LOST = 4  # of a simulator that has never answered
STREAK = 10  # lost in a row later on, or failed before anything has worked


def pause_if_all_go_wrong(workspace: Workspace, ending: bool = False) -> None:
    """At the `ending` of a run, fewer trials are enough: nothing at all came of it."""
    snapshot = workspace.store.snapshot()
    for simulator in workspace.spec.simulators:
        if not simulator.is_lab and (wrong := _gone_wrong(snapshot, simulator.name, ending)):
            last = wrong[-1]
            log = (
                f" See {workspace.folder}/{last.attempts[-1].folder}/{LOG}."
                if last.attempts
                else ""
            )
            reason = (
                f"{len(wrong)} trials of {simulator.name!r} in a row went wrong. "
                f"Trial {last.number} ({last.status}): {last.remark or 'no reason given'}.{log}"
            )
            own = [trial for trial in snapshot.trials if trial.simulator == simulator.name]
            # Where it never worked the fault is in the set-up, so the trials get another chance.
            never_worked = not any(trial.status in ANSWERED for trial in own)
            again = [t.number for t in own if t.status == Status.LOST and never_worked]
            with workspace.store.change() as ledger:
                ledger.notes["pause"] = {"reason": reason, "again": again}
                ledger.notes["paused_at"] = snapshot.revision
            raise CampaignError(f"paused: {reason}\nMend the cause, then `campaign resume`.")


def lift_pause_and_stop(workspace: Workspace) -> None:
    with workspace.store.change() as ledger:
        ledger.notes.pop("stop", None)
        for number in ledger.notes.pop("pause", {}).get("again", ()):
            if ledger.trial(number).status == Status.LOST:
                ledger.requeue(number)


def _gone_wrong(snapshot: Snapshot, simulator: str, ending: bool) -> list[Trial]:
    own = [trial for trial in snapshot.trials if trial.simulator == simulator]
    statuses = {trial.status for trial in own}
    since = snapshot.notes.get("paused_at", -1)
    recent = [
        t for t in own if t.revision > since and t.status not in (Status.CANCELLED, Status.APART)
    ]
    # By number, not by time: among many workers the crashes come back before the results do.
    if not statuses & ANSWERED:
        trials, wrong, enough = recent[:FIRST_LOST], {Status.LOST}, 1 if ending else FIRST_LOST
    elif Status.DONE not in statuses:
        trials, wrong, enough = recent[:STREAK], {Status.LOST, Status.FAILED}, STREAK
    else:
        ended = [trial for trial in recent if trial.status in (*ANSWERED, Status.LOST)]
        trials, wrong, enough = ended[-STREAK:], {Status.LOST}, STREAK
    return trials if len(trials) >= enough and all(t.status in wrong for t in trials) else []
