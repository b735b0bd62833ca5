"""Lennard-Jones parameters of frameworks and guests."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator, Field

from simulators.adsorption.uff import UFF
from simulators.contract import UnusableError

GAS_CONSTANT = 8.314462618  # J/mol/K, CODATA 2018
_KELVIN_PER_KCAL_MOL = 4184 / GAS_CONSTANT
_WINDOW_ERROR_A = 0.1  # the pore grid's. A window within it of a guest's size counts as open


@dataclass(frozen=True)
class Site:
    epsilon_K: float
    sigma_A: float

    def mixed(self, other: "Site") -> "Site":
        """By the Lorentz-Berthelot rules."""
        return Site((self.epsilon_K * other.epsilon_K) ** 0.5, (self.sigma_A + other.sigma_A) / 2)


@dataclass(frozen=True)
class Guest:
    """A gas whose molecule is one uncharged site."""

    name: str
    site: Site
    mass_Da: float
    critical_temperature_K: float
    critical_pressure_Pa: float
    acentric_factor: float

    @property
    def radius_A(self) -> float:
        """As a hard sphere, for deciding which windows it passes."""
        return (self.site.sigma_A - _WINDOW_ERROR_A) / 2

    @property
    def squeezed_radius_A(self) -> float:
        """With less clearance than this, the guest's energy is too high for it ever to be there."""
        return self.radius_A / 2


# Critical constants: Poling, Prausnitz and O'Connell, The Properties of Gases and Liquids (2001).
GUESTS = {
    guest.name: guest
    for guest in (
        # Hirschfelder, Curtiss and Bird, Molecular Theory of Gases and Liquids (1954)
        Guest("Xe", Site(221.0, 4.1), 131.293, 289.74, 5.840e6, 0.008),
        Guest("Ar", Site(119.8, 3.405), 39.948, 150.86, 4.898e6, -0.002),
        # Talu and Myers, Colloids Surf. A 187, 83 (2001)
        Guest("Kr", Site(166.4, 3.636), 83.798, 209.40, 5.500e6, 0.0),
        Guest("He", Site(10.9, 2.64), 4.0026, 5.19, 0.227e6, -0.390),
        # TraPPE: Martin and Siepmann, J. Phys. Chem. B 102, 2569 (1998)
        Guest("CH4", Site(148.0, 3.73), 16.043, 190.56, 4.599e6, 0.011),
        # Buch, J. Chem. Phys. 100, 7610 (1994)
        Guest("H2", Site(34.2, 2.96), 2.016, 32.98, 1.293e6, -0.217),
    )
}
_POLAR = {"co2", "n2", "o2", "h2o", "co", "so2", "h2s", "nh3", "no", "no2", "n2o"}


def framework_site(symbol: str) -> Site:
    if symbol not in UFF:
        raise UnusableError(f"UFF has no Lennard-Jones parameters for {symbol}")
    distance_A, depth_kcal_mol = UFF[symbol]
    return Site(depth_kcal_mol * _KELVIN_PER_KCAL_MOL, distance_A / 2 ** (1 / 6))


def _known_gases(gases: tuple[str, ...]) -> tuple[str, ...]:
    for gas in gases:
        if gas not in GUESTS:
            problem = (
                f"{gas} has a dipole or quadrupole, and charges are not simulated"
                if gas.casefold() in _POLAR
                else f"unknown gas {gas!r}"
            )
            raise ValueError(f"{problem}. Choose from: {', '.join(GUESTS)}.")
        if gases.count(gas) > 1:
            raise ValueError(f"{gas} is listed twice. Name each gas once.")
    return gases


# The settings that a simulator shares with the descriptors that estimate its results.
Gases = Annotated[tuple[str, ...], Field(min_length=1), AfterValidator(_known_gases)]
Temperature = Annotated[float, Field(ge=20, le=2000)]
Cutoff = Annotated[float, Field(ge=6, le=25)]
CUTOFF_A = 12.0
