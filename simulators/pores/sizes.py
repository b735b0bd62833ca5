"""The pore size distribution of Gelb and Gubbins, Langmuir 15, 305 (1999)."""

from collections.abc import Sequence

import gemmi
import numpy as np

from simulators.arrays import Floats
from simulators.crystal import Crystal
from simulators.pores.clearance import clearance, radius_A
from simulators.pores.grid import PoreGrid


def size_distribution(grid: PoreGrid, diameters_A: Sequence[float]) -> Floats:
    """The share of the cell in pores from each diameter to the next. The first is 0.

    A point's pore is as wide as the largest empty sphere that holds the point.
    """
    void = grid.clearance_A > 0
    lattice = Crystal(grid.crystal.cell, np.array([1]), np.zeros((1, 3)))
    from_origin = clearance(lattice, grid.points(np.ones_like(void))) + radius_A(gemmi.Element(1))
    size = np.zeros(void.shape, int)
    for index, radius in enumerate(np.divide(diameters_A[1:], 2), start=1):
        if radius > grid.radius_A.max():
            break
        centres = grid.clearance_A >= radius
        centres.flat[grid.nearest(grid.centres[grid.radius_A >= radius])] = True
        sphere = from_origin.reshape(void.shape) <= radius + grid.spacing_A / 2
        covers = np.fft.irfftn(np.fft.rfftn(centres) * np.fft.rfftn(sphere), void.shape, (0, 1, 2))
        size[covers > 0.5] = index
    return np.bincount(size[void], minlength=len(diameters_A)) / void.size
