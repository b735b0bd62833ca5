from collections import Counter

import numpy as np
import pytest
from pymatgen.core import Structure

from simulators.contract import UnusableError
from simulators.crystal import read_crystal
from simulators.crystal.standard import read_standard
from tests.crystals import CUBIC, IRMOF_1, TRICLINIC, ZEOLITE_A, cif, rewritten

OCCUPIED = "label fract_x fract_y fract_z occupancy"


def with_operations(text, *operations):
    return "\n".join([text, "loop_", "_symmetry_equiv_pos_as_xyz", *operations])


def test_symmetry_is_expanded():
    crystal = read_crystal(IRMOF_1)
    assert Counter(crystal.numbers.tolist()) == {30: 32, 8: 104, 6: 192, 1: 96}
    assert crystal.density_g_cm3 == pytest.approx(0.593, abs=1e-3)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("text", [TRICLINIC, ZEOLITE_A], ids=["triclinic", "zeolite A"])
def test_it_is_the_crystal_that_pymatgen_reads(text):
    crystal, theirs = read_crystal(text), Structure.from_str(text, fmt="cif")
    ours = Structure(crystal.cell, crystal.numbers, crystal.fractional)
    assert ours.formula == theirs.formula
    assert np.sort(ours.distance_matrix, None) == pytest.approx(
        np.sort(theirs.distance_matrix, None), abs=1e-6
    )


@pytest.mark.parametrize(
    ("name", "number"),
    [
        *[("Zn1", 30), ("ZN12", 30), ("zn", 30), ("Si4+", 14), ("O2-", 8), ("Cl1A", 17)],
        *[("OW1", 8), ("Hw", 1), ("C1A", 6), ("C_R", 6), ("D3", 1), ("N(2)", 7)],
    ],
)
def test_a_label_names_its_element(name, number):
    assert read_crystal(cif(8, [f"{name} 0 0 0"])).numbers.tolist() == [number]


def test_the_type_symbol_outranks_the_label():
    text = cif(8, ["HO1 H 0 0 0"], columns="label type_symbol fract_x fract_y fract_z")
    assert read_crystal(text).numbers.tolist() == [1]


@pytest.mark.parametrize(
    "text",
    [
        IRMOF_1.replace("\n", "\r\n"),
        IRMOF_1.upper(),
        IRMOF_1.replace("25.832", "25.832(4)").replace("0.2934", "0.2934(1)"),
        IRMOF_1.replace("F m -3 m", "Fm-3m"),
        IRMOF_1.replace("name_H-M 'F m -3 m'", "name_Hall '-F 4 2 3'"),
        IRMOF_1.replace("space_group_name_H-M 'F m -3 m'", "Int_Tables_number 225"),
        IRMOF_1.replace("_atom_site_label", "_atom_site_type_symbol"),
        "data_global\n_publ_author_name Ångström\n" + IRMOF_1,
        rewritten(IRMOF_1),
    ],
    ids=["crlf", "upper", "errors", "unspaced", "hall", "number", "no labels", "blocks", "P1"],
)
def test_other_ways_of_writing_it_give_the_same_crystal(text):
    crystal = read_crystal(text)
    assert len(crystal.numbers) == 424
    assert crystal.density_g_cm3 == pytest.approx(read_crystal(IRMOF_1).density_g_cm3)


def test_listed_operations_outrank_the_name():
    text = with_operations(cif(8, ["C 0.1 0.2 0.3"], "P 1"), "x,y,z", "-x+1/4,-y,-z")
    assert len(read_crystal(text).numbers) == 2


def test_an_atom_that_is_listed_twice_counts_once():
    assert len(read_crystal(cif(8, ["C1 0 0 0", "C2 1 0 0"])).numbers) == 1
    assert len(read_crystal(cif(8, ["C1 .1 .2 .3", "C2 -.1 -.2 -.3"], "P -1")).numbers) == 2


@pytest.mark.parametrize(("first", "second", "bond_A"), [("U", "O", 1.7), ("O", "H", 0.7)])
def test_a_short_bond_is_no_overlap(first, second, bond_A):
    text = cif(10, [f"{first} 0 0 0", f"{second} {bond_A / 10} 0 0"])
    assert len(read_crystal(text).numbers) == 2


REFUSED = {
    "no atoms": "",
    "not a valid CIF .line 1": "<html>",
    "not a valid CIF": CUBIC + "O 0.5 0.5",
    "2 structures": CUBIC + CUBIC.replace("data_test", "data_other"),
    "no atoms with _atom_site_fract_x": CUBIC.replace("fract", "Cartn"),
    "_cell_length_b must be a number": CUBIC.replace("_cell_length_b 8\n", ""),
    "_cell_length_a must be a number": cif((-8, 8, 8, 90, 90, 90), ["C 0 0 0"]),
    "between 0 and 250": cif(1e6, ["C 0 0 0"]),
    "no volume": cif((8, 8, 8, 20, 20, 120), ["C 0 0 0"]),
    "0.5 Å thick": cif((0.5, 8, 8, 90, 90, 90), ["C 0 0 0"]),
    "'Xx1' names no element": cif(8, ["Xx1 0 0 0"]),
    "'Wat' names no element": cif(8, ["Wat 0 0 0"]),
    "O1 has a coordinate that is no number": cif(8, ["C1 0 0 0", "O1 ? 0.5 0.5"]),
    "C1 has an occupancy of 0.5": cif(8, ["C1 0 0 0 0.5"], columns=OCCUPIED),
    "C1 has an occupancy of 2": cif(8, ["C1 0 0 0 2"], columns=OCCUPIED),
    "are 0.64 Å apart": cif(8, ["C1 0.04 0 0", "C2 0.96 0 0"]),
    "are 0.00 Å apart": cif(8, ["Si1 0 0 0", "Al1 0 0 0"]),
    "C1 and C1 are 0.80 Å apart": cif(8, ["C1 0.05 0 0"], "P -1"),
    "unknown space group 'Q 7'": cif(8, ["C 0 0 0"], "Q 7"),
    "symmetry operation 'x,y'": with_operations(CUBIC, "x,y,z", "x,y"),
    "more than 30,000 atoms": cif(200, [f"C .01 .07 {i / 999 + 0.1}" for i in range(200)], "Fm-3m"),
}


@pytest.mark.parametrize("reason", REFUSED)
def test_an_unusable_file_is_refused_with_its_reason(reason):
    with pytest.raises(UnusableError, match=reason):
        read_crystal(REFUSED[reason])


def test_the_standard_form_ignores_the_cell_and_the_origin():
    other = rewritten(TRICLINIC, [(2, 0, 0), (1, 1, 0), (0, -1, 1)], (0.3, 0.1, 0.8))
    one, two = read_standard(TRICLINIC), read_standard(other)
    assert len(read_crystal(other).numbers) == 2 * len(two.numbers) == 16
    assert one.lengths_A == pytest.approx(two.lengths_A)
    from_origin = [np.sort(np.abs(form.fractional - 0.5), None) for form in (one, two)]
    assert from_origin[0] == pytest.approx(from_origin[1], abs=1e-5)


@pytest.mark.parametrize(
    ("name", "atoms"),
    [("IRMOF-1", 424), ("Cu-BTC", 624), ("ZIF-8", 276), ("MFI_SI", 288), ("LTA4A", 576)],
)
def test_the_files_that_raspa_ships(shared_data, name, atoms):
    text = (shared_data / "as-saved" / f"{name}.cif").read_text()
    assert len(read_crystal(text).numbers) == atoms
