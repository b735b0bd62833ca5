"""The Coulomb matrix (Rupp et al., Phys. Rev. Lett. 108, 058301, 2012)."""

import numpy as np
from pydantic import Field

from campaign.core.arrays import Floats
from campaign.descriptors.molecular.family import MolecularFamily
from campaign.spaces.smiles import Molecule
from simulators.contract import UnusableError

BOHR_A = 0.529177210903  # CODATA 2018
MOST_ATOMS = 300  # with hydrogens; a conformer of a larger molecule can take minutes


class Coulomb(MolecularFamily):
    """Its eigenvalues in hartree, largest in size first, for one seeded ETKDG conformer."""

    size: int = Field(50, ge=1, le=MOST_ATOMS)  # a molecule with fewer atoms is padded with zeros

    def names(self) -> list[str]:
        return [f"coulomb_{rank}" for rank in range(1, self.size + 1)]

    def describe(self, molecule: Molecule) -> Floats:
        from rdkit import Chem

        # The conformer depends on the atoms' order, so put them in the canonical one.
        # The parts of a salt have no known distance, and are taken as far apart.
        parts = (Chem.MolFromSmiles(each) for each in Chem.MolToSmiles(molecule).split("."))
        values = np.concatenate([*map(_eigenvalues, parts), np.zeros(self.size)])
        return values[np.argsort(-np.abs(values), kind="stable")[: self.size]]


def _eigenvalues(molecule: Molecule) -> Floats:
    from rdkit import Chem
    from rdkit.Chem import rdDistGeom

    molecule = Chem.AddHs(molecule)
    if molecule.GetNumAtoms() > MOST_ATOMS:
        raise UnusableError(f"it has more than {MOST_ATOMS} atoms, too many for a conformer")
    options = rdDistGeom.ETKDGv3()
    options.randomSeed, options.maxIterations, options.useRandomCoords = 1, 30, True
    if rdDistGeom.EmbedMolecule(molecule, options) < 0:
        raise UnusableError("RDKit finds no three-dimensional shape for it")
    charges = np.array([atom.GetAtomicNum() for atom in molecule.GetAtoms()], float)
    distances = Chem.Get3DDistanceMatrix(molecule) / BOHR_A + np.eye(len(charges))
    matrix = np.outer(charges, charges) / distances
    np.fill_diagonal(matrix, 0.5 * charges**2.4)
    return np.linalg.eigvalsh(matrix)
