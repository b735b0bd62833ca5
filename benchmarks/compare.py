"""The accuracy of each model and transform through `compare`, and each model's search through
`backtest`.

    python -m benchmarks.compare [CASE ...]

Each case's table goes to results/compare_CASE.csv, and what it was run on to results/compare.json.
"""

import json
import sys
import time
from tempfile import TemporaryDirectory

from benchmarks.pools import DATA, POOLS, RESULTS
from campaign import Campaign
from campaign.evaluation import backtest, compare
from campaign.models.kinds import FEATURES, MODELS


def pool(file, descriptors, outcome, **goal):
    return {
        "space": {"table": str(DATA / file), "descriptors": descriptors},
        "goal": {"maximize": outcome, **goal},
        "simulator": {"kind": "table"},
    }


def families(column, *kinds):
    return [{"kind": kind, "column": column} for kind in kinds]


FREESOLV = pool(
    "freesolv/freesolv.csv",
    families("smiles", "cheminformatics", "estate", "groups", "fingerprint"),
    "dg_exp_kcal_mol",
)
BAND_GAPS = pool("bandgap-zhuo/gaps.csv", families("formula", "formula"), "gap_eV")
QMOF = pool("qmof-bandgap/pool.csv.gz", ["ofm_*"], "band_gap_eV")
COFS = POOLS["cof-methane"]
CASES = {
    "freesolv": (compare, FREESOLV, {"group": "smiles"}),
    "freesolv_clustered": (
        compare,
        FREESOLV,
        {"clustered": True, "models": ["gp", "kernel_ridge"]},
    ),
    "bandgap": (compare, BAND_GAPS, {"group": "formula"}),
    "few_results": (compare, QMOF, {"max_results": 60}),
    "features": (
        compare,
        QMOF,
        {"max_results": 150, "models": "gp", "features": [[kind] for kind in FEATURES]},
    ),
    "search": (
        backtest,
        pool(COFS.file, COFS.descriptors.split(), COFS.outcome, count=100),
        {"models": [kind for kind in MODELS if kind != "gp"], "evaluations": 100, "seeds": 2},
    ),
}


def main(names):
    path = RESULTS / "compare.json"
    about = json.loads(path.read_text()) if path.exists() else {}
    for name in names:
        command, settings, options = CASES[name]
        with TemporaryDirectory() as folder:
            Campaign.create(folder, **settings)
            began = time.process_time()
            found = command(folder, **options)
        seconds = round(time.process_time() - began)
        about[name] = {"basis": found.basis, "notes": found.notes, "cpu_s": seconds}
        path.write_text(json.dumps(about, indent=1) + "\n")
        found.table.to_csv(RESULTS / f"compare_{name}.csv", index=False, float_format="%.4g")
        shown = found.table.filter(regex="^(?!.*_(low|high)$)")
        print(name, about[name], shown.to_string(float_format="%.3g"), sep="\n", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or CASES)
