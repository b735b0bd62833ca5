"""What the scikit-learn models add to the contract that all models share."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from sklearn.gaussian_process.kernels import Matern

from campaign.core.candidates import Descriptor
from campaign.models import regressors_fit
from campaign.models.contract import Data
from campaign.models.distance import squared_distances
from campaign.models.kinds import MODELS
from campaign.models.regressors_design import Design, Similarity
from campaign.planning.strategy import Strategy

KINDS = [kind for kind in MODELS if kind != "gp"]


def data_of(x, y):
    return Data(tuple(Descriptor(f"x{j}") for j in range(x.shape[1])), x, y, np.zeros(len(y)))


def surface(count, seed, noise=0.2):
    rng = np.random.default_rng(seed)
    x = rng.random((count, 4))
    return x, np.sin(5 * x[:, 0]) + 2 * x[:, 1] - 1 + noise * rng.normal(size=count)


def fit(kind, data, state=None):
    return Strategy(kind=kind).model.fit(data, state or {})


@pytest.fixture(scope="module")
def learned():
    return data_of(*surface(120, 0))


@pytest.mark.parametrize("kind", KINDS)
def test_error_bars_are_as_wide_as_the_errors(kind, learned):
    fitted, (x, y) = fit(kind, learned), surface(2000, 1)
    mean, sd = fitted.predict(x)
    z = (y - mean) / np.hypot(sd, fitted.noise)
    assert 0.7 < z.std() < 1.25
    assert np.mean((y - mean) ** 2) < (0.4 if kind == "lasso" else 0.25) * y.var()


@pytest.mark.parametrize("kind", ["neighbours", "kernel_ridge", "forest"])
def test_replicates_do_not_shrink_the_error_bars(kind):
    rng = np.random.default_rng(0)
    data = data_of(np.repeat(rng.random((30, 4)), 4, axis=0), np.repeat(rng.normal(size=30), 4))
    fitted = fit(kind, data)
    assert np.hypot(fitted.predict(rng.random((200, 4))).sd, fitted.noise).mean() > 0.7


def test_replicates_show_the_noise():
    x, truth = surface(40, 0, noise=0)
    y = np.repeat(truth, 3) + np.random.default_rng(1).normal(0, 0.5, 120)
    assert fit("kernel_ridge", data_of(np.repeat(x, 3, axis=0), y)).noise == pytest.approx(0.5, 0.2)


@pytest.mark.parametrize("kind", ["lasso", "kernel_ridge"])
def test_a_result_with_a_large_known_error_counts_little(kind):
    x = np.random.default_rng(0).random((40, 2))
    y = 3 * x[:, 0] - 1.5
    data = data_of(x, y + 5 * (np.arange(40) < 3))
    told = replace(data, variance=25.0 * (np.arange(40) < 3))
    blind, warned = (np.abs(fit(kind, each).predict(x).mean - y).mean() for each in (data, told))
    assert warned < blind / 2


def test_tuning_is_kept_until_the_results_have_grown(monkeypatch):
    tuned, tune = [], regressors_fit._tune
    monkeypatch.setattr(regressors_fit, "_tune", lambda *a: tuned.append(a[-1]) or tune(*a))
    (x, y), state = surface(70, 0), {}
    for count in (50, 55, 59, 60, 65, 40):
        state = fit("neighbours", data_of(x[:count], y[:count]), state).state
    assert tuned == [50, 60, 40]


def test_the_consensus_follows_its_better_member(learned):
    x, _ = surface(200, 1)
    both = Strategy(kind="consensus", members=["lasso", "svm"]).model.fit(learned, {}).predict(x)
    poor, good = (fit(kind, learned).predict(x).mean for kind in ("lasso", "svm"))
    assert np.abs(both.mean - good).mean() < np.abs(both.mean - poor).mean() / 5


def test_a_large_pool_is_predicted_in_tiles(learned):
    fitted, x = fit("kernel_ridge", learned), np.random.default_rng(0).random((200_000, 4))
    tracemalloc.start()
    mean = fitted.predict(x).mean
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(x) * len(learned.y) * 8 / 2  # half of the whole kernel matrix
    np.testing.assert_allclose(mean[-5:], fitted.predict(x[-5:]).mean, atol=1e-6)


def test_similarity_is_the_matern_kernel():
    a, b = np.random.default_rng(0).random((2, 20, 3))
    typical = np.sqrt(np.mean(((a[:, None] - a) ** 2).sum(axis=2)))
    np.testing.assert_allclose(
        Similarity(2.0).fit(a).transform(b), Matern(2 * typical, nu=1.5)(b, a)
    )


def test_the_design_keeps_distances_between_numbers_and_categories():
    rng = np.random.default_rng(0)
    descriptors = (Descriptor("metal", "category", levels=tuple("abcde")), Descriptor("x"))
    x = np.column_stack([rng.integers(-1, 5, 30), rng.random(30)])
    plain = Design(descriptors, x)(x)
    apart = ((plain[:, None] - plain) ** 2).sum(axis=2)
    np.testing.assert_allclose(apart, squared_distances(descriptors, x, x), atol=1e-6)
