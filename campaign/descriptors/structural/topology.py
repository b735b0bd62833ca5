"""The shape of the pore space by persistent homology, after Lee et al. (2017)."""

import numpy as np

from campaign.core.arrays import Floats
from campaign.core.plugins import require_package
from campaign.descriptors.family import Family
from simulators.crystal.standard import read_standard
from simulators.pores.grid import pore_grid

_FEATURES = ("pieces", "windows", "cavities")  # homology in dimensions 0, 1 and 2
_DIAMETERS_A = np.array([0, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 26, 32, 48])
_MOST_POINTS = 250_000  # a larger grid is thinned


class Topology(Family):
    """Atoms swell by a probe's radius. What they then form, per nm³, in ranges of its diameter."""

    def check(self) -> None:
        require_package("gudhi", "gudhi", "The descriptor family topology")

    def names(self) -> list[str]:
        return [f"{feature}_to_{size}_A" for feature in _FEATURES for size in _DIAMETERS_A[1:]]

    def compute(self, source: str) -> Floats:
        from gudhi import PeriodicCubicalComplex

        crystal = read_standard(source)
        grid = pore_grid(crystal)
        diameters = 2 * np.maximum(grid.clearance_A, 0)
        stride = int(np.ceil((diameters.size / _MOST_POINTS) ** (1 / 3)))
        cubes = PeriodicCubicalComplex(
            vertices=diameters[::stride, ::stride, ::stride],
            periodic_dimensions=[True] * 3,
        )
        cubes.compute_persistence()
        counts = []
        for dimension in range(len(_FEATURES)):
            bars = cubes.persistence_intervals_in_dimension(dimension).reshape(-1, 2)
            # Those that never die, such as the ring around a channel, end with the pore space.
            bars = np.minimum(bars, diameters.max())
            lasting = bars[:, 1] - bars[:, 0] > stride * grid.spacing_A  # the rest are the grid's
            born, died = bars[lasting].T[..., None]
            lived = np.minimum(died, _DIAMETERS_A[1:]) - np.maximum(born, _DIAMETERS_A[:-1])
            counts.append(lived.clip(0).sum(axis=0) / np.diff(_DIAMETERS_A))
        return np.ravel(np.divide(counts, crystal.volume_A3 / 1000))
