"""The grid that pore descriptors, guest energies and pocket blocking share."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from simulators.arrays import Bools, Floats, Ints
from simulators.crystal import Crystal
from simulators.pores.basins import MOST_POINTS, escape_heights, watershed
from simulators.pores.clearance import clearance, climb

SPACING_A = 0.4
_POINTS = MOST_POINTS // 2  # a larger cell gets a coarser grid. The rest is room for rounding up
_RIPPLE_A = 0.1


@dataclass(frozen=True, eq=False)
class PoreGrid:
    """Clearances, and the b pores into which they divide the cell. All lengths are radii."""

    crystal: Crystal
    spacing_A: float
    clearance_A: Floats  # (nx, ny, nz), along the cell's axes
    pore: Ints  # (nx, ny, nz): the pore that each point is in, or beside
    centres: Floats  # (b, 3), fractional
    radius_A: Floats  # (b,): the clearance at each centre
    escape_A: Floats  # (b,): the largest probe that reaches each pore from outside the crystal

    @property
    def lcd_A(self) -> float:
        """The largest cavity's diameter."""
        return max(2 * float(self.radius_A.max()), 0.0)

    @property
    def pld_A(self) -> float:
        """The pore-limiting diameter: of the largest sphere that passes through the crystal."""
        return 2 * float(self.escape_A.max())

    def reachable(self, probe_A: float) -> Bools:
        """(nx, ny, nz): whether each point's pore is open to a probe of this radius."""
        return (self.escape_A >= probe_A)[self.pore]

    def points(self, chosen: Bools) -> Floats:
        """(p, 3): the fractional positions of the chosen grid points."""
        return np.argwhere(chosen) / chosen.shape

    def nearest(self, points: Floats) -> Ints:
        """(p,): the flat index of the grid point at each fractional position (p, 3)."""
        steps = np.rint(points * self.pore.shape).astype(int)
        return np.asarray(np.ravel_multi_index(tuple(steps.T), self.pore.shape, mode="wrap"))


@lru_cache(maxsize=1)  # each descriptor family asks for the same crystal in turn
def pore_grid(crystal: Crystal) -> PoreGrid:
    spacing = max(SPACING_A, float(crystal.lengths_A.prod() / _POINTS) ** (1 / 3))
    shape = tuple(np.ceil(crystal.lengths_A / spacing).astype(int))
    points = (np.indices(shape, np.float32).reshape(3, -1) / np.array(shape, np.float32)[:, None]).T
    field = clearance(crystal, points).reshape(shape)
    pore, peaks, necks = watershed(field)
    # The grid only locates centres and windows. Their sizes are measured between its points.
    centres, radii = climb(crystal, points[peaks], spacing / 2, steps=4)
    _, windows = climb(crystal, necks.points / shape, spacing / 3, steps=2)
    windows = np.minimum(windows, np.minimum(radii[necks.first], radii[necks.second]))
    escape = escape_heights(radii, necks, windows, _RIPPLE_A)
    return PoreGrid(crystal, spacing, field, pore, centres, radii, escape)
