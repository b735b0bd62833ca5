"""Tunes a scikit-learn model, and learns its error bars from results that it was not shown."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy import stats
from sklearn.base import clone
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances_argmin_min
from sklearn.model_selection import GroupKFold, ParameterGrid
from sklearn.pipeline import make_pipeline
from sklearn.utils import gen_batches
from sklearn.utils.validation import has_fit_parameter
from threadpoolctl import ThreadpoolController

from campaign.core.arrays import Floats, Ints
from campaign.models.contract import Data, Fitted, ModelState, Prediction
from campaign.models.regressors import Recipe, Regressor
from campaign.models.regressors_design import Design

_FOLDS = 5
_ENOUGH_HELD_OUT = 200  # no further fold is fitted once this many results were predicted
_TUNING_RESULTS = 1000
_RETUNE_GROWTH = 1.2  # the tuning and error bars are kept until the results grow by this factor
_TILE = 2**22  # numbers in the largest array of a prediction
_USUAL_VARIANCE = 0.05  # a result whose known variance is this large counts half
_THREADS = ThreadpoolController()


class Sample(NamedTuple):
    x: Floats  # (n, D) by Design
    y: Floats
    variance: Floats
    candidate: Ints  # (n,) the same for replicates

    def take(self, rows: Ints) -> "Sample":
        return Sample(self.x[rows], self.y[rows], self.variance[rows], self.candidate[rows])

    def at_most(self, size: int, seed: int) -> "Sample":
        return self.take(np.sort(np.random.default_rng(seed).permutation(len(self.y))[:size]))


class Trained:
    """An estimator fitted to a sample, and its doubt: a number that grows with its errors."""

    def __init__(self, estimator: Any, sample: Sample) -> None:
        self.x = sample.x
        self._varying = np.ptp(sample.x, axis=0) > 0
        if not self._varying.any() or np.ptp(sample.y) == 0:
            estimator = make_pipeline(DummyRegressor())
        name, last = estimator.steps[-1]
        weights = {}
        if sample.variance.any() and has_fit_parameter(last, "sample_weight"):
            weight = 1 / (_USUAL_VARIANCE + sample.variance)
            weights[f"{name}__sample_weight"] = weight / weight.mean()
        self._estimator = clone(estimator).fit(sample.x[:, self._varying], sample.y, **weights)

    def mean(self, x: Floats) -> Floats:
        return np.asarray(self._estimator.predict(x[:, self._varying]))

    def mean_and_doubt(self, x: Floats) -> tuple[Floats, Floats]:
        """A forest's doubt is the variance of its trees; any other's, the way to a result."""
        if not isinstance(last := self._estimator[-1], ExtraTreesRegressor):
            return self.mean(x), pairwise_distances_argmin_min(x, self.x)[1]
        x = np.ascontiguousarray(x[:, self._varying])
        mean, square = np.zeros((2, len(x)))
        for tree in last:
            vote = tree.predict(x, check_input=False)
            mean += vote / len(last)
            square += vote**2 / len(last)
        return mean, np.maximum(square - mean**2, 0)


@dataclass(frozen=True, eq=False)
class Calibrated(Fitted):
    """The variance of a new result about the mean is noise² + slope × doubt."""

    design: Design
    trained: Trained
    slope: float
    error: float  # the mean squared error on results held out
    noise: float
    state: ModelState = field(default_factory=dict)

    def predict(self, x: Floats) -> Prediction:
        mean, doubt = np.empty((2, len(x)))
        if len(x):
            for rows in gen_batches(len(x), max(_TILE // max(self.trained.x.shape), 1024)):
                mean[rows], doubt[rows] = self.trained.mean_and_doubt(self.design(x[rows]))
        return Prediction(mean, np.sqrt(self.slope * doubt + (0.1 * self.noise) ** 2))


class Average(Fitted):
    """Each member counts by the inverse cube of its held-out error, so poor ones hardly count."""

    def __init__(self, members: Mapping[str, Calibrated]) -> None:
        self._members = list(members.values())
        weights = np.array([member.error for member in self._members]) ** -3
        self._weights = weights / weights.sum()
        self.noise = float(self._weights @ [member.noise for member in self._members])
        self.state = {kind: member.state for kind, member in members.items()}

    def predict(self, x: Floats) -> Prediction:
        total = np.zeros((2, len(x)))
        for weight, member in zip(self._weights, self._members, strict=True):
            total += weight * np.array(member.predict(x))
        return Prediction(*total)


# So that a consensus reuses the members that were already fitted to the same Data.
_FITTED: WeakKeyDictionary[Data, dict[Regressor, Calibrated]] = WeakKeyDictionary()


def fit_regressor(model: Regressor, data: Data, state: ModelState) -> Calibrated:
    known = {} if state else _FITTED.setdefault(data, {})
    if model not in known:
        with quiet_and_serial():
            known[model] = _fit(model, data, state)
    return known[model]


@contextmanager
def quiet_and_serial() -> Iterator[None]:
    """Iterations are cut short on purpose; OpenMP teams stall on cores that jobs keep busy."""
    with warnings.catch_warnings(), _THREADS.limit(limits=1, user_api="openmp"):
        warnings.simplefilter("ignore", ConvergenceWarning)
        yield


def _fit(model: Regressor, data: Data, state: ModelState) -> Calibrated:
    seed = data.seed % 2**32
    design = Design(data.descriptors, data.x)
    x = design(data.x)
    seen: dict[bytes, int] = {}
    candidate = np.array([seen.setdefault(row.tobytes(), len(seen)) for row in x])
    sample = Sample(x, data.y, data.variance, candidate).at_most(model.max_results, seed)
    recipe = model.recipe(len(np.unique(sample.candidate)), seed)
    n = len(data.y)
    tuned = state.get("tuned", 0)
    if not tuned <= n < tuned * _RETUNE_GROWTH:
        state = _tune(recipe, sample, seed, n)
    trained = Trained(recipe.estimator.set_params(**state["choice"]), sample)
    return Calibrated(design, trained, state["slope"], state["error"], state["noise"], state)


def _tune(recipe: Recipe, sample: Sample, seed: int, results: int) -> ModelState:
    choices = list(ParameterGrid(recipe.grid))
    if len(np.unique(sample.candidate)) < 3 or np.ptp(sample.y) == 0:
        # Nothing can be held out: an error as large as the outcome's spread, a typical way off.
        slope = float(np.sqrt(6 / sample.x.shape[1]))
        return {"choice": choices[0], "slope": slope, "error": 1.0, "noise": 0.3}

    draft = clone(recipe.estimator).set_params(**recipe.draft)
    few = sample.at_most(_TUNING_RESULTS, seed)

    def loss(choice: dict[str, Any]) -> float:
        folds = _held_out(draft.set_params(**choice), few, seed)
        return sum(float(np.square(fit.mean(held.x) - held.y).sum()) for fit, held in folds)

    choice = min(choices, key=loss) if len(choices) > 1 else choices[0]
    parts = []
    # Other folds than those that chose it, on which it looks better than it is.
    for fit, held in _held_out(draft.set_params(**choice), sample, seed // 2 + 1):
        mean, doubt = fit.mean_and_doubt(held.x)
        parts.append([(mean - held.y) ** 2, doubt, held.variance])
    squares, doubts, known = np.hstack(parts)
    bars = _error_bars(squares, doubts, known, _scatter(sample))
    return {"choice": choice, "tuned": results, **bars}


def _held_out(estimator: Any, sample: Sample, seed: int) -> Iterator[tuple[Trained, Sample]]:
    count = min(_FOLDS, len(np.unique(sample.candidate)))
    folds = GroupKFold(count, shuffle=True, random_state=seed)
    done = 0
    for train, test in folds.split(sample.x, groups=sample.candidate):
        yield Trained(estimator, sample.take(train)), sample.take(test)
        done += len(test)
        if done >= _ENOUGH_HELD_OUT:
            return


def _scatter(sample: Sample) -> float:
    """The variance among results with equal descriptors, less their known errors."""
    _, group, sizes = np.unique(sample.candidate, return_inverse=True, return_counts=True)
    apart = sample.y - (np.bincount(group, sample.y) / sizes)[group]
    freedom = 1 - 1 / sizes[group]
    return float((apart @ apart - sample.variance @ freedom) / max(freedom.sum(), 1))


def _error_bars(squares: Floats, doubt: Floats, known: Floats, scatter: float) -> dict[str, float]:
    """Splits held-out squared errors (m,) into noise and a part in proportion to doubt.

    No held-out result has a twin to go by, so only `scatter` tells the noise at no distance.
    """
    m = len(squares)
    least = 3 / m**2  # a few lucky predictions do not show that a model is exact
    unexplained = np.maximum(squares - known, squares / 10)
    usual = doubt.mean() or 1.0
    shares = np.linspace(0.1, 0.95, 18)
    shapes = 1 - shares[:, None] + shares[:, None] * doubt / usual
    totals = (unexplained / shapes).mean(axis=1) + least
    likelihood = -(m * np.log(totals) + np.log(shapes).sum(axis=1)) / 2
    best = np.argmax(likelihood + stats.beta.logpdf(shares, 4, 2))
    total = totals[best] * (stats.t.ppf(0.975, m) / stats.norm.ppf(0.975)) ** 2
    share = np.clip(1 - scatter / total, shares[0], shares[best])
    return {
        "slope": float(total * share / usual),
        "noise": float(np.sqrt(total * (1 - share))),
        "error": float(squares.mean() + least),
    }
