"""Distances from many points to the atoms around them, in every periodic image.

Points are taken a small patch at a time, so that each patch is one matrix product that fits the
processor's cache. A k-d tree is slower at this, and SciPy's takes longer to import than a short
simulation takes to run.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from simulators.arrays import Bools, Floats, Ints
from simulators.crystal.structure import Crystal

_MOST_PATCHES = 4000  # each looks through all the atoms


@dataclass(frozen=True)
class Patch:
    """Points that lie close together, and the atoms near them. Positions are from its centre."""

    rows: Ints  # (p,): which of the points asked about
    points: Floats  # (3, p), Å
    radius_A: float  # no point is farther from the centre
    atoms: Ints  # (a,): which atom of the cell; one may come in several images
    positions: Floats  # (3, a), Å

    def among(self, kept: Bools) -> "Patch":
        return replace(self, atoms=self.atoms[kept], positions=self.positions[:, kept])

    def squared_distances(self) -> Floats:
        """(a, p) in Å², in single precision."""
        atoms = np.ones((5, len(self.atoms)), np.float32)
        points = np.ones((5, len(self.rows)), np.float32)
        atoms[:3], atoms[3] = -2 * self.positions, squared_lengths(self.positions)
        points[:3], points[4] = self.points, squared_lengths(self.points)
        squared: Floats = atoms.T @ points
        np.abs(squared, out=squared)  # rounding can leave a zero just below zero
        return squared


def squared_lengths(vectors: Floats) -> Floats:
    """(3, ...) -> (...)"""
    return np.asarray(np.einsum("i...,i...->...", vectors, vectors))


def images(crystal: Crystal, reach_A: float) -> tuple[Ints, Floats]:
    """Every atom within reach of the cell: its index (m,) and its fractional position (m, 3)."""
    atoms, fractional = np.arange(len(crystal.numbers)), crystal.fractional
    for axis, margin in enumerate(reach_A / crystal.widths_A):
        shifts = np.arange(-np.ceil(margin), np.ceil(margin) + 1)
        moved = fractional[:, axis] + shifts[:, None]
        shift, kept = np.nonzero(np.abs(moved - 0.5) <= 0.5 + margin)
        atoms, fractional = atoms[kept], fractional[kept]
        fractional[:, axis] += shifts[shift]
    return atoms, fractional


def patches(crystal: Crystal, points: Floats, reach_A: float, edge_A: float) -> Iterator[Patch]:
    """Fractional points (p, 3) from 0 to 1 in patches of that edge, with all atoms within reach."""
    if not len(points):
        return
    atoms, fractional = images(crystal, reach_A)
    positions = (crystal.cell.T @ fractional.T).astype(np.float32)
    edge_A = max(edge_A, (crystal.volume_A3 / _MOST_PATCHES) ** (1 / 3))
    divisions = np.maximum(np.rint(crystal.lengths_A / edge_A), 1).astype(int)
    boxes = np.ravel_multi_index(tuple((points * divisions).astype(int).T), divisions, mode="clip")
    order = np.argsort(boxes, kind="stable")
    cartesian = (crystal.cell.T @ points.T).astype(np.float32)
    for rows in np.split(order, np.flatnonzero(np.diff(boxes[order])) + 1):
        inside = cartesian.take(rows, axis=1)
        centre = inside.sum(axis=1, keepdims=True) / len(rows)
        inside -= centre
        radius = float(squared_lengths(inside).max()) ** 0.5
        around = positions - centre
        near = np.flatnonzero(squared_lengths(around) <= (reach_A + radius) ** 2)
        yield Patch(rows, inside, radius, atoms[near], around.take(near, axis=1))


def pairs(crystal: Crystal, reach_A: float) -> Iterator[tuple[Ints, Ints, Floats]]:
    """Pairs of different atoms within reach, both ways round, in runs of (first, second, Å)."""
    edge_A = (100 * crystal.volume_A3 / len(crystal.numbers)) ** (1 / 3)  # 100 atoms a patch
    for patch in patches(crystal, crystal.fractional, reach_A, edge_A):
        squared = patch.squared_distances().ravel()
        close = np.flatnonzero(squared <= reach_A**2)
        atom, point = np.divmod(close, len(patch.rows))
        first, second, distance = patch.rows[point], patch.atoms[atom], np.sqrt(squared[close])
        other = (first != second) | (distance > crystal.widths_A.min() / 2)  # or its own image
        yield first[other], second[other], distance[other]
