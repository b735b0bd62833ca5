"""Size, shape, polarity and charge of a whole molecule."""

from collections.abc import Callable
from functools import cache

from campaign.descriptors.molecular.family import MolecularFamily
from campaign.spaces.smiles import Molecule

# RDKit's names for the descriptors that it computes in compiled code, and that have a plain meaning
_SCALARS = (
    *("MolWt", "HeavyAtomCount", "NumHeteroatoms", "LabuteASA", "MolMR", "MolLogP", "TPSA"),
    *("NumHDonors", "NumHAcceptors", "NHOHCount", "NOCount", "NumRotatableBonds", "FractionCSP3"),
    *("RingCount", "NumAromaticRings", "NumAromaticHeterocycles", "NumAliphaticRings"),
    *("NumSaturatedRings", "HallKierAlpha", "Kappa1", "Kappa2", "Chi0v", "Chi1v", "Chi2v"),
    *("MinPartialCharge", "MaxPartialCharge"),
)
_SURFACES = {"PEOE_VSA": 14, "SlogP_VSA": 12, "SMR_VSA": 10}  # area, binned by an atomic property


class Cheminformatics(MolecularFamily):
    """Counts, Crippen's logP and refractivity, Kier-Hall indices, and Labute's surface bins."""

    def names(self) -> list[str]:
        bins = (f"{name}{i}" for name, count in _SURFACES.items() for i in range(1, count + 1))
        return [*_SCALARS, "FormalCharge", *bins]

    def describe(self, molecule: Molecule) -> list[float]:
        from rdkit import Chem
        from rdkit.Chem import rdMolDescriptors

        values = [function(molecule) for function in _functions()]
        values.append(Chem.GetFormalCharge(molecule))
        for name in _SURFACES:
            values += getattr(rdMolDescriptors, f"{name}_")(molecule)
        return values


@cache
def _functions() -> list[Callable[[Molecule], float]]:
    from rdkit.Chem import Descriptors

    return [getattr(Descriptors, name) for name in _SCALARS]
