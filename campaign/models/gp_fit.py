"""Finds a Gaussian process's hyperparameters, starting from the last fit's where it can."""

import math
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import minimize
from torch import Tensor

from campaign.core.arrays import Floats, Ints
from campaign.models.contract import Data, ModelState
from campaign.models.gp_posterior import Posterior, Process, factorize, tensor
from campaign.models.kernel import MixedKernel

_TUNING_RESULTS = 600  # more would hardly move the hyperparameters
_REFIT_GROWTH = 1.04  # hyperparameters are kept until the results have grown by this factor
_RESTART_GROWTH = 1.6  # and sought afresh, to escape a poor optimum, after this one
_COLD_STEPS, _WARM_STEPS = 40, 8
_LEAST_NOISE = 2e-6
_COMMON_WIDTH = 0.6


class _Prior(NamedTuple):
    """In natural logarithms, for results of unit spread."""

    noise: float  # variance
    noise_width: float
    trend: float  # variance
    length: float  # over √d
    length_width: float
    category: float  # added for categories and fingerprints, whose steps span their whole range


_PARTIAL = _Prior(-2.8, 1.5, -2.3, -0.3, 0.8, 1.2)
_COMPLETE = _Prior(-7.0, 2.5, -3.0, -0.5, 1.0, 0.8)  # with no misfit, results may well be exact


def fit_process(data: Data, state: ModelState, max_results: int) -> Posterior:
    rng = np.random.default_rng(0)  # fixed, so that subsets change little from round to round
    lots = rng.random(len(data.y))
    kernel = MixedKernel(data.descriptors).to(tensor(data.y).device)
    n = len(data.y)
    warm = len(state.get("logs", ())) == kernel.terms + 3 and state["tuned"] <= n
    warm = warm and abs(_signature(data.y[: state["tuned"]]) - state["signature"]) < 0.3
    if warm and n < state["tuned"] * _REFIT_GROWTH:
        logs = np.array(state["logs"])
    else:
        warm = warm and n < state["restarted"] * _RESTART_GROWTH
        tuning = np.sort(np.argsort(lots)[:_TUNING_RESULTS])
        logs = _tune(kernel, data, tuning, np.array(state["logs"]) if warm else None)
        state = {
            "logs": logs.tolist(),
            "tuned": n,
            "restarted": state["restarted"] if warm else n,
            "signature": _signature(data.y),
        }
    kernel.logs.requires_grad_(False).copy_(tensor(logs[1:]))
    used = _subset(data, lots, max_results // 2 if data.focus else max_results)
    noise = math.exp(logs[0])
    process = Process(
        tensor(data.x[used]), tensor(data.y[used]), tensor(data.variance[used] + noise), kernel
    )
    return Posterior.of(process, math.sqrt(noise), state, data, used)


def _signature(y: Floats) -> float:
    """A signature of the results that moves when they are corrected by much."""
    signs = np.random.default_rng(0).choice([-1, 1], len(y))
    return float(signs @ y / np.sqrt(len(y)))


def _subset(data: Data, lots: Floats, size: int) -> Ints:
    """Drawn by lot; with a focus, half of it is the best results."""
    if data.focus and len(lots) > size:
        lots = lots.copy()
        lots[np.argsort(-data.focus * data.y)[: size // 2]] = -1
    return np.sort(np.argsort(lots)[:size])


def _prior(kernel: MixedKernel, data: Data) -> tuple[Floats, Floats]:
    """Centres and widths of normal priors on the logarithms: the noise's, then the kernel's.

    Length scales grow as √d (Hvarfner, Hellsten and Nardi, ICML 2024), which keeps candidates
    correlated however many descriptors there are.
    """
    weights = np.ones(kernel.terms)
    weights[: kernel.number_count] = np.array([one.weight for one in data.descriptors])[
        kernel.numbers
    ]
    constant = np.flatnonzero(np.ptp(data.x[:, kernel.numbers], axis=0) == 0)
    dimensions = max(weights.sum() - weights[constant].sum(), 1)
    prior = _COMPLETE if data.complete else _PARTIAL
    lengths = 0.5 * np.log(dimensions / weights) + prior.length
    lengths[kernel.number_count :] += prior.category
    centre = np.r_[prior.noise, 0.0, prior.trend, lengths]
    return centre, np.r_[prior.noise_width, 1.0, 1.5, np.full(kernel.terms, prior.length_width)]


def _tune(kernel: MixedKernel, data: Data, rows: Ints, start: Floats | None) -> Floats:
    """The most probable logarithms."""
    centre, width = _prior(kernel, data)
    if np.ptp(data.y[rows]) == 0:
        return centre  # equal results would shrink every variance to nothing
    x, y, known = tensor(data.x[rows]), tensor(data.y[rows]), tensor(data.variance[rows])
    likenesses = list(kernel.likenesses(x, x))

    def loss(logs: Floats) -> tuple[float, Floats]:
        kernel.logs.data = tensor(logs[1:])
        noise = math.exp(logs[0])
        covariance = kernel.across(x, x, likenesses)
        value, slope = surprise(covariance.detach(), known + noise, y)
        (gradient,) = torch.autograd.grad(covariance, kernel.logs, slope)
        total = np.concatenate([[noise * float(slope.trace())], gradient.cpu().numpy()])
        pull = (logs - centre) / width**2
        # The length scales share a factor, whose own prior has the width _COMMON_WIDTH.
        common = _COMMON_WIDTH**2 / width[-1] ** 2
        pull[3:] -= pull[3:].sum() * common / (1 + kernel.terms * common)
        return value + float(pull @ (logs - centre)) / 2, total + pull

    low, high = centre - 5, centre + 6
    low[0], high[0] = math.log(_LEAST_NOISE), 1.0
    with torch.enable_grad():
        found = minimize(
            loss,
            centre if start is None else start,
            jac=True,
            method="L-BFGS-B",
            bounds=np.c_[low, high],
            options={"maxiter": _COLD_STEPS if start is None else _WARM_STEPS, "ftol": 1e-3},
        )
    return np.asarray(found.x)


def surprise(covariance: Tensor, noise: Tensor, y: Tensor) -> tuple[float, Tensor]:
    """The negative log likelihood under the likeliest constant mean, up to a constant, and its
    gradient with respect to the covariance (n, n)."""
    lower = factorize(covariance, noise)
    precision = torch.cholesky_inverse(lower)
    pull = precision.sum(0)
    centred = y - pull @ y / pull.sum()
    weights = precision @ centred
    value = centred @ weights / 2 + lower.diagonal().log().sum()
    return float(value), precision.addr_(weights, weights, beta=0.5, alpha=-0.5)
