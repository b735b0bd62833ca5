"""The smooth overlap of atomic positions (Bartók et al. 2013), from DScribe."""

import gemmi
import numpy as np
from pydantic import Field

from campaign.core.arrays import Floats
from campaign.core.plugins import require_package
from campaign.descriptors.family import Family
from simulators.crystal import read_crystal

# SOAP has channels for each element, so its length would depend on the whole space. Each element
# is replaced with one of these instead.
_H, _C, _N, _O, _OTHER_NONMETAL, _METAL = _SPECIES = (1, 6, 7, 8, 16, 30)


class Soap(Family):
    """The power spectrum of each atom's surroundings, averaged over the atoms."""

    cutoff_A: float = Field(default=5, ge=2, le=12)
    n_max: int = Field(default=4, ge=1, le=8)
    l_max: int = Field(default=3, ge=0, le=8)

    def check(self) -> None:
        require_package("dscribe", "dscribe", "The descriptor family soap")

    def names(self) -> list[str]:
        return [f"soap_{i}" for i in range(len(_SPECIES) * self.n_max**2 * (self.l_max + 1))]

    def compute(self, source: str) -> Floats:
        from ase import Atoms
        from dscribe.descriptors import SOAP

        crystal = read_crystal(source)
        species = crystal.per_atom(_species).astype(int)
        atoms = Atoms(species, cell=crystal.cell, scaled_positions=crystal.fractional, pbc=True)
        soap = SOAP(
            species=_SPECIES,
            r_cut=self.cutoff_A,
            n_max=self.n_max,
            l_max=self.l_max,
            periodic=True,
            average="outer",
            compression={"mode": "mu1nu1"},  # linear, not quadratic, in the number of species
        )
        return np.asarray(soap.create(atoms))


def _species(element: gemmi.Element) -> int:
    if element.atomic_number in (_H, _C, _N, _O):
        return element.atomic_number
    return _METAL if element.is_metal else _OTHER_NONMETAL
