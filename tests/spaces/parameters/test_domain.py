import re
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from scipy.stats import beta, kstest

from campaign.spaces.opening import open_space
from campaign.spaces.parameters.domain import Domain
from campaign.spaces.settings import SpaceSettings

UNIT = {"range": [0, 1]}
SEVEN = list("abcdefg")


def domain_of(parameters, **rules):
    space = open_space(SpaceSettings(parameters=parameters, **rules), Path())
    return Domain(space.axes, space.rules)


def sample(domain, count=1024, like=None):
    return domain.sample(count, np.random.default_rng(1), like)


def test_a_mixture_is_uniform_on_the_simplex():
    points = sample(domain_of({"m": {"mixture": SEVEN}}), 4096)
    assert np.allclose(points.sum(axis=1), 1, rtol=0, atol=1e-12)
    assert (points == points.round(4)).all()
    for share in points.T:
        assert kstest(share, beta(1, 6).cdf).pvalue > 1e-3


def test_rounding_a_mixture_to_steps_favours_no_component():
    points = sample(domain_of({"m": {"mixture": SEVEN, "total": 100, "step": 5}}), 4096)
    assert (points.sum(axis=1) == 100).all()
    assert (points % 5 == 0).all()
    assert np.ptp(points.mean(axis=0)) < 1.2
    assert np.ptp((points == 0).mean(axis=0)) < 0.04


def test_a_log_range_is_sampled_by_decade_and_to_four_digits():
    values = sample(domain_of({"t": {"range": [1e-9, 1e-3], "log": True}}))[:, 0]
    assert np.ptp(np.histogram(np.log10(values), np.arange(-9, -2))[0]) <= 6
    assert all(value == float(f"{value:.4g}") for value in values)


@pytest.mark.parametrize(
    ("constraint", "meets"),
    [
        ("a + b + c == 1", lambda a, b, c: a + b + c == 10),
        ("0.3 <= a + 2*b < 0.9", lambda a, b, c: 3 <= a + 2 * b < 9),
        ("3*a - b/2 = 2*(c - 0.1)", lambda a, b, c: 6 * a - b == 4 * (c - 1)),
        ("a ≥ b", lambda a, b, c: a >= b),
    ],
)
def test_listing_and_sampling_agree_with_whole_number_arithmetic(constraint, meets):
    domain = domain_of({name: UNIT | {"step": 0.1} for name in "abc"}, constraints=constraint)
    expected = {tuple(n / 10 for n in at) for at in product(range(11), repeat=3) if meets(*at)}
    assert set(map(tuple, domain.listed(10_000))) == expected
    sampled = set(map(tuple, sample(domain, 4096)))
    assert sampled <= expected
    assert len(sampled) > 0.85 * len(expected)


THIN = {
    "slab": (dict.fromkeys("abc", UNIT), ["1.4995 <= a + b + c <= 1.5005"]),
    "corner": (dict.fromkeys(SEVEN, UNIT), [" + ".join(SEVEN) + " <= 0.05"]),
    "needle": (dict.fromkeys("abc", UNIT), ["0 <= a - b <= 0.001", "0 <= b - c <= 0.001"]),
    "dopants": ({"m": {"mixture": SEVEN, "bounds": {n: [0, 0.002] for n in "abc"}}}, []),
    "two equalities": ({"m": {"mixture": SEVEN}}, ["a == 2*b", "c + d >= 0.5"]),
    "odd weights": (dict.fromkeys("abc", UNIT), ["0.37*a + 1.234*b + 3*c == 1"]),
    "unlike scales": ({"a": {"range": [0, 1e6]}, "b": {"range": [0, 1e-3]}}, ["a == 1e9*b"]),
    "primes": (
        {n: {"range": [0, 1000], "integer": True} for n in "abc"},
        ["101*a + 103*b + 107*c == 50000"],
    ),
    "logs": ({n: {"range": [1e-3, 10], "log": True} for n in "ab"}, ["a + b >= 19.9"]),
}


@pytest.mark.parametrize("name", THIN)
def test_thin_regions_are_sampled_and_moved_through(name):
    parameters, constraints = THIN[name]
    domain = domain_of(parameters, constraints=constraints)
    points = sample(domain, 256)
    assert len(points) >= 30
    moved = domain.near(points, np.full(len(points), 0.05), np.random.default_rng(0), False)
    # The points of "primes" have no neighbours: only sampling finds others.
    assert name == "primes" or (moved != points).any(axis=1).mean() > 0.02
    for point in np.vstack([points, moved]):
        values = {axis.name: value for axis, value in zip(domain.axes, point, strict=True)}
        assert all(axis.low <= values[axis.name] <= axis.high for axis in domain.axes)
        assert "m" not in parameters or point.sum() == pytest.approx(1, abs=1e-8)
        for text in constraints:
            sides = [eval(side, {}, values) for side in re.split("[<>=]=", text)]
            if "==" in text:
                assert sides[0] == pytest.approx(sides[1], rel=2e-8)
            else:
                assert (np.diff(sides) * (1 if "<" in text else -1) >= -1e-11).all()


def test_a_lone_point_among_billions_is_found():
    whole = {name: {"range": [0, 100_000], "integer": True} for name in "ab"}
    points = sample(domain_of(whole, constraints="10007*a + 10009*b == 5004100"))
    assert points.tolist() == [[200, 300]]


def test_shared_values_stay_while_the_rest_meets_the_constraint():
    parameters = {"a": UNIT | {"shared": True}, "b": UNIT, "c": UNIT}
    domain = domain_of(parameters, constraints="a + b + c == 1")
    points = sample(domain, 256, like=np.array([0.7, 0.1, 0.2]))
    moved = domain.near(points, np.full(len(points), 0.1), np.random.default_rng(0), True)
    for found in (points, moved):
        assert (found[:, 0] == 0.7).all()
        assert np.allclose(found.sum(axis=1), 1)
        assert np.ptp(found[:, 1]) > 0.25


def test_forbidden_combinations():
    parameters = {"s": {"choices": ["x", "y", "z"]}, "t": {"range": [0, 100], "step": 10}}
    forbidden = [{"s": ["x", "y"], "t": "> 20 and < 60"}, {"s": "z", "t": [0, 100]}]
    listed = domain_of(parameters, forbidden=forbidden).listed(100)
    everything = set(product(range(3), range(0, 101, 10)))
    gone = {*product((0, 1), (30, 40, 50)), (2, 0), (2, 100)}
    assert set(map(tuple, listed)) == everything - gone


def test_a_space_that_is_nearly_all_forbidden_is_still_sampled():
    points = sample(domain_of({"a": UNIT, "b": UNIT}, forbidden={"a": "> 0.001"}))
    assert len(points) > 100
    assert points[:, 0].max() <= 0.001
