"""How good predictions are, with bootstrap intervals.

Each metric takes `counts` (B, n), how often each result occurs in each of B resamples, and gives
(B,) values: one sort then serves all resamples.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from campaign.core.arrays import Bools, Floats, Ints

RESAMPLES = 500


@dataclass(frozen=True, eq=False)
class HeldOut:
    """n results, each beside the prediction of a model that never saw it; in the user's units."""

    measured: Floats
    predicted: Floats
    low: Floats  # the 95% interval
    high: Floats


def resamples(groups: Ints, seed: int) -> Floats:
    """(1 + RESAMPLES, n) counts. The first row is the results as they are; groups stay whole."""
    size = int(groups.max()) + 1
    drawn = np.random.default_rng(seed).multinomial(size, np.full(size, 1 / size), RESAMPLES)
    return np.vstack([np.ones(size), drawn])[:, groups]


def interval(values: Floats) -> tuple[float, float, float]:
    """A metric's value, and the ends of its 95% percentile interval."""
    defined = values[1:][np.isfinite(values[1:])]
    low, high = np.percentile(defined, [2.5, 97.5]) if len(defined) else (np.nan, np.nan)
    return float(values[0]), float(low), float(high)


def score(
    held: HeldOut,
    counts: Floats,
    scaled: Callable[[Floats], Floats],
    merit: Callable[[Floats], Floats],
    top: int,
) -> dict[str, Floats]:
    """Errors are of the `scaled` values; the `top` best are those of the highest `merit`."""
    measured, predicted = scaled(held.measured), scaled(held.predicted)
    miss = np.abs(measured - predicted)
    size = np.abs(held.measured) + np.abs(held.predicted)
    relative = 200 * np.abs(held.measured - held.predicted) / np.where(size > 0, size, 1)
    squared, centred = _mean(miss**2, counts), measured - measured.mean()
    variance = _mean(centred**2, counts) - _mean(centred, counts) ** 2
    with np.errstate(all="ignore"):  # a resample may hold one value only
        return {
            "rmse": np.sqrt(squared),
            "mae": _mean(miss, counts),
            "median_error": _median(miss, counts),
            "marpd": _mean(relative, counts),
            "r2": 1 - squared / np.where(variance > 1e-12 * centred.var(), variance, np.nan),
            "spearman": _spearman(measured, predicted, counts),
            "recall": _recall(merit(held.measured), merit(held.predicted), counts, top),
            "coverage": _mean((held.low <= held.measured) & (held.measured <= held.high), counts),
        }


def _mean(values: Floats | Bools, counts: Floats) -> Floats:
    return np.asarray(counts @ values / counts.sum(axis=1))


def _median(values: Floats, counts: Floats) -> Floats:
    order = np.argsort(values)
    below = counts[:, order].cumsum(axis=1)
    half = below[:, -1:] / 2
    lower, upper = (below < half).sum(axis=1), (below <= half).sum(axis=1)
    return np.asarray((values[order[lower]] + values[order[upper]]) / 2)


def _places(values: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """(B, n) each: how many in the resample are larger than each value, and how many equal it."""
    order = np.argsort(-values)
    _, first, tie = np.unique(-values[order], return_index=True, return_inverse=True)
    equal = np.add.reduceat(counts[:, order], first, axis=1)
    own = tie[np.argsort(order)]
    return (equal.cumsum(axis=1) - equal)[:, own], equal[:, own]


def _spearman(a: Floats, b: Floats, counts: Floats) -> Floats:
    middle = counts.sum(axis=1, keepdims=True) / 2
    first, second = (
        larger + equal / 2 - middle for larger, equal in (_places(a, counts), _places(b, counts))
    )
    spreads = (counts * first**2).sum(axis=1) * (counts * second**2).sum(axis=1)
    return np.asarray((counts * first * second).sum(axis=1) / np.sqrt(spreads))


def _recall(merit: Floats, predicted: Floats, counts: Floats, top: int) -> Floats:
    """The share of the predicted top that is in the true top. Equal predictions share places."""
    places = top * counts.sum(axis=1, keepdims=True) / len(merit)
    sought = _places(merit, counts)[0] < places
    ahead, equal = _places(predicted, counts)
    chosen = ((places - ahead) / equal.clip(1)).clip(0, 1)
    return np.asarray((counts * chosen * sought).sum(axis=1) / places[:, 0])
