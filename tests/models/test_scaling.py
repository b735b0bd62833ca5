import numpy as np
import pytest

from campaign.core.candidates import Descriptor
from campaign.models.encoding import Encoding
from campaign.models.scale import Scale

VALUES = np.random.default_rng(0).lognormal(size=40)


def test_numbers_land_between_their_rank_and_their_place_in_the_range():
    x = np.linspace(0, 1, 33)[:, None] ** 3
    encoded = Encoding((Descriptor("a"),), x)(x)
    assert np.allclose(encoded, 0.7 * x + 0.3 * x ** (1 / 3), atol=1e-6)


def test_numbers_that_say_the_same_share_one_weight():
    x = np.random.default_rng(0).random((500, 2))[:, [0, 0, 0, 1]]
    encoding = Encoding(tuple(Descriptor(name) for name in "abcd"), x)
    weights = [one.weight for one in encoding.descriptors]
    assert weights == pytest.approx([1 / 3, 1 / 3, 1 / 3, 1], abs=0.02)


def test_gaps_are_filled_and_marked():
    descriptors = (Descriptor("a"), Descriptor("b", "category"), Descriptor("empty"))
    x = np.array([[1e200, 0, np.nan], [np.nan, np.nan, np.nan], [3e200, 1, np.nan]])
    encoding = Encoding(descriptors, x)
    assert [one.name for one in encoding.descriptors] == ["a", "b", "empty", "a gap"]
    assert encoding(x).T.tolist() == [[0, 0.5, 1], [0, -1, 1], [0.5] * 3, [0, 0.5, 0]]


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("focus", [-1, 0, 1])
def test_scale_rises_and_goes_back(log, focus):
    scale, values = Scale.of(VALUES, log, focus), np.geomspace(0.01, 100, 50)
    assert (np.diff(scale.forward(values)) > 0).all()
    assert np.allclose(scale.back(scale.forward(values)), values)
    assert scale.forward(VALUES).std() == pytest.approx(1)


def test_focus_ignores_how_bad_the_bad_results_are():
    worse = np.where(np.median(VALUES) > VALUES, VALUES - 2 / VALUES, VALUES)
    assert np.allclose(*(Scale.of(y, focus=1).forward(y) for y in (VALUES, worse)))


def test_zeros_of_a_log_outcome_lie_just_below_the_rest():
    values = np.r_[0, VALUES]
    working = Scale.of(values, log=True).tamed(values)
    assert working[1:].min() - 1 < working[0] < working[1:].min()


@pytest.mark.parametrize("log", [False, True])
@pytest.mark.parametrize("wild", [1e50, 1e300, 1000 * VALUES.max()])
def test_a_wild_value_leaves_the_others_as_they_were(wild, log):
    values = np.r_[VALUES[:12], wild]
    scale = Scale.of(values, log)
    assert scale.wild(values).tolist() == [False] * 12 + [True]
    assert np.allclose(scale.tamed(values)[:12], Scale.of(values[:12], log).tamed(values[:12]))
    assert scale.tamed(values)[:12].max() < scale.tamed(values)[12] < 6
