"""Descriptors of a column of chemical formulas."""

import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Callable
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np

from campaign.core.arrays import Floats
from campaign.descriptors.family import Family
from simulators.contract import UnusableError

_ELEMENTS = 103  # to lawrencium
_CAPACITY = {"s": 2, "p": 6, "d": 10, "f": 14}
_STATISTICS = ("mean", "sd", "min", "max", "range")


def _valence(element: Any) -> dict[str, int]:
    """Electrons outside the noble-gas core, by subshell."""
    outer = re.findall(r"\d([spdf])(\d+)", element.electronic_structure)
    return {shell: int(count) for shell, count in outer}


# From pymatgen's periodic table, which gives its own sources.
PROPERTIES: dict[str, Callable[[Any], Any]] = {
    "number": lambda element: element.Z,
    "mass_amu": lambda element: element.atomic_mass,
    "period": lambda element: element.row,
    "group": lambda element: element.group,
    "mendeleev": lambda element: element.mendeleev_no,
    "electronegativity": lambda element: element.X,
    "ionization_1_eV": lambda element: element.ionization_energies[0],
    "ionization_2_eV": lambda element: [*element.ionization_energies, None][1],
    "affinity_eV": lambda element: element.electron_affinity,
    "radius_A": lambda element: element.atomic_radius,
    "vdw_radius_A": lambda element: element.van_der_waals_radius,
    "volume_cm3_mol": lambda element: element.molar_volume,
    "melting_K": lambda element: element.melting_point,
    "boiling_K": lambda element: element.boiling_point,
    "conductivity_W_m_K": lambda element: element.thermal_conductivity,
    "lowest_oxidation": lambda element: min(element.common_oxidation_states, default=0),
    "highest_oxidation": lambda element: max(element.common_oxidation_states, default=0),
    "s_electrons": lambda element: _valence(element).get("s", 0),
    "p_electrons": lambda element: _valence(element).get("p", 0),
    "d_electrons": lambda element: _valence(element).get("d", 0),
    "f_electrons": lambda element: _valence(element).get("f", 0),
    "unfilled": lambda element: sum(_CAPACITY[s] - n for s, n in _valence(element).items()),
}
_PAIRS = np.triu_indices(len(PROPERTIES), 1)


class Formula(Family):
    """Statistics of 22 element properties, weighted by each element's share of the atoms."""

    covariances: bool = True  # of each pair of properties: 231 further descriptors

    def names(self) -> list[str]:
        names = ["elements", *(f"{what}_{name}" for what in _STATISTICS for name in PROPERTIES)]
        if self.covariances:
            names += [f"cov_{one}_{other}" for one, other in combinations(PROPERTIES, 2)]
        return names

    def compute(self, source: str) -> Floats:
        amounts = read_formula(source)
        values = element_properties()[[number - 1 for number in amounts]]
        shares = np.array(list(amounts.values())) / sum(amounts.values())
        mean, low, high = shares @ values, values.min(axis=0), values.max(axis=0)
        offsets = np.where(high > low, values - mean, 0.0)
        covariance = (offsets.T * shares) @ offsets
        found = [[len(amounts)], mean, np.sqrt(covariance.diagonal()), low, high, high - low]
        return np.concatenate([*found, covariance[_PAIRS]] if self.covariances else found)


def read_formula(text: str) -> dict[int, float]:
    """Amounts by atomic number, from such as Ca(OH)2, Li0.5CoO2, Fe₂O₃ or CuSO4·5H2O."""
    from pymatgen.core import Composition

    wrong = UnusableError(f"{text[:60]!r} is not a chemical formula, such as Fe2O3")
    amounts: Counter[int] = Counter()
    first, *adducts = re.split("[·•∙⋅*]", text[:1000])
    try:
        for part in (first, *(re.sub(r"^\s*([\d.]*)(.*)", r"(\2)\1", each) for each in adducts)):
            # NFKC would turn a superscript charge or mass into an amount.
            if re.search("[⁰¹²³⁴-⁹⁺⁻+-]", re.sub(r"\de-\d", "", part)):
                raise wrong
            composition = Composition(unicodedata.normalize("NFKC", part), strict=True)
            amounts.update({element.Z: amount for element, amount in composition.items()})
    except (ValueError, KeyError):
        raise wrong from None
    if not amounts or len(text) > 1000 or max(amounts) > _ELEMENTS or np.inf in amounts.values():
        raise wrong
    return dict(sorted(amounts.items()))


@cache
def element_properties() -> Floats:
    """(103, 22) by atomic number less one. An unknown value is its group's median."""
    from pymatgen.core import Element

    elements = [Element.from_Z(number) for number in range(1, _ELEMENTS + 1)]
    with warnings.catch_warnings(action="ignore"):  # of each unknown value
        values = np.array(
            [[read(each) for read in PROPERTIES.values()] for each in elements], float
        )
        groups = np.array([each.group for each in elements])
        medians = {group: np.nanmedian(values[groups == group], axis=0) for group in set(groups)}
    values = np.where(np.isnan(values), [medians[group] for group in groups], values)
    return np.where(np.isnan(values), np.nanmedian(values, axis=0), values)
