"""Radial distribution functions weighted by atomic properties (Fernandez et al. 2013)."""

import numpy as np
from pydantic import Field

from campaign.core.arrays import Floats
from campaign.descriptors.family import Family
from campaign.descriptors.structural.elements import electronegativity, polarizability_A3, volume_A3
from simulators.crystal import read_crystal
from simulators.crystal.neighbours import pairs

_PROPERTIES = {
    "electronegativity": electronegativity,
    "polarizability": polarizability_A3,
    "volume": volume_A3,
}
_NEAREST_PM, _STEP_PM = 200, 25
_SMOOTHING_PER_A2 = 10  # the paper's B
_TAIL_A, _BIN_A = 1.0, 0.002  # pairs are binned finely first, and the bins are smoothed


class Rdf(Family):
    """Σ PᵢPⱼ exp(-B (rᵢⱼ - R)²) per atom, over the pairs in all periodic images."""

    reach_A: float = Field(default=15, ge=3, le=30)

    def names(self) -> list[str]:
        return [f"rdf_{name}_{pm}_pm" for name in _PROPERTIES for pm in self._distances_pm()]

    def _distances_pm(self) -> range:
        return range(_NEAREST_PM, round(100 * self.reach_A) + 1, _STEP_PM)

    def compute(self, source: str) -> Floats:
        crystal = read_crystal(source)
        properties = [crystal.per_atom(value) for value in _PROPERTIES.values()]
        bins = np.arange(0, self.reach_A + _TAIL_A + 2 * _BIN_A, _BIN_A)
        sums = np.zeros((len(properties), len(bins)))
        for first, second, distance in pairs(crystal, self.reach_A + _TAIL_A):
            nearest = np.rint(distance / _BIN_A).astype(int)
            sums += [np.bincount(nearest, p[first] * p[second], len(bins)) for p in properties]
        gaps_A = bins[:, None] - np.array(self._distances_pm()) / 100
        smoothed = sums @ np.exp(-_SMOOTHING_PER_A2 * gaps_A**2)
        return np.asarray(smoothed.ravel() / (2 * len(crystal.numbers)))  # pairs came both ways
