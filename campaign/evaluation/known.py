"""The results that a campaign can be judged on. Nothing here writes to its database."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from campaign.core.arrays import Bools, Floats
from campaign.core.candidates import Entry
from campaign.core.formula import Series
from campaign.core.proposal import Proposal
from campaign.store.records import Status
from campaign.workspace.history import earlier_table
from campaign.workspace.measurements import Measurements, records_of
from campaign.workspace.workspace import Workspace


@dataclass(frozen=True, eq=False)
class Known:
    """n records. One whose every value is NaN is a failure."""

    entries: Sequence[Entry]
    series: Mapping[str, Series]  # by outcome
    cost: Floats  # (n,) NaN is unknown

    def __len__(self) -> int:
        return len(self.entries)

    def __getitem__(self, which: Bools) -> "Known":
        series = {name: Series._make(part[which] for part in s) for name, s in self.series.items()}
        return Known(list(compress(self.entries, which)), series, self.cost[which])

    def __add__(self, later: "Known") -> "Known":
        series = {
            name: Series._make(map(np.append, self.of(name), later.of(name)))
            for name in {**self.series, **later.series}
        }
        return Known([*self.entries, *later.entries], series, np.r_[self.cost, later.cost])

    def of(self, outcome: str) -> Series:
        gaps = np.full(len(self), np.nan)
        blank = Series(gaps, gaps, np.zeros(len(self), np.int8), np.zeros(len(self), bool))
        return self.series.get(outcome, blank)


NOTHING = Known([], {}, np.empty(0))


def results_so_far(workspace: Workspace) -> Known:
    """Of the last simulator, with [history] if that was measured under the same conditions."""
    spec = workspace.spec
    trials = [
        trial
        for trial in workspace.store.snapshot().trials
        if trial.simulator == spec.truth.name and trial.status in (Status.DONE, Status.FAILED)
    ]
    records, owner = records_of(trials)
    costs = np.array([np.mean([*t.costs.values()]) if t.costs else np.nan for t in trials], float)
    made = [trial.made for trial in trials]
    # The table may have gained columns, to group by, since a trial was stored.
    entries = [new or old for new, old in zip(workspace.space.refresh(made), made, strict=True)]
    own = Known([entries[i] for i in owner], Measurements.of(spec, records).series, costs[owner])
    return history(workspace) + own if spec.history and spec.history.same_conditions else own


def history(workspace: Workspace) -> Known:
    if workspace.spec.history is None:
        return NOTHING
    entries, measurements = earlier_table(workspace)
    return Known(entries, measurements.series, np.full(len(entries), np.nan))


def answered_candidates(workspace: Workspace) -> list[Entry]:
    """Those that the last simulator's table lists. Empty where it is of another kind."""
    table = workspace.answers.get(workspace.spec.truth.name)
    if table is None or workspace.described.size is None:
        return []
    rows = range(len(workspace.described.candidates.x))
    entries = workspace.described.entries([Proposal(row, 0, "") for row in rows])
    return list(compress(entries, table.rows([entry.id for entry in entries]) >= 0))


def answers(workspace: Workspace, simulator: str, entries: Sequence[Entry]) -> Known:
    """A `table` simulator's record for each of the entries."""
    if not entries:
        return NOTHING
    results = workspace.answers[simulator].results(entries)
    records = [result.readings if result else {} for result in results]
    cost = np.array([result and result.cost for result in results], float)
    return Known(entries, Measurements.of(workspace.spec, records).series, cost)
