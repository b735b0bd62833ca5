"""The commands that make, check and run a campaign."""

import json
from pathlib import Path
from typing import Annotated

import typer

from campaign.cli.options import Folder, Json, open_campaign, working_on
from campaign.core.errors import InputError
from campaign.reports.terminal import counted, say

Keep = Annotated[
    bool, typer.Option("--keep-results", help="Settings or files changed, but old results hold.")
]
Apart = Annotated[
    bool, typer.Option("--set-apart", help="Settings or files changed: stop using old results.")
]


def new(
    example: Annotated[str | None, typer.Argument(help="Leave it out to list them.")] = None,
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="By default its name.")
    ] = None,
) -> None:
    """Copy an example campaign."""
    from campaign.workspace.creating import copy_example, examples

    if example is None:
        for name, summary in examples().items():
            say(f"{name:16} {summary}")
        return
    folder = folder or Path(example)
    copy_example(example, folder)
    say(f"Made {folder}. Read its campaign.toml, then: campaign check {folder}")


def check(
    folder: Folder,
    try_id: Annotated[
        str | None, typer.Option("--try", metavar="ID", help="Run this candidate, storing nothing.")
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="List all that were set aside.")
    ] = False,
) -> None:
    """Validate everything, find the engines, and say what a run would do."""
    from campaign.reports.details import print_check, spell_readings
    from campaign.workspace.checking import try_candidate

    with working_on(folder, "Checking") as campaign:
        checked = campaign.check()
        tried = try_candidate(campaign.workspace, try_id) if try_id else {}
    print_check(campaign.workspace, checked, everything)
    for name, result in tried.items():
        failure = f"failed: {result.reason}" if result.kind == "failure" else ""
        say(f"Tried {try_id} with {name}: {failure or spell_readings(result.readings)}")


def start(folder: Folder, keep: Keep = False, apart: Apart = False) -> None:
    """Run until a limit of the budget is reached."""
    from campaign.reports.progress import Display
    from campaign.reports.status import print_status
    from campaign.workspace.status import read_status

    def watch() -> None:
        if display.due():
            display.show_run(read_status(workspace))

    with Display("Preparing") as display:
        campaign = open_campaign(folder, display)
        workspace = campaign.workspace
        _settle(folder, keep, apart)
        if not (
            (keep or apart) and all(simulator.is_lab for simulator in workspace.spec.simulators)
        ):
            try:
                campaign.run(watch)
            except KeyboardInterrupt:
                say(f"Interrupted. Running jobs carry on. To go on: campaign resume {folder}")
                raise
    print_status(read_status(workspace))


def step(
    folder: Folder,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on after a pause or a stop.")
    ] = False,
    keep: Keep = False,
    apart: Apart = False,
) -> None:
    """Collect, propose, submit and exit: for cron."""
    _settle(folder, keep, apart)
    with working_on(folder, "Stepping") as campaign:
        ending = campaign.step(resume)
    counts = ", ".join(f"{n:,} {state}" for state, n in campaign.status()["trials"].items() if n)
    say(f"Trials: {counts or 'none'}." + (f" Finished: {ending}." if ending else ""))


def _settle(folder: Path, keep: bool, apart: bool) -> None:
    if keep and apart:
        raise InputError("choose either --keep-results or --set-apart.")
    if keep:
        say(f"Kept {counted(open_campaign(folder).keep_results(), 'trial')}.")
    if apart:
        say(f"Set {counted(open_campaign(folder).set_results_apart(), 'trial')} apart.")


def stop(
    folder: Folder,
    now: Annotated[bool, typer.Option("--now", help="End the running jobs too.")] = False,
) -> None:
    """Wind down: start no further job, and let the running ones finish."""
    open_campaign(folder).stop(now)
    running = "Running jobs were ended" if now else "Running jobs will finish"
    say(f"No further job will start. {running}. To go on: campaign resume {folder}")


def status(
    folder: Folder,
    as_json: Json = False,
    refit: Annotated[bool, typer.Option("--refit", help="Fit the latest results first.")] = False,
) -> None:
    """Show progress, the leaders, the model's health and what is left to find."""
    from campaign.reports.status import print_status

    with working_on(folder, "Fitting" if refit else "") as campaign:
        found = campaign.status(refit)
    if as_json:
        typer.echo(json.dumps(found, indent=1))
    else:
        print_status(found)
