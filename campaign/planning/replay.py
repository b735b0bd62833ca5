"""Replays a strategy against known answers, through the planner that live campaigns use."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from campaign.core.arrays import Floats
from campaign.core.candidates import Candidates
from campaign.core.goal import Goal
from campaign.core.history import RELATED, Fate, History
from campaign.core.proposal import Fidelity, Order, Outlook, PlannerState
from campaign.planning.plan import plan
from campaign.planning.strategy import Strategy


@dataclass(frozen=True, eq=False)
class Answers:
    """What one simulator gives for each of N candidates."""

    values: Floats  # (N, m) by Goal.outcomes; a row of NaN is a failed trial
    cost: Floats | None = None  # (N,)
    sd: Floats | None = None  # (N, m)
    fidelity: Fidelity = Fidelity("simulator")  # noqa: RUF009 (it is frozen)


@dataclass(frozen=True, eq=False)
class Replay:
    trials: History  # in the order proposed
    outlooks: tuple[tuple[int, Outlook], ...]  # each after that many trials


def replay(
    candidates: Candidates,
    answers: Sequence[Answers],
    goal: Goal,
    strategy: Strategy,
    *,
    batch: int,
    evaluations: int | None = None,
    cost: float | None = None,
    seed: int = 0,
    starts: Sequence[tuple[int, int]] = (),
    related: History | None = None,
    outlook: bool = False,
    until: Sequence[int] = (),
) -> Replay:
    """Runs until the `evaluations` of the last simulator, the `cost` or the pool is used up.

    `answers` has one entry a simulator, the truth last. `starts` are the first trials, each as
    (row, simulator), and count against the budget. `related` only teaches, like [history].
    The last simulator's result for any row in `until` ends the replay early.
    """
    truth = len(answers) - 1
    trials = _run(candidates, answers, starts)
    taught = trials[:0] if related is None else related
    taught = replace(taught, simulator=np.full(len(taught), RELATED))
    fidelities = tuple(known.fidelity for known in answers)
    state: PlannerState = {}
    outlooks = []
    number = 0
    while True:
        true_rows = trials.row[trials.simulator == truth]
        left = None if evaluations is None else evaluations - len(true_rows)
        if (left is not None and left <= 0) or np.isin(true_rows, until).any():
            break
        cost_left = None if cost is None else cost - float(np.nansum(trials.cost))
        order = Order(batch, seed, number, fidelities, left, cost_left, outlook)
        planned = plan(candidates, taught + trials, goal, state, order, strategy)
        if planned.outlook is not None:
            outlooks.append((len(trials), planned.outlook))
        if not planned.proposals:
            break
        trials += _run(candidates, answers, [(one.row, one.simulator) for one in planned.proposals])
        state, number = planned.state, number + 1
    return Replay(trials, tuple(outlooks))


def _run(
    candidates: Candidates, answers: Sequence[Answers], trials: Sequence[tuple[int, int]]
) -> History:
    rows, simulators = np.array(trials, int).reshape(-1, 2).T
    records = History.of(
        candidates.x[rows], rows, np.empty((len(rows), answers[-1].values.shape[1]))
    )
    records.simulator[:] = simulators
    for simulator, known in enumerate(answers):
        at = simulators == simulator
        records.values[at] = known.values[rows[at]]
        if known.sd is not None:
            records.sd[at] = known.sd[rows[at]]
        if known.cost is not None:
            records.cost[at] = known.cost[rows[at]]
        elif known.fidelity.cost is not None:
            records.cost[at] = known.fidelity.cost
    records.fate[np.isnan(records.values).all(axis=1)] = Fate.FAILED
    return records
