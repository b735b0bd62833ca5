"""The sheet that a person fills in, and that `tell` takes back."""

from pathlib import Path

import pandas as pd

from campaign.api import Campaign
from campaign.core.errors import InputError
from campaign.spaces.table import fold
from campaign.spec.spec import TRIAL_COLUMNS
from campaign.workspace.frames import results_frame
from campaign.workspace.workspace import Workspace

_MOST_CONDITIONS = 12  # more columns than this are descriptors, not a recipe


def worksheet(workspace: Workspace, batch: pd.DataFrame) -> pd.DataFrame:
    """The batch with what each candidate is, and a column for each outcome to be measured."""
    spec, snapshot = workspace.spec, workspace.store.snapshot()
    trials = [snapshot.trial(number) for number in batch["trial"]]
    conditions = [
        n for n in workspace.space.defining if fold(n) not in TRIAL_COLUMNS and n not in batch
    ]
    if len(conditions) > _MOST_CONDITIONS:
        conditions = []
    known = results_frame(workspace, trials)  # a reprint shows what has come in so far
    measured = [name for name in spec.outcome_names if name not in spec.formulas]
    return batch.assign(
        **{name: pd.Series([t.asked.fields.get(name) for t in trials]) for name in conditions},
        **{name: known[name] for name in measured},
        status="",
    )


def refuse_to_overwrite_results(campaign: Campaign, path: Path) -> None:
    """Last round's sheet may have been filled in, and never told."""
    if not path.is_file() or not path.stat().st_size:
        return
    try:
        receipt = campaign.tell(path, dry_run=True)
    except InputError as error:
        raise InputError(
            f"{path} exists, and may hold results. Move it, or name another file."
        ) from error
    if receipt.stored or receipt.ignored_columns:
        what = "results" if receipt.stored else f"the column {receipt.ignored_columns[0]!r}"
        raise InputError(f"{path} holds {what}, not told yet. Tell it, or name another file.")
