"""An ordered crystal with no symmetry left implicit."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import gemmi
import numpy as np

from simulators.arrays import Floats, Ints

G_CM3_PER_DALTON_A3 = 1.66053907  # CODATA 2018


@dataclass(frozen=True, eq=False)
class Crystal:
    """Hashed by identity, so work on it can be remembered."""

    cell: Floats  # (3, 3): one lattice vector a row, in Å
    numbers: Ints  # (n,): atomic numbers
    fractional: Floats  # (n, 3), from 0 to 1

    @cached_property
    def volume_A3(self) -> float:
        return abs(float(np.linalg.det(self.cell)))

    @cached_property
    def lengths_A(self) -> Floats:
        return np.asarray(np.linalg.norm(self.cell, axis=1))

    @property
    def angles_rad(self) -> Floats:
        a, b, c = self.cell / self.lengths_A[:, None]
        return np.arccos([b @ c, a @ c, a @ b])

    @cached_property
    def widths_A(self) -> Floats:
        """(3,): the distance between each pair of opposite faces."""
        return np.asarray(1 / np.linalg.norm(np.linalg.inv(self.cell), axis=0))

    @cached_property
    def mass_Da(self) -> float:
        return float(self.per_atom(lambda element: element.weight).sum())

    @property
    def density_g_cm3(self) -> float:
        return G_CM3_PER_DALTON_A3 * self.mass_Da / self.volume_A3

    def reduced(self) -> "Crystal":
        """With the shortest lattice vectors (Niggli's), and every atom inside the cell.

        A skewed cell would need a larger supercell, and would give a distorted grid.
        """
        cell = gemmi.UnitCell(*self.lengths_A, *np.degrees(self.angles_rad))
        reduction = gemmi.GruberVector(cell, None, track_change_of_basis=True)
        reduction.niggli_reduce(epsilon=0.01)  # Å²; rounding must not decide between equal cells
        basis = np.array(reduction.change_of_basis.rot).T / float(gemmi.Op.DEN)
        return Crystal(basis @ self.cell, self.numbers, self.fractional @ np.linalg.inv(basis) % 1)

    def per_atom(self, value: Callable[[gemmi.Element], float]) -> Floats:
        """(n,): a property of each atom's element."""
        present, kinds = np.unique(self.numbers, return_inverse=True)
        return np.array([value(gemmi.Element(number)) for number in present.tolist()], float)[kinds]
