"""Descriptors of a column of peptide sequences."""

import numpy as np
from pydantic import Field

from campaign.core.arrays import Floats
from campaign.descriptors.family import Family
from simulators.contract import UnusableError

# From the AAindex database, with each scale's accession number:
#   hydrophobicity  FAUJ830101  Fauchère and Pliska, Eur. J. Med. Chem. 18, 369 (1983)
#   volume          GRAR740103  Grantham, Science 185, 862 (1974)
#   polarity        GRAR740102  the same
#   charge          KLEP840101  Klein et al., Biochim. Biophys. Acta 787, 221 (1984)
#   helix, sheet    CHOP780201, CHOP780202  Chou and Fasman, Adv. Enzymol. 47, 45 (1978)
# `aromatic` is 1 for a side chain with an aromatic ring.
PROPERTIES = ("hydrophobicity", "volume", "polarity", "charge", "helix", "sheet", "aromatic")
_RESIDUES = {
    "A": (0.31, 31, 8.1, 0, 1.42, 0.83, 0),
    "C": (1.54, 55, 5.5, 0, 0.70, 1.19, 0),
    "D": (-0.77, 54, 13.0, -1, 1.01, 0.54, 0),
    "E": (-0.64, 83, 12.3, -1, 1.51, 0.37, 0),
    "F": (1.79, 132, 5.2, 0, 1.13, 1.38, 1),
    "G": (0.00, 3, 9.0, 0, 0.57, 0.75, 0),
    "H": (0.13, 96, 10.4, 0, 1.00, 0.87, 1),
    "I": (1.80, 111, 5.2, 0, 1.08, 1.60, 0),
    "K": (-0.99, 119, 11.3, 1, 1.16, 0.74, 0),
    "L": (1.70, 111, 4.9, 0, 1.21, 1.30, 0),
    "M": (1.23, 105, 5.7, 0, 1.45, 1.05, 0),
    "N": (-0.60, 56, 11.6, 0, 0.67, 0.89, 0),
    "P": (0.72, 32.5, 8.0, 0, 0.57, 0.55, 0),
    "Q": (-0.22, 85, 10.5, 0, 1.11, 1.10, 0),
    "R": (-1.01, 124, 10.5, 1, 0.98, 0.93, 0),
    "S": (-0.04, 32, 9.2, 0, 0.77, 0.75, 0),
    "T": (0.26, 61, 8.6, 0, 0.83, 1.19, 0),
    "V": (1.22, 84, 5.9, 0, 1.06, 1.70, 0),
    "W": (2.25, 170, 5.4, 0, 1.08, 1.37, 1),
    "Y": (0.96, 136, 6.2, 0, 0.69, 1.47, 1),
}


class Residues(Family):
    """Each property's mean over the sequence, and its value at each position from the first."""

    length: int = Field(30, ge=1, le=2000)  # of the longest sequence; past its end are gaps

    def names(self) -> list[str]:
        places = ("mean", *range(1, self.length + 1))
        return ["residues", *(f"{name}_{place}" for place in places for name in PROPERTIES)]

    def compute(self, source: str) -> Floats:
        if unknown := [letter for letter in source if letter not in _RESIDUES]:
            raise UnusableError(
                f"{unknown[0]!r} in {source[:40]!r} is not the capital letter of an amino acid"
            )
        if not 0 < len(source) <= self.length:
            raise UnusableError(
                f"it has {len(source)} residues; raise the family's length from {self.length}"
            )
        values = np.array([_RESIDUES[letter] for letter in source], float)
        gaps = np.full((self.length - len(source)) * len(PROPERTIES), np.nan)
        return np.concatenate([[len(source)], values.mean(axis=0), values.ravel(), gaps])
