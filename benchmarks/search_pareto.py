"""Three objectives of `polymer-dispersants`: hypervolume after 100 evaluations, and round time.

    python -m benchmarks.search_pareto [ours] [qlognehvi]

Objectives are scaled to the pool's range, and the hypervolume is a share of the whole pool's. It
is measured from a tenth of the true front's extent below its worst corner. BoTorch is told that
reference point; campaign is not.
"""

import time
import warnings

import numpy as np
import torch
from botorch.acquisition.multi_objective import qLogNoisyExpectedHypervolumeImprovement
from botorch.fit import fit_gpytorch_mll
from botorch.models import ModelListGP, SingleTaskGP
from botorch.optim import optimize_acqf_discrete
from botorch.sampling import SobolQMCNormalSampler
from botorch.utils.multi_objective.hypervolume import Hypervolume
from gpytorch.mlls import SumMarginalLogLikelihood

from benchmarks.peers import rows_of, unit_cube
from benchmarks.pools import BATCH, EVALUATIONS, SEEDS, STARTS, Pool, starts
from benchmarks.replays import as_candidates, run_cases
from campaign.core.goal import Goal, Objective, Outcome
from campaign.planning.replay import Answers, replay
from campaign.planning.standing import undominated
from campaign.planning.strategy import Strategy

NAMES = ("radius_of_gyration", "neg_adsorption_free_energy", "dimer_repulsion_free_energy")
PEER_SEEDS = 3  # a run takes minutes
_LOADED = [
    Pool("polymer-dispersants/pool.csv", "num_* max_* frac_* rel_shannon length", name).load(None)
    for name in NAMES
]
DESCRIPTORS = _LOADED[0][0]
_RAW = np.column_stack([outcome for _, outcome in _LOADED])
VALUES = (_RAW - _RAW.min(axis=0)) / np.ptp(_RAW, axis=0)
_FRONT = VALUES[undominated(VALUES)]
REFERENCE = _FRONT.min(axis=0) - 0.1 * np.ptp(_FRONT, axis=0)


def hypervolume(values: np.ndarray) -> float:
    return Hypervolume(torch.tensor(REFERENCE)).compute(torch.tensor(values[undominated(values)]))


def measure(run, seeds: int) -> dict:
    shares, seconds = [], []
    for seed in range(seeds):
        began = time.process_time()
        rows = run(starts(len(VALUES), seed), seed)
        seconds.append((time.process_time() - began) * BATCH / (EVALUATIONS - STARTS))
        shares.append(round(hypervolume(VALUES[rows]) / hypervolume(VALUES), 4))
        print(seed, shares[-1], seconds[-1], flush=True)
    return {"hypervolume by seed": shares, "CPU seconds a round": round(np.mean(seconds), 3)}


def ours() -> dict:
    goal = Goal(tuple(map(Outcome, NAMES)), tuple(map(Objective, NAMES)), "pareto")
    given = as_candidates(DESCRIPTORS), [Answers(VALUES)], goal, Strategy()

    def run(tried: list[int], seed: int) -> np.ndarray:
        first = [(row, 0) for row in tried]
        return replay(
            *given, batch=BATCH, evaluations=EVALUATIONS, seed=seed, starts=first
        ).trials.row

    return measure(run, SEEDS)


def qlognehvi() -> dict:
    """With 32 samples, a quarter of its default, to keep a run to minutes."""
    warnings.simplefilter("ignore")
    x = unit_cube(DESCRIPTORS)

    def run(tried: list[int], seed: int) -> list[int]:
        torch.manual_seed(seed)
        while len(tried) < EVALUATIONS:
            known, values = torch.tensor(x[tried]), torch.tensor(VALUES[tried])
            model = ModelListGP(*(SingleTaskGP(known, y[:, None]) for y in values.T))
            fit_gpytorch_mll(SumMarginalLogLikelihood(model.likelihood, model))
            sampler = SobolQMCNormalSampler(torch.Size([32]))
            acquisition = qLogNoisyExpectedHypervolumeImprovement(
                model, REFERENCE.tolist(), known, sampler, prune_baseline=True
            )
            choices = torch.tensor(np.delete(x, tried, axis=0))
            with torch.no_grad():
                chosen, _ = optimize_acqf_discrete(acquisition, BATCH, choices, max_batch_size=256)
            tried = tried + rows_of(x, tried, chosen.numpy())
        return tried

    return measure(run, PEER_SEEDS)


if __name__ == "__main__":
    run_cases("search_pareto", ours, qlognehvi)
