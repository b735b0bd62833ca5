import subprocess
import sys

import gemmi
import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError
from scipy.spatial.distance import cdist

from benchmarks.structures import read_cifs
from campaign.descriptors.kinds import make_family
from simulators.adsorption.blocking import blocking_spheres
from simulators.adsorption.energy import energies_K
from simulators.adsorption.force_field import GUESTS, framework_site
from simulators.adsorption.henry import Henry
from simulators.adsorption.host import Host
from simulators.contract import Request, SetupError
from simulators.crystal import read_crystal
from simulators.crystal.standard import read_standard
from tests.crystals import IRMOF_1, SODALITE, TRICLINIC, ZEOLITE_A, cif, lattice_points, rewritten

XE, CH4 = "henry_Xe_mol_kg_Pa", "henry_CH4_mol_kg_Pa"


@pytest.fixture
def simulate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(text, seed=0, **settings):
        path = tmp_path / "structure.cif"
        path.write_text(text)
        simulator = Henry(**{"gases": ["Xe"], "temperature_K": 298, "cycles": 200} | settings)
        return simulator.run(Request(campaign=tmp_path, id="a", structure=path, seed=seed))

    return run


def agrees(result, name, expected):
    """Within the stated noise, which must be small enough for that to mean something."""
    value, sd = result.outcomes[name], result.outcomes[f"{name}_sd"]
    return abs(value - expected) < 3.5 * sd and sd < 0.1 * expected


def brute_force_K(crystal, gas, points, shifted=True):
    positions, numbers = lattice_points(crystal, reach=3)
    sites = [framework_site(gemmi.Element(number).name) for number in numbers.tolist()]
    epsilon = np.sqrt(np.array([site.epsilon_K for site in sites]) * GUESTS[gas].site.epsilon_K)
    sigma = (np.array([site.sigma_A for site in sites]) + GUESTS[gas].site.sigma_A) / 2

    def pair(r):
        return 4 * epsilon * ((sigma / r) ** 12 - (sigma / r) ** 6)

    r = cdist(points @ crystal.cell, positions)
    return ((pair(r) - shifted * pair(12)) * (r < 12)).sum(axis=1)


def test_uff_carbon_has_its_usual_values():
    site = framework_site("C")
    assert (site.epsilon_K, site.sigma_A) == pytest.approx((52.84, 3.431), abs=0.005)


@pytest.mark.parametrize("shifted", [True, False])
def test_energies_equal_brute_force(shifted):
    crystal, points = read_crystal(TRICLINIC), np.random.default_rng(0).random((100, 3))
    found = energies_K(Host(crystal, 298, 12, shifted), [GUESTS["Xe"], GUESTS["He"]], points)
    for gas, energies in zip(["Xe", "He"], found, strict=True):
        expected = brute_force_K(crystal, gas, points, shifted)
        assert energies == pytest.approx(expected, rel=1e-3, abs=0.1)


def test_a_narrow_skewed_cell_gives_the_boltzmann_integral_however_it_is_written(simulate):
    crystal = read_crystal(TRICLINIC)
    points = np.indices((12, 15, 18)).reshape(3, -1).T / (12, 15, 18) + 0.01
    mean = np.exp(-brute_force_K(crystal, "Xe", points) / 250).mean()
    expected = mean / (8.314462 * 250 * 1000 * crystal.density_g_cm3)
    supercell = rewritten(TRICLINIC, [(2, 0, 0), (1, 1, 0), (0, 0, 1)], (0.3, 0.2, 0.6))
    for text in TRICLINIC, supercell:
        assert agrees(simulate(text, temperature_K=250, block_pockets=False), XE, expected)


@pytest.mark.parametrize("text", [IRMOF_1, rewritten(IRMOF_1)], ids=["symmetry", "P1"])
def test_irmof_1_agrees_with_the_raspa_programs(simulate, text):
    result = simulate(text, gases=["Xe", "Kr"], cutoff_A=12.8, shifted=False)
    assert agrees(result, XE, 14.9e-6)
    assert agrees(result, "selectivity", 14.9 / 4.8)
    assert result.engine.startswith("raspalib 3.1")


def test_real_mofs_agree_with_published_values(simulate, shared_data):
    cifs = read_cifs("cifs-core250")
    for row in pd.read_csv(shared_data / "cifs-core250" / "reference.csv")[190::20].itertuples():
        result = simulate(cifs[row.id], cycles=200, block_pockets=False)
        assert agrees(result, XE, row.xe_henry_mol_kg_Pa)


