"""Ways to find the best run among N candidates. Each is given the `offsets` (simulators, N) to add
to the runs' log worths: minus the log cost, or minus infinity for a run that is ruled out."""

from typing import Protocol

import numpy as np

from campaign.core.arrays import Floats, Ints
from campaign.models.contract import Prediction
from campaign.planning.knowledge import SUCCESS
from campaign.planning.valuation import Valuation

_MARGIN = 0.02  # by which a log worth from single-precision means may be off
_FIRST_LOOK = 48
_DRAWN = 384
_COMPARED = 512

Run = tuple[int, int]  # row, simulator


class Picker(Protocol):
    def best(self, valuation: Valuation, offsets: Floats) -> Run: ...


def _best_of(scores: Floats, rows: Ints) -> Run:
    """Of scores (simulators, len(rows))."""
    simulator, at = np.unravel_index(scores.argmax(), scores.shape)
    return int(rows[at]), int(simulator)


def _highest(scores: Floats, count: int) -> Ints:
    """Up to `count` rows of finite score, in the rows' order."""
    rows = np.flatnonzero(scores > -np.inf)
    if len(rows) > count:
        rows = np.sort(rows[np.argpartition(-scores[rows], count)[:count]])
    return rows


class Lazy:
    """Exact scores from the highest ceiling down, until none that is left could win.

    Holding a pick only lowers scores, so the ceilings last for the whole batch.
    """

    def __init__(self, x: Floats, who: Ints, ceilings: Floats) -> None:
        self._x, self._who, self._ceilings = x, who, ceilings

    def best(self, valuation: Valuation, offsets: Floats) -> Run:
        hopes = self._ceilings + offsets.max(axis=0) + _MARGIN
        record, run, look = -np.inf, (0, 0), _FIRST_LOOK
        while len(rows := _highest(np.where(hopes > record, hopes, -np.inf), look)):
            forecast, shares = valuation.appraise(self._x[rows], self._who[rows])
            scores = valuation.worth(forecast) + shares + offsets[:, rows]
            self._ceilings[rows] = valuation.worth(forecast, ceiling=True)
            if scores.max() > record:
                record, run = scores.max(), _best_of(scores, rows)
            hopes[rows] = -np.inf
            look *= 3
        return run


class Thompson:
    """The best in one joint draw from the model, among the candidates likeliest to be it."""

    def __init__(self, x: Floats, who: Ints, promise: Floats, rng: np.random.Generator) -> None:
        self._x, self._who, self._promise, self._rng = x, who, promise, rng

    def best(self, valuation: Valuation, offsets: Floats) -> Run:
        rows = _highest(self._promise + offsets.max(axis=0), _DRAWN)
        x, who = self._x[rows], self._who[rows]
        forecast, shares = valuation.appraise(x, who)
        drawn = {
            column: Prediction(mean + valuation.beliefs[column].draw(x, who, self._rng, 1)[0], sd)
            for column, (mean, sd) in forecast.items()
        }
        return _best_of(valuation.worth(drawn) + shares + offsets[:, rows], rows)


class MostInformative:
    """The run that most lowers the variance over the whole pool (Cohn, 1996), judged on a sample.

    The most uncertain candidate is often an oddity, and teaches little about the others.
    """

    def __init__(self, x: Floats, who: Ints, rng: np.random.Generator) -> None:
        self._x, self._who, self._lots = x, who, rng.random(len(x))

    def best(self, valuation: Valuation, offsets: Floats) -> Run:
        rows = _highest(np.where(offsets.max(axis=0) > -np.inf, self._lots, -np.inf), _COMPARED)
        x, who = self._x[rows], self._who[rows]
        forecast, shares = valuation.appraise(x, who)
        lowered = np.zeros(len(rows))
        for column, belief in valuation.beliefs.items():
            if column != SUCCESS:
                covariance = belief.covariance(x, who)
                own = covariance.diagonal()
                lowered += (covariance**2).sum(axis=0) / (own + belief.scatter**2 + 1e-12)
        worth = np.log(lowered + 1e-300) + valuation.acquisition(forecast)
        return _best_of(worth + shares + offsets[:, rows], rows)
