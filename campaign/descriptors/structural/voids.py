"""An image of the largest cavity. A PCA of these gives eigencages (Sturluson et al. 2018)."""

from itertools import product

import numpy as np
from pydantic import Field

from campaign.core.arrays import Floats
from campaign.descriptors.family import Family
from simulators.crystal import Crystal
from simulators.crystal.standard import read_standard
from simulators.pores.clearance import clearance
from simulators.pores.grid import pore_grid

_STEPS = 12  # directions lead to the surface of a block of this half-width: about 4° apart
_DEPTHS_A = np.array([0.0, 1.0, 2.0, 3.0])  # beyond the cavity's sphere


class Voids(Family):
    """A cube of voxels about the cavity's centre: 1 is empty, 0 is framework."""

    width_A: float = Field(default=20, gt=0, le=100)
    voxels: int = Field(default=8, ge=2, le=32)  # along each edge

    def names(self) -> list[str]:
        return [f"void_{i}_{j}_{k}" for i, j, k in product(range(self.voxels), repeat=3)]

    def compute(self, source: str) -> Floats:
        crystal = read_standard(source)
        grid, size_A = pore_grid(crystal), self.width_A / self.voxels
        centre = grid.centres[grid.radius_A.argmax()]
        offsets = size_A * (np.indices([self.voxels] * 3).reshape(3, -1).T - (self.voxels - 1) / 2)
        room = _clearance(crystal, centre, offsets @ _axes(crystal, centre, grid.lcd_A / 2))
        return np.asarray(np.clip(0.5 + room / size_A, 0, 1), float)  # the empty share of a voxel


def _clearance(crystal: Crystal, centre: Floats, offsets_A: Floats) -> Floats:
    return clearance(crystal, centre + offsets_A @ np.linalg.inv(crystal.cell))


def _axes(crystal: Crystal, centre: Floats, radius_A: float) -> Floats:
    """(3, 3): the most open direction, the most open across it, and the more open across both.

    Axes of inertia would be arbitrary in the many cavities with cubic or hexagonal symmetry.
    """

    def most_open(choices: Floats) -> Floats:
        choices = choices / np.linalg.norm(choices, axis=1, keepdims=True)
        rays = (radius_A + _DEPTHS_A)[:, None, None] * choices
        room = _clearance(crystal, centre, rays.reshape(-1, 3)).reshape(len(_DEPTHS_A), -1)
        return np.asarray(choices[room.sum(axis=0).argmax()])

    # Directions that are fixed in the lattice do not depend on how the file turns it.
    steps = np.indices([2 * _STEPS + 1] * 3).reshape(3, -1).T - _STEPS
    directions = steps[np.abs(steps).max(axis=1) == _STEPS] / crystal.lengths_A @ crystal.cell
    first = most_open(directions)
    across = np.cross(first, directions)
    second = most_open(across[np.linalg.norm(across, axis=1) > 1])
    return np.array([first, second, most_open(np.outer([1, -1], np.cross(first, second)))])
