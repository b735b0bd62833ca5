"""Clearance: the radius of the largest sphere about a point that touches no atom."""

from itertools import product

import gemmi
import numpy as np

from simulators.arrays import Floats
from simulators.crystal import Crystal
from simulators.crystal.neighbours import patches, squared_lengths

# The Cambridge Crystallographic Data Centre's van der Waals radii, which are Zeo++'s defaults:
# Bondi, J. Phys. Chem. 68, 441 (1964), with H from Rowland and Taylor, ibid. 100, 7384 (1996).
_RADII_A = {
    "H": 1.09, "He": 1.40, "Li": 1.82, "C": 1.70, "N": 1.55, "O": 1.52, "F": 1.47, "Ne": 1.54,
    "Na": 2.27, "Mg": 1.73, "Si": 2.10, "P": 1.80, "S": 1.80, "Cl": 1.75, "Ar": 1.88, "K": 2.75,
    "Ni": 1.63, "Cu": 1.40, "Zn": 1.39, "Ga": 1.87, "As": 1.85, "Se": 1.90, "Br": 1.85, "Kr": 2.02,
    "Pd": 1.63, "Ag": 1.72, "Cd": 1.58, "In": 1.93, "Sn": 2.17, "Te": 2.06, "I": 1.98, "Xe": 2.16,
    "Pt": 1.72, "Au": 1.66, "Hg": 1.55, "Tl": 1.96, "Pb": 2.02, "U": 1.86,
}  # fmt: skip
_OTHER_RADIUS_A = 2.0
_POINTS_A_PATCH, _WIDEST_PATCH_A = 600, 5.0
_FIRST_REACH_A = 8.0
_MOVES = np.array(list(product((0, -1, 1), repeat=3)))


def radius_A(element: gemmi.Element) -> float:
    return _RADII_A.get(element.name, _OTHER_RADIUS_A)


def clearance(crystal: Crystal, points: Floats, reach_A: float = _FIRST_REACH_A) -> Floats:
    """(p,) in Å, at fractional points (p, 3) in any cell. Negative inside an atom."""
    points = points - np.floor(points)
    radii = crystal.per_atom(radius_A).astype(np.float32)
    result = np.full(len(points), np.inf, np.float32)
    edge_A = (_POINTS_A_PATCH * crystal.volume_A3 / max(len(points), 1)) ** (1 / 3)
    for patch in patches(crystal, points, reach_A, min(edge_A, _WIDEST_PATCH_A)):
        if len(patch.atoms):
            from_centre = np.sqrt(squared_lengths(patch.positions)) - radii[patch.atoms]
            rivals = patch.among(from_centre <= from_centre.min() + 2 * patch.radius_A)
            distances = rivals.squared_distances()
            np.sqrt(distances, out=distances)
            distances -= radii[rivals.atoms, None]
            result[patch.rows] = distances.min(axis=0)
    if (unsure := result > reach_A - radii.max()).any():  # a nearer surface may lie beyond reach
        result[unsure] = clearance(crystal, points[unsure], 2 * reach_A)
    return result


def climb(crystal: Crystal, points: Floats, step_A: float, steps: int) -> tuple[Floats, Floats]:
    """Moves points (p, 3) uphill in halving steps. Returns where they end, and their clearance."""
    moves = step_A * _MOVES / crystal.lengths_A
    for _ in range(steps):
        trials = points[:, None] + moves
        found = clearance(crystal, trials.reshape(-1, 3)).reshape(-1, len(moves))
        points = trials[np.arange(len(points)), found.argmax(axis=1)]
        moves /= 2
    return points, found.max(axis=1)
