"""Picks in a region that is not listed: samples it, and refines the best points by their score."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from campaign.core.arrays import Bools, Floats, Ints
from campaign.core.candidates import Candidates
from campaign.core.goal import Goal
from campaign.core.history import OUTSIDE, RELATED, Fate, History
from campaign.core.proposal import Order, Proposal
from campaign.core.region import Region
from campaign.planning.planner import Planner
from campaign.planning.search_climb import climb

_SAMPLE = 1024
_OFFERED = 384  # more than the summit, for pickers that weigh more than the score
_SPACING = 0.02  # of each range; a point that is closer on every one adds little to another
_CROWDED = 1e6  # outweighs any score


class Batch(NamedTuple):
    proposals: list[Proposal]
    x: Floats  # (k, d) their descriptors


class Unlisted:
    """Throughout, `like` is None, or a point (d,) whose shared values all others must have."""

    def __init__(
        self, region: Region, candidates: Candidates, history: History, goal: Goal, order: Order
    ) -> None:
        self.region, self.history = region, history
        self._find, self._seed = goal.find, order.seed
        self._rng = np.random.default_rng([order.seed, order.number, 2])
        self._taken = set(self._keys(history.x[history.simulator != RELATED]))
        self._allowed = region.allows(history.x)
        # A tried point can run again only on a better simulator, or as a replicate.
        self._reruns = len(order.fidelities) > 1 or order.fidelities[-1].stochastic
        # One best point may be closed in on, but many hits must be different ones.
        shunned = (history.fate == Fate.PENDING) | (goal.find in ("top", "all"))
        self._shunned = history.x[shunned & self._allowed]
        own = slice(region.width)
        numbers = [each.kind == "number" for each in candidates.descriptors[own]]
        self._spans = np.where(numbers, np.ptp(candidates.x[:, own], axis=0).clip(1e-300), 1.0)

    def pick(self, planner: Planner, count: int, like: Floats | None) -> Batch:
        sample = self._sample(planner, count, like)
        tried = self._allowed.copy()
        if like is not None:
            tried &= self.region.shares(self.history.x, like)
        refining = not planner.exploring and self._find != "model"
        proposals: list[Proposal] = []
        picked = sample[:0]
        while len(proposals) < count:
            if refining:
                x = self._summits(planner, sample, self.history.x[tried], picked, like)
            else:
                x = sample[self._fresh(sample, picked)]
            again, rows = self._again(tried & self._reruns, picked)
            x = np.vstack([again, x])
            picks = planner.pick(x, 1 if refining else count - len(proposals), rows)
            if not picks:
                break
            proposals += [replace(p, row=OUTSIDE, point=self.region.point(x[p.row])) for p in picks]
            picked = np.vstack([picked, x[[pick.row for pick in picks]]])
        return Batch(proposals, picked)

    def promising(self, planner: Planner) -> Floats:
        """Untried points, the best first."""
        sample = self._sample(planner, 1, None)
        return self._summits(planner, sample, self.history.x[self._allowed], sample[:0], None)

    def _sample(self, planner: Planner, count: int, like: Floats | None) -> Floats:
        if not planner.exploring:
            return self.region.sample(max(_SAMPLE, 2 * count), self._rng, like)
        # The same in every round, so that a first batch in instalments is one design.
        size = _SAMPLE * (1 + 2 * (len(self.history) + count) // _SAMPLE)
        return self.region.sample(size, np.random.default_rng(self._seed), like)

    def _summits(
        self, planner: Planner, sample: Floats, tried: Floats, picked: Floats, like: Floats | None
    ) -> Floats:
        """Distinct new points, the best first."""
        known, shunned = np.vstack([tried, picked]), np.vstack([self._shunned, picked])

        def score(x: Floats) -> Floats:
            worth = planner.score(x) - _CROWDED * self._crowded(x, shunned)
            return np.where(self._fresh(x, picked), worth, -np.inf)

        def near(x: Floats, reach: Floats) -> Floats:
            return self.region.near(x, reach, self._rng, keep_shared=like is not None)

        x = climb(score, near, sample, known, self._rng)[:_OFFERED]
        if not (crowded := self._crowded(x, shunned)).all():
            x = x[~crowded]
        return np.reshape([*dict(zip(self._keys(x), x, strict=True)).values()], (-1, x.shape[1]))

    def _again(self, records: Bools, picked: Floats) -> tuple[Floats, Ints]:
        """The distinct points of these records, less those picked; and each record's row there."""
        gone, rows = set(self._keys(picked)), np.full(len(records), OUTSIDE)
        places: dict[bytes, int] = {}
        at = np.flatnonzero(records)
        for record, key in zip(at, self._keys(self.history.x[at]), strict=True):
            if key not in gone:
                rows[record] = places.setdefault(key, len(places))
        x = np.empty((len(places), self.history.x.shape[1]))
        x[rows[rows >= 0]] = self.history.x[rows >= 0]
        return x, rows

    def _crowded(self, x: Floats, others: Floats) -> Bools:
        if not len(others):
            return np.zeros(len(x), bool)
        new, old = (each[:, : self.region.width] / self._spans for each in (x, others))
        return np.asarray(cdist(new, old, "chebyshev").min(axis=1) < _SPACING)

    def _fresh(self, x: Floats, picked: Floats) -> Bools:
        gone = set(self._keys(picked))
        return np.array([not (key in self._taken or key in gone) for key in self._keys(x)], bool)

    def _keys(self, x: Floats) -> list[bytes]:
        return [row.tobytes() for row in x[:, : self.region.width] + 0.0]  # -0.0 becomes 0.0
