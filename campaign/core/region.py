"""A space that can be searched without listing it."""

from abc import ABC, abstractmethod

import numpy as np

from campaign.core.arrays import Bools, Floats, Ints
from simulators.contract import Scalar


class Region(ABC):
    """Its points are rows of descriptors, as in Candidates.x. Each one it gives may be proposed."""

    listed: bool  # whether Candidates.x holds every point, or only a fixed sample
    width: int  # the first so many descriptors tell points apart; the others follow from them
    shared: Ints  # the descriptors that have one value for a whole batch

    @abstractmethod
    def sample(self, count: int, rng: np.random.Generator, like: Floats | None = None) -> Floats:
        """Up to `count` distinct points, well spread; with the shared values of `like` (d,)."""

    @abstractmethod
    def near(self, x: Floats, reach: Floats, rng: np.random.Generator, keep_shared: bool) -> Floats:
        """For each of x (N, d) a point about `reach` (N,) of each range away; or else itself."""

    @abstractmethod
    def admits(self, x: Floats) -> Bools:
        """(N,) which of these tried points lie inside it, if perhaps between its steps."""

    @abstractmethod
    def allows(self, x: Floats) -> Bools:
        """(N,) which of these tried points could be proposed, just as they are."""

    @abstractmethod
    def point(self, x: Floats) -> dict[str, Scalar]:
        """The parameters of x (d,)."""

    def shares(self, x: Floats, like: Floats) -> Bools:
        """(N,) which points could be in one batch with `like` (d,)."""
        return np.asarray((x[:, self.shared] == like[self.shared]).all(axis=1))
