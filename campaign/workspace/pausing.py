"""Stops a run from spending its budget on a simulator that does not work."""

from campaign.core.errors import CampaignError
from campaign.spec.spec import Spec
from campaign.store.records import ANSWERED, Status, Trial
from campaign.workspace.workspace import Workspace
from simulators.files import LOG

FIRST_LOST = 4  # of a simulator that has never answered
STREAK = 10  # lost in a row later on, or failed before anything has worked
_UNRUN = (Status.CANCELLED, Status.APART)


def pause_if_all_go_wrong(workspace: Workspace, ending: bool = False) -> None:
    """At the `ending` of a run, fewer trials are enough: nothing at all came of it."""
    spec, snapshot = workspace.spec, workspace.store.snapshot()
    since = snapshot.notes.get("paused_at", -1)
    for simulator in (simulator for simulator in spec.simulators if not simulator.is_lab):
        own = [
            t for t in snapshot.trials if t.simulator == simulator.name and t.status not in _UNRUN
        ]
        recent = [trial for trial in own if trial.revision > since]
        if wrong := _gone_wrong(own, recent, ending):
            last = wrong[-1]
            log = f" See {workspace.job_folder(last.attempts[-1]) / LOG}." if last.attempts else ""
            reason = (
                f"{len(wrong)} trials of {simulator.name!r} in a row went wrong. "
                f"Trial {last.number} ({last.status}): {last.remark or 'no reason given'}.{log}"
            )
        elif simulator is spec.truth and (name := _never_given(spec, own, recent, ending)):
            reason = f"no result of {simulator.name!r} has {name!r}, which the goal needs."
        else:
            continue
        # Where it never worked the fault is in the set-up, so the trials get another chance.
        never_worked = not any(trial.status in ANSWERED for trial in own)
        again = [trial.number for trial in own if trial.status == Status.LOST and never_worked]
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


def _never_given(spec: Spec, own: list[Trial], recent: list[Trial], ending: bool) -> str | None:
    """A result may be partly filled, but an outcome that never comes is likely misspelt."""
    if sum(trial.status == Status.DONE for trial in recent) < (1 if ending else STREAK):
        return None
    given = {name for trial in own for readings in trial.replicates.values() for name in readings}
    return next(iter(spec.lacking(given).values()), None)


def _gone_wrong(own: list[Trial], recent: list[Trial], ending: bool) -> list[Trial]:
    statuses = {trial.status for trial in own}
    # By number, not by time: among many workers the crashes come back before the results do.
    if not statuses & ANSWERED:
        trials, wrong, enough = recent[:FIRST_LOST], {Status.LOST}, 1 if ending else FIRST_LOST
    elif Status.DONE not in statuses:
        trials, wrong, enough = recent[:STREAK], {Status.LOST, Status.FAILED}, STREAK
    else:
        ended = [trial for trial in recent if trial.status in (*ANSWERED, Status.LOST)]
        trials, wrong, enough = ended[-STREAK:], {Status.LOST}, STREAK
    return trials if len(trials) >= enough and all(t.status in wrong for t in trials) else []
