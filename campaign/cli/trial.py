"""`campaign trial`: inspect or mend one trial."""

import json
from typing import Annotated

import typer

from campaign.cli.options import Folder, Json, open_campaign
from campaign.core.errors import InputError
from campaign.reports.terminal import counted, say

app = typer.Typer(help="Inspect or mend one trial.", no_args_is_help=True)
Number = Annotated[int, typer.Argument(metavar="TRIAL", help="The trial's number.")]
Reason = Annotated[str, typer.Option(help="Kept in the trial's record.")]


@app.command()
def show(folder: Folder, number: Number, as_json: Json = False) -> None:
    """Show why it was chosen, its attempts, and every result, correction and retraction."""
    from campaign.reports.details import print_trial

    trial = open_campaign(folder).trial(number)
    if as_json:
        typer.echo(json.dumps(trial, indent=1))
    else:
        print_trial(trial)


@app.command()
def retract(
    folder: Folder,
    number: Number,
    reason: Reason = "",
    replicate: Annotated[
        int | None, typer.Option(help="Only this one, as `show` numbers it.")
    ] = None,
) -> None:
    """Take a wrong result back. The record of it stays."""
    open_campaign(folder).retract(number, reason, replicate)
    say(f"Retracted {'' if replicate is None else f'replicate {replicate} of '}trial {number}.")


@app.command()
def cancel(folder: Folder, number: Number, reason: Reason = "") -> None:
    """Give a pending trial up, and end its job. It spends no evaluation."""
    open_campaign(folder).cancel(number, reason)
    say(f"Cancelled trial {number}.")


@app.command()
def retry(
    folder: Folder,
    numbers: Annotated[list[int] | None, typer.Argument(metavar="[TRIAL]...")] = None,
    lost: Annotated[bool, typer.Option("--lost", help="Every lost trial.")] = False,
) -> None:
    """Queue lost, failed, cancelled or retracted trials again."""
    if not numbers and not lost:
        raise InputError("name the trials to retry, or use --lost.")
    campaign = open_campaign(folder)
    trials = campaign.workspace.store.snapshot().trials if lost else ()
    chosen = dict.fromkeys([*(numbers or ()), *(t.number for t in trials if t.status == "lost")])
    campaign.retry(*chosen)
    say(f"Queued {counted(len(chosen), 'trial')} again.")
