"""Electrotopological state indices (Hall and Kier, J. Chem. Inf. Comput. Sci. 35, 1039, 1995)."""

import numpy as np

from campaign.core.arrays import Floats
from campaign.descriptors.molecular.family import MolecularFamily
from campaign.spaces.smiles import Molecule


class EState(MolecularFamily):
    """For each of 79 atom types, how many atoms have it, and the sum of their indices."""

    def names(self) -> list[str]:
        from rdkit.Chem.EState import AtomTypes

        AtomTypes.BuildPatts()
        return [
            f"{what}_{name}" for what in ("count", "estate") for name, _ in AtomTypes.esPatterns
        ]

    def describe(self, molecule: Molecule) -> Floats:
        from rdkit.Chem.EState.Fingerprinter import FingerprintMol

        return np.concatenate(FingerprintMol(molecule))
