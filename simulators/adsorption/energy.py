"""The Lennard-Jones energy of one guest in an empty framework."""

from collections.abc import Sequence

import numpy as np

from simulators.adsorption.force_field import Guest, framework_site
from simulators.adsorption.host import Host
from simulators.arrays import Floats
from simulators.crystal.neighbours import patches

_PATCH_A = 3.0


def energies_K(host: Host, guests: Sequence[Guest], points: Floats) -> Floats:
    """(guests, p) at fractional points (p, 3) outside the atoms. Raises UnusableError."""
    repulsion, attraction = np.stack([_coefficients(host, guest) for guest in guests], axis=1)
    shift = host.shifted * (repulsion / host.cutoff_A**12 - attraction / host.cutoff_A**6)
    energies = np.zeros((len(guests), len(points)), np.float32)
    for patch in patches(host.crystal, points % 1, host.cutoff_A, _PATCH_A):
        squared = patch.squared_distances()
        within = (squared < host.cutoff_A**2).astype(np.float32)
        power = within / squared
        np.multiply(power, np.square(power, out=squared), out=power)  # 1 / r⁶
        energy = -attraction[:, patch.atoms] @ power - shift[:, patch.atoms] @ within
        energies[:, patch.rows] = energy + repulsion[:, patch.atoms] @ np.square(power, out=power)
    return energies


def _coefficients(host: Host, guest: Guest) -> Floats:
    """(2, atoms): A and B in the energy A / r¹² - B / r⁶."""
    crystal = host.crystal
    epsilon = crystal.per_atom(lambda atom: framework_site(atom.name).mixed(guest.site).epsilon_K)
    sigma = crystal.per_atom(lambda atom: framework_site(atom.name).mixed(guest.site).sigma_A)
    return np.array([4 * epsilon * sigma**12, 4 * epsilon * sigma**6], np.float32)
