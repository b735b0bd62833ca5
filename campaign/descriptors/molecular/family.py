"""What the families of molecules share."""

from collections.abc import Sequence

import numpy as np

from campaign.core.arrays import Floats
from campaign.core.plugins import require_package
from campaign.descriptors.family import Family
from campaign.spaces.smiles import Molecule, read_smiles


class MolecularFamily(Family):
    def check(self) -> None:
        require_package("rdkit", "rdkit", "Describing molecules")

    def compute(self, source: str) -> Floats:
        from rdkit import rdBase

        with rdBase.BlockLogs():
            return np.asarray(self.describe(read_smiles(source)), float)

    def describe(self, molecule: Molecule) -> Sequence[float] | Floats:
        raise NotImplementedError
