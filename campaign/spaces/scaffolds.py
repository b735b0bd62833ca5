"""The molecules that a scaffold and its substituents make."""

from collections.abc import Mapping
from itertools import product
from pathlib import Path

import pyarrow as pa

from campaign.core.errors import InputError
from campaign.core.plugins import require_package
from campaign.spaces.cache import digest
from campaign.spaces.listing import cached_listing
from campaign.spaces.pool import Pool
from campaign.spaces.settings import Choice, ScaffoldSettings
from campaign.spaces.smiles import Molecule, read_smiles
from campaign.spaces.table import Table
from simulators.contract import UnusableError

DEFAULT_DESCRIPTORS = (
    {"kind": "cheminformatics", "column": "smiles"},
    {"kind": "fingerprint", "column": "smiles"},  # tells where a substituent sits
)
_PLACE = "campaign.toml, [space.scaffold]"


class ScaffoldPool(Pool):
    """The id is the canonical SMILES. Any other SMILES of the molecule names it too."""

    def respell(self, name: str) -> str:
        from rdkit import Chem

        try:
            return str(Chem.MolToSmiles(read_smiles(name)))
        except UnusableError:
            return name


def open_scaffold(settings: ScaffoldSettings, chosen: tuple[Choice, ...], cache: Path) -> Pool:
    """With the columns `smiles`, and R1, R2, ... for the substituents' names."""
    key = digest(settings.model_dump())
    listing = cached_listing(cache, key, lambda: _enumerate(settings), "smiles")
    return ScaffoldPool(listing, chosen or DEFAULT_DESCRIPTORS)


def _enumerate(settings: ScaffoldSettings) -> Table:
    require_package("rdkit", "rdkit", "A scaffold")
    from rdkit import Chem, rdBase

    core, sites = _number_sites(settings)
    choices = []
    for site, marks in sites.items():
        written = settings.substituents[site]
        named = written if isinstance(written, Mapping) else {each: each for each in written}
        # In order of name, so that the order of a list does not decide which twin stays.
        choices.append([(name, _piece(named[name], site, marks)) for name in sorted(named)])
    molecules: dict[str, tuple[str, ...]] = {}
    for combination in product(*choices):
        names, pieces = zip(*combination, strict=True)
        whole = Chem.RWMol(core)
        for piece in pieces:
            whole.InsertMol(piece)
        try:
            with rdBase.BlockLogs():
                smiles = Chem.MolToSmiles(Chem.RemoveHs(Chem.molzip(whole)))
        except (ValueError, RuntimeError) as error:
            raise InputError(
                f"{_PLACE}: the substituents {', '.join(names)} make no valid molecule "
                f"({str(error).splitlines()[0]}). Correct or remove one."
            ) from None
        molecules.setdefault(smiles, names)  # twins by symmetry have one canonical SMILES
    columns = dict(zip(sites, zip(*molecules.values(), strict=True), strict=True))
    cells = {name: pa.array(each) for name, each in {"smiles": list(molecules), **columns}.items()}
    return Table("the scaffold", cells)


def _number_sites(settings: ScaffoldSettings) -> tuple[Molecule, dict[str, list[int]]]:
    """The scaffold with its own mark on each bond to be made, and the marks of R1, R2, ..."""
    core = _editable(settings.smiles, "smiles")
    sites: dict[str, list[int]] = {}
    for mark, atom in enumerate(_stars(core), start=1):
        number = atom.GetAtomMapNum() or atom.GetIsotope()
        if not number or atom.GetDegree() != 1:
            raise InputError(
                f"{_PLACE}: each * in smiles needs a number and one bond, as in c1ccccc1[*:1]."
            )
        sites.setdefault(f"R{number}", []).append(mark)
        atom.SetAtomMapNum(mark)
    if not sites or set(sites) != set(settings.substituents):
        raise InputError(
            f"{_PLACE}: smiles has the sites {', '.join(sorted(sites)) or '(none)'}, but "
            f"substituents has {', '.join(sorted(settings.substituents)) or '(none)'}. "
            "Give each site [*:1], [*:2], ... its list R1, R2, ..."
        )
    return core, {site: sites[site] for site in sorted(sites, key=lambda site: int(site[1:]))}


def _piece(smiles: str, site: str, marks: list[int]) -> Molecule:
    """One copy of the substituent for each mark. Without a *, its first atom makes the bond."""
    from rdkit import Chem

    smiles = "[H]" if smiles == "H" else smiles
    single = _editable(smiles if "*" in smiles else f"*{smiles}", site)
    stars = _stars(single)
    if len(stars) != 1 or stars[0].GetDegree() != 1:
        raise InputError(
            f"{_PLACE}: {smiles!r} in {site} must have one * with one bond, as in *OC."
        )
    copies = Chem.RWMol()
    for mark in marks:
        stars[0].SetAtomMapNum(mark)
        copies.InsertMol(single)
    return copies


def _editable(smiles: str, key: str) -> Molecule:
    from rdkit import Chem

    try:
        return Chem.Mol(read_smiles(smiles))
    except UnusableError as error:
        raise InputError(f"{_PLACE}: in {key}, {error}. Correct it.") from None


def _stars(molecule: Molecule) -> list[Molecule]:
    return [atom for atom in molecule.GetAtoms() if atom.GetAtomicNum() == 0]
