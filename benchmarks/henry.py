"""Xenon Henry coefficients against Ren and Coudert's, and error bars against the scatter of seeds.

OMP_NUM_THREADS=1 python -m benchmarks.henry
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.pools import DATA
from benchmarks.structures import read_cifs, save
from campaign.descriptors.structural.energy import Energy
from simulators.adsorption.henry import Henry
from simulators.contract import Request

STRUCTURES, SEEDS, CYCLES = 30, 10, 100
OUTCOME = "henry_Xe_mol_kg_Pa"
# The published values were simulated with no pocket blocked.
SETTINGS = {"gases": ["Xe"], "temperature_K": 298, "cutoff_A": 12, "block_pockets": False}


def simulate(cif: str) -> dict[str, float]:
    simulator, began = Henry(**SETTINGS, cycles=CYCLES), time.process_time()
    with TemporaryDirectory() as folder:
        path = Path(folder) / "structure.cif"
        path.write_text(cif)
        runs = pd.DataFrame(
            simulator.run(Request(campaign=folder, id="", structure=path, seed=seed)).outcomes
            for seed in range(SEEDS)
        )
    return {
        "mean": runs[OUTCOME].mean(),
        "scatter": runs[OUTCOME].std(),
        "stated": (runs[f"{OUTCOME}_sd"] ** 2).mean() ** 0.5,
        "cpu_s": (time.process_time() - began) / SEEDS,
        "grid": 10 ** Energy(**SETTINGS).compute(cif)[0],
    }


def main() -> None:
    cifs = read_cifs("cifs-core250")
    table = pd.read_csv(DATA / "cifs-core250" / "reference.csv", index_col="id")
    table = table.drop("KECRAL11_clean")  # two of its oxygens overlap, so it is not simulated
    table = table[table.pld_A > 4.1].sample(STRUCTURES, random_state=0)
    runs = pd.DataFrame([simulate(cifs[id]) for id in table.index], table.index)
    published, error = table.xe_henry_mol_kg_Pa, runs.stated / SEEDS**0.5
    ratio, weight = runs["mean"] / published, (published / error) ** 2
    figures = {
        "structures": f"{STRUCTURES} at random, of those with pld_A > 4.1",
        "cycles": f"{SEEDS} seeds of {CYCLES}",
        "weighted_mean_ratio": np.average(ratio, weights=weight),
        "its_standard_error": weight.sum() ** -0.5,
        "median_deviation": (ratio - 1).abs().median(),
        "rms_deviation_in_standard_errors": (((runs["mean"] - published) / error) ** 2).mean()
        ** 0.5,
        "rms_scatter_over_stated_sd": ((runs.scatter / runs.stated) ** 2).mean() ** 0.5,
        "median_relative_sd_of_a_run": (runs.stated / runs["mean"]).median(),
        "median_cpu_s_of_a_run": runs.cpu_s.median(),
        "median_deviation_of_the_energy_descriptor": (runs.grid / published - 1).abs().median(),
    }
    save("henry", figures)


if __name__ == "__main__":
    main()
