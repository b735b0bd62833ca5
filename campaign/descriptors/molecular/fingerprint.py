"""Which atom environments a molecule has."""

from functools import cache
from typing import Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from campaign.core.arrays import Floats
from campaign.descriptors.molecular.family import MolecularFamily
from campaign.spaces.smiles import Molecule


class Fingerprint(MolecularFamily):
    """Morgan's circular fingerprint, with chirality; radius 2 corresponds to ECFP4."""

    bits: int = Field(1024, ge=16, le=16_384)
    radius: int = Field(2, ge=0, le=8)

    holds: ClassVar[Literal["number", "bit"]] = "bit"

    def names(self) -> list[str]:
        return [f"bit_{index}" for index in range(self.bits)]

    def describe(self, molecule: Molecule) -> Floats:
        return np.asarray(_generator(self.bits, self.radius).GetFingerprintAsNumPy(molecule))


@cache
def _generator(bits: int, radius: int) -> Any:
    from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

    return GetMorganGenerator(radius=radius, fpSize=bits, includeChirality=True)
