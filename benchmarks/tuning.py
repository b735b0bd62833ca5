"""The pools that the defaults were chosen on, none from the data sets that are held out.

    python -m benchmarks.tuning

Prints the share of the top 1% that the default strategy finds on each: try changes here.
"""

import numpy as np

from benchmarks.pools import POOLS, SEEDS, Pool
from benchmarks.replays import load, search, share_of_top, top_count

_CORE = "lcd_A pld_A void_fraction density_* asa_* av_* pct_* has_open_metal_site"
_POLYMER = "num_* max_* frac_* rel_shannon length"
TUNING = {name: pool for name, pool in POOLS.items() if pool.tuned_on} | {
    "buchwald-hartwig": Pool("lab-buchwald-hartwig/pool.csv", "*_smiles", "yield_pct"),
    "dye-lasers": Pool("olympus-dye-lasers/pool.csv", "frag_?", "peak_score"),
    "porphyrin-gap": Pool("porphyrin-dssc/gaps.csv", "M A R?", "e_gap_eV", -1),
    "polymer-repulsion": Pool(
        "polymer-dispersants/pool.csv", _POLYMER, "dimer_repulsion_free_energy"
    ),
    "core2019-enthalpy": Pool("core2019-xe/pool.csv.gz", _CORE, "xe_enthalpy_kJ_mol", -1),
    "h-adsorption": Pool(
        "h-adsorption-mamun/h_adsorption.csv", "metal_? prototype facet site", "e_ads_eV", -1
    ),
    "qmof-bandgap": Pool("qmof-bandgap/pool.csv.gz", "ofm_*", "band_gap_eV"),
}


if __name__ == "__main__":
    for name, pool in TUNING.items():
        candidates, gain = load(pool)
        seeds = range(SEEDS, 2 * SEEDS)  # not those that are reported
        runs = [search(candidates, gain, "top", seed).trials.row for seed in seeds]
        print(
            f"{name:24}{np.mean([share_of_top(gain, rows, top_count(gain)) for rows in runs]):.2f}"
        )
