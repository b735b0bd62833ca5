"""Times whole rounds, database included, and saves them in results/rounds.json.

    python -m benchmarks.rounds [botorch | million | many ...]

Wall-clock seconds: run it on an idle machine.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.pools import POOLS, RESULTS
from campaign import Campaign

BATCH = 10


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return round(time.perf_counter() - began, 4)


def command_seconds(*words: object) -> float:
    command = [sys.executable, "-m", "campaign", *map(str, words)]
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True))


def our_rounds(campaign: Campaign, y: np.ndarray, count: int) -> list[float]:
    def one_round() -> None:
        batch = campaign.ask(BATCH)
        campaign.tell(batch.assign(y=y[batch["id"].astype(int)]))

    return [seconds(one_round) for _ in range(count)]


def botorch_rounds(x: np.ndarray, y: np.ndarray, tried: list[int], count: int) -> list[float]:
    """The default fit, one posterior pass in chunks, and the ten best by LogEI. No database."""
    import torch
    from botorch.acquisition.analytic import _log_ei_helper
    from botorch.fit import fit_gpytorch_mll
    from botorch.models import SingleTaskGP
    from gpytorch.mlls import ExactMarginalLogLikelihood

    pool, gain = torch.tensor(x), torch.tensor(y[:, None])

    def one_round() -> None:
        model = SingleTaskGP(pool[tried], gain[tried])
        fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
        with torch.no_grad():
            chunks = (model.posterior(chunk) for chunk in pool.split(512))
            mean, variance = torch.cat([torch.cat([p.mean, p.variance], 1) for p in chunks]).T
        score = _log_ei_helper((mean - gain[tried].max()) / variance.sqrt()) + variance.log() / 2
        score[tried] = -torch.inf
        tried.extend(score.topk(BATCH).indices.tolist())

    return [seconds(one_round) for _ in range(count)]


def begin(folder: Path, descriptors: pd.DataFrame, y: np.ndarray, tried: list[int]) -> Campaign:
    space = {"table": descriptors.rename_axis("id"), "descriptors": list(descriptors)}
    goal = {"maximize": "y", "find": "top", "count": 500}
    campaign = Campaign.create(folder, space=space, goal=goal)
    campaign.tell(pd.DataFrame({"id": tried, "y": y[tried]}))
    return campaign


def beside_botorch(folder: Path) -> dict:
    """Ten rounds of ours, so that those which refit count, beside three of the script's."""
    pool = POOLS["enamine50k"]
    descriptors, outcome = pool.load(rows=None)
    x = ((descriptors - descriptors.min()) / (descriptors.max() - descriptors.min())).to_numpy()
    y, figures = pool.gain(outcome), {}
    botorch_rounds(x[:1000], y, list(range(20)), 1)  # neither side is timed loading libraries
    for results in (200, 1000):
        tried = np.random.default_rng(0).choice(len(y), results - BATCH, replace=False).tolist()
        campaign = begin(folder / str(results), descriptors, y, tried)
        first, *ours = our_rounds(campaign, y, 11)
        rows = campaign.results()["id"].astype(int).tolist()
        theirs = [botorch_rounds(x, y, rows[: results + n * BATCH], 1)[0] for n in (0, 5, 9)]
        figures[results] = {
            "first_round_s": first,
            "rounds_s": ours,
            "botorch_s": theirs,
            "ratio_of_means": round(np.mean(theirs) / np.mean(ours), 1),
        }
    return figures


def made_up(rows: int) -> tuple[pd.DataFrame, np.ndarray]:
    rng = np.random.default_rng(0)
    x = rng.random((rows, 40), np.float32)
    y = np.sin(4 * x[:, 0]) * x[:, 1] + x[:, 2:8] @ rng.normal(size=6) + rng.normal(0, 0.05, rows)
    return pd.DataFrame(x).add_prefix("d"), y


def million(folder: Path) -> dict:
    """The rounds run in a process of their own, so that its peak memory is theirs."""
    descriptors, y = made_up(1_000_000)
    begin(folder, descriptors, y, list(range(1000)))
    np.save(folder / "y.npy", y)
    code = f"from benchmarks.rounds import *; million_rounds(Path({str(folder)!r}))"
    figures = json.loads(subprocess.check_output([sys.executable, "-c", code]))
    return figures | {"ask_command_s": command_seconds("ask", folder, "-n", BATCH)}


def million_rounds(folder: Path) -> None:
    first, *rounds = our_rounds(Campaign.open(folder), np.load(folder / "y.npy"), 5)
    status = Path("/proc/self/status").read_text()
    peak_gb = int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e9
    print(json.dumps({"first_round_s": first, "rounds_s": rounds, "peak_gb": round(peak_gb, 2)}))


def many_results(folder: Path) -> dict:
    """Each command as a user starts it, at the usual size and at ten times that."""
    figures = {}
    for results in (1000, 10_000):
        descriptors, y = made_up(5 * results)
        own = folder / str(results)
        begin(own, descriptors, y, [])
        pd.DataFrame({"y": y[:results]}).to_csv(own / "old.csv", index_label="id")
        figures[results] = {
            "tell": command_seconds("tell", own, own / "old.csv"),
            "ask": command_seconds("ask", own, "-n", BATCH),
            "status": min(command_seconds("status", own) for _ in range(3)),
            "--help": min(command_seconds("--help") for _ in range(3)),
            "export": command_seconds("export", own, own / "out.csv"),
            "predict": command_seconds("predict", own, own / "out.csv"),
        }
    return figures


def main(names: list[str]) -> None:
    path = RESULTS / "rounds.json"
    parts = {"botorch": beside_botorch, "million": million, "many": many_results}
    for name in names or parts:
        with tempfile.TemporaryDirectory() as folder:
            figures = {name: parts[name](Path(folder))}
        print(json.dumps(figures))
        kept = json.loads(path.read_text()) if path.exists() else {}
        path.write_text(json.dumps(kept | figures, indent=1) + "\n")


if __name__ == "__main__":
    main(sys.argv[1:])
