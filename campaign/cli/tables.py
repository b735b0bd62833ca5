"""The commands that write or read a table."""

import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from campaign.cli.options import Folder, Out, working_on
from campaign.reports.terminal import counted, errors, say

if TYPE_CHECKING:
    import pandas as pd

    from campaign.api import Campaign


def ask(
    folder: Folder,
    count: Annotated[int | None, typer.Option("-n", help="How many; by default the batch.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="The worksheet; by default it is printed.")
    ] = None,
    pending: Annotated[bool, typer.Option("--pending", help="Reprint the open trials.")] = False,
) -> None:
    """Propose the next batch, as a worksheet to fill in."""
    from campaign.api import NothingToAsk
    from campaign.lab.worksheet import refuse_to_overwrite_results, worksheet
    from campaign.spaces.writing import write_table, write_text

    with working_on(folder, "Choosing") as campaign, warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always", NothingToAsk)
        if out:
            campaign.workspace.check_output(out)
            refuse_to_overwrite_results(campaign, out)
        sheet = worksheet(
            campaign.workspace, campaign.pending() if pending else campaign.ask(count)
        )
    if out:
        write_table(sheet, out)
    else:
        write_text(sheet, sys.stdout)
    for warning in heard:
        if warning.category is NothingToAsk:
            say(f"No new trials: {warning.message}.", to=errors)
    if out and len(sheet):
        say(f"Wrote {counted(len(sheet), 'trial')}. Fill in, then: campaign tell {folder} {out}")


def tell(
    folder: Folder,
    results: Annotated[Path, typer.Argument(help="A worksheet, or any table of ids and outcomes.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would change.")] = False,
    correct: Annotated[
        bool, typer.Option("--correct", help="A new value replaces the old.")
    ] = False,
    replicate: Annotated[
        bool, typer.Option("--replicate", help="A new value joins the old.")
    ] = False,
) -> None:
    """Store results: the whole file, or none of it."""
    from campaign.reports.details import print_receipt

    with working_on(folder, "Reading") as campaign:
        receipt = campaign.tell(results, correct=correct, replicate=replicate, dry_run=dry_run)
    print_receipt(receipt, dry_run)


def export(folder: Folder, out: Out) -> None:
    """Write one row a trial, in the order proposed."""
    _write(folder, out, "trial", lambda campaign: campaign.results())


def predict(folder: Folder, out: Out) -> None:
    """Write every candidate's predicted outcomes, with 95% intervals."""
    _write(folder, out, "candidate", lambda campaign: campaign.predict())


def describe(folder: Folder, out: Out) -> None:
    """Write every candidate's descriptors."""
    _write(folder, out, "candidate", lambda campaign: campaign.describe())


def _write(
    folder: Path, out: Path, noun: str, make: Callable[["Campaign"], "pd.DataFrame"]
) -> None:
    from campaign.spaces.writing import write_table

    with working_on(folder, f"Writing {out}") as campaign:
        campaign.workspace.check_output(out)
        frame = make(campaign)
        write_table(frame, out)
    say(f"Wrote {counted(len(frame), noun)} to {out}.")
