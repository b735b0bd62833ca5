"""The surface that the centre of a rolling probe traces."""

import numpy as np

from simulators.arrays import Floats
from simulators.pores.clearance import clearance, radius_A
from simulators.pores.grid import PoreGrid

_SAMPLES_AN_ATOM = 500
_ROUNDING_A = 1e-3


def _directions(count: int) -> Floats:
    """(count, 3): unit vectors spread evenly, on a Fibonacci spiral."""
    turn = np.arange(count) + 0.5
    z, angle = 1 - 2 * turn / count, turn * np.pi * (3 - 5**0.5)
    return np.column_stack(
        [np.sqrt(1 - z**2) * np.cos(angle), np.sqrt(1 - z**2) * np.sin(angle), z]
    )


def areas_A2(grid: PoreGrid, probe_A: float) -> tuple[float, float]:
    """A cell's area in open channels, and in closed pockets, for a probe of this radius."""
    crystal = grid.crystal
    radii = crystal.per_atom(radius_A) + probe_A
    outwards = _directions(_SAMPLES_AN_ATOM) @ np.linalg.inv(crystal.cell)
    points = (crystal.fractional[:, None] + radii[:, None, None] * outwards).reshape(-1, 3)
    nearest = grid.nearest(points)
    likely = np.flatnonzero(grid.clearance_A.ravel()[nearest] > probe_A - 1.25 * grid.spacing_A)
    exposed = likely[clearance(crystal, points[likely]) > probe_A - _ROUNDING_A]
    areas = 4 * np.pi * radii[exposed // _SAMPLES_AN_ATOM] ** 2 / _SAMPLES_AN_ATOM
    reachable = grid.reachable(probe_A).ravel()[nearest[exposed]]
    return float(areas[reachable].sum()), float(areas[~reachable].sum())
