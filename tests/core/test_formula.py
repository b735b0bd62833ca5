import numpy as np
import pytest

from campaign.core.formula import Formula, Series


def series(values, sd=np.nan, bound=0):
    values = np.array(values, float)
    full = [np.broadcast_to(part, values.shape) for part in (sd, bound, False)]
    return Series(values, *full)


def test_errors_follow_the_closed_forms():
    outcomes = {"a": series([12.0], 0.3), "b": series([4.0], 0.4)}
    assert Formula("a - b").apply(outcomes).sd == pytest.approx([0.5])
    ratio = Formula("a / b").apply(outcomes)
    assert ratio.values == [3]
    assert ratio.sd == pytest.approx([3 * np.hypot(0.3 / 12, 0.4 / 4)])
    assert Formula("log(a) + a - a").apply(outcomes).sd == pytest.approx([0.3 / 12])


def test_names_may_be_keywords_or_hold_spaces():
    outcomes = {"yield": series([50]), "time h": series([2]), "e5": series([1])}
    assert Formula("-yield^2 / `time h` * 1e-2 + max(e5, 0)").apply(outcomes).values == [-11.5]


def test_a_denominator_within_noise_of_zero_is_flagged():
    outcomes = {"a": series([1, 1, 1, np.nan]), "b": series([1, 0.1, 0, 0], 0.06)}
    assert Formula("a / b").apply(outcomes).flagged.tolist() == [False, True, True, False]


def test_without_error_bars_the_usual_size_judges_a_denominator():
    outcomes = {"a": series([1] * 5), "b": series([2, 3, 1, 0.5, 1e-4])}
    assert np.flatnonzero(Formula("a / b").apply(outcomes).flagged).tolist() == [4]
    assert not Formula("a / b").apply(outcomes, logarithmic={"b"}).flagged.any()


def test_a_bound_turns_with_the_slope():
    outcomes = {"a": series([5]), "b": series([1], bound=-1)}
    assert Formula("a - b").apply(outcomes).bound == [1]
    assert Formula("a + b").apply(outcomes).bound == [-1]


@pytest.mark.parametrize(
    "text", ["open('x')", "a.real", "a[0]", "a if a else 1", "2 + 2", "a +", "log(a, a)", "a" * 501]
)
def test_only_arithmetic_is_read(text):
    with pytest.raises(ValueError, match="formula"):
        Formula(text)
