"""The points that axes and rules allow: listed where they are few, and otherwise sampled."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse.csgraph import connected_components
from scipy.stats import qmc

from campaign.core.arrays import Bools, Floats, Ints
from campaign.core.errors import InputError
from campaign.spaces.parameters.axes import Axis, Choice, Number
from campaign.spaces.parameters.polytope import Polytope
from campaign.spaces.parameters.rules import Linear, Rule

_LISTING_VALUES = 20_000_000  # held at once while listing
_REDRAWS = 64  # in search of the first point that is not forbidden
_WEIGHING = 0.02  # by this share of its terms, what was really done may miss an equality


class Domain:
    """Points are (N, p) codes, one an axis."""

    def __init__(self, axes: Sequence[Axis], rules: Sequence[Rule]) -> None:
        self.axes, self.rules = axes, rules
        self.shared = np.array([axis.shared for axis in axes])
        self._linear = [rule for rule in rules if isinstance(rule, Linear)]
        self._polytopes = _polytopes(axes, self._linear)

    def snap(self, points: Floats) -> Floats:
        """The nearest value on each axis, whatever the rules say."""
        return np.column_stack([axis.snap(points[:, j]) for j, axis in enumerate(self.axes)])

    def allows(self, points: Floats) -> Bools:
        """(N,) whether each may be proposed just as it is."""
        free = np.array([axis.count == np.inf for axis in self.axes]) & np.isfinite(points)
        on_steps = free | (self.snap(np.nan_to_num(points)) == points)
        return np.asarray(on_steps.all(axis=1) & self.admits(points) & self._holds(points))

    def admits(self, points: Floats) -> Bools:
        """(N,) whether what was really done counts as inside, though it is off the steps."""
        inside = [axis.inside(points[:, j]) for j, axis in enumerate(self.axes)]
        return np.asarray(np.all(inside + [r.holds(points, _WEIGHING) for r in self.rules], axis=0))

    def listed(self, most: int) -> Floats | None:
        """Every point; None if they are not countable, or more than `most`."""
        if any(axis.count > most for axis in self.axes):
            return None
        ends = np.array([axis.codes()[[0, -1]] for axis in self.axes]).T
        points = np.empty((1, 0))
        for j, axis in enumerate(self.axes):
            if len(points) * axis.count * (j + 1) > _LISTING_VALUES:
                return None
            codes = axis.codes()
            points = np.column_stack(
                [points.repeat(len(codes), axis=0), np.tile(codes, len(points))]
            )
            for rule in self._linear:  # drops the beginnings that no ending can mend
                room = rule.limit - points @ rule.weights[: j + 1]
                rest = (ends * rule.weights)[:, j + 1 :]
                slack = 1e-7 * np.abs(ends * rule.weights).sum()
                hopeful = rest.min(axis=0).sum() <= room + slack
                if rule.relation == "==":
                    hopeful &= rest.max(axis=0).sum() >= room - slack
                points = points[hopeful]
        points = points[self._holds(points)]
        return points if len(points) <= most else None

    def sample(self, count: int, rng: np.random.Generator, like: Floats | None = None) -> Floats:
        """Up to `count` distinct points, well spread; with the shared values of `like` (p,)."""
        pinned = self.shared & (like is not None)
        like = np.zeros(len(self.axes)) if like is None else like
        found: Floats = np.empty((0, len(self.axes)))
        for attempt in range(_REDRAWS):
            unit = qmc.Sobol(len(self.axes), seed=rng).random_base2((count - 1).bit_length())
            draws = [axis.from_unit(unit[:count, j]) for j, axis in enumerate(self.axes)]
            points = np.where(pinned, like, self.snap(np.column_stack(draws)))
            for columns, polytope in self._polytopes:
                tied = polytope.sample(count, rng, like[columns], pinned[columns])
                if not len(tied):
                    return found
                points[:, columns] = rng.permutation(tied)
            found = np.vstack([found, points[self._holds(points)]])
            if len(found) >= count or (len(found) and attempt >= 3):
                break
        for _ in range(4 if 0 < len(found) < count else 0):  # most is forbidden: spread from here
            starts = found[rng.integers(len(found), size=count)]
            moved = self.near(starts, 10 ** rng.uniform(-3, -0.5, count), rng, pinned.any())
            found = distinct(np.vstack([found, moved]))
        return distinct(found)[:count]

    def near(
        self, points: Floats, reach: Floats, rng: np.random.Generator, keep_shared: bool
    ) -> Floats:
        """For each point an allowed one, about `reach` (N,) of each range away; or else itself."""
        n, p = points.shape
        pinned = self.shared & keep_shared
        # Some moves change every axis and some just one: each kind finds what the other cannot.
        moving = (rng.random((n, p)) < np.minimum(2 * float(p) ** -rng.random((n, 1)), 1)) & ~pinned
        noise, lots = rng.standard_normal((n, p)), rng.random((n, p))
        moved = points.copy()
        for j, axis in enumerate(self.axes):
            if isinstance(axis, Choice):
                target = np.where(lots[:, j] < 0.25, axis.from_unit(4 * lots[:, j]), points[:, j])
            else:
                width = np.maximum(reach, (lots[:, j] < 0.5) / axis.count)
                unit = axis.to_unit(points[:, j]) + width * noise[:, j]
                target = axis.from_unit(unit.clip(0, 1))
            moved[:, j] = np.where(moving[:, j], target, points[:, j])
        rounded = self.settle(moved, pinned)
        return np.where(self._holds(rounded)[:, None], rounded, points)

    def settle(self, points: Floats, pinned: Bools) -> Floats:
        """Rounded, and as a rule within the linear constraints. `pinned` (p,) axes stay."""
        rounded = np.where(pinned, points, self.snap(points))
        for columns, polytope in self._polytopes:
            inside = polytope.project(points[:, columns], pinned[columns])
            rounded[:, columns] = polytope.round(inside, pinned[columns])
        return rounded

    def conflict(self) -> InputError:
        """For a domain without a point: names the fewest rules that leave none."""
        needed = list(self.rules)
        for rule in self.rules[::-1]:
            others = [other for other in needed if other is not rule]
            if not len(Domain(self.axes, others).sample(256, np.random.default_rng(0))):
                needed = others
        texts = " together with ".join(dict.fromkeys(rule.text for rule in needed))
        return InputError(
            f"campaign.toml: within the parameters' bounds and steps, no point satisfies {texts}."
            "\nLoosen a constraint, or widen a range."
        )

    def _holds(self, points: Floats) -> Bools:
        held = np.ones(len(points), bool)
        for rule in self.rules:
            held &= rule.holds(points)
        return held


def distinct(points: Floats) -> Floats:
    """Without the rows that repeat an earlier one."""
    return points[np.sort(np.unique(points, axis=0, return_index=True)[1])]


def _polytopes(axes: Sequence[Axis], rules: Sequence[Linear]) -> list[tuple[Ints, Polytope]]:
    """One for each group of columns that the rules tie together."""
    if not rules:
        return []
    uses = np.array([rule.weights != 0 for rule in rules])
    groups = connected_components(uses.T @ uses)[1]
    polytopes: list[tuple[Ints, Polytope]] = []
    for group in np.unique(groups[uses.any(axis=0)]):
        columns = np.flatnonzero(groups == group)
        numbers = [axis for j in columns.tolist() if isinstance(axis := axes[j], Number)]
        own = [replace(r, weights=r.weights[columns]) for r in rules if r.weights[columns].any()]
        polytopes.append((columns, Polytope(numbers, own)))
    return polytopes
