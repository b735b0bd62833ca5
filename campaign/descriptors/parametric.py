"""The descriptors of a parameter space: one a parameter, and then those of the choices."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from campaign.core.arrays import Bools, Floats, Ints
from campaign.core.candidates import Candidates, Descriptor, Entry
from campaign.core.history import OUTSIDE
from campaign.core.proposal import Proposal
from campaign.core.region import Region
from campaign.descriptors.described import Described
from campaign.spaces.parameters.axes import Axis, Choice, Number, significant
from campaign.spaces.parameters.domain import Domain
from campaign.spaces.parameters.rules import parse_forbidden
from campaign.spaces.parameters.space import ParameterSpace, entry_of
from campaign.spaces.pool import Pool
from simulators.contract import Scalar

LISTED_POINTS = 50_000  # a larger space is searched
SAMPLE_POINTS = 2048  # which stand for it in predictions
_LISTED_VALUES = 20_000_000


class ParameterRegion(Region):
    """Translates between a Domain's codes and descriptors, in which a log range is logged."""

    def __init__(self, space: ParameterSpace, domain: Domain, facts: dict[int, Floats]) -> None:
        """`facts` holds, by axis, the descriptors (choices + 1, k) of each choice and of a gap."""
        self.space, self.domain, self._facts = space, domain, facts
        self.width = len(space.axes)
        self.shared = np.flatnonzero(domain.shared)
        self._logs = {j: a for j, a in enumerate(space.axes) if isinstance(a, Number) and a.log}

    def describe(self, points: Floats) -> Floats:
        """(N, p) -> (N, d). A choice that has left the space keeps the code -1."""
        x = points.copy()
        for j, axis in self._logs.items():  # nothing at all, as in a control, is a decade below
            x[:, j] = np.log10(np.where(x[:, j] <= 0, axis.low / 10, x[:, j])).round(13)
        facts = (
            each[np.nan_to_num(x[:, j], nan=-1).astype(int)] for j, each in self._facts.items()
        )
        return np.hstack([x, *facts])

    def codes(self, x: Floats) -> Floats:
        """The inverse of `describe`."""
        points = np.array(x[..., : self.width], float)
        for j in self._logs:
            points[..., j] = significant(10 ** points[..., j], 11)
        return points

    def sample(self, count: int, rng: np.random.Generator, like: Floats | None = None) -> Floats:
        return self.describe(
            self.domain.sample(count, rng, None if like is None else self.codes(like))
        )

    def near(self, x: Floats, reach: Floats, rng: np.random.Generator, keep_shared: bool) -> Floats:
        return self.describe(self.domain.near(self.codes(x), reach, rng, keep_shared))

    def admits(self, x: Floats) -> Bools:
        return self.domain.admits(self.codes(x))

    def allows(self, x: Floats) -> Bools:
        return self.domain.allows(self.codes(x))

    def point(self, x: Floats) -> dict[str, Scalar]:
        return self.space.fields(self.codes(x))


class DescribedParameters(Described):
    def __init__(self, space: ParameterSpace, describe_pool: Callable[[Pool], Described]) -> None:
        """Raises InputError if the rules leave no point."""
        descriptors = [_descriptor(axis) for axis in space.axes]
        rules, facts, set_aside = list(space.rules), {}, {}
        for j, axis in enumerate(space.axes):
            if isinstance(axis, Choice) and axis.name in space.pools:
                described = describe_pool(space.pools[axis.name])
                facts[j] = _facts(axis, described)
                descriptors += [_of_choice(axis, each) for each in described.candidates.descriptors]
                for choice in filter(axis.places.__contains__, described.set_aside):
                    set_aside[f"{axis.name} = {choice}"] = described.set_aside[choice]
                    rules.append(parse_forbidden({axis.name: choice}, space.axes))
        domain = Domain(space.axes, rules)
        points = domain.listed(min(LISTED_POINTS, _LISTED_VALUES // len(descriptors)))
        self.size = None if points is None else len(points)
        if points is None:
            points = domain.sample(SAMPLE_POINTS, np.random.default_rng(0))
        if not len(points):
            raise domain.conflict()
        self.set_aside = set_aside
        self._space, self._points = space, points
        self._region = ParameterRegion(space, domain, facts)
        self._region.listed = self.size is not None
        self._rows = {point.tobytes(): row for row, point in enumerate(points) if self.size}
        self.candidates = Candidates(
            self._region.describe(points), tuple(descriptors), self._region
        )

    def entries(self, proposals: Sequence[Proposal]) -> list[Entry]:
        return [entry_of(p.point or self._space.fields(self._points[p.row])) for p in proposals]

    def locate(self, entries: Sequence[Entry]) -> tuple[Floats, Ints]:
        points = self._space.points(entries)
        rows = np.full(len(entries), OUTSIDE)
        nearest = self._region.domain.snap(np.nan_to_num(points))
        for i in range(len(entries) if self.size else 0):
            # What was done may lie a little off the point that was asked for, whose id it keeps.
            exact = (nearest[i] == points[i]).all()
            if exact or entry_of(self._space.fields(nearest[i])).id == entries[i].id:
                rows[i] = self._rows.get(nearest[i].tobytes(), OUTSIDE)
        return self._region.describe(points), rows

    def names(self) -> pd.DataFrame:
        return pd.DataFrame([self._space.fields(point) for point in self._points])

    def excluded(self, entries: Sequence[Entry]) -> list[bool]:
        return [not inside for inside in self._region.domain.admits(self._space.points(entries))]


def _descriptor(axis: Axis) -> Descriptor:
    if isinstance(axis, Choice):
        return Descriptor(axis.name, "category", levels=tuple(axis.places))
    return Descriptor(f"log10_{axis.name}" if axis.log else axis.name)


def _of_choice(axis: Choice, descriptor: Descriptor) -> Descriptor:
    family = f"{axis.name}: {descriptor.family or 'choices'}"
    return replace(descriptor, name=f"{axis.name}_{descriptor.name}", family=family)


def _facts(axis: Choice, described: Described) -> Floats:
    rows = {name: row for row, name in enumerate(described.names()["id"])}
    x = described.candidates.x
    padded = np.vstack([x, np.full(x.shape[1], np.nan)])
    return padded[[*(rows.get(choice, -1) for choice in axis.places), -1]]
