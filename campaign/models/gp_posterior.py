"""A BoTorch Gaussian process, and quick ways to its posterior over large pools."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import torch
from botorch.models.gpytorch import GPyTorchModel
from gpytorch.distributions import MultivariateNormal
from gpytorch.likelihoods import FixedNoiseGaussianLikelihood
from gpytorch.means import ConstantMean
from gpytorch.models import ExactGP
from linear_operator.utils.cholesky import psd_safe_cholesky
from torch import Tensor

from campaign.core.arrays import Floats, Ints
from campaign.models.contract import Data, Fitted, ModelState, Prediction
from campaign.models.kernel import MixedKernel

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
_TILE = 2**24 if DEVICE.type == "cuda" else 2**19  # covariances at a time; a CPU's stay in cache
_DIRECTIONS = 31  # how much of the results' information `bound` uses
_ROUNDING = 2e-4  # of the prior variance: more than single precision can lose


def tensor(array: Floats, dtype: torch.dtype = torch.float64) -> Tensor:
    return torch.tensor(array, dtype=dtype, device=DEVICE)


def factorize(covariance: Tensor, noise: Tensor) -> Tensor:
    """The lower Cholesky factor of covariance (n, n) + diag(noise)."""
    noisy = covariance.clone()
    noisy.diagonal().add_(noise)
    lower: Tensor = psd_safe_cholesky(noisy, jitter=1e-6, max_tries=6)
    return lower


class Process(ExactGP, GPyTorchModel):  # type: ignore[misc]
    """x (n, d), y (n,), and the variance (n,) of each result's noise."""

    _num_outputs = 1

    def __init__(self, x: Tensor, y: Tensor, noise: Tensor, kernel: MixedKernel) -> None:
        super().__init__(x, y, FixedNoiseGaussianLikelihood(noise))
        self.mean_module = ConstantMean().to(x).requires_grad_(False)
        self.covar_module = kernel

    def forward(self, x: Tensor) -> MultivariateNormal:
        return MultivariateNormal(self.mean_module(x), self.covar_module(x))


@dataclass(frozen=True, eq=False)
class Posterior(Fitted):
    """Equals `process.posterior`, but factorizes once and never forms a pool's covariance."""

    process: Process
    x: Tensor  # (n + k, d) the results, then the points held at their mean
    lower: Tensor  # (n + k, n + k) Cholesky factor of their noisy covariance
    weights: Tensor  # (n + k,) of each one's covariance in the mean; 0 for those held
    data: Data
    used: Ints  # (n,) the results of `data` that the process holds
    noise: float = 0.0
    state: ModelState = field(default_factory=dict)

    @classmethod
    def of(
        cls, process: Process, noise: float, state: ModelState, data: Data, used: Ints
    ) -> "Posterior":
        """Also sets the process's constant mean to the likeliest one."""
        (x,), y = process.train_inputs, process.train_targets
        lower = factorize(process.covar_module.forward(x, x), process.likelihood.noise)
        pull, weights = torch.cholesky_solve(torch.stack([torch.ones_like(y), y], 1), lower).T
        level = weights.sum() / pull.sum()
        process.mean_module.raw_constant.copy_(level)
        return cls(process, x, lower, weights - level * pull, data, used, noise, state)

    def predict(self, x: Floats) -> Prediction:
        def exact(tile: Tensor, across: Tensor) -> tuple[Tensor, Tensor]:
            explained = self._whitened(across).square_().sum(1)
            return across @ self.weights, self._kernel.variances(tile) - explained

        return self._tiled(x, torch.float64, exact)

    def bound(self, x: Floats) -> Prediction:
        """Knowing only a few combinations of the results leaves no less variance than all do."""
        # Weights that cancel one another, as on very smooth outcomes, need double precision.
        cancels = float(self.weights.norm() * self.lower[0, 0] ** 2) > 2e3
        dtype = torch.float64 if cancels else torch.float32
        summary = self._summary.to(dtype)

        def rough(tile: Tensor, across: Tensor) -> tuple[Tensor, Tensor]:
            projected = across @ summary
            prior = self._kernel.variances(tile) * (1 + _ROUNDING)
            return projected[:, 0], prior - projected[:, 1:].square().sum(1)

        return self._tiled(x, dtype, rough)

    def condition(self, x: Floats) -> "Posterior":
        held = tensor(x)
        every = torch.cat([self.x, held])
        across = self._kernel.forward(held, every)
        n = len(self.x)
        known = self._whitened(across[:, :n])
        noise = held.new_full((len(held),), self.noise**2)
        lower = torch.nn.functional.pad(self.lower, (0, len(held), 0, len(held)))
        lower[n:, :n], lower[n:, n:] = known, factorize(across[:, n:] - known @ known.T, noise)
        weights = torch.cat([self.weights, torch.zeros_like(noise)])
        return replace(self, x=every, lower=lower, weights=weights)

    def covariance(self, a: Floats, b: Floats) -> Floats:
        first, second = tensor(a), tensor(b)
        left = self._whitened(self._kernel.forward(first, self.x))
        right = left if b is a else self._whitened(self._kernel.forward(second, self.x))
        return (self._kernel.forward(first, second) - left @ right.T).cpu().numpy()

    def left_out(self) -> Prediction:
        """Rasmussen and Williams, Gaussian Processes for Machine Learning, equation 5.12."""
        n = len(self.used)
        precision = torch.cholesky_inverse(self.lower[:n, :n]).diagonal().cpu().numpy()
        mean, sd = np.empty((2, len(self.data.y)))
        mean[self.used] = self.data.y[self.used] - self.weights[:n].cpu().numpy() / precision
        sd[self.used] = precision**-0.5
        unused = np.setdiff1d(np.arange(len(mean)), self.used)
        mean[unused], sd[unused] = self.predict(self.data.x[unused])
        sd[unused] = np.sqrt(sd[unused] ** 2 + self.noise**2 + self.data.variance[unused])
        return Prediction(mean, sd)

    @property
    def _kernel(self) -> MixedKernel:
        kernel: MixedKernel = self.process.covar_module
        return kernel

    def _whitened(self, across: Tensor) -> Tensor:
        solved: Tensor = torch.linalg.solve_triangular(self.lower, across.T, upper=False)
        return solved.T

    @cached_property
    def _summary(self) -> Tensor:
        """(n, 1 + r): the mean's weights, then r uncorrelated combinations of unit variance."""
        n = len(self.x)
        if n <= _DIRECTIONS:
            basis = torch.eye(n, dtype=self.x.dtype, device=DEVICE)
        else:  # close to the leading eigenvectors
            sketch = tensor(np.random.default_rng(0).standard_normal((n, _DIRECTIONS)))
            basis = torch.linalg.qr(self.lower.T @ (self.lower @ (self.lower.T @ sketch))).Q
        combinations = torch.linalg.solve_triangular(self.lower.T, basis, upper=True)
        return torch.cat([self.weights[:, None], combinations], 1)

    def _tiled(
        self,
        x: Floats,
        dtype: torch.dtype,
        moments: Callable[[Tensor, Tensor], tuple[Tensor, Tensor]],
    ) -> Prediction:
        results = self.x.to(dtype)
        step = max(256, _TILE // max(results.shape))
        mean, variance = np.empty((2, len(x)))
        for start in range(0, len(x), step):
            rows = slice(start, start + step)
            tile = tensor(x[rows], dtype)
            found = moments(tile, self._kernel.forward(tile, results))
            mean[rows], variance[rows] = (part.cpu().numpy() for part in found)
        level = float(self.process.mean_module.raw_constant)
        return Prediction(mean + level, np.sqrt(variance.clip(1e-12)))
