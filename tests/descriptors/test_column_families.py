from importlib.util import find_spec

import numpy as np
import pytest

from campaign.core.errors import InputError
from campaign.descriptors.formula import element_properties, read_formula
from campaign.descriptors.kinds import OF_COLUMNS, make_family
from simulators.contract import UnusableError

# Two spellings of one thing, another thing, and some that are nothing
MOLECULES = (
    ("Oc1ccccc1C", "CC1=CC=CC=C1O", "CC(=O)[O-].[Na+]"),
    ("C1CC", "CC O", "FC(F)(F)(F)F", "CCé"),
)
SAMPLES = {
    "formula": (("Fe2O3", "O6Fe4", "NaN"), ("fe2o3", "Xx2", "Fe3+", "H0", "Li1-xCoO2", "Fe1e999")),
    "residues": (("AGW", "AGW", "WGA"), ("agw", "AXG", "A" * 31)),
}
needs_rdkit = pytest.mark.skipif(not find_spec("rdkit"), reason="RDKit is not installed")


def values(kind, source, **settings):
    family = make_family({"kind": kind, "column": "c", **settings})
    family.check()
    return dict(zip(family.names(), family.compute(source), strict=True))


@pytest.mark.parametrize(
    "kind",
    [kind if kind in SAMPLES else pytest.param(kind, marks=needs_rdkit) for kind in OF_COLUMNS],
)
def test_the_contract_of_every_family_of_a_column(kind, capfd):
    good, bad = SAMPLES.get(kind, MOLECULES)
    family = make_family({"kind": kind, "column": "c"})
    one, same, other = map(family.compute, good)
    assert one.shape == (len(set(family.names())),)
    np.testing.assert_allclose(one, same, atol=1e-9)
    assert not np.allclose(one, other, equal_nan=True)
    assert (family.holds == "bit") == (set(one) == {0, 1})
    for source in (*bad, "C" * 5000):
        with pytest.raises(UnusableError):
            family.compute(source)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"column": "c"}, "needs a kind"),
        ({"kind": "fingerprints", "column": "c"}, "Did you mean 'fingerprint'"),
        ({"kind": "formula"}, "needs a column"),
        ({"kind": "pores", "column": "c"}, "not a column"),
        ({"kind": "fingerprint", "column": "c", "bit": 64}, "bit"),
    ],
)
def test_faulty_settings(table, message):
    with pytest.raises(ValueError, match=message):
        make_family(table)


@needs_rdkit
def test_cheminformatics_are_rdkits_own():
    from rdkit import Chem
    from rdkit.Chem import Descriptors

    aspirin = "CC(=O)Oc1ccccc1C(=O)O"
    expected = Descriptors.CalcMolDescriptors(Chem.MolFromSmiles(aspirin)) | {"FormalCharge": 0}
    found = values("cheminformatics", aspirin)
    assert found == pytest.approx({name: expected[name] for name in found})


@needs_rdkit
def test_estate_of_ethanol():
    # Intrinsic states 2, 1.5 and 6, each perturbed by Σ (Iᵢ - Iⱼ) / (bonds + 1)²
    found = values("estate", "CCO")
    assert found["count_sOH"] == 1
    assert found["estate_sOH"] == pytest.approx(6 + 4.5 / 4 + 4 / 9)


@needs_rdkit
def test_groups():
    found = {
        name: count for name, count in values("groups", "CC(=O)Oc1ccccc1C(=O)O").items() if count
    }
    assert found == {"n_CH3": 1, "n_aromatic_CH": 4, "n_aromatic_C": 2, "n_acid": 1, "n_ester": 1}
    assert values("groups", "FC(F)(F)CC(F)(F)F", smarts={"CF3": "C(F)(F)F"}) == {"n_CF3": 2}
    with pytest.raises(InputError, match="not valid SMARTS"):
        values("groups", "C", smarts={"bad": "[C"})


@needs_rdkit
def test_coulomb_eigenvalues_of_nitrogen():
    diagonal, repulsion = 0.5 * 7**2.4, 49 / 2.074  # the bond is 2.074 bohr long
    found = list(values("coulomb", "N#N", size=3).values())
    assert found == pytest.approx([diagonal + repulsion, diagonal - repulsion, 0], rel=0.05)


@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        ("NaN", {7: 1, 11: 1}),
        ("CO", {6: 1, 8: 1}),
        ("Co", {27: 1}),
        ("Fe₂O₃", {8: 3, 26: 2}),
        ("Li0.5 Co O2", {3: 0.5, 8: 2, 27: 1}),
        ("K4[Fe(CN)6]", {6: 6, 7: 6, 19: 4, 26: 1}),
        ("CuSO4·5H2O", {1: 10, 8: 9, 16: 1, 29: 1}),
    ],
)
def test_formulas_are_read_as_written(text, amounts):
    assert read_formula(text) == amounts


def test_formula_statistics_are_those_of_its_atoms():
    number, electronegativity = [26, 26, 8, 8, 8], [1.83, 1.83, 3.44, 3.44, 3.44]
    found = values("formula", "Fe2O3")
    assert found["mean_electronegativity"] == pytest.approx(np.mean(electronegativity))
    assert found["sd_number"] == pytest.approx(np.std(number))
    assert (found["range_number"], found["max_d_electrons"], found["max_unfilled"]) == (18, 6, 4)
    covariance = np.cov(number, electronegativity, bias=True)[0, 1]
    assert found["cov_number_electronegativity"] == pytest.approx(covariance)
    assert np.isfinite(element_properties()).all()


def test_residues_by_position():
    found = values("residues", "DKK", length=4)
    assert [found[f"charge_{place}"] for place in (1, 2, "mean")] == pytest.approx([-1, 1, 1 / 3])
    assert np.isnan(found["charge_4"])
