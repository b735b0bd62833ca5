import gemmi
import numpy as np
import pandas as pd
import pytest
from scipy import ndimage
from scipy.spatial.distance import cdist

from benchmarks.structures import read_cifs
from simulators.crystal import read_crystal
from simulators.crystal.standard import read_standard
from simulators.pores.basins import escape_heights, watershed
from simulators.pores.clearance import clearance, radius_A
from simulators.pores.grid import pore_grid
from tests.crystals import TRICLINIC, ZEOLITE_A, cif, lattice_points


@pytest.mark.parametrize(
    "text", [TRICLINIC, cif(60, ["K 0 0 0", "H 0.1 0 0"])], ids=["dense", "sparse"]
)
def test_clearance_equals_brute_force(text):
    crystal = read_crystal(text)
    points = np.random.default_rng(0).uniform(-1, 2, (500, 3))
    positions, numbers = lattice_points(crystal)
    radii = [radius_A(gemmi.Element(number)) for number in numbers.tolist()]
    expected = (cdist(points @ crystal.cell, positions) - radii).min(axis=1)
    assert clearance(crystal, points) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_a_basin_escapes_at_the_level_at_which_flooding_leads_far_away(seed):
    field = 1 + ndimage.gaussian_filter(
        np.random.default_rng(seed).normal(size=(10, 12, 14)), 1.3, mode="wrap"
    )
    _, peaks, necks = watershed(field)
    sides = [
        tuple(side(necks.points).astype(int).T % np.c_[[10, 12, 14]])
        for side in (np.floor, np.ceil)
    ]
    escape = escape_heights(field.ravel()[peaks], necks, np.minimum(*(field[s] for s in sides)), 0)
    block = np.tile(field, (7, 7, 7))

    def reaches_the_outside(peak, level, connectivity):
        regions, _ = ndimage.label(
            block >= level, ndimage.generate_binary_structure(3, connectivity)
        )
        own = regions[tuple(np.unravel_index(peak, field.shape) + 3 * np.array(field.shape))]
        return own and any(own in regions.take([0, -1], axis) for axis in range(3))

    # Points climb through corners, but basins touch through faces: the level lies between the two.
    for peak, level in zip(peaks[:6], escape[:6], strict=True):
        assert reaches_the_outside(peak, level, 3)
        assert not reaches_the_outside(peak, level + 1e-9, 1)


def test_a_channel_along_a_diagonal_is_found():
    # Close-packed cages meet along no axis of the cubic cell: its windows are triangles.
    grid = pore_grid(read_crystal(cif(12, ["C 0 0 0"], "F m -3 m")))
    assert grid.lcd_A == pytest.approx(12 - 3.4, abs=0.05)
    assert grid.pld_A == pytest.approx(2 * 12 / 6**0.5 - 3.4, abs=0.1)


def test_the_small_cages_of_zeolite_a_are_closed():
    grid = pore_grid(read_crystal(ZEOLITE_A))
    small, large = grid.nearest(np.array([[0, 0, 0], [0.5, 0.5, 0.5]]))
    assert grid.clearance_A.flat[small] > 2.5
    assert grid.reachable(1.6).flat[[small, large]].tolist() == [False, True]
    assert grid.reachable(0.6).flat[small]


def test_a_dense_solid_has_no_pores():
    grid = pore_grid(read_standard(cif(3.567, ["C 0 0 0"], "F d -3 m:1")))
    assert (grid.lcd_A, grid.pld_A) == (0, 0)


def test_diameters_agree_with_zeo_on_real_mofs(shared_data):
    cifs = read_cifs("cifs-core250")
    for row in pd.read_csv(shared_data / "cifs-core250" / "reference.csv")[::12].itertuples():
        grid = pore_grid(read_standard(cifs[row.id]))
        assert (grid.lcd_A, grid.pld_A) == pytest.approx((row.lcd_A, row.pld_A), abs=0.2)
