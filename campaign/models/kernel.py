"""The covariance between candidates, for any mix of numbers, categories and fingerprints."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import torch
from gpytorch.kernels import Kernel
from torch import Tensor

from campaign.core.candidates import Descriptor


class MixedKernel(Kernel):  # type: ignore[misc]
    """Matérn-5/2 over one distance, plus a trend that is linear in each part of that distance.

    The squared distance sums the numbers' squared differences, a one for each category that
    differs, and each fingerprint family's Tanimoto distance; every term has its own length scale.
    The trend is a linear kernel on the numbers, an effect for each level of a category, and a
    Tanimoto kernel for each family.

    `logs` holds the logarithms of the two variances (Matérn, trend) and then of the length scales.
    """

    def __init__(self, descriptors: tuple[Descriptor, ...]) -> None:
        super().__init__()
        families = defaultdict(list)
        for j, descriptor in enumerate(descriptors):
            if descriptor.kind == "bit":
                families[descriptor.family].append(j)
        numbers = [j for j, one in enumerate(descriptors) if one.kind == "number"]
        self.numbers = _columns(numbers)
        self.categories = [j for j, one in enumerate(descriptors) if one.kind == "category"]
        self.families = [_columns(bits) for bits in families.values()]
        self.number_count = len(numbers)
        self.terms = len(numbers) + len(self.categories) + len(families)
        self.logs = torch.nn.Parameter(torch.zeros(2 + self.terms, dtype=torch.float64))

    def forward(self, x1: Tensor, x2: Tensor, diag: bool = False, **_: Any) -> Tensor:
        """(..., N, d), (..., M, d) -> (..., N, M), in the precision of x1."""
        if diag:
            return self.forward(x1.unsqueeze(-2), x2.unsqueeze(-2))[..., 0, 0]
        return self.across(x1, x2, self.likenesses(x1, x2))

    def likenesses(self, x1: Tensor, x2: Tensor) -> Iterator[Tensor]:
        """From 0 to 1, for each category and family: the part that no parameter changes."""
        for j in self.categories:
            yield (x1[..., :, None, j] == x2[..., None, :, j]).to(x1.dtype)
        for bits in self.families:
            yield _tanimoto(x1[..., bits], x2[..., bits])

    def across(self, x1: Tensor, x2: Tensor, likenesses: Iterable[Tensor]) -> Tensor:
        variance, slope, weights = self._parts(x1)
        a, b = self._placed(x1, weights), self._placed(x2, weights)
        other = weights[self.number_count :]
        inner = a @ b.mT
        for weight, likeness in zip(other, likenesses, strict=True):
            inner = inner.addcmul_(likeness, weight)
        norms = [(side * side).sum(-1) + other.sum() for side in (a, b)]
        squared = (norms[0].unsqueeze(-1) + norms[1].unsqueeze(-2)).sub_(inner, alpha=2)
        matern: Tensor = _Matern.apply(squared)  # type: ignore[no-untyped-call]
        return (matern * variance).addcmul_(inner, slope)

    def variances(self, x: Tensor) -> Tensor:
        """The diagonal of forward(x, x), without the work."""
        variance, slope, weights = self._parts(x)
        norms = self._placed(x, weights).square().sum(-1) + weights[self.number_count :].sum()
        return variance + slope * norms

    def _parts(self, like: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        logs = self.logs.to(like.dtype)
        variances = logs[:2].exp()
        return variances[0], variances[1], (math.log(5) - 2 * logs[2:]).exp()

    def _placed(self, x: Tensor, weights: Tensor) -> Tensor:
        return (x[..., self.numbers] - 0.5) * weights[: self.number_count].sqrt()


class _Matern(torch.autograd.Function):
    """Of 5 r². Its own derivative is quicker than autograd's, and finite at r = 0."""

    @staticmethod
    def forward(ctx: Any, squared: Tensor) -> Tensor:
        squared = squared.clamp_(1e-30, 2500)  # farther, the decay turns subnormal and slow
        root = squared.rsqrt().mul_(squared)  # rsqrt and exp2 take half the time of sqrt and exp
        decay = (root * -math.log2(math.e)).exp2_()
        slope = torch.addcmul(decay, decay, root, out=root)
        ctx.save_for_backward(slope)
        return torch.addcmul(slope, decay, squared, value=1 / 3, out=decay)

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> Tensor:
        slope: Tensor = ctx.saved_tensors[0]
        return (upstream * slope).div_(-6)


def _tanimoto(a: Tensor, b: Tensor) -> Tensor:
    """Two empty fingerprints are alike."""
    shared = a @ b.mT
    either = (a * a).sum(-1).unsqueeze(-1) + (b * b).sum(-1).unsqueeze(-2) - shared
    return torch.where(either > 0, shared / either, 1.0)


def _columns(indices: list[int]) -> slice | list[int]:
    """A slice where that is the same, since it copies nothing."""
    if not indices or indices[-1] - indices[0] == len(indices) - 1:
        return slice(indices[0], indices[-1] + 1) if indices else slice(0)
    return indices
