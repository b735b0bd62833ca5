"""Counts of functional groups, as group-contribution methods use them."""

from functools import cache

from campaign.core.errors import InputError
from campaign.descriptors.molecular.family import MolecularFamily
from campaign.spaces.smiles import Molecule

_SMARTS = {
    # The carbon skeleton
    "CH3": "[CX4H3]",
    "CH2": "[CX4H2;!R]",
    "CH": "[CX4H1;!R]",
    "C": "[CX4H0;!R]",
    "ring_CH2": "[CX4H2;R]",
    "ring_CH": "[CX4H1;R]",
    "ring_C": "[CX4H0;R]",
    "aromatic_CH": "[cH1]",
    "aromatic_C": "[cH0;!R2;!R3]",
    "fused_C": "[cH0;R2,R3]",
    "alkene": "[CX3]=[CX3]",
    "alkyne": "[CX2]#[CX2]",
    # Oxygen
    "alcohol": "[OX2H][CX4]",
    "phenol": "[OX2H]c",
    "ether": "[OX2;!$(OC=O);$(O([#6])[#6])]",
    "aldehyde": "[CX3;$([CH1][#6]),$([CH2])]=O",
    "ketone": "[#6X3;$([#6]([#6])[#6])]=O",
    "acid": "[CX3](=O)[OX2H,OX1-]",
    "ester": "[CX3](=O)[OX2H0][#6]",
    "aromatic_O": "o",
    # Nitrogen
    "amine_1": "[NX3H2;!$(N[C,S]=[O,S])]",
    "amine_2": "[NX3H1;!$(N[C,S]=[O,S])]",
    "amine_3": "[NX3H0;+0;!$(N[C,S]=[O,S])]",
    "ammonium": "[NX4+]",
    "amide": "[#6X3](=O)[#7X3]",
    "amide_NH": "[#7X3;!H0;$([#7][#6]=O)]",
    "imine": "[CX3]=[NX2]",
    "azo": "[NX2]=[NX2]",
    "nitrile": "[NX1]#[CX2]",
    "nitro": "[NX3+](=O)[O-]",
    "aromatic_N": "[nX2]",
    "aromatic_NH": "[nH1]",
    "aromatic_NR": "[nX3H0]",
    # Others
    "thiol": "[SX2H]",
    "sulfide": "[SX2H0]",
    "thiocarbonyl": "[SX1]=[#6]",
    "sulfoxide": "[SX3;$(S~[OX1])]",
    "sulfonyl": "[SX4;$(S(~[OX1])~[OX1])]",
    "aromatic_S": "s",
    "F": "[#9]",
    "Cl": "[#17]",
    "Br": "[#35]",
    "I": "[#53]",
    "aryl_halide": "[F,Cl,Br,I]c",
    "B": "[#5]",
    "Si": "[#14]",
    "P": "[#15]",
}


class Groups(MolecularFamily):
    smarts: dict[str, str] = _SMARTS  # each group's name and pattern

    def check(self) -> None:
        super().check()
        for name, smarts in self.smarts.items():
            if _pattern(smarts) is None:
                raise InputError(
                    f"campaign.toml: the group {name} is not valid SMARTS. Correct it."
                )

    def names(self) -> list[str]:
        return [f"n_{name}" for name in self.smarts]

    def describe(self, molecule: Molecule) -> list[float]:
        patterns = map(_pattern, self.smarts.values())
        return [len(molecule.GetSubstructMatches(each, maxMatches=10_000)) for each in patterns]


@cache
def _pattern(smarts: str) -> Molecule:
    from rdkit import Chem, rdBase

    with rdBase.BlockLogs():
        return Chem.MolFromSmarts(smarts)
