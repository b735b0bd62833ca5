"""Reads SMILES, and says why one is wrong."""

from functools import lru_cache
from typing import Any

from simulators.contract import UnusableError

LONGEST = 2000  # characters; ring and distance algorithms take minutes on much larger graphs
Molecule = Any  # rdkit.Chem.Mol


@lru_cache(maxsize=4)  # the families of one candidate come in a row
def read_smiles(smiles: str) -> Molecule:
    """An RDKit molecule that is shared, so not to be changed. Raises UnusableError."""
    from rdkit import Chem, rdBase

    if len(smiles) > LONGEST:
        raise UnusableError(f"the SMILES is longer than {LONGEST:,} characters")
    options = Chem.SmilesParserParams()
    options.parseName = False  # or "CC O" would be ethane, named O
    with rdBase.BlockLogs():
        # RDKit drops what is not ASCII from either end without a word.
        molecule = Chem.MolFromSmiles(smiles, options) if smiles.isascii() else None
        if molecule is not None and molecule.GetNumAtoms():
            return molecule
        options.sanitize = options.removeHs = False
        drawn = Chem.MolFromSmiles(smiles, options)
        problems = Chem.DetectChemistryProblems(drawn) if drawn is not None else ()
    detail = f": {' '.join(problems[0].Message().split())}" if problems else ""
    raise UnusableError(f"{smiles[:60]!r} is not a valid SMILES{detail}")
