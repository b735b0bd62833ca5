"""The scale on which an outcome is modelled, and the way back to the user's units."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from campaign.core.arrays import Bools, Floats
from campaign.models.wild import tame_range


@dataclass(frozen=True, eq=False)
class Scale:
    """A rising broken line, straight beyond its ends, after a logarithm where `floor` is set."""

    raw: Floats  # (k,) rising knots, k ≥ 2
    working: Floats  # (k,)
    floor: float | None  # zeros and negative values of a log outcome count as this
    tame: tuple[float, float]  # results outside this range of `raw` are wild

    @classmethod
    def of(
        cls, values: Floats, log: bool = False, focus: int = 0, sure: Bools | None = None
    ) -> "Scale":
        """Gives `values` (n,) zero mean and unit spread, aside from wild ones that are not `sure`.

        With a `focus` of +1 or -1 the low or the high half is squashed to its ranks, so that a
        model spends nothing on how bad the bad results are.
        """
        positive = values[values > 0]
        floor = None
        if log and len(positive):
            floor = float(positive.min()) * (1e-12 if len(positive) == len(values) else 0.5)
            values = np.log(np.maximum(values, floor))
        low, high = tame_range(values, floor is not None)
        if sure is not None and sure.any():
            low, high = min(low, values[sure].min()), max(high, values[sure].max())
        values = values[(values >= low) & (values <= high)]
        raw = np.unique(values)
        if len(raw) < 2:
            centre = raw[0] if len(raw) else 0.0
            raw = np.array([centre, centre + max(abs(centre), 1.0)])
            return cls(raw, np.array([0.0, 1.0]), floor, (low, high))
        warped = focus * _squash(focus * values) if focus else values
        warped = (warped - warped.mean()) / np.ptp(warped)  # first, so squares cannot underflow
        working = np.empty(len(raw))
        working[np.searchsorted(raw, values)] = warped / warped.std()
        return cls(raw, working, floor, (low, high))

    def forward(self, values: Floats | float) -> Floats:
        return _line(self._logged(values), self.raw, self.working)

    def back(self, working: Floats) -> Floats:
        raw = _line(working, self.working, self.raw)
        return raw if self.floor is None else np.exp(np.minimum(raw, 700))

    def wild(self, values: Floats) -> Bools:
        logged = self._logged(values)
        return (logged < self.tame[0]) | (logged > self.tame[1])

    def tamed(self, values: Floats) -> Floats:
        """Like `forward`, but a wild value lands just beyond the others."""
        working = self.forward(values)
        edge = np.clip(working, self.working[0], self.working[-1])
        beyond = np.sign(working - edge) * np.minimum(np.log1p(np.abs(working - edge)) / 2, 2.5)
        return np.where(self.wild(values), edge + beyond, working)

    def spread(self, values: Floats, sd: Floats) -> Floats:
        """Errors (n,) of `values` on the working scale."""
        if self.floor is not None:
            sd = np.log1p(sd / np.maximum(values, self.floor))
        logged = self._logged(values)
        above, below = (_line(logged + step, self.raw, self.working) for step in (sd, -sd))
        return (above - below) / 2

    def _logged(self, values: Floats | float) -> Floats:
        values = np.asarray(values, float)
        return values if self.floor is None else np.log(np.maximum(values, self.floor))


def _line(at: Floats, knots: Floats, heights: Floats) -> Floats:
    """Interpolates; beyond an end, follows the average slope of that end's half."""
    middle = len(knots) // 2
    low = (heights[middle] - heights[0]) / (knots[middle] - knots[0])
    high = (heights[-1] - heights[-1 - middle]) / (knots[-1] - knots[-1 - middle])
    beyond = low * np.minimum(at - knots[0], 0) + high * np.maximum(at - knots[-1], 0)
    return np.asarray(np.interp(at, knots, heights) + beyond)


def _squash(gains: Floats) -> Floats:
    """Gains below the median, spaced evenly by rank over a range like the upper half's."""
    median = np.quantile(gains, 0.5, method="higher")
    bad, good = gains < median, gains > median
    if not good.any():
        return gains
    depth = 1.5 * (gains[good] - median).mean()
    squashed = gains.copy()
    squashed[bad] = median - depth * (1 - rankdata(gains[bad]) / (bad.sum() + 1))
    return squashed
