"""Fits models on some results and predicts the others, as a campaign's `predict` would."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from campaign.core.arrays import Bools, Floats, Ints
from campaign.core.candidates import Candidates, Descriptor
from campaign.models.contract import Data, Model, Transform
from campaign.models.encoding import Encoding
from campaign.models.features.chain import transformed
from campaign.models.scale import Scale
from campaign.models.surrogate import Z95, Surrogate


@dataclass(frozen=True, eq=False)
class Encoded:
    """n results' descriptors. The encoding comes from the candidates, so from no outcome."""

    candidates: Candidates
    raw: Floats  # (n, d)

    @cached_property
    def _encode(self) -> Encoding:
        return Encoding(self.candidates.descriptors, self.candidates.x)

    @property
    def descriptors(self) -> tuple[Descriptor, ...]:
        return self._encode.descriptors

    @cached_property
    def x(self) -> Floats:
        return self._encode(self.raw)

    @cached_property
    def pool(self) -> Floats:
        return self._encode(self._encode.reference)


@dataclass(frozen=True, eq=False)
class Target:
    """n results of one outcome, in the user's units."""

    values: Floats
    sd: Floats  # NaN is unknown
    log: bool
    seed: int


class Fold:
    """Whatever depends on results (the scale, the features, the tuning) sees only `train`."""

    def __init__(
        self, encoded: Encoded, target: Target, features: Sequence[Transform], train: Bools | Ints
    ) -> None:
        self.scale = Scale.of(target.values[train], target.log)
        self._variance = np.nan_to_num(self.scale.spread(target.values, target.sd)) ** 2
        self._x = encoded.x
        self.plain = Data(
            encoded.descriptors,
            encoded.x[train],
            self.scale.tamed(target.values[train]),
            self._variance[train] + self.scale.wild(target.values[train]),
            seed=target.seed,
            pool=encoded.pool,
        )
        self._data, self.apply, _ = transformed(features, self.plain)

    def fit(self, model: Model) -> Surrogate:
        """Its inputs have to pass through `apply`."""
        return Surrogate.fit(model, (), self._data, {})

    def predict(self, model: Model, test: Bools | Ints) -> Floats:
        """(3, m): the prediction, and the ends of the 95% interval for a new measurement."""
        surrogate = self.fit(model)
        mean, sd = surrogate.predict(self.apply(self._x[test]))
        spread = np.sqrt(sd**2 + surrogate.noise**2 + self._variance[test])
        reach = Z95 * surrogate.widening * spread
        return self.scale.back(np.array([mean, mean - reach, mean + reach]))
