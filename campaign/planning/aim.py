"""The goal on the models' working scales: what counts as better, and what as acceptable."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr, ndtr

from campaign.core.arrays import Bools, Floats
from campaign.core.conditions import Condition
from campaign.models.contract import Prediction
from campaign.planning.knowledge import SUCCESS, Knowledge

Forecast = Mapping[int, Prediction]  # by column
_ROOT_TAU = np.sqrt(2 * np.pi)


@dataclass(frozen=True)
class Direction:
    """One objective. Its merit is sign × value, or minus the distance from a target."""

    column: int
    sign: int  # 0 to match
    target: float

    def merit(self, values: Floats) -> Floats:
        return self.sign * values if self.sign else -np.abs(values - self.target)

    def excess(self, at: Prediction, levels: Floats, ceiling: bool = False) -> Floats:
        """(N, L) the expected merit above each of `levels` (L,).

        A `ceiling` is no less than that for any smaller sd.
        """
        merit, sd = self.merit(at.mean)[:, None], at.sd[:, None]
        above = sd * _ramp((merit - levels) / sd)
        if self.sign:
            return above
        radius = np.maximum(-levels, 0)
        most = np.minimum(np.minimum(above, radius), radius**2 * _densest(levels - merit, sd))
        if ceiling:
            return np.asarray(most)
        tent = above - sd * (2 * _ramp(merit / sd) - _ramp((merit - radius) / sd))
        thin = radius**2 * _density(merit / sd) / sd  # where that difference would lose its digits
        return np.where(radius < 1e-3 * sd, thin, tent).clip(0, most)


@dataclass(frozen=True)
class Window:
    """The acceptable values of one outcome."""

    column: int
    low: float
    high: float

    def holds(self, values: Floats) -> Bools:
        return (values >= self.low) & (values <= self.high)

    def log_chance(self, at: Prediction, ceiling: bool = False) -> Floats:
        """(N,). A `ceiling` is no less than that for any smaller sd."""
        gap = np.maximum(self.low - at.mean, at.mean - self.high)  # negative inside
        near = log_ndtr(-gap / at.sd)
        width = max(self.high - self.low, 1e-9)
        if np.isinf(width):
            return np.where(gap > 0, near, 0.0) if ceiling else np.asarray(near)
        if ceiling:
            narrow = np.log((width * _densest(gap, at.sd)).clip(1e-300, 1))
            return np.where(gap > 0, np.minimum(near, narrow), 0.0)
        far = log_ndtr(-(gap + width) / at.sd)
        return np.asarray(near + np.log((-np.expm1(far - near)).clip(1e-300)))


@dataclass(frozen=True)
class Aim:
    """Only the parts of the goal that there are results for."""

    directions: tuple[Direction, ...]
    windows: tuple[Window, ...]

    @classmethod
    def of(cls, knowledge: Knowledge) -> "Aim":
        goal, beliefs = knowledge.goal, knowledge.beliefs
        directions = []
        for objective in goal.objectives if goal.find not in ("all", "model") else ():
            if (column := goal.column(objective.outcome)) in beliefs:
                sign = {"maximize": 1, "minimize": -1, "match": 0}[objective.direction]
                target = float(beliefs[column].scale.forward(objective.target))
                directions.append(Direction(column, sign, target))
        limits: dict[int, list[Condition]] = {SUCCESS: [Condition("success", "==", 1.0)]}
        for condition in goal.require:
            limits.setdefault(goal.column(condition.name), []).append(condition)
        windows = []
        for column, conditions in limits.items():
            if column not in beliefs:
                continue
            ends = np.array([_ends(one, knowledge.is_yes_no(column)) for one in conditions])
            low, high = beliefs[column].scale.forward(
                np.array([ends[:, 0].max(), ends[:, 1].min()])
            )
            low = -np.inf if np.isinf(ends[:, 0]).all() else low
            if np.isfinite([low, high]).any():
                windows.append(Window(column, low, high))
        return cls(tuple(directions), tuple(windows))

    @property
    def columns(self) -> list[int]:
        return sorted({part.column for part in self.directions} | {w.column for w in self.windows})

    def merits(self, values: Mapping[int, Floats]) -> Floats:
        """(..., k) from each column's values (...)."""
        return np.stack([one.merit(values[one.column]) for one in self.directions], axis=-1)

    def accepts(self, values: Mapping[int, Floats]) -> Bools:
        accepted = np.ones(next(iter(values.values())).shape, bool)
        for window in self.windows:
            accepted &= window.holds(values[window.column])
        return accepted


def _ends(condition: Condition, yes_no: bool) -> tuple[float, float]:
    value = float(condition.value)
    if yes_no and condition.holds(0.0) != condition.holds(1.0):
        return (0.5, np.inf) if condition.holds(1.0) else (-np.inf, 0.5)
    if condition.relation == "!=":
        return -np.inf, np.inf
    if condition.relation == "==":  # a class or a count
        return value - 0.5, value + 0.5
    return (value, np.inf) if condition.relation[0] == ">" else (-np.inf, value)


def _density(z: Floats) -> Floats:
    return np.asarray(np.exp(-z * z / 2) / _ROOT_TAU)


def _densest(gap: Floats, sd: Floats) -> Floats:
    """The highest normal density `gap` or more from the mean, over all sds up to `sd`."""
    gap = gap.clip(1e-12)
    best = np.minimum(sd, gap)
    return _density(gap / best) / best


def _ramp(z: Floats) -> Floats:
    """E[max(z + ε, 0)] for a standard normal ε. Far tails are drawn in, so as not to underflow."""
    z = np.maximum(z, -12) - np.log1p(np.maximum(-12 - z, 0))
    return np.asarray(_density(z) + z * ndtr(z))
