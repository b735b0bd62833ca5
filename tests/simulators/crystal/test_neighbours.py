import numpy as np
import pytest
from pymatgen.core import Structure

from simulators.crystal import read_crystal
from simulators.crystal.neighbours import pairs
from tests.crystals import CUBIC, IRMOF_1, TRICLINIC


@pytest.mark.parametrize(
    ("text", "reach_A"), [(CUBIC, 17), (TRICLINIC, 14), (IRMOF_1, 4)], ids=["one", "skew", "many"]
)
def test_pairs_are_those_that_pymatgen_finds(text, reach_A):
    crystal = read_crystal(text)
    first, second, distance = map(np.concatenate, zip(*pairs(crystal, reach_A), strict=True))
    structure = Structure(crystal.cell, crystal.numbers, crystal.fractional)
    centres, others, _, lengths = structure.get_neighbor_list(reach_A)
    ours, theirs = np.lexsort((distance, second, first)), np.lexsort((lengths, others, centres))
    assert np.array_equal(first[ours], centres[theirs])
    assert np.array_equal(second[ours], others[theirs])
    assert distance[ours] == pytest.approx(lengths[theirs], abs=1e-3)
