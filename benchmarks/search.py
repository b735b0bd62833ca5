"""Replays the default strategy on the ten pools, and prints its figures beside the peers'.

    python -m benchmarks.search

Our picks are kept in results/campaign.jsonl: delete it to run them again.
"""

import json
import time

import pandas as pd
from scipy.stats import gmean

from benchmarks.pools import EVALUATIONS, POOLS, RESULTS, SEEDS
from benchmarks.replays import evaluations_to, load, save, search, share_of_top, top_count

OURS = RESULTS / "campaign.jsonl"


def read(path) -> list[dict]:
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def run_ours(pools: dict) -> None:
    done = {(run["pool"], run["seed"], run["find"]) for run in read(OURS)}
    for name, (candidates, gain) in pools.items():
        for seed in range(SEEDS):
            for find in ("top", "best"):
                if (name, seed, find) in done:
                    continue
                began = time.process_time()
                rows = search(candidates, gain, find, seed).trials.row.tolist()
                run = {"pool": name, "method": "campaign", "seed": seed, "find": find}
                run |= {"cpu_s": round(time.process_time() - began, 1), "rows": rows}
                with OURS.open("a") as file:
                    file.write(json.dumps(run, separators=(",", ":")) + "\n")


def scores(pools: dict) -> pd.DataFrame:
    """One row a run. Ours count only for the figure that their goal asks for."""
    rows = []
    for run in read(OURS) + read(RESULTS / "peers.jsonl"):
        gain, tried = pools[run["pool"]][1], run["rows"]
        row = {key: run[key] for key in ("pool", "method", "seed", "cpu_s")}
        if run.get("find") != "best":
            row["share"] = share_of_top(gain, tried, top_count(gain))
        if run.get("find") != "top":
            row["to_best"] = evaluations_to(gain[tried] == gain.max(), EVALUATIONS)
        rows.append(row)
    return pd.DataFrame(rows)


def summary(runs: pd.DataFrame, figure: str, average) -> pd.DataFrame:
    by_pool = runs.pivot_table(figure, "pool", "method").loc[list(POOLS)]
    tuned = [pool.tuned_on for pool in POOLS.values()]
    groups = {"tuned on": tuned, "held out": [not one for one in tuned], "all ten": slice(None)}
    overall = {name: by_pool.loc[which].apply(average) for name, which in groups.items()}
    return pd.concat([by_pool, pd.DataFrame(overall).T]).round(3)


def main() -> None:
    pools = {name: load(pool) for name, pool in POOLS.items()}
    run_ours(pools)
    runs = scores(pools)
    tables = {
        "share of the top 1% found; geometric means": summary(runs, "share", gmean),
        "evaluations to the best, 101 if not reached; means": summary(runs, "to_best", "mean"),
        "CPU seconds a run; means": summary(runs, "cpu_s", "mean").tail(1),
        "seeds": runs.dropna(subset="share").pivot_table("seed", "pool", "method", "count"),
    }
    for title, table in tables.items():
        print(f"\n{title}\n{table.to_string()}")
    save("search", {title: table.to_dict("index") for title, table in tables.items()})


if __name__ == "__main__":
    main()
