"""What every kind of model must do."""

import json

import numpy as np
import pytest

from campaign.core.candidates import Descriptor
from campaign.models.contract import Data
from campaign.models.kinds import MODELS
from campaign.planning.strategy import Strategy

DESCRIPTORS = (
    Descriptor("a"),
    Descriptor("b"),
    Descriptor("metal", "category"),
    *(Descriptor(f"bit{j}", "bit", "fingerprint") for j in range(3)),
)


def sample(n, seed):
    rng = np.random.default_rng(seed)
    x = np.c_[rng.random((n, 2)), rng.integers(-1, 3, n), rng.integers(0, 2, (n, 3))]
    return x.astype(np.float32), 3 * (x[:, 0] - 0.5) + (x[:, 2] == 1)


@pytest.fixture(params=MODELS)
def model(request):
    return Strategy(kind=request.param).model


def test_it_learns_and_repeats_itself(model):
    (x, y), (new, truth) = sample(50, 0), sample(100, 1)
    data = Data(DESCRIPTORS, x, y, np.zeros(50))
    fitted = model.fit(data, {})
    mean, sd = fitted.predict(new)
    assert np.corrcoef(mean, truth)[0, 1] > 0.6
    assert np.mean(np.abs(mean - truth) < 3 * np.hypot(sd, fitted.noise)) > 0.8
    assert np.allclose(model.fit(data, {}).predict(new).mean, mean)
    assert json.loads(json.dumps(dict(fitted.state))).keys() == fitted.state.keys()


@pytest.mark.parametrize("n", [1, 2, 6])
def test_few_and_equal_results_give_finite_predictions(model, n):
    data = Data(DESCRIPTORS, sample(n, 0)[0], np.zeros(n), np.zeros(n))
    mean, sd = model.fit(data, {}).predict(sample(5, 1)[0])
    assert np.allclose(mean, 0, atol=0.5)
    assert np.isfinite(sd).all()
