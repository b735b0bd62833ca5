"""How results stand against the goal. Needs only numpy.

Throughout, `values` is (n, m) by Goal.outcomes, in the user's units, and NaN is missing.
"""

import numpy as np

from campaign.core.arrays import Bools, Floats, Ints
from campaign.core.goal import Goal


def merits(goal: Goal, values: Floats) -> Floats:
    """(n, k) by Goal.objectives; larger is better."""
    merit = np.empty((len(values), len(goal.objectives)))
    for k, objective in enumerate(goal.objectives):
        column = values[:, goal.column(objective.outcome)]
        if objective.direction == "match":
            merit[:, k] = -np.abs(column - objective.target)
        else:
            merit[:, k] = column if objective.direction == "maximize" else -column
    return merit


def meets(goal: Goal, values: Floats, bound: Ints | None = None) -> Bools:
    """(n,) whether each record is known to meet all of `require`; `bound` as in History."""
    met = np.ones(len(values), bool)
    for condition in goal.require:
        column = goal.column(condition.name)
        value = values[:, column]
        met &= ~np.isnan(value)
        if bound is None:
            met &= condition.holds(value)
            continue
        # "<0.01" meets a limit only if everything below 0.01 does.
        far = np.where(bound[:, column] == 0, value, np.copysign(np.inf, bound[:, column]))
        met &= condition.holds(np.nextafter(value, far)) & condition.holds(far)
    return met


def undominated(merit: Floats) -> Bools:
    """(n,) which rows of merit (n, k) no other row beats. A row with a gap is not among them."""
    kept = np.zeros(len(merit), bool)
    rest = np.flatnonzero(~np.isnan(merit).any(axis=1))
    if merit.shape[1]:
        rest = rest[np.lexsort(-merit[rest].T)]  # a row can then only be beaten by an earlier one
    while len(rest):
        first, others = merit[rest[0]], merit[rest]
        kept[rest[(others == first).all(axis=1)]] = True
        rest = rest[(others > first).any(axis=1)]
    return kept


def front(goal: Goal, values: Floats, bound: Ints | None = None) -> Bools:
    """(n,) the Pareto front among the records that meet `require`."""
    met = meets(goal, values, bound)
    return met & undominated(np.where(met[:, None], merits(goal, values), np.nan))
