"""One form of a crystal, whatever cell, origin and order of atoms its file has."""

from functools import lru_cache

import numpy as np
import spglib

from simulators.crystal.cif import read_crystal
from simulators.crystal.neighbours import pairs
from simulators.crystal.structure import Crystal

spglib.error.OLD_ERROR_HANDLING = False  # raise, and do not return None

_SAME_SITE_A = 0.01
_SURROUNDINGS_A = 6.0


@lru_cache(maxsize=1)  # each descriptor family asks for the same structure in turn
def read_standard(text: str) -> Crystal:
    """The reduced primitive cell, with its origin on the most crowded atom. Raises UnusableError.

    A grid over it samples the same places for every way of writing the crystal.
    """
    written = read_crystal(text)
    primitive = spglib.standardize_cell(
        (written.cell.tolist(), written.fractional.tolist(), written.numbers.tolist()),
        to_primitive=True,
        no_idealize=True,
        symprec=_SAME_SITE_A,
    )
    assert primitive is not None
    cell, fractional, numbers = map(np.asarray, primitive)
    crystal = Crystal(cell, numbers, fractional).reduced()
    crowding = np.zeros(len(numbers))
    for first, second, distance in pairs(crystal, _SURROUNDINGS_A):
        weights = numbers[first] * numbers[second] * (_SURROUNDINGS_A - distance)
        crowding += np.bincount(first, weights, len(numbers))
    origin = crystal.fractional[crowding.argmax()]
    return Crystal(crystal.cell, numbers, (crystal.fractional - origin) % 1)
