"""Three searches that have published figures to compare with.

python -m benchmarks.search_published [methane] [fidelities] [arylation]
"""

import numpy as np
import pandas as pd

from benchmarks.pools import BATCH, DATA, POOLS, SEEDS
from benchmarks.replays import (
    as_candidates,
    evaluations_to,
    load,
    maximizing,
    run_cases,
    share_of_top,
    spread,
)
from campaign.core.candidates import Candidates
from campaign.core.proposal import Fidelity
from campaign.planning.replay import Answers, replay
from campaign.planning.strategy import Strategy


def methane(seeds: int = SEEDS) -> dict:
    """The share of the best 100 among all 69,821 COFs that 250 evaluations find."""
    candidates, gain = load(POOLS["cof-methane"], rows=None)
    given = candidates, [Answers(gain[:, None])], maximizing("top", 100), Strategy()
    runs = [replay(*given, batch=BATCH, evaluations=250, seed=seed) for seed in range(seeds)]
    return spread([share_of_top(gain, run.trials.row, 100) for run in runs])


def xenon_fidelities() -> tuple[pd.DataFrame, list[Answers]]:
    """The Henry and the GCMC selectivity of each COF, with its hours."""
    table = pd.read_csv(DATA / "cof-xekr-2fid" / "pool.csv")
    return table, [
        Answers(
            table[[f"selectivity_{name}"]].to_numpy(),
            table[f"runtime_{name}_min"].to_numpy() / 60,
            fidelity=Fidelity(name),
        )
        for name in ("henry", "gcmc")
    ]


def fidelities(seeds: int = 30) -> dict:
    """Simulated hours until the best COF's GCMC result, one trial at a time, the start included.

    The published starts are three COFs on both simulators.
    """
    candidates, gain = load(POOLS["cof-xekr-2fid"])
    table, answers = xenon_fidelities()
    triples = pd.read_csv(DATA / "cof-xekr-2fid" / "published_starts.csv", index_col="run")
    given = candidates, answers, maximizing("best"), Strategy()

    def hours(seed: int, published: bool) -> float:
        rows = pd.Index(table["id"]).get_indexer(triples.loc[seed]) if published else []
        starts = [(row, simulator) for row in rows for simulator in (0, 1)]
        run = replay(*given, batch=1, seed=seed, starts=starts, until=[gain.argmax()])
        return run.trials.cost.sum()

    return {
        "own start": spread([hours(seed, False) for seed in range(seeds)]),
        "published starts": spread([hours(seed, True) for seed in range(seeds)]),
    }


def arylation_pools() -> tuple[dict[str, Candidates], np.ndarray]:
    """With reagents as plain categories, and with the DFT descriptors that EDBO had for them."""
    pool = POOLS["lab-direct-arylation"]
    plain, yields = pool.load()
    described = plain
    for part in ("base", "ligand", "solvent"):
        dft = pd.read_csv(DATA / "lab-direct-arylation" / f"dft_{part}.csv")
        described = described.merge(dft, "left", f"{part}_smiles").drop(columns=f"{part}_smiles")
    return {"categories": as_candidates(plain), "DFT": as_candidates(described)}, pool.gain(yields)


def arylation(seeds: int = 50) -> dict:
    """Experiments to a 99% yield, in fives from nothing; 51 if not within 50."""
    pools, gain = arylation_pools()
    traces = pd.read_csv(DATA / "lab-direct-arylation" / "published_traces.csv")
    edbo = traces[traces["who"] != "human"].filter(like="yield_").to_numpy()[:, :50]
    figures = {"EDBO": spread([evaluations_to(yields >= 99, 50) for yields in edbo])}
    for name, candidates in pools.items():
        given = candidates, [Answers(gain[:, None])], maximizing("best"), Strategy()
        protocol = {"batch": BATCH, "evaluations": 50, "until": np.flatnonzero(gain >= 99)}
        tried = [replay(*given, seed=seed, **protocol).trials.row for seed in range(seeds)]
        figures[name] = spread([evaluations_to(gain[rows] >= 99, 50) for rows in tried])
    return figures


if __name__ == "__main__":
    run_cases("search", methane, fidelities, arylation)
