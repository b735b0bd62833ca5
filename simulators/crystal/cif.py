"""From a CIF's text to a Crystal, or to the reason why it cannot be simulated."""

import re
from functools import lru_cache

import gemmi
import numpy as np

from simulators.contract import UnusableError
from simulators.crystal.neighbours import pairs
from simulators.crystal.structure import Crystal

MOST_ATOMS = 30_000
LONGEST_EDGE_A = 250.0
_THINNEST_CELL_A = 1.5
_OCCUPANCY_TOLERANCE = 0.01
_SAME_SITE_A = 0.02  # one atom listed twice, as on both faces of the cell
# Atoms overlap within this share of a single bond's length. Triple bonds are about 0.8, and the
# U=O of uranyl is 0.67.
_OVERLAP_SHARE = 0.6
_OVERLAP_A = 0.5  # for any pair. X-rays place hydrogen poorly, so it gets no other limit
_CELL_TAGS = ("length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma")


@lru_cache(maxsize=1)  # each descriptor family asks for the same structure in turn
def read_crystal(text: str) -> Crystal:
    """Every atom of the cell, in its Niggli-reduced form. Raises UnusableError."""
    block = _structure_block(text)
    _check_cell(block)
    symbols = block.find_values("_atom_site_type_symbol")
    if symbols and not block.find_values("_atom_site_label"):
        symbols.tag = "_atom_site_label"  # gemmi finds atoms by their labels
    try:
        structure = gemmi.make_small_structure_from_block(block)
    except (ValueError, RuntimeError) as error:
        raise UnusableError(f"the CIF cannot be read: {error}") from error
    sites = _expand(structure)
    numbers = np.array([_atomic_number(site.type_symbol or site.label) for site in sites])
    values = np.array([(*site.fract.tolist(), site.occ) for site in sites])
    fractional, occupancy = values[:, :3], values[:, 3]
    if len(unplaced := np.flatnonzero(~np.isfinite(fractional).all(axis=1))):
        raise UnusableError(f"atom {sites[unplaced[0]].label} has a coordinate that is no number")
    if len(partial := np.flatnonzero(np.abs(occupancy - 1) > _OCCUPANCY_TOLERANCE)):
        site = sites[partial[0]]
        raise UnusableError(f"disordered: atom {site.label} has an occupancy of {site.occ:g}")
    crystal = Crystal(np.array(structure.cell.orth.mat).T, numbers, fractional).reduced()
    if crystal.widths_A.min() < _THINNEST_CELL_A:
        raise UnusableError(f"the cell is only {crystal.widths_A.min():.2g} Å thick")
    return _without_overlaps(crystal, sites)


def _structure_block(text: str) -> gemmi.cif.Block:
    try:
        # CIF is ASCII. Authors' names often are not, and nothing here needs them.
        document = gemmi.cif.read_string(text.encode("ascii", "replace"))
    except (ValueError, RuntimeError) as error:
        problem = re.sub(r"^\w+:(\d+)\S*", r"line \1:", str(error))
        raise UnusableError(f"not a valid CIF ({problem})") from error
    blocks = [
        block
        for block in document
        if all(len(block.find_values(f"_atom_site_fract_{axis}")) for axis in "xyz")
    ]
    if not blocks:
        raise UnusableError("the CIF has no atoms with _atom_site_fract_x, _y and _z")
    if len(blocks) > 1:
        raise UnusableError(f"the CIF holds {len(blocks)} structures; give each a file of its own")
    return blocks[0]


def _check_cell(block: gemmi.cif.Block) -> None:
    """gemmi would take a cube of 1 Å for a cell that it cannot read."""
    parameters = [
        gemmi.cif.as_number(block.find_value(f"_cell_{tag}") or "?") for tag in _CELL_TAGS
    ]
    for tag, value in zip(_CELL_TAGS, parameters, strict=True):
        limit = LONGEST_EDGE_A if tag.startswith("length") else 180
        if not 0 < value < limit:
            raise UnusableError(f"_cell_{tag} must be a number between 0 and {limit:g}")
    if not gemmi.UnitCell(*parameters).volume > _THINNEST_CELL_A**3:
        raise UnusableError("the cell's lengths and angles enclose no volume")


def _expand(structure: gemmi.SmallStructure) -> list[gemmi.SmallStructure.Site]:
    """The sites of the whole cell, by the listed operations, or else by the group's name."""
    if not structure.symops and structure.spacegroup is None:
        structure.determine_and_set_spacegroup("N")
        named = structure.spacegroup_hm or structure.spacegroup_hall
        if structure.spacegroup is None and named:
            raise UnusableError(f"unknown space group {named!r}; list its symmetry operations")
    for operation in structure.symops:
        try:
            gemmi.Op(operation)
        except RuntimeError as error:
            raise UnusableError(f"cannot read the symmetry operation {operation!r}") from error
    if not structure.sites:
        raise UnusableError("the CIF's atoms have no _atom_site_label or _atom_site_type_symbol")
    sites = structure.sites
    if len(sites) <= MOST_ATOMS and structure.cell.images:
        sites = structure.get_all_unit_cell_sites()
    if len(sites) > MOST_ATOMS:
        raise UnusableError(f"the cell has more than {MOST_ATOMS:,} atoms")
    return list(sites)


@lru_cache(maxsize=4096)
def _atomic_number(name: str) -> int:
    """Of Zn, ZN1, Si4+ or D, and of OW1 or Ha: an organic element with a suffix."""
    letters = re.split("[^A-Za-z]", name)[0][:2]
    number = gemmi.Element(letters).atomic_number
    if not number and letters.upper().startswith(("H", "C", "N", "O")):
        number = gemmi.Element(letters[0]).atomic_number
    if not number:
        raise UnusableError(f"{name!r} names no element; put one in _atom_site_type_symbol")
    return number


def _without_overlaps(crystal: Crystal, sites: list[gemmi.SmallStructure.Site]) -> Crystal:
    """Drops atoms that are listed twice, and refuses any others that overlap."""
    cores = _OVERLAP_SHARE * crystal.per_atom(lambda element: element.covalent_r)
    cores[crystal.numbers == 1] = 0
    kept = np.ones(len(cores), bool)
    for first, second, distance in pairs(crystal, max(2 * cores.max(), _OVERLAP_A)):
        twice = (distance < _SAME_SITE_A) & (crystal.numbers[first] == crystal.numbers[second])
        kept[np.maximum(first, second)[twice]] = False
        overlap = ~twice & (distance < np.maximum(cores[first] + cores[second], _OVERLAP_A))
        if overlap.any():
            pair = overlap.argmax()
            raise UnusableError(
                f"disordered: atoms {sites[first[pair]].label} and {sites[second[pair]].label} "
                f"are {distance[pair]:.2f} Å apart"
            )
    return Crystal(crystal.cell, crystal.numbers[kept], crystal.fractional[kept])
