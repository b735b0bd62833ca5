"""One form of a crystal, whatever cell, origin and order of atoms its file has."""

from functools import lru_cache

import numpy as np
import spglib

from simulators.arrays import Floats
from simulators.crystal.cif import read_crystal
from simulators.crystal.neighbours import pairs
from simulators.crystal.structure import Crystal

spglib.error.OLD_ERROR_HANDLING = False  # raise, and do not return None

_SAME_SITE_A = 0.01
_SURROUNDINGS_A = 6.0
_CLEAR_GAP = 0.005  # relative; more than rounded coordinates explain


@lru_cache(maxsize=1)  # each descriptor family asks for the same structure in turn
def read_standard(text: str) -> Crystal:
    """The reduced primitive cell, with its origin on the most crowded atom. Raises UnusableError.

    A grid over it samples the same places for every way of writing the crystal.
    """
    crystal = _primitive(read_crystal(text)).reduced()
    origin = crystal.fractional[_crowding(crystal).argmax()]
    return Crystal(crystal.cell, crystal.numbers, (crystal.fractional - origin) % 1)


def _primitive(crystal: Crystal) -> Crystal:
    # spglib tries a translation for each atom of the rarest type, which takes minutes in a large
    # cell. So the most crowded atoms, down to the first clear gap, get a type of their own.
    crowding = _crowding(crystal)
    descending = np.sort(crowding)[::-1]
    gaps = np.diff(descending, append=-np.inf) < -_CLEAR_GAP * descending[0]
    types = 2 * crystal.numbers + (crowding >= descending[gaps.argmax()])
    primitive = spglib.standardize_cell(
        (crystal.cell.tolist(), crystal.fractional.tolist(), types.tolist()),
        to_primitive=True,
        no_idealize=True,
        symprec=_SAME_SITE_A,
    )
    assert primitive is not None
    cell, fractional, types = map(np.asarray, primitive)
    return Crystal(cell, types // 2, fractional)


def _crowding(crystal: Crystal) -> Floats:
    """(n,): a measure of each atom's surroundings that is equal for equivalent atoms."""
    numbers, crowding = crystal.numbers, np.zeros(len(crystal.numbers))
    for first, second, distance in pairs(crystal, _SURROUNDINGS_A):
        weights = numbers[first] * numbers[second] * (_SURROUNDINGS_A - distance)
        crowding += np.bincount(first, weights, len(numbers))
    return crowding
