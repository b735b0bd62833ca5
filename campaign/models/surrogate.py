"""One outcome's model as the planner uses it: transforms, then any kind of model, made robust."""

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.stats import truncnorm

from campaign.core.arrays import Floats, Ints
from campaign.models.contract import (
    Bounds,
    Conditions,
    Covaries,
    Data,
    Fitted,
    LeavesOut,
    Model,
    ModelState,
    Prediction,
    Transform,
)
from campaign.models.distance import squared_distances
from campaign.models.features.chain import transformed

Z95 = 1.959964
_OVERFIT = 1.3  # hyperparameters are fitted to the very results that check them
_TILE = 65536
_FEWEST_UNBOUNDED = 5
_FARTHEST_PAST_BOUND = 3.0


@dataclass(frozen=True, eq=False)
class Surrogate:
    """Offers every optional method of the contract, whether or not the fitted model does."""

    fitted: Fitted
    mapped: Callable[[Floats], Floats]  # through the transforms
    data: Data  # after the transforms
    held: Floats  # (k, d) points that a model without `condition` takes as measured
    state: ModelState

    @classmethod
    def fit(
        cls,
        model: Model,
        features: Sequence[Transform],
        data: Data,
        state: ModelState,
        bound: Ints | None = None,
    ) -> "Surrogate":
        """`bound` (n,) marks the results that are only bounds, as in History."""
        data, mapping, kept = transformed(features, data, state.get("features", ()))
        names = [(one.name, one.kind) for one in data.descriptors]
        key = hashlib.sha256(repr((model, names, data.focus)).encode()).hexdigest()[:16]
        if bound is not None and bound.any() and (bound == 0).sum() >= _FEWEST_UNBOUNDED:
            data = _uncensored(model, data, bound)
        fitted = model.fit(data, state["model"] if state.get("key") == key else {})
        state = {"key": key, "model": dict(fitted.state), "features": kept}
        return cls(fitted, mapping, data, data.x[:0], state)

    @property
    def noise(self) -> float:
        return self.fitted.noise

    @cached_property
    def widening(self) -> float:
        """By how much an interval must grow to hold 95% of results that the model has not seen."""
        factor = 1 + _OVERFIT / math.sqrt(len(self.data.y))
        if not isinstance(self.fitted, LeavesOut):
            return factor
        mean, sd = self.fitted.left_out()
        misses = np.abs(self.data.y - mean) / sd
        return factor * max(1.0, float(np.quantile(misses, 0.95)) / Z95)

    def predict(self, x: Floats) -> Prediction:
        return self._tiled(self.fitted.predict, x)

    def bound(self, x: Floats) -> Prediction:
        fitted = self.fitted
        return self._tiled(fitted.bound if isinstance(fitted, Bounds) else fitted.predict, x)

    def condition(self, x: Floats) -> "Surrogate":
        if not len(x):
            return self
        if isinstance(self.fitted, Conditions):
            return replace(self, fitted=self.fitted.condition(self.mapped(x)))
        return replace(self, held=np.vstack([self.held, self.mapped(x)]))

    def covariance(self, a: Floats, b: Floats) -> Floats:
        first = self.mapped(a)
        second = first if b is a else self.mapped(b)
        if isinstance(self.fitted, Covaries):
            return self.fitted.covariance(first, second)
        return np.outer(self.predict(a).sd, self.predict(b).sd) * self._nearness(first, second)

    def _tiled(self, predict: Callable[[Floats], Prediction], x: Floats) -> Prediction:
        mean, sd = np.empty((2, len(x)))
        for start in range(0, len(x), _TILE):
            rows = slice(start, start + _TILE)
            tile = self.mapped(x[rows])
            mean[rows], sd[rows] = predict(tile)
            if len(self.held):
                sd[rows] *= np.sqrt(1 - self._nearness(tile, self.held).max(axis=1) ** 2)
        return Prediction(mean, np.maximum(sd, 1e-6))

    def _nearness(self, a: Floats, b: Floats) -> Floats:
        """A stand-in for the correlation of errors: it fades over the spacing of the results."""
        sample = self.data.x[-128:]
        apart = squared_distances(self.data.descriptors, sample, sample)
        nearest = np.where(apart > 1e-9, apart, np.inf).min(axis=1)
        spacing = min(float(np.median(nearest)), sample.shape[1] / 6)
        return np.exp(-squared_distances(self.data.descriptors, a, b) / (2 * spacing))


def _uncensored(model: Model, data: Data, bound: Ints) -> Data:
    """Each bound becomes what the other results expect on its side of it, with that spread."""
    at = bound != 0
    others = model.fit(replace(data, x=data.x[~at], y=data.y[~at], variance=data.variance[~at]), {})
    mean, sd = others.predict(data.x[at])
    side, sd = bound[at], np.hypot(sd, others.noise).clip(1e-3)
    edge = np.clip(side * (data.y[at] - mean) / sd, -30, 30)
    shift, spread = truncnorm.stats(edge, np.inf, moments="mv")
    y, variance = data.y.copy(), data.variance.copy()
    y[at] += side * np.minimum(sd * (shift - edge), _FARTHEST_PAST_BOUND)
    variance[at] += spread.clip(0, 1) * sd**2
    return replace(data, y=y, variance=variance)
