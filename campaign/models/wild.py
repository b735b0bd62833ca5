"""Tells results that lie wildly far from the rest. Needs only numpy."""

import numpy as np

from campaign.core.arrays import Bools, Floats

_WILD_GAP = 10.0  # a result is wild when this many ranges of the others lie between it and them
_WILD_LOG_GAP = 1.5, np.log(100)  # among logarithms, this many ranges and this factor will do
_FEWEST_TO_JUDGE = 5


def wild(values: Floats, log: bool) -> Bools:
    """Of `values` (n,) in the user's units. A zero of a log outcome is only very low."""
    judged = values > 0 if log else np.ones(len(values), bool)
    scaled = np.log(np.where(judged, values, 1)) if log else values
    low, high = tame_range(scaled[judged], log)
    return judged & ((scaled < low) | (scaled > high))


def tame_range(values: Floats, log: bool) -> tuple[float, float]:
    """Grows from the middle of the distinct values until it meets a wide gap."""
    distinct = np.unique(values)
    if len(distinct) < _FEWEST_TO_JUDGE:
        return -np.inf, np.inf
    outer = max(1, len(distinct) // 5)
    first, last = outer, len(distinct) - 1 - outer
    while True:
        span = distinct[last] - distinct[first]
        reach = _WILD_GAP * span
        if log and last - first >= _FEWEST_TO_JUDGE:
            reach = min(reach, max(_WILD_LOG_GAP[0] * span, _WILD_LOG_GAP[1]))
        low, high = distinct[first] - reach, distinct[last] + reach
        inside = np.flatnonzero((distinct >= low) & (distinct <= high))
        if (inside[0], inside[-1]) == (first, last):
            return float(low), float(high)
        first, last = inside[0], inside[-1]
