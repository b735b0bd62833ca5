"""Whether the planner's statements hold, and what related or misleading sources do to it.

python -m benchmarks.search_trust [stopping] [intervals] [transfer] [misleading]
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.pools import BATCH, POOLS, SEEDS
from benchmarks.replays import load, maximizing, run_cases, search, share_of_top, spread, top_count
from benchmarks.search_published import xenon_fidelities
from campaign.core.history import History
from campaign.core.proposal import Order
from campaign.planning.plan import predict
from campaign.planning.replay import replay
from campaign.planning.strategy import Strategy


def statements(pools: dict, seeds: range) -> pd.DataFrame:
    """Each round's outlook in the standard replays, beside the truth."""
    rows = []
    for name, (candidates, gain) in pools.items():
        count = top_count(gain)
        for seed, find in ((seed, find) for seed in seeds for find in ("best", "top")):
            run = search(candidates, gain, find, seed, outlook=True)
            for n, outlook in run.outlooks:
                if outlook.unfound is None:
                    continue
                tried = run.trials.row[:n]
                better = gain[tried].max() < gain.max()
                left = count * (1 - share_of_top(gain, tried, count)) if find == "top" else better
                rows.append(
                    {
                        "pool": name,
                        "find": find,
                        "advice": outlook.advice,
                        "said": outlook.chance_better,
                        "better remained": better,
                        "share unfound": left / (count if find == "top" else 1),
                        "covered": outlook.unfound.low - 0.5 <= left <= outlook.unfound.high + 0.5,
                    }
                )
    return pd.DataFrame(rows)


def calibration(told: pd.DataFrame) -> dict:
    best, top = told[told["find"] == "best"], told[told["find"] == "top"]
    bins = pd.cut(best["said"], [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1], include_lowest=True).astype(str)
    said = best.groupby(bins)[["said", "better remained"]].mean().assign(rounds=bins.value_counts())
    advised = told.groupby(told["find"] + ": " + told["advice"])["share unfound"]
    return {
        "chance that a better one remains": said.round(3).to_dict("index"),
        "share unfound by advice": advised.agg(["mean", "count"]).round(3).to_dict("index"),
        "coverage of the 95% interval of the unfound top": round(top["covered"].mean(), 3),
    }


def stopping() -> dict:
    told = statements({name: load(pool) for name, pool in POOLS.items()}, range(3))
    tuned = told["pool"].map(lambda name: POOLS[name].tuned_on)
    return {"tuned on": calibration(told[tuned]), "held out": calibration(told[~tuned])}


def coverage(candidates, gain: np.ndarray, results: int, seed: int) -> float:
    """Of the untried candidates by `predict`, after that many random results."""
    rows = np.random.default_rng(seed).choice(len(gain), results, replace=False)
    history = History.of(candidates.x[rows], rows, gain[rows, None])
    _, low, high = predict(candidates, history, maximizing("best"), {}, Order(0), Strategy())[
        "gain"
    ]
    return np.delete((low <= gain) & (gain <= high), rows).mean()


def intervals() -> dict:
    figures = {}
    for name, pool in POOLS.items():
        loaded = load(pool)
        figures[name] = {
            f"{n} results": round(np.mean([coverage(*loaded, n, seed) for seed in range(5)]), 3)
            for n in (15, 50, 200)
        }
    return figures


def transfer() -> dict:
    """The share of `core2019-xe`'s top 1% in 50 evaluations, with 300 earlier results of a
    related outcome (the enthalpy of adsorption) or of an unrelated one (the same, shuffled)."""
    pool = POOLS["core2019-xe"]
    candidates, gain = load(pool)
    table, _ = replace(pool, descriptors="xe_enthalpy_kJ_mol").load()
    heat = -table.to_numpy()

    def share(seed: int, kind: str) -> float:
        rng = np.random.default_rng(seed + 1000)
        rows = rng.choice(len(gain), 300, replace=False)
        values = heat[rows] if kind == "related" else rng.permutation(heat[rows])
        related = None if kind == "none" else History.of(candidates.x[rows], rows, values)
        run = search(candidates, gain, "top", seed, evaluations=50, related=related)
        return share_of_top(gain, run.trials.row, top_count(gain))

    kinds = ("none", "related", "unrelated")
    return {kind: spread([share(seed, kind) for seed in range(SEEDS)]) for kind in kinds}


def misleading() -> dict:
    """Hours to the best COF of `cof-xekr-2fid` when its cheap simulator is shuffled or reversed,
    and without one."""
    candidates, gain = load(POOLS["cof-xekr-2fid"])
    _, (henry, gcmc) = xenon_fidelities()
    cheap = {
        "none": [],
        "shuffled": [replace(henry, values=np.random.default_rng(0).permutation(henry.values))],
        "reversed": [replace(henry, values=henry.values.max() - henry.values)],
    }
    figures = {}
    for kind, answers in cheap.items():
        given = candidates, [*answers, gcmc], maximizing("best"), Strategy()
        runs = [replay(*given, batch=BATCH, seed=s, until=[gain.argmax()]) for s in range(SEEDS)]
        wasted = [run.trials.cost[run.trials.simulator < len(answers)].sum() for run in runs]
        hours = [run.trials.cost.sum() for run in runs]
        figures[kind] = {"hours": spread(hours), "of them on the cheap one": spread(wasted)}
    return figures


if __name__ == "__main__":
    run_cases("search", stopping, intervals, transfer, misleading)
