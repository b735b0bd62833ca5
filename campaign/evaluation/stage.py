"""The candidates and the known answers that a backtest replays."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from campaign.core.arrays import Ints
from campaign.core.candidates import Candidates
from campaign.core.errors import InputError
from campaign.core.goal import Goal
from campaign.core.history import OUTSIDE, History
from campaign.core.proposal import Fidelity
from campaign.evaluation.folds import labels
from campaign.evaluation.known import Known, answered_candidates, answers, results_so_far
from campaign.planning.replay import Answers
from campaign.spec.simulator import SimulatorSettings
from campaign.workspace.workspace import Workspace

FEWEST_CANDIDATES = 20


@dataclass(frozen=True, eq=False)
class Stage:
    candidates: Candidates  # N, each with an answer from the last simulator
    answers: list[Answers]  # by simulator, the truth last; every cost is known, or is None
    related: History | None
    source: str
    notes: list[str]


def set_stage(workspace: Workspace) -> Stage:
    spec, notes = workspace.spec, []
    if entries := answered_candidates(workspace):
        source = "the table's known answers"
        simulators = [each for each in spec.simulators if each.name in workspace.answers]
        records = [answers(workspace, each.name, entries) for each in simulators]
    else:
        source = "the results so far"
        simulators, records = [spec.truth], [results_so_far(workspace)]
        notes.append("Only candidates already tried can be replayed, and they are no fair sample.")
    if absent := [each.name for each in spec.simulators if each not in simulators]:
        notes.append(f"Replayed without {', '.join(absent)}: it has no table of answers.")

    x, rows = workspace.described.locate(records[-1].entries)
    usable = np.isfinite(x).any(axis=1) & ~np.array(
        workspace.described.excluded(records[-1].entries), bool
    )
    records = [known[usable] for known in records]
    candidate = labels(entry.id for entry in records[-1].entries)
    first = np.flatnonzero(usable)[np.unique(candidate, return_index=True)[1]]
    if len(first) < FEWEST_CANDIDATES:
        raise InputError(
            f"a backtest needs answers for at least {FEWEST_CANDIDATES} candidates, and there are "
            f'{len(first)}. Run or tell more trials, or give [simulator] kind = "table".'
        )
    return Stage(
        Candidates(x[first], workspace.described.candidates.descriptors),
        [
            _answers(known, candidate, spec.aim, simulator)
            for known, simulator in zip(records, simulators, strict=True)
        ],
        _related(workspace, rows[first]),
        source,
        notes,
    )


def _answers(known: Known, candidate: Ints, goal: Goal, simulator: SimulatorSettings) -> Answers:
    """Replicates are averaged. A flagged value sets no record, so it is replayed as missing."""
    series = [known.of(outcome.name) for outcome in goal.outcomes]
    values = np.column_stack([np.where(each.flagged, np.nan, each.values) for each in series])
    sd = np.column_stack([each.sd for each in series])
    values, sd, cost = (
        pd.DataFrame(part).groupby(candidate).mean().to_numpy() for part in (values, sd, known.cost)
    )
    usual = simulator.cost if np.isnan(cost).all() else float(np.nanmean(cost))
    costs = np.nan_to_num(cost[:, 0], nan=usual) if usual else None
    fidelity = Fidelity(simulator.name, simulator.cost, noisy=simulator.is_lab)
    return Answers(values, costs, sd, fidelity)


def _related(workspace: Workspace, rows: Ints) -> History | None:
    """[history] from other conditions, with its rows counted among those that are replayed."""
    written = workspace.spec.history
    if written is None or written.same_conditions:
        return None
    place = {row: index for index, row in enumerate(rows.tolist()) if row != OUTSIDE}
    earlier = workspace.earlier
    return replace(earlier, row=np.array([place.get(row, OUTSIDE) for row in earlier.row], int))
