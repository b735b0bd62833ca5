import subprocess
import sys

import gemmi
import numpy as np
import pytest
from pymatgen.core import Element
from scipy.spatial.distance import cdist

from campaign.descriptors.kinds import OF_STRUCTURES, make_family
from campaign.descriptors.structural.elements import polarizability_A3
from simulators.contract import UnusableError
from simulators.crystal import read_crystal
from tests.crystals import (
    CUBIC,
    IRMOF_1,
    SODALITE,
    TRICLINIC,
    ZEOLITE_A,
    cif,
    lattice_points,
    rewritten,
)

GASES = {"gases": ["Xe", "Kr"], "temperature_K": 298}


def describe(kind, text, **settings):
    family = make_family({"kind": kind} | (GASES if kind == "energy" else {}) | settings)
    family.check()
    return dict(zip(family.names(), family.compute(text), strict=True))


@pytest.mark.parametrize("kind", OF_STRUCTURES)
class TestContract:
    @pytest.mark.parametrize(
        "text",
        [cif(3.567, ["C 0 0 0"], "F d -3 m:1"), cif(15, ["Ar 0 0 0"]), SODALITE],
        ids=["dense", "one atom", "closed"],
    )
    def test_every_name_gets_a_finite_number(self, kind, text):
        assert np.isfinite(list(describe(kind, text).values())).all()

    @pytest.mark.parametrize("text", [TRICLINIC, ZEOLITE_A], ids=["triclinic", "zeolite A"])
    def test_the_cell_the_origin_and_the_order_of_atoms_do_not_matter(self, kind, text):
        expected = describe(kind, text)
        other = rewritten(text, [(2, 0, 0), (1, 1, 0), (0, 0, 1)], (0.137, 0.291, 0.713))
        tolerance = 0.05 if kind == "pores" else 0.005  # areas are sampled
        assert describe(kind, other) == pytest.approx(expected, rel=tolerance, abs=0.002)

    def test_different_structures_differ(self, kind):
        assert describe(kind, TRICLINIC) != pytest.approx(describe(kind, CUBIC), rel=0.1)

    def test_a_broken_file_is_unusable(self, kind):
        with pytest.raises(UnusableError):
            describe(kind, "data_broken\nloop_\n")


