"""A framework as its guests feel it."""

import math
from dataclasses import dataclass

from simulators.adsorption.force_field import GAS_CONSTANT
from simulators.crystal import Crystal


@dataclass(frozen=True)
class Host:
    """A rigid framework, and how it interacts with guests."""

    crystal: Crystal
    temperature_K: float
    cutoff_A: float
    shifted: bool

    @property
    def repeats(self) -> list[int]:
        """The smallest supercell in which no atom is within the cut-off twice."""
        return [math.ceil(2 * self.cutoff_A / width) for width in self.crystal.widths_A]

    def henry_mol_kg_Pa(self, boltzmann_factor: float) -> float:
        """The Henry coefficient of a guest with this mean of exp(-energy / kT) over the cell."""
        density_kg_m3 = 1000 * self.crystal.density_g_cm3
        return boltzmann_factor / (GAS_CONSTANT * self.temperature_K * density_kg_m3)
