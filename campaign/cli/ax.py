"""`campaign ax`: move an experiment from Ax, or to it."""

from pathlib import Path
from typing import Annotated

import typer

from campaign.cli.options import Folder, open_campaign
from campaign.reports.terminal import counted, say

app = typer.Typer(help="Move an experiment from Ax, or to it.", no_args_is_help=True)
File = Annotated[Path, typer.Argument(metavar="FILE", help="The experiment's JSON file.")]


@app.command("import")
def import_(file: File, folder: Folder) -> None:
    """Make a new campaign from a saved Ax experiment, with its results."""
    from campaign.lab.ax_exchange import import_experiment

    trials, notes = import_experiment(file, folder)
    say("\n".join([f"Made {folder}, with {counted(trials, 'trial')}.", *notes]))


@app.command()
def export(folder: Folder, file: File) -> None:
    """Write a file that Ax's Client.load_from_json_file reads."""
    from campaign.lab.ax_exchange import export_experiment

    trials, notes = export_experiment(open_campaign(folder), file)
    say("\n".join([f"Wrote {counted(trials, 'trial')} to {file}.", *notes]))