def test_the_settings_import_no_heavy_library():
    code = (
        "import sys, pkgutil; from campaign.descriptors.kinds import OF_STRUCTURES;"
        "[pkgutil.resolve_name(name) for name in OF_STRUCTURES.values()];"
        "heavy = {'scipy', 'pandas', 'pymatgen', 'gudhi', 'dscribe', 'raspalib'};"
        "assert not heavy & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_composition_of_silica():
    found = {name: value for name, value in describe("composition", SODALITE).items() if value}
    density = 12 * 60.084 * 1.66054 / 8.965**3
    expected = {"density_g_cm3": density, "fraction_O": 2 / 3, "fraction_Si": 1 / 3}
    assert found == pytest.approx(expected, rel=1e-4)


def test_pores_of_a_cubic_lattice_have_their_closed_forms():
    found, probed = describe("pores", CUBIC), 1.7 + 1.86
    per_gram = 1 / (12.011 * 1.66054)
    assert found["lcd_A"] == pytest.approx(8 * 3**0.5 - 3.4, abs=0.02)
    assert found["pld_A"] == pytest.approx(8 * 2**0.5 - 3.4, abs=0.05)
    assert found["void_fraction"] == pytest.approx(1 - 4 / 3 * np.pi * 1.7**3 / 512, abs=0.005)
    area, volume = 4 * np.pi * probed**2, 512 - 4 / 3 * np.pi * probed**3
    assert found["accessible_area_m2_g"] == pytest.approx(1e4 * area * per_gram, rel=1e-3)
    assert found["accessible_volume_cm3_g"] == pytest.approx(volume * per_gram, rel=0.02)
    assert found["closed_area_m2_g"] == found["closed_volume_cm3_g"] == 0


def test_pores_of_irmof_1_agree_with_zeo():
    found = describe("pores", IRMOF_1)
    assert (found["lcd_A"], found["pld_A"]) == pytest.approx((15.07, 7.93), abs=0.1)
    assert found["accessible_area_m2_g"] == pytest.approx(3660, rel=0.02)
    assert found["accessible_volume_cm3_g"] * found["density_g_cm3"] == pytest.approx(0.4, abs=0.01)
    sizes = {name: value for name, value in found.items() if name.startswith("pores_from")}
    assert sum(sizes.values()) == pytest.approx(found["void_fraction"])
    # Its cell has four cages of 15.07 Å, which hold spheres of 13 Å in a little more than that.
    assert sizes["pores_from_13_A"] == pytest.approx(4 * np.pi / 6 * 15.07**3 / 25.832**3, abs=0.07)
    assert sizes["pores_from_10_A"] > 0.15
    assert sizes["pores_from_16_A"] == 0


def test_sodalite_is_closed_to_all_but_a_small_probe():
    closed, opened = describe("pores", SODALITE), describe("pores", SODALITE, probe_radius_A=0.8)
    assert closed["accessible_area_m2_g"] == closed["accessible_volume_cm3_g"] == 0
    assert closed["closed_area_m2_g"] > 100
    assert opened["closed_volume_cm3_g"] == 0 < opened["accessible_volume_cm3_g"]
    assert describe("energy", SODALITE)["closed_share_Xe"] == 1


def test_energies_of_irmof_1_agree_with_raspa():
    found = describe("energy", IRMOF_1, cutoff_A=12.8, shifted=False)
    assert 10 ** found["grid_log_henry_Xe"] == pytest.approx(14.9e-6, rel=0.02)
    assert 10 ** found["grid_log_selectivity"] == pytest.approx(14.9 / 4.8, rel=0.02)
    wells = sum(found[f"wells_Xe_from_{depth}_kT"] * np.exp(depth + 0.5) for depth in range(16))
    assert wells / (8.314 * 298 * 593) == pytest.approx(14.9e-6, rel=0.1)


def test_the_mean_energy_is_the_slope_of_van_t_hoffs_plot():
    cold, middle, warm = (describe("energy", TRICLINIC, temperature_K=t) for t in (295, 300, 305))
    rise = np.log(10) * (cold["grid_log_henry_Xe"] - warm["grid_log_henry_Xe"]) + np.log(295 / 305)
    slope_kJ_mol = -8.314e-3 * rise / (1 / 295 - 1 / 305)
    assert middle["mean_energy_Xe_kJ_mol"] == pytest.approx(slope_kJ_mol, rel=0.01)


def test_the_voronoi_energy_of_a_cubic_lattice_is_that_at_its_centre():
    reduced = (4.1 + 3.431) / 2 / (4 * 3**0.5)
    expected = 8 * 4 * (221 * 52.84) ** 0.5 * (reduced**12 - reduced**6) * 8.314e-3
    found = describe("energy", CUBIC, shifted=False)["voronoi_energy_Xe_kJ_mol"]
    assert found == pytest.approx(expected, rel=0.01)


def test_topology_of_a_cubic_lattice():
    """Swollen atoms touch at a probe of 4.6 Å, close their faces at 7.9 Å and fill up at 10.5 Å."""
    per_cell = {name: value * 0.512 for name, value in describe("topology", CUBIC).items()}
    for size, counts in {4: (1, 0, 0), 6: (1, 3, 0), 10: (1, 3, 3), 16: (0, 0, 0)}.items():
        found = [
            per_cell[f"{feature}_to_{size}_A"] for feature in ("pieces", "windows", "cavities")
        ]
        assert found == pytest.approx(counts)


def test_a_void_image_is_turned_to_lie_along_the_channel():
    rod = ["C 0 0 0", "C 0.5 0 0"]
    found = describe("voids", cif((3, 10, 10, 90, 90, 90), rod), voxels=10)
    image = np.reshape(list(found.values()), (10, 10, 10))
    assert image[:, 4:6, 4:6].min() == 1
    assert image.min() < 0.2
    assert image.std(axis=0).max() < 0.1


def test_the_rdf_equals_the_sum_over_pairs():
    crystal = read_crystal(TRICLINIC)
    positions, numbers = lattice_points(crystal, reach=2)
    distances = cdist(crystal.fractional @ crystal.cell, positions)
    weights = np.outer(
        *([Element.from_Z(z).X for z in each] for each in (crystal.numbers, numbers))
    )
    found = describe("rdf", TRICLINIC, reach_A=9)
    for pm in 200, 475, 900:
        expected = (weights * np.exp(-10 * (distances - pm / 100) ** 2)).sum() / 2 / 8
        assert found[f"rdf_electronegativity_{pm}_pm"] == pytest.approx(expected, rel=0.005)


@pytest.mark.parametrize(("symbol", "measured_A3"), [("Ar", 1.64), ("Xe", 4.04), ("Hg", 5.02)])
def test_polarizabilities_belong_to_their_elements(symbol, measured_A3):
    assert polarizability_A3(gemmi.Element(symbol)) == pytest.approx(measured_A3, abs=0.01)


def test_chemistry_of_irmof_1():
    """Zn4 O13 C24 H12, eight times a cell."""
    assert describe("chemistry", IRMOF_1) == pytest.approx(
        {
            "atoms_per_nm3": 424 / 2.5832**3,
            "unsaturation_per_carbon": (24 - 12 / 2) / 24,
            "metal_share": 4 / 53,
            "metal_atomic_number": 30,
            "metal_electronegativity": 1.65,
            "oxygen_per_metal": 13 / 4,
            "nitrogen_per_oxygen": 0,
            "electronegative_share": 13 / 53,
            "weighted_electronegativity": 3.44 * 13 / 53,
        }
    )


def test_soap_tells_a_metal_from_carbon_but_not_from_another_metal():
    zinc = describe("soap", TRICLINIC)
    assert describe("soap", TRICLINIC.replace("Zn1", "Cu1")) == pytest.approx(zinc)
    assert describe("soap", TRICLINIC.replace("Zn1", "C9")) != pytest.approx(zinc, rel=0.1)
