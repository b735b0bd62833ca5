"""Raw descriptors as models take them: without gaps, and numbers on a common scale."""

from dataclasses import replace

import numpy as np

from campaign.core.arrays import Floats
from campaign.core.candidates import Descriptor

_SAMPLE = 4096
_LEVELS = np.linspace(0, 1, 33)
_RANK = 0.3  # the weight of a number's rank, against its place in the range
_TILE = 8192
_REACH = 3.0  # how many ranges beyond the reference a number may land


class Encoding:
    """Learned from descriptors alone, so the whole pool may serve as the `reference` (N, d).

    A number becomes a blend of its rank and its place in the range: ranks tame skewed
    descriptors, and the range keeps extreme candidates apart. A gap takes the median and, where
    the reference has gaps, is marked in an added column. A missing category is a level of its own.
    """

    def __init__(self, descriptors: tuple[Descriptor, ...], reference: Floats) -> None:
        if len(reference) > _SAMPLE:
            rows = np.random.default_rng(0).choice(len(reference), _SAMPLE, replace=False)
            reference = reference[np.sort(rows)]
        self.reference = reference  # the same few thousand raw rows every time
        self._numbers = [j for j, one in enumerate(descriptors) if one.kind == "number"]
        self._fill = np.array([-1.0 * (one.kind == "category") for one in descriptors], np.float32)
        columns = [np.asarray(reference[:, j], float) for j in self._numbers]
        known = [column[np.isfinite(column)] for column in columns]
        self._knots = [_knots(values) for values in known]
        self._medians = [np.median(values) if len(values) else 0.0 for values in known]
        self._gappy = [
            j
            for j, values in zip(self._numbers, known, strict=True)
            if 0 < len(values) < len(reference)
        ]
        marks = (replace(descriptors[j], name=f"{descriptors[j].name} gap") for j in self._gappy)
        self.descriptors = (*descriptors, *marks)
        numbers = [j for j, one in enumerate(self.descriptors) if one.kind == "number"]
        weights = dict(zip(numbers, _weights(self(reference)[:, numbers]), strict=True))
        self.descriptors = tuple(
            replace(one, weight=weights.get(j, 1.0)) for j, one in enumerate(self.descriptors)
        )
        levels = (
            len(np.unique(reference[:, j])) - 1
            for j, one in enumerate(descriptors)
            if one.kind != "number"
        )
        self.freedom = sum(weights.values()) + sum(levels)  # how many ways candidates differ in

    def __call__(self, x: Floats) -> Floats:
        """(N, d) raw -> (N, len(self.descriptors)), in single precision."""
        encoded = np.empty((len(x), len(self.descriptors)), np.float32)
        for start in range(0, len(x), _TILE):
            raw, out = x[start : start + _TILE], encoded[start : start + _TILE]
            known = np.isfinite(raw)
            with np.errstate(over="ignore"):  # numbers too large for float32 are replaced below
                out[:, : x.shape[1]] = np.where(known, raw, self._fill)
            for j, knots, median in zip(self._numbers, self._knots, self._medians, strict=True):
                out[:, j] = np.interp(np.where(known[:, j], raw[:, j], median), *knots)
            out[:, x.shape[1] :] = 0.5 * ~known[:, self._gappy]
        return encoded


def _weights(x: Floats) -> list[float]:
    """One over how many columns of x (N, d) each is correlated with, itself included.

    A reagent described by 300 numbers then counts for about as much as the temperature does.
    """
    centred = x - x.sum(axis=0) / max(len(x), 1)
    unit = centred / np.linalg.norm(centred, axis=0).clip(1e-3)
    alike = (np.abs(unit.T @ unit) ** 4).sum(axis=0).clip(1)
    return [round(1 / float(count), 5) for count in alike]


def _knots(values: Floats) -> tuple[Floats, Floats]:
    """A rising broken line from a descriptor's values to about [0, 1]."""
    quantiles = np.quantile(values if len(values) else [0.0], _LEVELS, method="nearest")
    raw, tie = np.unique(quantiles, return_inverse=True)
    if len(raw) == 1:
        span, place = abs(raw[0]) or 1.0, np.array([0.5])
    else:
        span = raw[-1] - raw[0]
        rank = np.bincount(tie, _LEVELS) / np.bincount(tie)
        place = (
            _RANK * (rank - rank[0]) / (rank[-1] - rank[0]) + (1 - _RANK) * (raw - raw[0]) / span
        )
    return (
        np.r_[raw[0] - _REACH * span, raw, raw[-1] + _REACH * span],
        np.r_[place[0] - _REACH / 2, place, place[-1] + _REACH / 2],
    )
