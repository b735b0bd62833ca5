"""Numbers that linear constraints tie together: how to sample them, and how to round them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.linalg import qr
from scipy.optimize import Bounds, LinearConstraint, milp

from campaign.core.arrays import Bools, Floats, Ints
from campaign.spaces.parameters.axes import Number, significant
from campaign.spaces.parameters.rules import Linear

_OVERDRAW = 16  # plain rejection serves while about one draw in this many is kept
_CORNERS = 16
_INFEASIBLE = 2  # scipy's status
_SOLVED_DIGITS = 9  # of a value that an equality dictates; a spreadsheet shows no more


class Polytope:
    """Points are (N, k) over its own axes. `pinned` (k,) marks those that must not move."""

    def __init__(self, axes: Sequence[Number], rules: Sequence[Linear]) -> None:
        self._axes, self._rules = axes, rules
        self._low = np.array([axis.low for axis in axes], float)
        self._high = np.array([axis.high for axis in axes], float)
        self._span = self._high - self._low
        self._weights = np.array([rule.weights for rule in rules])
        self._limits = np.array([rule.limit for rule in rules])
        self._equal = np.array([rule.relation == "==" for rule in rules])
        self._continuous = np.array([axis.count == np.inf for axis in axes])
        # The same rules where each axis runs from 0 to 1, and each row has unit length
        scaled = self._weights * self._span
        length = np.linalg.norm(scaled, axis=1)
        length[length == 0] = 1
        self._normals = scaled / length[:, None]
        self._offsets = (self._limits - self._weights @ self._low) / length

    def holds(self, points: Floats) -> Bools:
        return np.asarray(np.all([rule.holds(points) for rule in self._rules], axis=0))

    def sample(self, count: int, rng: np.random.Generator, like: Floats, pinned: Bools) -> Floats:
        """Rounded points that keep the pinned values of `like` (k,); none if none is found.

        They are uniform where the rules leave a fair share of the ranges or of a simplex. In a
        thinner region they are blends of points on its surface.
        """
        found = np.empty((0, len(self._axes)))
        if not (pinned.any() and self._equal.any()):
            for size in (count, _OVERDRAW * count):
                draws = np.where(pinned, like, self._draw(size, rng, simplex=True))
                found = np.vstack([found, self._kept(draws[self.holds(draws)][:count], pinned)])
                if len(found) >= count:
                    return found[:count]
        draws = np.where(pinned, like, self._draw(count, rng, simplex=False))
        surface = self.project(draws, pinned)
        surface = surface[self._excess(self._unit(surface)).max(axis=1) < 1e-7]
        for size in (2 * count, _OVERDRAW * count):  # few blends may round to a point on the steps
            if len(surface) >= _CORNERS and len(found) < count:
                found = np.vstack([found, self._kept(_blends(surface, size, rng), pinned)])
        if len(found) < _CORNERS:
            corners = self._corners(rng, like, pinned)
            if len(corners):
                blends = _blends(np.vstack([corners, surface]), 2 * count, rng)
                found = np.vstack([found, self._kept(np.vstack([corners, blends]), pinned)])
        return np.resize(found, (count, len(self._axes))) if len(found) else found

    def project(self, points: Floats, pinned: Bools) -> Floats:
        """Nearby points that meet the rules, as a rule: whatever is broken becomes an equality."""
        unit = self._unit(points)
        free = np.tile(~pinned, (len(points), 1))
        active = np.tile(self._equal, (len(points), 1))
        ridge = 1e-12 * np.eye(len(self._rules))
        for _ in range(8):
            excess = self._excess(unit)
            rows = np.flatnonzero(excess.max(axis=1) > 1e-9)
            if not len(rows):
                break
            active |= excess > 1e-9
            normals = self._normals * active[rows, :, None] * free[rows, None, :]
            gaps = (unit[rows] @ self._normals.T - self._offsets) * active[rows]
            pulls = np.linalg.solve(normals @ normals.mT + ridge, gaps[..., None])
            moved = unit[rows] - (normals * pulls).sum(axis=1)
            free[rows] &= (moved >= 0) & (moved <= 1)
            unit[rows] = moved.clip(0, 1)
        return np.where(pinned, points, self._low + unit * self._span)

    def round(self, points: Floats, pinned: Bools) -> Floats:
        """Snaps each value; then the ones that need the least change restore the equalities."""
        snapped = np.where(pinned, points, self._snap(points, range(len(self._axes))))
        rows = np.flatnonzero(~self.holds(snapped))
        start, least = snapped[rows], np.full(len(rows), np.inf)
        gaps = self._limits[self._equal] - start @ self._weights[self._equal].T
        for columns, inverse in self._pivots(pinned):
            solved = start[:, columns] + gaps @ inverse.T
            near = self._snap(solved, columns)
            exact = significant(solved, _SOLVED_DIGITS).clip(
                self._low[columns], self._high[columns]
            )
            ragged = self._continuous[columns] & (
                np.abs(near - solved) > 1e-11 * self._span[columns]
            )
            trial = start.copy()
            trial[:, columns] = np.where(ragged, exact, near)
            cost = ((trial - points[rows]) ** 2).sum(axis=1) / (self._span**2).sum()
            cost += ragged.sum(axis=1)
            better = (cost < least) & self.holds(trial)
            snapped[rows[better]], least[better] = trial[better], cost[better]
        return snapped

    def _kept(self, points: Floats, pinned: Bools) -> Floats:
        rounded = self.round(points, pinned)
        return rounded[self.holds(rounded)]

    def _snap(self, values: Floats, columns: Sequence[int] | Ints) -> Floats:
        return np.column_stack([self._axes[j].snap(values[:, i]) for i, j in enumerate(columns)])

    def _unit(self, points: Floats) -> Floats:
        return np.asarray(
            ((points - self._low) / np.where(self._span > 0, self._span, 1)).clip(0, 1)
        )

    def _excess(self, unit: Floats) -> Floats:
        gaps = unit @ self._normals.T - self._offsets
        return np.asarray(np.where(self._equal, np.abs(gaps), gaps))

    def _draw(self, count: int, rng: np.random.Generator, simplex: bool) -> Floats:
        draws = np.column_stack([axis.from_unit(rng.random(count)) for axis in self._axes])
        for rule in self._rules:
            if simplex and rule.mixture:
                parts = np.flatnonzero(rule.weights)
                spare = rule.limit - self._low[parts].sum()
                draws[:, parts] = self._low[parts] + spare * rng.dirichlet(
                    np.ones(len(parts)), count
                )
                draws = draws[(draws <= self._high)[:, parts].all(axis=1)]
                count = len(draws)
        return draws

    def _pivots(self, pinned: Bools) -> list[tuple[Ints, Floats]]:
        """Sets of columns for which the equalities can be solved, each with the inverse."""
        return [each for each in self._all_pivots if not pinned[each[0]].any()]

    @cached_property
    def _all_pivots(self) -> list[tuple[Ints, Floats]]:
        """Every column leads some sets, so that none is always the remainder."""
        equalities = self._weights[self._equal]
        if not len(equalities):
            return []
        rank, rng = np.linalg.matrix_rank(equalities), np.random.default_rng(0)
        sets = set()
        for lead in np.flatnonzero(equalities.any(axis=0)).repeat(4):
            preference = rng.uniform(0.1, 1, len(self._axes))
            preference[lead] = 10
            size = np.linalg.norm(equalities, axis=0).clip(1e-300)
            order = qr(equalities / size * preference, mode="r", pivoting=True)[1]
            sets |= {(int(lead),), tuple(sorted(order[:rank].tolist()))}
        return [(np.array(each), np.linalg.pinv(equalities[:, each])) for each in sorted(sets)]

    def _corners(self, rng: np.random.Generator, like: Floats, pinned: Bools) -> Floats:
        """By integer programming, which finds even a lone point on the steps."""
        stepped = np.array([axis.step > 0 for axis in self._axes])
        size = np.where(stepped, [axis.step for axis in self._axes], self._span)
        size = np.where(size > 0, size, 1)
        weights = self._weights * size
        scale = np.abs(weights).max(axis=1)
        limits = (self._limits - self._weights @ self._low) / scale
        limits -= [1e-5 * (rule.relation == "<") for rule in self._rules]
        rules = LinearConstraint(
            weights / scale[:, None], np.where(self._equal, limits, -np.inf), limits
        )
        ends = (np.where(pinned, like, end) for end in (self._low, self._high))
        low, high = (((end - self._low) / size).round(9) for end in ends)
        corners = []
        for _ in range(_CORNERS):
            found = milp(
                rng.normal(size=len(size)),
                constraints=rules,
                integrality=stepped,
                bounds=Bounds(low, high),
                options={"node_limit": 500},
            )
            if found.status == _INFEASIBLE:
                break
            if found.x is not None:
                corners.append(np.where(pinned, like, self._low + found.x * size))
        return np.reshape(corners, (-1, len(size)))


def _blends(points: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Weighted means of three points each, which lie within any convex region that those do."""
    shares = rng.dirichlet(np.full(3, 0.5), count)
    first, *others = points[rng.integers(len(points), size=(3, count))]
    # Written as steps from the first, so that a value that they share stays exact.
    return np.asarray(first + sum(shares[:, [i]] * (each - first) for i, each in enumerate(others)))
