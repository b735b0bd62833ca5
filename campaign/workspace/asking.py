"""Hands trials to someone who will answer them from outside."""

from collections.abc import Sequence

from campaign.store.records import Snapshot, Status
from campaign.workspace.proposing import Proposed, propose, refit
from campaign.workspace.workspace import Workspace


def ask(workspace: Workspace, count: int) -> Proposed:
    """Lab trials that are already queued come first.

    Beside a lab, the trials of the other simulators stay queued for a manager.
    """
    spec = workspace.spec
    labs = [simulator.name for simulator in spec.simulators if simulator.is_lab]
    snapshot, numbers = workspace.store.snapshot(), []
    if _queued(snapshot, labs):
        workspace.meaning.confirm(snapshot)
        with workspace.store.change() as ledger:
            numbers = _queued(ledger.snapshot, labs)[:count]
            for number in numbers:
                ledger.move(number, Status.RUNNING)
    if len(numbers) == count:
        return Proposed(numbers, None)
    takes = labs or list(spec.by_name)
    proposed = propose(workspace, count - len(numbers), hand_out=takes)
    if proposed.ending:
        refit(workspace)  # so that the last results get their estimates
    snapshot = workspace.store.snapshot()
    numbers += [number for number in proposed.trials if snapshot.trial(number).simulator in takes]
    cheaper = "the other simulators come first: their trials are queued for `campaign start`"
    return Proposed(numbers, None if numbers else proposed.ending or cheaper)


def _queued(snapshot: Snapshot, simulators: Sequence[str]) -> list[int]:
    waiting = (trial for trial in snapshot.pending if trial.status == Status.QUEUED)
    return [trial.number for trial in waiting if trial.simulator in simulators]
