"""Keeps a guest out of the pockets that it could not reach.

Monte Carlo inserts molecules anywhere, so it would fill cages whose windows are too small.
"""

import numpy as np

from simulators.adsorption.force_field import Guest
from simulators.arrays import Floats, Ints
from simulators.contract import UnusableError
from simulators.crystal import Crystal
from simulators.pores.grid import PoreGrid, pore_grid

Sphere = tuple[float, float, float, float]  # its fractional centre, and its radius in Å

_WIDEST_STEPS = 12  # a sphere's largest radius, in grid steps


def blocking_spheres(crystal: Crystal, guest: Guest) -> list[Sphere]:
    """Spheres that cover the closed pockets and nothing of the open channels.

    Raises UnusableError if no channel is open to the guest.
    """
    grid = pore_grid(crystal)
    if grid.pld_A < 2 * guest.radius_A:
        raise UnusableError(
            f"{guest.name} cannot enter: the pore-limiting diameter is {grid.pld_A:.2f} Å, "
            f"and it needs {2 * guest.radius_A:.2f} Å"
        )
    room, reachable = grid.clearance_A > guest.squeezed_radius_A, grid.reachable(guest.radius_A)
    spared, uncovered = (room & reachable).ravel(), (room & ~reachable).ravel()
    closed = np.flatnonzero(uncovered)
    steps, distances = _steps_outwards(grid)
    spheres = []
    for point in closed[np.argsort(-grid.clearance_A.ravel()[closed])].tolist():
        if not uncovered[point]:
            continue
        centre = np.array(np.unravel_index(point, room.shape))
        around = np.ravel_multi_index(tuple(steps + centre[:, None]), room.shape, mode="wrap")
        channel = spared[around]
        radius = distances[channel.argmax() if channel.any() else -1] - grid.spacing_A / 2
        if radius > grid.spacing_A:  # or else this is the window itself, and half open
            uncovered[around[distances < radius]] = False
            x, y, z = (centre / room.shape).tolist()
            spheres.append((x, y, z, float(radius)))
    return spheres


def _steps_outwards(grid: PoreGrid) -> tuple[Ints, Floats]:
    """The grid steps (3, s) within a sphere of the largest radius, and their lengths, in order."""
    reach_A, shape = _WIDEST_STEPS * grid.spacing_A, np.array(grid.pore.shape)
    most = np.ceil(reach_A / grid.crystal.widths_A * shape).astype(int)
    steps = np.indices(2 * most + 1).reshape(3, -1) - most[:, None]
    distances = np.linalg.norm(steps.T / shape @ grid.crystal.cell, axis=1)
    order = np.argsort(distances)[: np.count_nonzero(distances <= reach_A)]
    return steps[:, order], distances[order]
