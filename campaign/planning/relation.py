"""Whether a cheaper or earlier source of results tells anything about a later one."""

from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from campaign.core.arrays import Floats

UNCHECKED_SPREAD = 0.3  # how far a source is presumed to be from the next, in working units
_SPREADS = np.geomspace(0.01, 10, 40)
_FEWEST_TO_JUDGE = 3
_WEAKEST_CORRELATION = 0.4


class Relation(NamedTuple):
    """later ≈ offset + slope × source, give or take `spread`."""

    offset: float
    slope: float
    spread: float
    trusted: bool


def relate(source: Floats, later: Floats, same_scale: bool) -> Relation:
    """Bayesian regression of results (k,) on the source's predictions (k,) for them.

    On the same scale the two are presumed about equal; otherwise, about proportional. The source
    is trusted unless the results are likelier without it, or follow it only weakly.
    """
    guess, shift = 1.0, 0.0
    if not same_scale:
        if len(later) >= _FEWEST_TO_JUDGE:
            guess = float(later.std() / max(source.std(), 0.3))
        shift = float(later.mean() - guess * source.mean())
    design = np.c_[np.ones(len(later)), source * guess * 0.5]
    gap = later - shift - guess * source
    with_source, (offset, tilt), spread = _regress(design, gap, UNCHECKED_SPREAD)
    without, _, _ = _regress(design[:, :1], later, 1.0)
    slope = guess * (1 + 0.5 * tilt)
    correlation = slope / np.hypot(slope, spread)
    useful = with_source > without - 0.5 and correlation > _WEAKEST_CORRELATION
    return Relation(shift + offset, slope, spread, useful or len(later) < _FEWEST_TO_JUDGE)


def _regress(design: Floats, y: Floats, spread: float) -> tuple[float, Floats, float]:
    """Log evidence, mean coefficients and typical residual, under standard normal coefficients and
    a residual sd that is log-normal about `spread`."""
    variances = _SPREADS**2
    precision = design.T @ design / variances[:, None, None] + np.eye(design.shape[1])
    pull = design.T @ y / variances[:, None]
    coefficients = np.linalg.solve(precision, pull[..., None])[..., 0]
    misfit = y @ y / variances - (pull * coefficients).sum(axis=1)
    volume = len(y) * np.log(variances) + np.linalg.slogdet(precision)[1]
    logs = -(misfit + volume + np.log(_SPREADS / spread) ** 2) / 2
    total = logsumexp(logs)
    weights = np.exp(logs - total)
    return float(total), weights @ coefficients, float(np.exp(weights @ np.log(_SPREADS)))
