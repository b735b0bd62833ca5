"""A framework's chemistry in a few numbers, after Pardakhti et al. (2017)."""

from collections.abc import Callable
from dataclasses import astuple, dataclass, fields

import gemmi
import numpy as np

from campaign.core.arrays import Floats
from campaign.descriptors.family import Family
from campaign.descriptors.structural.elements import electronegativity
from simulators.crystal import read_crystal

_HALOGENS = ("F", "Cl", "Br", "I")


@dataclass(frozen=True)
class _Values:
    atoms_per_nm3: float  # the paper counts them per cell, which a supercell would change
    unsaturation_per_carbon: float
    metal_share: float
    metal_atomic_number: float
    metal_electronegativity: float
    oxygen_per_metal: float
    nitrogen_per_oxygen: float
    electronegative_share: float
    weighted_electronegativity: float


class Chemistry(Family):
    """A ratio to something that the framework lacks is 0."""

    def names(self) -> list[str]:
        return [field.name for field in fields(_Values)]

    def compute(self, source: str) -> Floats:
        crystal = read_crystal(source)

        def share(*symbols: str) -> float:
            return mean(lambda element: element.name in symbols)

        def mean(value: Callable[[gemmi.Element], float]) -> float:
            return float(crystal.per_atom(value).mean())

        metal, electronegative = mean(lambda e: e.is_metal), ("N", "O", *_HALOGENS)
        rings_and_double_bonds = share("C") + (share("N") - share("H", *_HALOGENS)) / 2
        values = _Values(
            atoms_per_nm3=1000 * len(crystal.numbers) / crystal.volume_A3,
            unsaturation_per_carbon=_ratio(rings_and_double_bonds, share("C")),
            metal_share=metal,
            metal_atomic_number=_ratio(mean(lambda e: e.is_metal * e.atomic_number), metal),
            metal_electronegativity=_ratio(
                mean(lambda e: e.is_metal * electronegativity(e)), metal
            ),
            oxygen_per_metal=_ratio(share("O"), metal),
            nitrogen_per_oxygen=_ratio(share("N"), share("O")),
            electronegative_share=share(*electronegative),
            weighted_electronegativity=mean(
                lambda e: (e.name in electronegative) * electronegativity(e)
            ),
        )
        return np.array(astuple(values))


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
