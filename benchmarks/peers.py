"""Runs the peers on the pools, and appends the rows that each picked to results/peers.jsonl.

    python -m benchmarks.peers [SEED ...]

Needs baybe, botorch and scikit-learn, not campaign. Runs already in the file are skipped.
"""

import json
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import torch
from botorch.acquisition import qLogExpectedImprovement, qUpperConfidenceBound
from botorch.fit import fit_gpytorch_mll
from botorch.models import SingleTaskGP
from botorch.optim import optimize_acqf_discrete
from gpytorch.mlls import ExactMarginalLogLikelihood
from sklearn.ensemble import RandomForestRegressor

from benchmarks.pools import BATCH, EVALUATIONS, POOLS, RESULTS, SEEDS, starts

PEER_FILE = RESULTS / "peers.jsonl"
# (descriptors of the whole pool, rows tried, their gains) -> the next rows
Peer = Callable[[np.ndarray, list[int], np.ndarray], list[int]]


def unit_cube(descriptors: pd.DataFrame) -> np.ndarray:
    """Categories one-hot, gaps at the median, every column from 0 to 1."""
    numbers = pd.get_dummies(descriptors).astype(float)
    numbers = numbers.fillna(numbers.median())
    return ((numbers - numbers.min()) / (numbers.max() - numbers.min())).to_numpy()


def _untried(x: np.ndarray, tried: list[int]) -> np.ndarray:
    return np.setdiff1d(np.arange(len(x)), tried)


def rows_of(x: np.ndarray, tried: list[int], chosen: np.ndarray) -> list[int]:
    """The untried rows that hold the chosen descriptors, none of them twice."""
    rows: list[int] = []
    for point in chosen:
        free = _untried(x, tried + rows)
        rows.append(int(free[np.abs(x[free] - point).sum(axis=1).argmin()]))
    return rows


def _botorch(x: np.ndarray, tried: list[int], gains: np.ndarray, ucb: bool) -> list[int]:
    model = SingleTaskGP(torch.tensor(x[tried]), torch.tensor(gains[:, None]))
    fit_gpytorch_mll(ExactMarginalLogLikelihood(model.likelihood, model))
    acquisition = (
        qUpperConfidenceBound(model, beta=1.0)
        if ucb
        else qLogExpectedImprovement(model, best_f=gains.max())
    )
    choices = torch.tensor(x[_untried(x, tried)])
    with torch.no_grad():
        chosen, _ = optimize_acqf_discrete(acquisition, BATCH, choices, max_batch_size=256)
    return rows_of(x, tried, chosen.numpy())


def _baybe(x: np.ndarray, tried: list[int], gains: np.ndarray) -> list[int]:
    from baybe import Campaign
    from baybe.parameters import CustomDiscreteParameter
    from baybe.targets import NumericalTarget

    # BayBE refuses candidates with equal descriptors, so twins are told apart by a hair.
    twins = pd.DataFrame(x).duplicated().to_numpy()[:, None]
    distinct = x + twins * np.random.default_rng(0).normal(0, 1e-6, x.shape)
    data = pd.DataFrame(distinct).rename(index=str, columns="x{}".format)
    parameter = CustomDiscreteParameter("row", data=data, decorrelate=False)
    campaign = Campaign(
        parameter.to_searchspace(),
        NumericalTarget("gain").to_objective(),
        allow_recommending_already_measured=False,
    )
    campaign.add_measurements(pd.DataFrame({"row": map(str, tried), "gain": gains}))
    return [int(row) for row in campaign.recommend(BATCH)["row"]]


def _forest(x: np.ndarray, tried: list[int], gains: np.ndarray) -> list[int]:
    free = _untried(x, tried)
    predicted = RandomForestRegressor().fit(x[tried], gains).predict(x[free])
    return [int(row) for row in free[np.argsort(-predicted)[:BATCH]]]


PEERS: dict[str, Peer] = {
    "BoTorch qLogEI": partial(_botorch, ucb=False),
    "BoTorch qUCB": partial(_botorch, ucb=True),
    "BayBE": _baybe,
    "forest": _forest,
}


def replay(peer: Peer, x: np.ndarray, gain: np.ndarray, tried: list[int], seed: int) -> list[int]:
    torch.manual_seed(seed)
    np.random.seed(seed)  # noqa: NPY002 (the peers draw from the global generator)
    while len(tried) < EVALUATIONS:
        tried = tried + peer(x, tried, gain[tried])
    return tried


def main(seeds: list[int]) -> None:
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    PEER_FILE.touch()
    for seed in seeds:
        for name, pool in POOLS.items():
            descriptors, outcome = pool.load()
            x, gain = unit_cube(descriptors), pool.gain(outcome)
            for method, peer in PEERS.items():
                run = {"pool": name, "method": method, "seed": seed}
                kept = map(json.loads, PEER_FILE.read_text().splitlines())
                if any(run.items() <= other.items() for other in kept):
                    continue
                began = time.process_time()
                rows = replay(peer, x, gain, starts(len(x), seed), seed)
                record = run | {"cpu_s": round(time.process_time() - began, 1), "rows": rows}
                with PEER_FILE.open("a") as file:
                    file.write(json.dumps(record, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main([int(seed) for seed in sys.argv[1:]] or list(range(SEEDS)))
