"""The merits that would be an improvement, as boxes whose expected volume scores a candidate."""

from typing import NamedTuple

import numpy as np

from campaign.core.arrays import Floats, Ints
from campaign.planning.standing import undominated

_EXACT_OBJECTIVES = 3
_EXACT_FRONT = 150
_RAYS = 64


class Boxes(NamedTuple):
    """B boxes in k objectives. Their sides share few levels, so each is worked out once."""

    levels: list[Floats]  # for each objective, rising; the index past the last is infinity
    low: Ints  # (B, k) into levels
    high: Ints  # (B, k)

    @classmethod
    def of(cls, low: Floats, high: Floats) -> "Boxes":
        sides = np.vstack([low, high]).T
        levels = [np.unique(side[np.isfinite(side)]) for side in sides]
        at = np.array([np.searchsorted(*pair) for pair in zip(levels, sides, strict=True)]).T
        return cls(levels, at[: len(low)], at[len(low) :])


def beyond(level: float) -> Boxes:
    return Boxes([np.array([level])], np.array([[0]]), np.array([[1]]))


def is_exact(merits: Floats) -> bool:
    """Whether the front of merits (n, k) is small enough for `undominated_boxes`."""
    return merits.shape[1] <= _EXACT_OBJECTIVES and int(undominated(merits).sum()) <= _EXACT_FRONT


def undominated_boxes(merits: Floats, reference: Floats) -> Boxes:
    """A partition of what lies above `reference` (k,) and is beaten by no row of merits (n, k)."""
    k = len(reference)
    low, high = reference[None].copy(), np.full((1, k), np.inf)
    front = merits[undominated(merits)]
    for point in front[np.argsort(-front[:, 0])]:
        hit = (low < point).all(axis=1)
        lows, highs = [low[~hit]], [high[~hit]]
        low, high = low[hit], high[hit]
        for j in range(k):  # peel off the part of each box that exceeds the point in j
            exceeds = high[:, j] > point[j]
            lows.append(np.where(np.arange(k) == j, point, low[exceeds]))
            highs.append(high[exceeds])
            high[:, j] = np.minimum(high[:, j], point[j])
        low, high = np.vstack(lows), np.vstack(highs)
    return Boxes.of(low, high)


def ray_boxes(merits: Floats, reference: Floats, seed: list[int]) -> Boxes:
    """What lies past the front along random rays from `reference`: Chebyshev scalarizations."""
    rays = np.abs(np.random.default_rng(seed).standard_normal((_RAYS, len(reference))))
    reach = ((merits[undominated(merits)] - reference)[:, None] / rays).min(axis=2).max(axis=0)
    low = reference + reach.clip(0)[:, None] * rays
    return Boxes.of(low, np.full_like(low, np.inf))
