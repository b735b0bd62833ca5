"""Plans in a parameter space: finds points worth picking among, and lets the planner pick."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logsumexp

from campaign.core.arrays import Floats
from campaign.core.candidates import Candidates
from campaign.core.goal import Goal
from campaign.core.history import OUTSIDE, RELATED, History
from campaign.core.proposal import Order, Plan, PlannerState, Proposal
from campaign.core.region import Region
from campaign.planning.planner import Planner
from campaign.planning.search_unlisted import Batch, Unlisted
from campaign.planning.strategy import Strategy

_SETTINGS = 4  # of the shared parameters, at each of which a whole batch is tried


def search(
    candidates: Candidates,
    history: History,
    goal: Goal,
    state: PlannerState,
    order: Order,
    strategy: Strategy,
) -> Plan:
    """As `plan`, for candidates with a region."""
    region = candidates.region
    assert region is not None
    if goal.find == "best" and strategy.acquisition == "auto":
        # Aiming at the leaders' lower edge, as suits a pool, would creep along a grid step by step.
        strategy = strategy.model_copy(update={"acquisition": "ei"})
    planner = Planner(candidates, history, goal, state, order, strategy)
    if order.count <= 0:
        return planner.finish([])
    if strategy.planner == "ax":
        from campaign.planning.ax_planner import ax_points

        x = ax_points(candidates, history, goal, order)
        # Picking them all adds the predictions, and keeps to the cost budget.
        picks = planner.pick(x, len(x), np.full(len(history), OUTSIDE))
        placed = (replace(p, row=OUTSIDE, point=region.point(x[p.row])) for p in picks)
        return planner.finish([replace(proposal, reason="chosen by Ax") for proposal in placed])
    points: Listed | Unlisted
    if region.listed:
        points = Listed(region, candidates.x, history)
    else:
        points = Unlisted(region, candidates, history, goal, order)
    if len(region.shared):
        return planner.finish(_shared_batch(points, planner, order.count))
    return planner.finish(points.pick(planner, order.count, None).proposals)


@dataclass
class Listed:
    """A region whose points are all in x (N, d). Its methods are those of Unlisted."""

    region: Region
    x: Floats
    history: History

    def pick(self, planner: Planner, count: int, like: Floats | None) -> Batch:
        tried = self.history.row
        if like is None:
            proposals = planner.pick(self.x, count, tried)
        else:
            rows = np.flatnonzero(self.region.shares(self.x, like))
            places = np.where(np.isin(tried, rows), np.searchsorted(rows, tried), OUTSIDE)
            picks = planner.pick(self.x[rows], count, places)
            proposals = [replace(pick, row=int(rows[pick.row])) for pick in picks]
        return Batch(proposals, self.x[[proposal.row for proposal in proposals]])

    def promising(self, planner: Planner) -> Floats:
        tried = self.history.row[self.history.simulator != RELATED]
        x = self.x[~np.isin(np.arange(len(self.x)), tried)]
        return x[np.argsort(-planner.score(x))] if len(x) else x


def _shared_batch(points: Listed | Unlisted, planner: Planner, count: int) -> list[Proposal]:
    """Tries a batch at a few settings of the shared parameters, and keeps the one worth most."""
    first = points.pick(planner.fork(), 1, None)
    if count == 1 or not first.proposals:
        return first.proposals
    if planner.exploring:
        return points.pick(planner, count, first.x[0]).proposals
    settings = np.vstack([first.x, points.promising(planner)])
    places = np.unique(settings[:, points.region.shared], axis=0, return_index=True)[1]
    settings = settings[np.sort(places)[:_SETTINGS]]
    batches = (points.pick(planner.fork(), count, like) for like in settings)
    return max(batches, key=lambda batch: _worth(planner.fork(), batch.x, points.history)).proposals


def _worth(planner: Planner, x: Floats, history: History) -> float:
    """The logarithm of the sum of what each of x (k, d) adds to those before it."""
    gains = [-np.inf]
    for point in x[:, None]:
        gains.append(planner.score(point)[0])
        planner.pick(point, 1, np.full(len(history), OUTSIDE))
    return float(logsumexp(gains))
