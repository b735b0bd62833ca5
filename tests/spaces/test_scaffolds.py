import pandas as pd
import pytest

from campaign.core.errors import InputError
from campaign.spaces.opening import open_space
from campaign.spaces.settings import SpaceSettings
from campaign.spaces.table import Table

Chem = pytest.importorskip("rdkit.Chem")


@pytest.fixture
def scaffold(tmp_path):
    def scaffold(smiles, **substituents):
        settings = SpaceSettings(scaffold={"smiles": smiles, "substituents": substituents})
        return open_space(settings, tmp_path)

    return scaffold


def test_there_are_twelve_chlorobenzenes_and_benzene(scaffold):
    ring = "c1([*:1])c([*:2])c([*:3])c([*:4])c([*:5])c1[*:6]"
    assert len(scaffold(ring, **{f"R{site}": ["H", "Cl"] for site in range(1, 7)})) == 13


@pytest.mark.parametrize(
    ("smiles", "substituent", "expected"),
    [
        ("CC[*:1]", "OC", "CCOC"),
        ("CC[*:1]", "OC*", "CCCO"),
        ("CC[1*]", "[*:1]c1ccccc1", "CCc1ccccc1"),
        ("[*:1]CC[*:1]", "N", "NCCN"),
        ("c1cccn1[*:1]", "[H]", "c1ccc[nH]1"),
        ("N[C@@H]([*:1])C(=O)O", "C", "N[C@@H](C)C(=O)O"),
        ("C/C=C/[*:1]", "F", "C/C=C/F"),
    ],
)
def test_the_substituent_is_joined_where_it_says(scaffold, smiles, substituent, expected):
    assert scaffold(smiles, R1=[substituent]).ids.to_pylist() == [Chem.CanonSmiles(expected)]


def test_substituents_may_have_names_and_any_smiles_finds_the_molecule(scaffold):
    space = scaffold("c1ccccc1[*:1]", R1={"OMe": "OC", "Me": "C"})
    table = Table.from_frame(pd.DataFrame({"smiles": ["C1=CC=CC=C1OC"]}), "results")
    assert space.identify(table)[0].fields == {"smiles": "COc1ccccc1", "R1": "OMe"}


@pytest.mark.parametrize(
    ("smiles", "substituents", "message"),
    [
        ("C(C[*:1]", {"R1": ["C"]}, "in smiles, .* is not a valid SMILES"),
        ("CC[*:1]", {"R1": ["Me"]}, "in R1, '.?Me' is not a valid SMILES"),
        ("CC*", {"R1": ["C"]}, "needs a number"),
        ("CC[*:2]", {"R1": ["C"]}, "has the sites R2, but substituents has R1"),
        ("CC[*:1]", {"R1": ["*C*"]}, "must have one"),
        ("CC(C)(C)[*:1]", {"R1": ["=O"]}, "=O make no valid molecule"),
    ],
)
def test_faulty_scaffolds(scaffold, smiles, substituents, message):
    with pytest.raises(InputError, match=message):
        scaffold(smiles, **substituents)
