"""What every entry of `features` has to do."""

import json
from dataclasses import replace

import numpy as np
import pytest

from campaign.core.candidates import Descriptor
from campaign.models.contract import Data
from campaign.models.features import pool
from campaign.models.kinds import FEATURES
from campaign.planning.strategy import Strategy


@pytest.fixture(params=FEATURES)
def transform(request):
    brief = {"steps": 40} if request.param == "vae" else {}
    return Strategy(features=[{"kind": request.param, **brief}]).features[0]


def mixed(results, numbers=6, candidates=120):
    rng = np.random.default_rng(0)
    descriptors = (
        *(Descriptor(f"x{j}") for j in range(numbers)),
        Descriptor("constant"),
        Descriptor("metal", "category", levels=("Cu", "Zn", "Zr")),
        *(Descriptor(f"bit_{j}", "bit", "fingerprint") for j in range(8)),
    )
    columns = [
        rng.random((candidates, numbers)),
        np.full(candidates, 0.5),
        rng.integers(-1, 3, candidates),
        rng.random((candidates, 8)) < 0.3,
    ]
    x = np.column_stack(columns).astype(np.float32)
    y = 3 * x[:results, 0] + (x[:results, numbers + 1] == 1) - 2.0
    return Data(descriptors, x[:results], y, np.zeros(results), pool=x)


def assert_encoded(mapped, x):
    out = mapped.apply(x)
    assert out.shape == (len(x), len(mapped.descriptors))
    assert len({one.name for one in mapped.descriptors}) == out.shape[1] > 0
    assert np.isfinite(out).all()
    for column, one in zip(out.T, mapped.descriptors, strict=True):
        if one.kind == "number":
            assert -0.5 <= np.percentile(column, 10) <= np.percentile(column, 90) <= 1.5
        else:
            assert (column == column.round()).all()


@pytest.mark.parametrize(("results", "numbers"), [(1, 6), (2, 6), (5, 1), (5, 671), (60, 671)])
def test_gives_encoded_descriptors(transform, results, numbers):
    data = mixed(results, numbers)
    assert_encoded(transform.fit(data, {}), data.pool)


@pytest.mark.parametrize("results", [1, 2, 5])
def test_needs_no_pool(transform, results):
    data = replace(mixed(results), pool=None)
    assert_encoded(transform.fit(data, {}), data.x)


def test_copes_with_nothing_to_learn(transform):
    data = mixed(12)
    lone_failure = np.r_[0.0, np.ones(11)]
    for dull in (
        replace(data, y=np.zeros(12)),
        replace(data, y=lone_failure),
        replace(data, x=data.x[[0] * 12]),
        replace(data, x=data.x[[0, 1] * 6], y=np.tile([0.0, 1.0], 6)),
        replace(data, x=data.x[[0] * 12], pool=data.x[[0] * 12]),
    ):
        assert_encoded(transform.fit(dull, {}), dull.pool)


def test_a_row_maps_alike_alone_and_among_others(transform):
    data = mixed(30)
    apply = transform.fit(data, {}).apply
    np.testing.assert_allclose(apply(data.pool[7:8]), apply(data.pool)[7:8], atol=1e-4)
    assert len(apply(data.pool[:0])) == 0


def test_another_process_gets_the_same_with_or_without_the_state(transform):
    data = mixed(30)
    first = transform.fit(data, {})
    for state in ({}, json.loads(json.dumps(first.state))):
        pool._fitted.clear()
        np.testing.assert_array_equal(transform.fit(data, state).apply(data.x), first.apply(data.x))
