"""Gathers what the planner learns from: the trials, and [history]."""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from campaign.core.arrays import Ints
from campaign.core.candidates import Entry
from campaign.core.errors import InputError
from campaign.core.formula import Series
from campaign.core.history import RELATED, Fate, History
from campaign.spaces.reading import read_table
from campaign.spaces.table import Table
from campaign.store.records import Snapshot, Status
from campaign.workspace.columns import read_outcomes, refuse_unknown_names, require_outcomes
from campaign.workspace.measurements import Measurements, records_of

if TYPE_CHECKING:
    from campaign.workspace.workspace import Workspace

# A trial that was retracted or set apart is forgotten, so its candidate may be proposed again.
_FATES = {
    Status.QUEUED: Fate.PENDING,
    Status.RUNNING: Fate.PENDING,
    Status.DONE: Fate.DONE,
    Status.FAILED: Fate.FAILED,
    Status.LOST: Fate.VOID,
    Status.CANCELLED: Fate.VOID,
}


class Gathered(NamedTuple):
    history: History
    trial: Ints  # (n,) the number of each record's trial; 0 for one from [history]


def gather(workspace: "Workspace", snapshot: Snapshot) -> Gathered:
    spec = workspace.spec
    fidelity = {name: index for index, name in enumerate(spec.by_name)}
    trials = [t for t in snapshot.trials if t.status in _FATES and t.simulator in fidelity]
    records, owner = records_of(trials)
    x, row = workspace.described.locate([trial.made for trial in trials])
    values, sd, bound, flagged = Measurements.of(spec, records).stack(spec.aim.names)
    run_costs = [np.mean([*t.costs.values()]) if t.costs else np.nan for t in trials]
    own = History(
        x=x[owner],
        row=row[owner],
        simulator=np.array([fidelity[trial.simulator] for trial in trials], int)[owner],
        fate=np.array([_FATES[trial.status] for trial in trials], int)[owner],
        values=values,
        sd=sd,
        bound=bound,
        flagged=flagged,
        cost=np.array(run_costs, float)[owner],
    )
    numbers = np.array([trial.number for trial in trials], int)[owner]
    if spec.history is None:
        return Gathered(own, numbers)
    earlier = workspace.earlier
    return Gathered(earlier + own, np.concatenate([np.zeros(len(earlier), int), numbers]))


def earlier_table(workspace: "Workspace") -> tuple[list[Entry], Measurements]:
    """Read anew from its file by each process, so that editing the file is all it takes."""
    spec, space, written = workspace.spec, workspace.space, workspace.spec.history
    assert written is not None
    names = {**written.columns, **({"id": written.id} if written.id else {})}
    refuse_unknown_names(names, ["id", *spec.outcome_names, *space.columns], "[history] columns")
    table = read_table(workspace.path(written.table), [*names.values(), "id", *spec.needed])
    ours = {name: table.cells[table.require(theirs)] for name, theirs in names.items()}
    outcomes = read_outcomes(table, spec.outcome_names, names)
    require_outcomes(table, spec, outcomes, every=False)
    renamed = Table(table.name, {**table.cells, **ours}, table.rows, table.decimal_comma)
    gaps = np.full(len(table), np.nan)
    blank = Series(gaps, gaps, np.zeros(len(table), np.int8), np.zeros(len(table), bool))
    measured = {name: outcomes.get(name, blank) for name in spec.outcome_names}
    return space.identify(renamed, strangers=True), Measurements.derive(spec, measured)


def read_earlier(workspace: "Workspace") -> History:
    spec, written = workspace.spec, workspace.spec.history
    assert written is not None
    entries, measurements = earlier_table(workspace)
    x, row = workspace.described.locate(entries)
    if entries and np.isnan(x).all():
        raise InputError(
            f"{written.table}: none of its rows is a known candidate, or has the descriptors' "
            "columns. Name its id column under [history], with id."
        )
    values, sd, bound, flagged = measurements.stack(spec.aim.names)
    simulator = len(spec.simulators) - 1 if written.same_conditions else RELATED
    history = replace(History.of(x, row, values, simulator), sd=sd, bound=bound, flagged=flagged)
    return history[np.flatnonzero(np.isfinite(values).any(axis=1) & np.isfinite(x).any(axis=1))]
