"""The arguments that several commands share, and how they open a campaign."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from campaign.core.work import Progress, quietly

if TYPE_CHECKING:
    from campaign.api import Campaign

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The campaign's folder.")]
Out = Annotated[Path, typer.Argument(help="The file to write: .csv, .tsv, .xlsx or .parquet.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, for programs.")]


def open_campaign(folder: Path, progress: Progress = quietly) -> "Campaign":
    from campaign.api import Campaign  # not at the top, which would slow --help

    return Campaign.open(folder, progress)


@contextmanager
def working_on(folder: Path, activity: str) -> Iterator["Campaign"]:
    """The campaign, with progress shown for as long as the block runs."""
    from campaign.reports.progress import Display

    with Display(activity) as display:
        yield open_campaign(folder, display)
