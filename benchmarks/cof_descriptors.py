"""Evaluations to the best of 608 COFs for Xe/Kr: our descriptors against the 14 published ones.

    OMP_NUM_THREADS=1 python -m benchmarks.cof_descriptors

Only the GCMC selectivities are replayed. The peers' runs are read from results/peers.jsonl.

The pool was simulated with no pocket blocked, so the matching descriptors are those of `henry` with
block_pockets = false. That matters: the best COF holds 98% of its xenon in closed pockets.
"""

from pathlib import Path
from tempfile import gettempdir

import numpy as np
import pandas as pd
from joblib import Memory

from benchmarks.pools import BATCH, DATA, EVALUATIONS, POOLS, RESULTS, STARTS, starts
from benchmarks.structures import read_cifs, save
from campaign.core.candidates import Candidates, Descriptor
from campaign.core.goal import Goal, Objective, Outcome
from campaign.descriptors.family import Family
from campaign.descriptors.kinds import make_family
from campaign.planning.replay import Answers, replay
from campaign.planning.strategy import Strategy
from simulators.adsorption.henry import Henry

NAME = "cof-xekr-2fid"
GOAL = Goal((Outcome("selectivity"),), (Objective("selectivity"),))


@Memory(Path(gettempdir()) / "campaign-benchmarks", verbose=0).cache
def describe(families: list[Family], versions: list[int]) -> pd.DataFrame:
    """In the pool's order. `versions` only outdate the cache."""
    cifs, ids = read_cifs(NAME), pd.read_csv(DATA / POOLS[NAME].file).id
    rows = [np.concatenate([family.compute(cifs[id]) for family in families]) for id in ids]
    return pd.DataFrame(rows, columns=[name for family in families for name in family.names()])


def default_descriptors(block_pockets: bool) -> pd.DataFrame:
    simulator = Henry(gases=["Xe", "Kr"], temperature_K=298, block_pockets=block_pockets)
    tables = []
    for kinds in simulator.descriptors(), [{"kind": "composition"}]:  # as for any folder of CIFs
        families = [make_family(table) for table in kinds]
        tables.append(describe(families, [family.version for family in families]))
    return tables[0].join(tables[1].drop(columns="density_g_cm3"))


def search(
    descriptors: pd.DataFrame, truth: np.ndarray, seeds: list[int], shared_starts: bool = True
) -> list[list[int]]:
    """The rows that each seed tried."""
    varied = descriptors.loc[:, descriptors.nunique() > 1]
    candidates = Candidates(varied.to_numpy(float), tuple(map(Descriptor, varied)))
    return [
        replay(
            candidates,
            [Answers(truth[:, None])],
            GOAL,
            Strategy(),
            batch=BATCH,
            evaluations=EVALUATIONS,
            seed=seed,
            starts=[(row, 0) for row in starts(len(truth), seed) if shared_starts],
            until=[int(truth.argmax())],
        ).trials.row.tolist()
        for seed in seeds
    ]


def summary(runs: list[list[int]], best: int) -> dict:
    """A run that misses the best counts as the whole budget, which flatters it."""
    counts = np.array([rows.index(best) + 1 if best in rows else EVALUATIONS for rows in runs])
    return {
        "evaluations": " ".join(map(str, counts)),
        "missed": sum(best not in rows for rows in runs),
        "mean": round(counts.mean(), 1),
        "median": np.median(counts),
    }


def main() -> None:
    published, outcome = POOLS[NAME].load()
    truth, computed = outcome.to_numpy(), default_descriptors(block_pockets=False)
    peers = pd.read_json(RESULTS / "peers.jsonl", lines=True).query("pool == @NAME")
    peers = peers.pivot(index="seed", columns="method", values="rows").dropna()
    seeds = peers.index.tolist()  # those that every peer has run
    runs = {
        "ours, default descriptors": search(computed, truth, seeds),
        "the same, own first batch": search(computed, truth, seeds, shared_starts=False),
        "the same, pockets blocked": search(default_descriptors(block_pockets=True), truth, seeds),
        "ours, published descriptors": search(published, truth, seeds),
        **{f"{method}, published descriptors": peers[method].tolist() for method in peers},
    }
    figures = {
        "protocol": f"{STARTS} shared random starts, counted; then batches of {BATCH}",
        "seeds": " ".join(map(str, seeds)),
        "spearman_of_grid_selectivity": computed.grid_log_selectivity.corr(outcome, "spearman"),
    }
    best = int(truth.argmax())
    save("cof_descriptors", figures | {name: summary(rows, best) for name, rows in runs.items()})


if __name__ == "__main__":
    main()
