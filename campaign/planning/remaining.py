"""What is left to find, from joint draws of the candidates that the last simulator has not run."""

from typing import Literal, NamedTuple

import numpy as np
from scipy.special import expit, logit

from campaign.core.arrays import Bools, Floats, Ints
from campaign.core.proposal import Estimate
from campaign.models.contract import Prediction
from campaign.planning.acquisition import Acquisition
from campaign.planning.aim import Aim, Forecast
from campaign.planning.leaders import Leaders
from campaign.planning.standing import undominated

_DRAWS = 200
_SAMPLE = 256
_FEWEST_RESULTS = 15
# The model cannot foresee a winner that looks like the losers. So a record is trusted only as it
# outlasts later trials, as if this many surprises had been seen among them.
_SURPRISES = 3
_FREEDOM = 6  # of the Student t that widens the draws, since the model itself may be wrong

Advice = Literal["continue", "stop", "cannot tell"]


class Remaining(NamedTuple):
    chance_better: float | None = None
    unfound: Estimate | None = None
    advice: Advice = "cannot tell"


def remaining(
    leaders: Leaders, aim: Aim, x: Floats, who: Ints, rough: Forecast, untried: Bools
) -> Remaining:
    """x (N, d) is the encoded pool, with its identities and its rough forecast."""
    knowledge = leaders.knowledge
    goal, order = knowledge.goal, knowledge.order
    if not untried.any():
        return Remaining(0.0, Estimate(0.0, 0.0, 0.0), "stop")
    support = min(knowledge.beliefs[column].support for column in aim.columns)
    if goal.find == "model" or support < _FEWEST_RESULTS:
        return Remaining()
    rng = np.random.default_rng([order.seed, order.number, 1])
    found = leaders.merits[: leaders.acceptable]
    sought = goal.count if goal.find == "top" else 1
    wide = {column: Prediction(mean, 1.5 * sd) for column, (mean, sd) in rough.items()}
    promise = Acquisition.of(aim, found, sought, [order.seed])(wide, ceiling=True)
    rows, weights = _sample(np.where(untried, promise, -np.inf), rng)

    drawn = {}
    for column in aim.columns:
        belief = knowledge.beliefs[column]
        errors = belief.draw(x[rows], who[rows], rng, _DRAWS)
        errors *= np.sqrt(_FREEDOM / rng.chisquare(_FREEDOM, (_DRAWS, 1)))
        drawn[column] = belief.predict(x[rows], who[rows]).mean + errors
    accepted = aim.accepts(drawn)
    if not aim.directions:
        better, counts = accepted, accepted @ weights
    else:
        merits = np.where(accepted[..., None], aim.merits(drawn), -np.inf)
        better = accepted.copy()
        for point in found[undominated(found)]:
            better &= (merits > point).any(axis=2)
        if len(aim.directions) == 1:
            counts = _in_top(merits[..., 0], weights, found[:sought, 0], sought)
        else:
            counts = np.array(
                [
                    weights[new][undominated(one[new])].sum()
                    for one, new in zip(merits, better, strict=True)
                ]
            )
    # A sampled candidate stands for others, which get their own chances.
    unseen = better.mean(axis=0) @ (weights - 1)
    hits = better.any(axis=1)
    chance = 1 - (1 - (hits.sum() + 0.5) / (_DRAWS + 1)) / (1 + unseen)
    if len(aim.directions) == 1 and len(found):
        since = (knowledge.history.simulator[leaders.records[0] + 1 :] == knowledge.truth).sum()
        chance = max(
            _calibrated(chance), min(_SURPRISES / (since + _SURPRISES), untried.mean() / 2)
        )
    low, high = np.quantile(counts, [0.025, 0.975])
    unfound = Estimate(float(counts.mean()), float(low), float(high))
    if goal.find == "best":
        unfound = Estimate(float(chance), float(chance > 0.975), float(chance > 0.025))
    total = sought if goal.find in ("best", "top") else unfound.mean + undominated(found).sum()
    return Remaining(float(chance), unfound, _advise(unfound.mean / max(total, 1)))


def _calibrated(chance: float) -> float:
    """Real outcomes level off at the top, so the model expects new records too readily.

    Platt scaling, fitted to replays of benchmarks/tuning.py. Low chances proved right as they were.
    """
    return max(min(chance, 0.2), float(expit(0.59 * logit(chance) - 1.77)))


def _advise(share_unfound: float) -> Advice:
    if share_unfound < 0.1:
        return "stop"
    return "continue" if share_unfound > 0.3 else "cannot tell"


def _sample(promise: Floats, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """Rows drawn by their log promise (N,), and how many candidates each stands for."""
    rows = np.flatnonzero(promise > -np.inf)
    if len(rows) <= _SAMPLE:
        return rows, np.ones(len(rows))
    size = np.exp((promise[rows] - promise[rows].max()).clip(-50))
    # Priority sampling (Duffield, Lund and Thorup, 2007): sums over it are unbiased.
    priority = size / (1 - rng.random(len(rows)))
    ranked = np.argpartition(-priority, _SAMPLE)
    kept = np.sort(ranked[:_SAMPLE])
    return rows[kept], np.maximum(priority[ranked[_SAMPLE]] / size[kept], 1)


def _in_top(merits: Floats, weights: Floats, found: Floats, sought: int) -> Floats:
    """(draws,) how many of the best `sought` are untried, given merits (draws, S) of the sample."""
    every = np.hstack([np.broadcast_to(found, (len(merits), len(found))), merits])
    order = np.argsort(-every, axis=1, kind="stable")
    size = np.r_[np.ones(len(found)), weights][order]
    inside = (sought - (size.cumsum(axis=1) - size)).clip(0, size)
    counted = (order >= len(found)) & (np.take_along_axis(every, order, axis=1) > -np.inf)
    return np.asarray((inside * counted).sum(axis=1))
