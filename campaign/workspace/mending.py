"""Looks at one trial, or mends it by hand."""

from typing import Any

from campaign.core.errors import InputError
from campaign.store.records import Result, Status
from campaign.workspace.workspace import Workspace


def show(workspace: Workspace, number: int) -> dict[str, Any]:
    """Everything stored about the trial, as plain data."""
    snapshot = workspace.store.snapshot()
    trial = snapshot.trial(number)
    setup = snapshot.setups[trial.basis.setup]
    return {
        "trial": number,
        "id": trial.candidate,
        "simulator": trial.simulator,
        "status": str(trial.status),
        "reason": trial.remark,
        "cost": trial.cost,
        "batch": trial.batch,
        "why": trial.why or "it was told, not asked for",
        "predicted": trial.predicted,
        "fields": trial.asked.fields,
        "settings": setup.settings,
        "files": setup.files,
        "attempts": [{**a._asdict(), "folder": a.folder} for a in trial.attempts],
        "results": [
            {**result._asdict(), "readings": {k: r._asdict() for k, r in result.readings.items()}}
            for result in trial.results
        ],
        "events": [{"time": time, "text": text} for time, text in workspace.store.events(number)],
    }


def retract(workspace: Workspace, number: int, reason: str, replicate: int | None) -> None:
    with workspace.store.change() as ledger:
        trial = ledger.trial(number)
        if not trial.results or trial.status == Status.RETRACTED:
            raise InputError(f"trial {number} is {trial.status}, and has no result to retract.")
        if replicate is not None and replicate not in trial.replicates:
            raise InputError(f"trial {number} has the replicates {[*trial.replicates]}.")
        ledger.add_result(number, Result("retraction", replicate, reason=reason))
        if not ledger.trial(number).replicates:
            ledger.move(number, Status.RETRACTED, reason)


def cancel(workspace: Workspace, number: int, reason: str) -> None:
    with workspace.store.change() as ledger:
        ledger.move(number, Status.CANCELLED, reason)
        ledger.log(f"cancelled: {reason}" if reason else "cancelled", number)
    if job := ledger.trial(number).job:
        workspace.executor.cancel(workspace.job_folder(job))


def retry(workspace: Workspace, numbers: list[int]) -> None:
    with workspace.store.change() as ledger:
        for number in numbers:
            trial = ledger.trial(number)
            if trial.status in (Status.QUEUED, Status.RUNNING, Status.DONE):
                remedy = "Retract" if trial.status == Status.DONE else "Cancel"
                raise InputError(f"trial {number} is {trial.status}. {remedy} it first.")
            if trial.status == Status.FAILED:
                ledger.add_result(number, Result("retraction", None, reason="to be tried again"))
            ledger.requeue(number)
            ledger.log("queued again", number)


def request_stop(workspace: Workspace, now: bool) -> None:
    """No job starts after this. With `now` the running ones are ended, and queued again."""
    with workspace.store.change() as ledger:
        ledger.notes["stop"] = True
        jobs = ledger.snapshot.jobs if now else []
        for job in jobs:
            if ledger.trial(job.trial).status == Status.RUNNING:
                ledger.move(job.trial, Status.QUEUED, "stopped")
    for job in jobs:
        workspace.executor.cancel(workspace.job_folder(job))
