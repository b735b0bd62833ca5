"""What a structure is made of."""

import gemmi
import numpy as np

from campaign.core.arrays import Floats
from campaign.descriptors.family import Family
from simulators.crystal import read_crystal

_ELEMENTS = 118


class Composition(Family):
    """Density, and each element's share of the atoms."""

    def names(self) -> list[str]:
        symbols = (gemmi.Element(number).name for number in range(1, _ELEMENTS + 1))
        return ["density_g_cm3", *(f"fraction_{symbol}" for symbol in symbols)]

    def compute(self, source: str) -> Floats:
        crystal = read_crystal(source)
        counts = np.bincount(crystal.numbers, minlength=_ELEMENTS + 1)[1:]
        return np.append(crystal.density_g_cm3, counts / counts.sum())
