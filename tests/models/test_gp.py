from dataclasses import replace

import numpy as np
import pytest
import torch
from botorch.models import SingleTaskGP
from gpytorch.kernels import MaternKernel

from campaign.core.candidates import Descriptor
from campaign.models.contract import Data
from campaign.models.gp import GaussianProcess
from campaign.models.gp_fit import surprise
from campaign.models.gp_posterior import tensor
from campaign.models.kernel import MixedKernel

DESCRIPTORS = (
    Descriptor("a"),
    *(Descriptor(f"solute{j}", "bit", "solute") for j in range(6)),
    Descriptor("b"),
    Descriptor("linker", "category"),
    *(Descriptor(f"solvent{j}", "bit", "solvent") for j in range(4)),
)


def sample(n, seed):
    rng = np.random.default_rng(seed)
    bits = rng.integers(0, 2, (n, 10))
    x = np.c_[rng.random(n), bits[:, :6], rng.random(n), rng.integers(4000, 4004, n), bits[:, 6:]]
    y = np.sin(6 * x[:, 0]) + x[:, 1] - x[:, 9] + (x[:, 8] == 4001) + rng.normal(0, 0.05, n)
    return x.astype(np.float32), y


@pytest.fixture(scope="module")
def data():
    x, y = sample(150, 0)
    return Data(DESCRIPTORS, x, y, np.linspace(0, 0.01, 150))


@pytest.fixture(scope="module")
def fitted(data):
    return GaussianProcess().fit(data, {})


def botorch_twin(fitted, x, y, variance):
    return SingleTaskGP(
        tensor(x),
        tensor(y)[:, None],
        tensor(variance + fitted.noise**2)[:, None],
        covar_module=fitted.process.covar_module,
        mean_module=fitted.process.mean_module,
        outcome_transform=None,
    )


def close(ours, theirs):
    return np.allclose(ours, theirs.detach().cpu().numpy().squeeze(), atol=1e-7)


@pytest.mark.filterwarnings("ignore::botorch.exceptions.InputDataWarning")
def test_posterior_equals_botorchs(data, fitted):
    new = sample(40, 1)[0]
    mean, sd = fitted.predict(new)
    for model in (fitted.process, botorch_twin(fitted, data.x, data.y, data.variance)):
        posterior = model.posterior(tensor(new))
        assert close(mean, posterior.mean)
        assert close(sd**2, posterior.variance)
        assert close(fitted.covariance(new, new), posterior.distribution.covariance_matrix)


@pytest.mark.filterwarnings("ignore::botorch.exceptions.InputDataWarning")
def test_conditioning_equals_adding_results_at_their_mean(data, fitted):
    held, new = sample(3, 2)[0], sample(40, 1)[0]
    x, y = np.r_[data.x, held], np.r_[data.y, fitted.predict(held).mean]
    posterior = botorch_twin(fitted, x, y, np.r_[data.variance, 0, 0, 0]).posterior(tensor(new))
    mean, sd = fitted.condition(held[:2]).condition(held[2:]).predict(new)
    assert close(mean, posterior.mean)
    assert close(sd**2, posterior.variance)


@pytest.mark.filterwarnings("ignore::botorch.exceptions.InputDataWarning")
def test_left_out_equals_leaving_one_out(data, fitted):
    twin = botorch_twin(fitted, data.x[1:], data.y[1:], data.variance[1:])
    posterior = twin.posterior(tensor(data.x[:1]))
    mean, sd = fitted.left_out()
    assert close(mean[0], posterior.mean)
    assert close(sd[0] ** 2 - fitted.noise**2, posterior.variance)


def test_bound_is_no_less_than_the_exact_sd(data, fitted):
    new = np.r_[sample(3000, 1)[0], data.x]
    exact, bound = fitted.predict(new), fitted.bound(new)
    assert (bound.sd >= exact.sd).all()
    assert np.allclose(bound.mean, exact.mean, atol=2e-3)


def test_it_learns_numbers_categories_and_two_fingerprints(fitted):
    new, truth = sample(300, 1)
    assert np.std(fitted.predict(new).mean - truth) < 0.4 * truth.std()


def test_kernel_is_gpytorchs_matern_with_one_hot_categories():
    kernel = MixedKernel((Descriptor("a"), Descriptor("b", "category")))
    kernel.logs.data[1] = -60  # no trend
    x = torch.tensor([[0.1, 0], [0.7, 0], [0.4, 1], [0.9, 2]], dtype=torch.float64)
    one_hot = torch.cat([x[:, :1], torch.eye(3)[x[:, 1].long()]], dim=1)
    matern = MaternKernel(2.5).double()
    matern.lengthscale = 1.0
    assert torch.allclose(kernel(x).to_dense(), matern(one_hot).to_dense())


def test_fingerprints_are_compared_by_tanimoto():
    kernel = MixedKernel(tuple(Descriptor(str(j), "bit", "family") for j in range(4)))
    x = torch.tensor([[1.0, 1, 1, 0], [0, 1, 1, 1], [0, 0, 0, 0]])
    (likeness,) = kernel.likenesses(x, x)
    assert likeness.tolist() == [[1, 0.5, 0], [0.5, 1, 0], [0, 0, 1]]


def test_likelihood_gradient_equals_finite_differences(data):
    x, y = tensor(data.x[:20]), tensor(data.y[:20])
    kernel, noise = MixedKernel(DESCRIPTORS).to(x.device), torch.full_like(y, 0.1)
    covariance = kernel.forward(x, x)
    value, slope = surprise(covariance.detach(), noise, y)
    (gradient,) = torch.autograd.grad(covariance, kernel.logs, slope)
    for j, exact in enumerate(gradient.tolist()):
        kernel.logs.data[j] += 1e-6
        moved, _ = surprise(kernel.forward(x, x).detach(), noise, y)
        kernel.logs.data[j] -= 1e-6
        assert (moved - value) / 1e-6 == pytest.approx(exact, abs=1e-3)


def test_hyperparameters_are_kept_for_a_few_more_results_but_not_after_a_correction(data):
    early = Data(DESCRIPTORS, data.x[:148], data.y[:148], data.variance[:148])
    state = GaussianProcess().fit(early, {}).state
    assert GaussianProcess().fit(data, state).state == state
    shuffled = replace(data, y=np.random.default_rng(0).permutation(data.y))
    assert GaussianProcess().fit(shuffled, state).state == GaussianProcess().fit(shuffled, {}).state


def test_a_subset_keeps_the_best_results(data):
    fitted = GaussianProcess(max_results=80).fit(replace(data, focus=-1), {})
    assert len(fitted.used) == 40
    assert set(np.argsort(data.y)[:20]) <= set(fitted.used)
    assert np.isfinite(fitted.left_out()).all()
