"""The pools of known answers that the search benchmarks replay, and the protocol they share.

Needs only pandas, so that the peers can run in an environment of their own.
"""

import os
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

import numpy as np
import pandas as pd

DATA = Path(os.environ.get("CAMPAIGN_DATA", Path(__file__).parents[2] / "shared" / "data"))
RESULTS = Path(__file__).parent / "results"
ROWS, STARTS, BATCH, EVALUATIONS, SEEDS = 3000, 10, 5, 100, 10


@dataclass(frozen=True)
class Pool:
    file: str
    descriptors: str  # column names or patterns, separated by spaces
    outcome: str
    sign: int = 1  # -1 minimizes
    log: bool = False
    tuned_on: bool = False  # whether the defaults were chosen while looking at this pool

    def load(self, rows: int | None = ROWS) -> tuple[pd.DataFrame, pd.Series]:
        """The descriptors and the raw outcome of the same random `rows` for every method."""
        table = pd.read_csv(DATA / self.file).dropna(subset=self.outcome)
        if "sequence" in table:
            table = table.assign(**{f"residue_{i}": table["sequence"].str[i] for i in range(3)})
        if rows is not None and len(table) > rows:
            table = table.sample(rows, random_state=0)
        table = table.reset_index(drop=True)
        patterns = self.descriptors.split()
        names = [name for name in table if any(fnmatch(name, p) for p in patterns)]
        return table[[name for name in names if table[name].nunique() > 1]], table[self.outcome]

    def gain(self, outcome: pd.Series) -> np.ndarray:
        """The outcome on the scale that every method models, larger being better."""
        values = outcome.to_numpy(float)
        return self.sign * (np.log(values.clip(values[values > 0].min())) if self.log else values)


_PORES = "lcd_A pld_A void_fraction surface_area_* density_*"
POOLS = {
    "cof-methane": Pool("cof-methane/pool.csv.gz", _PORES, "ch4_deliverable_vSTP_v", tuned_on=True),
    "core2019-xe": Pool(
        "core2019-xe/pool.csv.gz",
        f"{_PORES} lfpd_A asa_* nasa_* av_* nav_* pct_*",
        "xe_henry_mol_kg_Pa",
        log=True,
        tuned_on=True,
    ),
    "enamine50k": Pool("enamine50k/pool.csv.gz", "mqn_*", "docking_score", -1, tuned_on=True),
    "lab-direct-arylation": Pool(
        "lab-direct-arylation/pool.csv",
        "*_smiles concentration_M temperature_C",
        "yield_pct",
        tuned_on=True,
    ),
    "cof-xekr-2fid": Pool(
        "cof-xekr-2fid/pool.csv", f"{_PORES} frac_*", "selectivity_gcmc", tuned_on=True
    ),
    "hmof": Pool("hmof/pool.csv.gz", _PORES, "ch4_2.5bar_mol_kg"),
    "tobacco-xekr": Pool("tobacco-xekr/pool.csv.gz", "ehist_* ?sa_m2_* pld_A lcd_A", "selectivity"),
    "peptide-ap": Pool("peptide-ap/tripeptides.csv", "residue_*", "aggregation_propensity"),
    "lab-crossed-barrel": Pool("lab-crossed-barrel/pool.csv", "n theta r t", "toughness"),
    "olympus-photo-pce10": Pool("olympus-photo-pce10/pool.csv", "mat_*", "degradation", -1),
}


def starts(rows: int, seed: int) -> list[int]:
    """The random first evaluations, which all methods share."""
    return np.random.default_rng(seed).choice(rows, STARTS, replace=False).tolist()
