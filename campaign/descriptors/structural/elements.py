"""Properties of the elements, by which descriptors weigh atoms."""

import math

import gemmi

from simulators.contract import UnusableError
from simulators.pores.clearance import radius_A

# Free atoms from H to Lr, in bohr³. Schwerdtfeger and Nagle, Mol. Phys. 117, 1200 (2019).
_POLARIZABILITIES = (
    4.507, 1.384,
    164.1, 37.74, 20.5, 11.3, 7.4, 5.3, 3.74, 2.661,
    162.7, 71.2, 57.8, 37.3, 25, 19.4, 14.6, 11.08,
    289.7, 160.8, 97, 100, 87, 83, 68, 62, 55, 49, 46.5, 38.67, 50, 40, 30, 28.9, 21, 16.78,
    319.8, 197.2, 162, 112, 98, 87, 79, 72, 66, 26.14, 55, 46, 65, 53, 43, 38, 32.9, 27.32,
    400.9, 272, 215, 205, 216, 208, 200, 192, 184, 158, 170, 163, 156, 150, 144, 139, 137,
    103, 74, 68, 62, 57, 54, 48, 36, 33.91, 50, 47, 48, 44, 42, 35,
    317.8, 246, 203, 217, 154, 129, 151, 132, 131, 144, 125, 122, 118, 113, 109, 110, 320,
)  # fmt: skip
_BOHR_A = 0.529177


def electronegativity(element: gemmi.Element) -> float:
    """Pauling's. He, Ne and Ar form no bonds, and count as 0."""
    from pymatgen.core import Element

    return float(Element(element.name).data.get("X") or 0)


def polarizability_A3(element: gemmi.Element) -> float:
    if element.atomic_number > len(_POLARIZABILITIES):
        raise UnusableError(f"no polarizability is known for {element.name}")
    return _POLARIZABILITIES[element.atomic_number - 1] * _BOHR_A**3


def volume_A3(element: gemmi.Element) -> float:
    """Of its van der Waals sphere."""
    return 4 / 3 * math.pi * radius_A(element) ** 3
