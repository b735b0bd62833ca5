"""Lets Ax choose the points. It is given the whole history anew, so it needs no stored state."""

import numpy as np

from campaign.core.arrays import Floats
from campaign.core.candidates import Candidates
from campaign.core.errors import CampaignError
from campaign.core.goal import Goal
from campaign.core.history import RELATED, Fate, History
from campaign.core.proposal import Order
from campaign.descriptors.parametric import ParameterRegion
from campaign.planning.ax_space import AxExperiment, using_ax
from campaign.spaces.parameters.space import entry_of

_STATUSES = {
    Fate.PENDING: "pending",
    Fate.DONE: "done",
    Fate.FAILED: "abandoned",
    Fate.VOID: "abandoned",
}
_NEIGHBOURS = 256


def ax_points(candidates: Candidates, history: History, goal: Goal, order: Order) -> Floats:
    """Descriptors (up to order.count, d) of new points, rounded as the space asks."""
    region = candidates.region
    assert isinstance(region, ParameterRegion)
    rng = np.random.default_rng([order.seed, order.number])
    count = min(
        order.count, order.count if order.evaluations_left is None else order.evaluations_left
    )
    own = history[history.simulator != RELATED]
    taken = np.vstack([own.x, candidates.x[own.row[own.row >= 0]]])  # as made, and as asked
    if region.listed:
        count = min(count, len(_without(candidates.x, taken)))
    if count <= 0:
        return candidates.x[:0]
    with using_ax():
        wanted = _ask(region, history, goal, count, int(rng.integers(2**31)))
    rounded = region.describe(region.domain.settle(wanted, np.zeros(region.width, bool)))
    span = np.ptp(candidates.x, axis=0).clip(1e-300)
    chosen = rounded[:0]
    for point in rounded:  # one that is a repeat, or ruled out once rounded, yields to the nearest
        around = point[None].repeat(_NEIGHBOURS, axis=0)
        near = region.near(around, np.logspace(-3, -0.5, _NEIGHBOURS), rng, keep_shared=False)
        options = _without(np.vstack([point, near, candidates.x]), np.vstack([taken, chosen]))
        options = options[region.allows(options)]
        nearest = np.argsort((((options - point) / span) ** 2).sum(axis=1), kind="stable")[:1]
        chosen = np.vstack([chosen, options[nearest]])
    return chosen


def _ask(region: ParameterRegion, history: History, goal: Goal, count: int, seed: int) -> Floats:
    """Codes (count, p), as Ax gives them."""
    from ax.exceptions.core import AxError

    space = region.space
    experiment = AxExperiment(space, goal, seed)
    points = region.codes(history.x)
    # Ax ignores a result that lies between a parameter's levels.
    placed = np.where(experiment.listed, region.domain.snap(np.nan_to_num(points)), points)
    for i in np.flatnonzero(np.isfinite(points).all(axis=1) & region.admits(history.x)):
        usable = np.isfinite(history.values[i]) & ~history.flagged[i]
        outcomes = {
            goal.names[k]: (history.values[i, k], history.sd[i, k]) for k in usable.nonzero()[0]
        }
        status = _STATUSES[Fate(history.fate[i])]
        done = status == "done" and bool(outcomes)
        status = "abandoned" if status == "done" and not done else status
        experiment.add(space.fields(placed[i]), outcomes if done else {}, status)
    experiment.client.configure_generation_strategy(
        initialization_random_seed=seed,
        initialize_with_center=not len(history),
        allow_exceeding_initialization_budget=True,
    )
    try:
        trials = experiment.client.get_next_trials(count)
    except AxError as error:
        reason = str(error).strip().split("\n")[0][:200]
        raise CampaignError(
            f'Ax could not propose: {reason}\nRemove planner = "ax" from [model].'
        ) from None
    named = [
        {name: one[experiment.name(name)] for name in space.columns} for one in trials.values()
    ]
    return space.points([entry_of(fields) for fields in named])


def _without(x: Floats, taken: Floats) -> Floats:
    keys = {row.tobytes() for row in taken}
    return x[[row.tobytes() not in keys for row in x]]
