"""Small crystals for the tests, and other ways of writing them."""

import gemmi
import numpy as np

from simulators.crystal import read_crystal

_TAGS = ("length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma")


def cif(cell, atoms, group="P 1", columns="label fract_x fract_y fract_z"):
    """`cell` is a cube's edge, or three lengths and three angles; `atoms` has a line each."""
    parameters = (cell, cell, cell, 90, 90, 90) if np.isscalar(cell) else cell
    return "\n".join(
        [
            "data_test",
            *(f"_cell_{tag} {value}" for tag, value in zip(_TAGS, parameters, strict=True)),
            f"_symmetry_space_group_name_H-M '{group}'",
            "loop_",
            *(f"_atom_site_{column}" for column in columns.split()),
            *atoms,
            "",
        ]
    )


def rewritten(text, basis=((1, 0, 0), (0, 1, 0), (0, 0, 1)), shift=(0, 0, 0)):
    """The same crystal in P1 with its atoms shuffled, in a cell of those lattice vectors."""
    crystal, basis = read_crystal(text), np.array(basis)
    cells = np.indices((7, 7, 7)).reshape(3, -1).T - 3
    cells = cells[(np.floor(cells @ np.linalg.inv(basis) + 1e-9) == 0).all(axis=1)]
    fractional = (crystal.fractional + shift + cells[:, None]).reshape(-1, 3) @ np.linalg.inv(basis)
    symbols = [gemmi.Element(number).name for number in crystal.numbers.tolist()] * len(cells)
    atoms = [
        f"{s} {x:.6f} {y:.6f} {z:.6f}" for s, (x, y, z) in zip(symbols, fractional, strict=True)
    ]
    lengths = np.linalg.norm(basis @ crystal.cell, axis=1)
    a, b, c = basis @ crystal.cell / lengths[:, None]
    angles = np.degrees(np.arccos([b @ c, a @ c, a @ b]))
    return cif((*lengths, *angles), np.random.default_rng(0).permutation(atoms))


def lattice_points(crystal, reach=4):
    """(atoms × cells, 3) in Å, and the atomic numbers: a block of cells, for brute force."""
    cells = np.indices([2 * reach + 1] * 3).reshape(3, -1).T - reach
    positions = (crystal.fractional + cells[:, None]).reshape(-1, 3) @ crystal.cell
    return positions, np.tile(crystal.numbers, len(cells))


# Carbon atoms 8 Å apart, whose geometry has closed forms.
CUBIC = cif(8, ["C 0 0 0"])
# A made-up crystal with no symmetry, in a cell much narrower than the cut-off.
TRICLINIC = cif(
    (6.5, 8.5, 10, 75, 100, 68),
    [
        "Zn1 0.05 0.10 0.08",
        "O1 0.33 0.12 0.10",
        "C1 0.52 0.09 0.15",
        "N1 0.74 0.11 0.12",
        "H1 0.50 0.04 0.26",
        "Cl1 0.02 0.38 0.05",
        "C2 0.10 0.75 0.02",
        "O2 0.08 0.06 0.55",
    ],
)
# Eddaoudi et al., Science 295, 469 (2002)
IRMOF_1 = cif(
    25.832,
    [
        "Zn1 0.2934 0.2066 0.2066",
        "O1 0.25 0.25 0.25",
        "O2 0.2819 0.2181 0.134",
        "C1 0.25 0.25 0.1113",
        "C2 0.25 0.25 0.0538",
        "C3 0.2829 0.2171 0.0269",
        "H1 0.3049 0.1951 0.0448",
    ],
    "F m -3 m",
)
# Idealised silica frameworks. Sodalite is all closed cages; zeolite A has channels between them.
SODALITE = cif(8.965, ["Si 0.25 0 0.5", "O 0.1467 0.1467 0.5"], "I m -3 m")
ZEOLITE_A = cif(
    11.919,
    ["Si 0 0.1823 0.3684", "O1 0 0.2122 0.5", "O2 0.1103 0.1103 0.3384", "O3 0 0.2967 0.2967"],
    "P m -3 m",
)
