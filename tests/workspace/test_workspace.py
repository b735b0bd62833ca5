from campaign import Campaign
from tests.crystals import IRMOF_1, ZEOLITE_A


def test_a_cheap_adsorption_simulator_lends_its_descriptors_to_a_lab(tmp_path):
    (tmp_path / "cifs").mkdir()
    for name, text in {"mof": IRMOF_1, "zeolite": ZEOLITE_A, "broken": "no CIF"}.items():
        (tmp_path / "cifs" / f"{name}.cif").write_text(text)
    henry = {"kind": "henry", "gases": ["Xe", "Kr"], "temperature_K": 298}
    checked = Campaign.create(
        tmp_path,
        space={"structures": "cifs"},
        goal={"maximize": "selectivity"},
        simulator=[henry, {"name": "bench"}],
    ).check()
    assert any("Xe" in name for name in checked.descriptors)
    assert (checked.candidates, [*checked.set_aside]) == (2, ["broken"])
