"""Drops descriptors that hardly vary over the pool, or that repeat another."""

import numpy as np
from pydantic import Field

from campaign.core.arrays import Floats, Ints
from campaign.models.contract import Data, Mapped, ModelState, Transform
from campaign.models.features.pool import once, reference


def keeping(data: Data, columns: Ints) -> Mapped:
    """Only these descriptors, in their own order; all of them if that would leave none."""
    kept = np.unique(columns) if len(columns) else np.arange(len(data.descriptors))
    return Mapped(tuple(data.descriptors[j] for j in kept), lambda x: x[:, kept])


class Variance(Transform):
    threshold: float = Field(0.005, ge=0, lt=0.25)  # of a descriptor scaled from 0 to 1

    def fit(self, data: Data, state: ModelState) -> Mapped:
        x = reference(data)
        variances = np.where(np.ptp(x, axis=0) > 0, x.var(axis=0), 0)
        for j, descriptor in enumerate(data.descriptors):
            if descriptor.kind == "category":  # as a bit's variance is, whatever the codes are
                shares = np.unique(x[:, j], return_counts=True)[1] / len(x)
                variances[j] = (1 - shares @ shares) / 2
        return keeping(data, np.flatnonzero(variances > self.threshold))


class Correlation(Transform):
    threshold: float = Field(0.95, gt=0, lt=1)  # of |r| with a descriptor that is listed earlier

    def fit(self, data: Data, state: ModelState) -> Mapped:
        return once(self, data, lambda _: keeping(data, self._distinct(data)))

    def _distinct(self, data: Data) -> Ints:
        x = reference(data)
        kept = np.ptp(x, axis=0) > 0
        numeric = kept & np.array([one.kind != "category" for one in data.descriptors])
        unit = standardised(x) * numeric / np.sqrt(np.float32(len(x)))
        alike = np.triu(np.abs(unit.T @ unit) > self.threshold, 1)
        for j in np.flatnonzero(alike.any(axis=1)):
            if kept[j]:
                kept &= ~alike[j]
        return np.flatnonzero(kept)


def standardised(x: Floats) -> Floats:
    """Columns of zero mean and unit variance; constant ones are zero."""
    spread = np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), np.inf)
    return np.asarray((x - x.mean(axis=0)) / spread)
