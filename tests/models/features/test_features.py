import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import LinearRegression

from campaign.core.candidates import Candidates, Descriptor
from campaign.core.goal import Goal, Objective, Outcome
from campaign.core.history import History
from campaign.core.proposal import Order
from campaign.models.contract import Data
from campaign.models.features import autoencoder_fit, pool
from campaign.models.features.chain import transformed
from campaign.planning.plan import plan
from campaign.planning.strategy import Strategy


def numbers(x, y=None, results=None):
    descriptors = tuple(Descriptor(f"x{j}") for j in range(x.shape[1]))
    y = np.zeros(len(x)) if y is None else (y - y.mean()) / y.std()
    return Data(descriptors, x[:results], y[:results], np.zeros(len(y))[:results], pool=x)


def through(data, *features):
    return transformed(Strategy(features=features).features, data)[0]


def names(data):
    return [one.name for one in data.descriptors]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("kind", ["ftest", "forward", "rfe", "lasso", "trees"])
def test_selection_finds_the_planted_descriptors(kind, rng):
    x = rng.random((120, 40))
    x[:, 30] = rng.integers(4, size=120)
    data = numbers(x, 2 * x[:, 3] - 2 * x[:, 17] + 1.3 * (x[:, 30] == 2))
    descriptors = list(data.descriptors)
    descriptors[30] = Descriptor("metal", "category", levels=tuple("abcd"))
    chosen = through(replace(data, descriptors=tuple(descriptors)), {"kind": kind, "keep": 3})
    assert names(chosen) == ["x3", "x17", "metal"]
    np.testing.assert_array_equal(chosen.x, x[:, [3, 17, 30]])


def test_ftest_keeps_what_scikit_learn_does(rng):
    data = numbers(rng.random((30, 50)), rng.normal(size=30))
    theirs = SelectKBest(f_regression, k=6).fit(data.x, data.y).get_feature_names_out()
    assert names(through(data, {"kind": "ftest", "keep": 6})) == list(theirs)


def test_forward_search_equals_refitting_for_every_descriptor(rng):
    x = rng.random((60, 5)) @ rng.random((5, 15)) + 0.3 * rng.random((60, 15))
    data = numbers(x, x @ rng.normal(size=15))

    def fit_with(columns):
        return LinearRegression().fit(x[:, columns], data.y).score(x[:, columns], data.y)

    chosen = []
    for _ in range(5):
        chosen.append(max(range(15), key=lambda j: fit_with([*chosen, j])))
    assert names(through(data, {"kind": "forward", "keep": 5})) == [f"x{j}" for j in sorted(chosen)]


def test_filters_judge_by_the_pool_and_not_by_a_few_results(rng):
    a, b, late = rng.random(300), rng.random(300), np.arange(300) > 100
    x = np.column_stack([a, 1 - a + 0.01 * b, b, np.full(300, 0.5), np.arange(300) == 0, late])
    data = numbers(x, results=2)
    assert names(through(data, "variance")) == ["x0", "x1", "x2", "x5"]
    assert names(through(data, "correlation")) == ["x0", "x2", "x4", "x5"]
    assert names(through(data, "variance", "correlation")) == ["x0", "x2", "x5"]


def test_pca_is_scikit_learns_on_one_scale(rng):
    x = rng.random((200, 8)) * np.linspace(1, 0.2, 8)
    ours = through(numbers(x, results=5), {"kind": "pca", "components": 3}).pool
    theirs = PCA(3).fit_transform(x)
    np.testing.assert_allclose(
        (ours - 0.5) / ours[:, 0].std(), theirs / theirs[:, 0].std(), atol=1e-3
    )


@pytest.mark.parametrize("kind", ["pca", "kernel_pca", "nmf", "vae"])
def test_projections_recover_the_factors_behind_many_descriptors(kind, rng):
    factors = rng.random((300, 2))
    x = np.tanh(factors @ rng.random((2, 60)) ** 2) + 0.02 * rng.random((300, 60))
    brief = {"steps": 300} if kind == "vae" else {}
    latent = through(numbers(x, results=5), {"kind": kind, "components": 3, **brief}).pool
    assert LinearRegression().fit(latent, factors).score(latent, factors) > 0.9


def test_lda_finds_the_direction_of_the_outcome(rng):
    x = rng.random((400, 10))
    y = x[:, 2] - x[:, 7]
    latent = through(numbers(x, y, results=150), "lda").pool
    assert latent.shape[1] == 2
    assert abs(np.corrcoef(latent[150:, 0], y[150:])[0, 1]) > 0.95


def test_a_campaign_trains_its_autoencoder_once_for_each_pool(rng, monkeypatch):
    trained, train = [], autoencoder_fit.train
    monkeypatch.setattr(autoencoder_fit, "train", lambda *a: trained.append(len(a[0])) or train(*a))
    x = rng.random((80, 20))
    goal = Goal((Outcome("y"),), (Objective("y"),))
    strategy = Strategy(features=[{"kind": "vae", "steps": 20}])
    state = {}
    for size, results in [(70, 6), (70, 9), (70, 12), (80, 15)]:
        pool._fitted.clear()  # as in a new process
        history = History.of(x[:results], np.arange(results), x[:results, :1])
        candidates = Candidates(x[:size], numbers(x).descriptors)
        planned = plan(candidates, history, goal, state, Order(3), strategy)
        assert len(planned.proposals) == 3
        state = json.loads(json.dumps(planned.state))
    assert trained == [70, 80]