def test_the_stated_error_is_the_scatter_between_seeds(simulate):
    settings = {"gases": ["Kr", "Ar"], "cycles": 40, "cutoff_A": 8}
    runs = pd.DataFrame(simulate(TRICLINIC, seed, **settings).outcomes for seed in range(60))
    for name in "henry_Kr_mol_kg_Pa", "selectivity":
        assert runs[name].std() / runs[f"{name}_sd"].mean() == pytest.approx(1, abs=0.25)
    assert simulate(TRICLINIC, 7, **settings).outcomes == runs.loc[7].to_dict()


def test_closed_cages_hold_nothing_and_the_channels_beside_them_fill(simulate):
    crystal = read_crystal(ZEOLITE_A)
    points = np.indices((30, 30, 30)).reshape(3, -1).T / 30
    factors = np.exp(-energies_K(Host(crystal, 298, 12, True), [GUESTS["CH4"]], points)[0] / 298)
    henry = factors / (len(points) * 8.314462 * 298 * 1000 * crystal.density_g_cm3)
    in_cage = np.linalg.norm((points - points.round()) @ crystal.cell, axis=1) < 3.5
    assert henry[in_cage].sum() > 0.25 * henry.sum()
    settings = {"gases": ["CH4"], "cycles": 600}
    assert agrees(simulate(ZEOLITE_A, **settings), CH4, henry[~in_cage].sum())
    assert agrees(simulate(ZEOLITE_A, **settings, block_pockets=False), CH4, henry.sum())


def test_nothing_is_blocked_in_open_channels():
    assert blocking_spheres(read_standard(IRMOF_1), GUESTS["Xe"]) == []


@pytest.mark.parametrize(
    ("text", "settings", "reason"),
    [
        (SODALITE, {"gases": ["CH4"]}, "CH4 cannot enter"),
        (ZEOLITE_A, {"gases": ["Kr", "Xe"]}, "Xe cannot enter"),
        (
            cif(3.567, ["C 0 0 0"], "F d -3 m:1"),
            {"block_pockets": False, "cycles": 20},
            "found room",
        ),
        (cif(9, ["Rf 0 0 0"]), {}, "no Lennard-Jones parameters for Rf"),
        ("data_empty", {}, "no atoms"),
    ],
    ids=["closed", "sieve", "dense", "element", "broken"],
)
def test_a_structure_that_cannot_be_measured_fails_with_no_number(simulate, text, settings, reason):
    result = simulate(text, **settings)
    assert (result.status, result.outcomes) == ("failed", {})
    assert reason in result.reason


def test_it_gives_the_outcomes_that_it_declares_and_its_descriptors_estimate_them(simulate):
    settings = {"gases": ["CH4", "Ar", "He"], "temperature_K": 250, "shifted": False}
    simulator, result = Henry(**settings), simulate(ZEOLITE_A, **settings)
    assert set(result.outcomes) == {
        name + sd for name in simulator.outcomes() for sd in ("", "_sd")
    }
    assert simulator.ratios() == {"selectivity": "henry_Ar_mol_kg_Pa"}
    energy = make_family(simulator.descriptors()[-1])
    estimates = dict(zip(energy.names(), energy.compute(ZEOLITE_A), strict=True))
    assert agrees(result, CH4, 10 ** estimates["grid_log_henry_CH4"])
    assert agrees(result, "selectivity", 10 ** estimates["grid_log_selectivity"])


@pytest.mark.parametrize(
    ("gases", "message"),
    [
        (["CO2"], "charges"),
        (["xenon"], "Choose from: Xe"),
        (["Xe", "Xe"], "twice"),
        ([], "least 1"),
    ],
)
def test_a_wrong_gas_is_refused(gases, message):
    with pytest.raises(ValidationError, match=message):
        Henry(gases=gases, temperature_K=298)


def test_it_needs_structures(tmp_path):
    with pytest.raises(SetupError, match="needs CIFs"):
        Henry(gases=["Xe"], temperature_K=298).check(tmp_path, [], structures=False)


def test_a_job_imports_no_heavy_library():
    code = (
        "import sys, simulators.adsorption.henry; assert 'numpy' not in sys.modules;"
        "import simulators.adsorption.raspa, simulators.crystal.standard;"
        "assert not {'scipy', 'pandas', 'pymatgen'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
