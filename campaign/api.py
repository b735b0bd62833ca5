"""The Python interface. Each method imports what it needs, so that the reads stay quick."""

import os
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from campaign.core.errors import InputError
from campaign.core.work import Progress, quietly
from campaign.spec.tables import DEFAULT_BATCH
from campaign.workspace import mending
from campaign.workspace.status import CampaignStatus, read_status
from campaign.workspace.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd

    from campaign.workspace.checking import Checked
    from campaign.workspace.merging import OnConflict, Receipt

Location = str | os.PathLike[str]


class NothingToAsk(UserWarning):
    """`ask` returned no trial. The message says why."""


class Campaign:
    """A campaign's folder. Edits of campaign.toml take effect at the next call."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    @classmethod
    def open(cls, folder: Location, progress: Progress = quietly) -> "Campaign":
        """`progress(what, done, total)` hears of long work, such as computing descriptors."""
        return cls(Workspace(Path(folder).expanduser(), progress))

    @classmethod
    def create(cls, folder: Location, **settings: Any) -> "Campaign":
        """The keywords are the tables of campaign.toml. A DataFrame may stand for any file."""
        from campaign.workspace.creating import writing_campaign

        with writing_campaign(Path(folder).expanduser(), settings):
            campaign = cls.open(folder)
            _ = campaign.workspace.space
        return campaign

    @property
    def workspace(self) -> Workspace:
        self._workspace = self._workspace.current()
        return self._workspace

    def check(self) -> "Checked":
        """Raises what a run would, before it spends anything."""
        from campaign.workspace.checking import check

        return check(self.workspace)

    def ask(self, n: int | None = None) -> "pd.DataFrame":
        """The next trials: trial, id (or the parameters), simulator. Fewer near the end."""
        from campaign.workspace.asking import ask
        from campaign.workspace.frames import batch_frame

        workspace = self.workspace
        count = workspace.spec.budget.batch or DEFAULT_BATCH if n is None else n
        if not 1 <= count <= 10_000 or count != int(count):
            raise InputError(f"ask for a whole number of trials from 1 to 10,000, not {count}.")
        numbers, ending = ask(workspace, int(count))
        if ending:
            warnings.warn(ending, NothingToAsk, stacklevel=2)
        return batch_frame(workspace, [*map(workspace.store.snapshot().trial, numbers)])

    def pending(self) -> "pd.DataFrame":
        """The trials that `ask` handed out and that still lack a result, as `ask` gave them."""
        from campaign.workspace.frames import batch_frame

        workspace = self.workspace
        return batch_frame(workspace, workspace.store.snapshot().handed_out)

    def tell(
        self,
        results: "pd.DataFrame | Location",
        *,
        correct: bool = False,
        replicate: bool = False,
        dry_run: bool = False,
    ) -> "Receipt":
        """Stores a table of trials or ids with their outcomes: all of it, or none."""
        from campaign.spaces.reading import read_table
        from campaign.spaces.table import Table
        from campaign.workspace.telling import tell

        if correct and replicate:
            raise InputError("a result either corrects an old one or replicates it. Choose one.")
        workspace = self.workspace
        if isinstance(results, str | os.PathLike):
            names = [*workspace.space.identity, workspace.spec.space.id or "id"]
            table = read_table(
                Path(results), ["trial", *names, *workspace.spec.outcome_names], names
            )
        else:
            table = Table.from_frame(results, "the results")
        on_conflict: OnConflict = "correct" if correct else "replicate" if replicate else "refuse"
        return tell(workspace, table, on_conflict, dry_run)

    def run(self, watch: Callable[[], None] = lambda: None) -> str:
        """Runs, or goes on, until a limit is reached; returns which. `watch` is called often."""
        from campaign.loop import run

        return run(self.workspace, watch, once=False, resume=True)

    def step(self, resume: bool = False) -> str:
        """Collects, proposes and submits once. Returns why the campaign is over, or ""."""
        from campaign.loop import run

        return run(self.workspace, lambda: None, once=True, resume=resume)

    def stop(self, now: bool = False) -> None:
        """No further job starts. With `now` the running ones are ended, and queued again."""
        mending.request_stop(self.workspace, now)

    def keep_results(self) -> int:
        """After a change of settings or files: the old results still hold. Returns how many."""
        return self.workspace.meaning.settle("keep")

    def set_results_apart(self) -> int:
        """After a change of settings or files: the old results teach and win no more."""
        return self.workspace.meaning.settle("apart")

    def status(self, refit: bool = False) -> CampaignStatus:
        """Estimates and advice are those of the last batch's model, unless it is `refit`."""
        if refit:
            from campaign.workspace import proposing

            proposing.refit(self.workspace)
        return read_status(self.workspace)

    def results(self) -> "pd.DataFrame":
        """One row a trial, in the order proposed."""
        from campaign.workspace.frames import results_frame

        workspace = self.workspace
        return results_frame(workspace, workspace.store.snapshot().trials)

    def predict(self) -> "pd.DataFrame":
        """Every candidate's NAME_mean, NAME_low and NAME_high (95% for a new measurement)."""
        from campaign.workspace.predicting import predictions_frame

        return predictions_frame(self.workspace)

    def describe(self) -> "pd.DataFrame":
        """Every candidate's descriptors."""
        from campaign.workspace.frames import descriptors_frame

        return descriptors_frame(self.workspace)

    def trial(self, number: int) -> dict[str, Any]:
        """All that is stored about one trial."""
        return mending.show(self.workspace, int(number))

    def retract(self, number: int, reason: str = "", replicate: int | None = None) -> None:
        """Takes back a trial's results, or one replicate of them. The record stays."""
        mending.retract(self.workspace, int(number), reason, replicate)

    def cancel(self, number: int, reason: str = "") -> None:
        """Gives a pending trial up. Its candidate is not proposed again."""
        mending.cancel(self.workspace, int(number), reason)

    def retry(self, *numbers: int) -> None:
        """Queues lost, failed, cancelled or retracted trials again."""
        mending.retry(self.workspace, [int(number) for number in numbers])
