import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn import metrics as theirs

from campaign.evaluation import metrics


def scored(measured, predicted, counts, top=5):
    held = metrics.HeldOut(measured, predicted, predicted - 1, predicted + 1)
    return metrics.score(held, counts, np.asarray, np.asarray, top)


@pytest.mark.parametrize("resample", [0, 1, 2])
def test_each_equals_the_librarys_on_the_resample_spelled_out(resample):
    rng = np.random.default_rng(0)
    measured = rng.normal(size=40).round(1)  # with ties
    predicted = (measured + rng.normal(size=40)).round(1)
    counts = metrics.resamples(np.arange(40) % 15, 0)
    ours = {name: values[resample] for name, values in scored(measured, predicted, counts).items()}
    y, p = (np.repeat(each, counts[resample].astype(int)) for each in (measured, predicted))
    size = np.abs(y) + np.abs(p)
    del ours["recall"]
    assert ours == pytest.approx(
        {
            "rmse": theirs.root_mean_squared_error(y, p),
            "mae": theirs.mean_absolute_error(y, p),
            "median_error": theirs.median_absolute_error(y, p),
            "marpd": np.mean(200 * np.abs(y - p) / np.where(size, size, 1)),
            "r2": theirs.r2_score(y, p),
            "spearman": spearmanr(y, p).statistic,
            "coverage": np.mean((p - 1 <= y) & (y <= p + 1)),
        }
    )


def test_recall_counts_the_top_and_gives_a_constant_guess_its_chance():
    measured, once = np.arange(50.0), np.ones((1, 50))
    predicted = measured + np.random.default_rng(0).normal(0, 8, 50)
    hits = np.intersect1d(np.argsort(predicted)[-5:], np.arange(45, 50))
    assert scored(measured, predicted, once)["recall"] == pytest.approx(len(hits) / 5)
    assert scored(measured, np.zeros(50), once)["recall"] == pytest.approx(0.1)


def test_intervals_match_the_standard_error_and_replicates_do_not_narrow_them():
    misses = np.random.default_rng(0).exponential(size=200)
    for copies in (1, 4):
        counts = metrics.resamples(np.repeat(np.arange(200), copies), 0)
        values = np.repeat(misses, copies)
        _, low, high = metrics.interval(scored(values, 0 * values, counts)["mae"])
        assert high - low == pytest.approx(2 * 1.96 * misses.std() / np.sqrt(200), rel=0.15)
