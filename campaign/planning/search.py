"""Plans in a parameter space: finds points worth picking among, and lets the planner pick."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import logsumexp

from campaign.core.arrays import Bools, Floats, Ints
from campaign.core.candidates import Candidates
from campaign.core.goal import Goal
from campaign.core.history import OUTSIDE, RELATED, History
from campaign.core.proposal import Order, Plan, PlannerState, Proposal
from campaign.core.region import Region
from campaign.planning.planner import Planner
from campaign.planning.search_climb import climb
from campaign.planning.strategy import Strategy

_SAMPLE = 1024
_OFFERED = 384  # of the sample, beside the summits, for pickers that weigh more than the score
_SPACING = 0.02  # of each range
_CROWDED = 1e6  # outweighs any score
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
    planner = Planner(candidates, history, goal, state, order, strategy)
    if order.count <= 0:
        return planner.finish([])
    if strategy.planner == "ax":
        from campaign.planning.ax_planner import ax_points

        # Picking them all adds the predictions, and keeps to the cost budget.
        x = ax_points(candidates, history, goal, order)
        picks = planner.pick(x, len(x), np.full(len(history), OUTSIDE))
        return planner.finish(
            [
                replace(pick, row=OUTSIDE, reason="chosen by Ax", point=region.point(x[pick.row]))
                for pick in picks
            ]
        )
    rng = np.random.default_rng([order.seed, order.number, 2])
    kind = _Listed if region.listed else _Unlisted
    points = kind(region, candidates, history, goal, order, rng)
    if not len(region.shared):
        return planner.finish(points.pick(planner, order.count, None)[0])
    return planner.finish(_shared_batch(points, planner, order.count))


@dataclass
class _Points:
    """`like` is None, or a point (d,) whose shared values all others must have."""

    region: Region
    candidates: Candidates
    history: History
    goal: Goal
    order: Order
    rng: np.random.Generator

    def pick(
        self, planner: Planner, count: int, like: Floats | None
    ) -> tuple[list[Proposal], Floats]:
        """The proposals, and their descriptors."""
        raise NotImplementedError

    def promising(self, planner: Planner) -> Floats:
        """Points that are open to a run, the best first."""
        raise NotImplementedError

    def _alike(self, x: Floats, like: Floats | None) -> Bools:
        shared = self.region.shared
        return np.ones(len(x), bool) if like is None else (x[:, shared] == like[shared]).all(axis=1)


class _Listed(_Points):
    def pick(
        self, planner: Planner, count: int, like: Floats | None
    ) -> tuple[list[Proposal], Floats]:
        x, tried = self.candidates.x, self.history.row
        if like is None:
            proposals = planner.pick(x, count, tried)
        else:
            rows = np.flatnonzero(self._alike(x, like))
            places = np.where(np.isin(tried, rows), np.searchsorted(rows, tried), OUTSIDE)
            proposals = [
                replace(p, row=int(rows[p.row])) for p in planner.pick(x[rows], count, places)
            ]
        return proposals, x[[proposal.row for proposal in proposals]]

    def promising(self, planner: Planner) -> Floats:
        x, history = self.candidates.x, self.history
        x = x[~np.isin(np.arange(len(x)), history.row[history.simulator != RELATED])]
        return x[:0] if planner.exploring else x[np.argsort(-planner.score(x))]


class _Unlisted(_Points):
    def pick(
        self, planner: Planner, count: int, like: Floats | None
    ) -> tuple[list[Proposal], Floats]:
        taken = self._taken()
        tried, rows = self._tried(like)
        sample = self._sample(planner, count, like)
        scored = not planner.exploring and self.goal.find != "model"
        proposals: list[Proposal] = []
        picked = sample[:0]
        while len(proposals) < count:
            x = sample = sample[self._fresh(sample, taken)]
            if scored:
                x = self._summits(planner, sample, np.vstack([tried, picked]), taken, like)
            # A tried point can run again only on a better simulator, or as a replicate.
            again = len(self.order.fidelities) > 1 or self.order.fidelities[-1].stochastic
            offered = np.vstack([tried, x]) if again else x
            wanted = 1 if scored else count - len(proposals)
            picks = planner.pick(offered, wanted, rows if again else np.full_like(rows, OUTSIDE))
            if not picks:
                break
            chosen = offered[[pick.row for pick in picks]]
            proposals += [
                replace(pick, row=OUTSIDE, point=self.region.point(point))
                for pick, point in zip(picks, chosen, strict=True)
            ]
            picked = np.vstack([picked, chosen])
            taken |= set(self._keys(chosen))
            kept = ~np.isin(np.arange(len(tried)), [pick.row for pick in picks] if again else [])
            tried, rows = (
                tried[kept],
                np.append(np.where(kept, kept.cumsum() - 1, OUTSIDE), OUTSIDE)[rows],
            )
        return proposals, picked

    def promising(self, planner: Planner) -> Floats:
        if planner.exploring:
            return self.candidates.x[:0]
        taken, sample = self._taken(), self._sample(planner, 1, None)
        return self._summits(planner, sample, self._tried(None)[0], taken, None)

    def _summits(
        self,
        planner: Planner,
        sample: Floats,
        known: Floats,
        taken: set[bytes],
        like: Floats | None,
    ) -> Floats:
        """New points, the best first."""

        def score(x: Floats) -> Floats:
            return np.where(
                self._fresh(x, taken), planner.score(x) - _CROWDED * crowded(x), -np.inf
            )

        def crowded(x: Floats) -> Bools:
            """Where many hits are sought, a hair's breadth does not make a new one."""
            if self.goal.find not in ("top", "all") or not len(known):
                return np.zeros(len(x), bool)
            return np.asarray(
                cdist(self._placed(x), self._placed(known), "chebyshev").min(axis=1) < _SPACING
            )

        def near(x: Floats, reach: Floats) -> Floats:
            return self.region.near(x, reach, self.rng, keep_shared=like is not None)

        x = climb(score, near, sample, known, self.rng)
        x = x[:_OFFERED]
        if not (close := crowded(x)).all():
            x = x[~close]
        return np.reshape([*dict(zip(self._keys(x), x, strict=True)).values()], (-1, x.shape[1]))

    def _placed(self, x: Floats) -> Floats:
        """Numbers as shares of their range; choices that differ lie 1 or more apart."""
        return x[:, : self.region.width] / self._spans

    @cached_property
    def _spans(self) -> Floats:
        own = slice(self.region.width)
        numbers = [each.kind == "number" for each in self.candidates.descriptors[own]]
        return np.where(numbers, np.ptp(self.candidates.x[:, own], axis=0).clip(1e-300), 1.0)

    def _sample(self, planner: Planner, count: int, like: Floats | None) -> Floats:
        if not planner.exploring:
            return self.region.sample(max(_SAMPLE, 2 * count), self.rng, like)
        # The same in every round, so that a first batch in instalments is one design.
        size = _SAMPLE * (1 + 2 * (len(self.history) + count) // _SAMPLE)
        return self.region.sample(size, np.random.default_rng(self.order.seed), like)

    def _tried(self, like: Floats | None) -> tuple[Floats, Ints]:
        """The distinct tried points that could be proposed, and each record's row among them."""
        x = self.history.x
        at = np.flatnonzero(self.region.allows(x) & self._alike(x, like))
        _, first, places = np.unique(
            x[at, : self.region.width], axis=0, return_index=True, return_inverse=True
        )
        rows = np.full(len(x), OUTSIDE)
        rows[at] = places
        return x[at[first]], rows

    def _taken(self) -> set[bytes]:
        return set(self._keys(self.history.x[self.history.simulator != RELATED]))

    def _fresh(self, x: Floats, taken: set[bytes]) -> Bools:
        return np.array([key not in taken for key in self._keys(x)], bool)

    def _keys(self, x: Floats) -> list[bytes]:
        return [row.tobytes() for row in x[:, : self.region.width] + 0.0]


def _shared_batch(points: _Points, planner: Planner, count: int) -> list[Proposal]:
    """Tries a batch at a few settings of the shared parameters, and keeps the one worth most."""
    _, first = points.pick(planner.fork(), 1, None)
    if not len(first):
        return []
    settings = np.vstack([first, points.promising(planner) if count > 1 else first[:0]])
    places = np.unique(settings[:, points.region.shared], axis=0, return_index=True)[1]
    batches = [
        points.pick(planner.fork(), count, like) for like in settings[np.sort(places)[:_SETTINGS]]
    ]
    if len(batches) == 1:
        return batches[0][0]
    return max(batches, key=lambda batch: _worth(planner.fork(), batch[1], points.history))[0]


def _worth(planner: Planner, batch: Floats, history: History) -> float:
    """The logarithm of what each point adds to those before it, summed."""
    gains = [-np.inf]
    for point in batch[:, None]:
        gains.append(planner.score(point)[0])
        planner.pick(point, 1, np.full(len(history), OUTSIDE))
    return float(logsumexp(gains))
