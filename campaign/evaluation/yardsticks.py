"""Scores a replayed search by what the goal asks for, and says what random search would need."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from campaign.core.arrays import Bools, Floats, Ints
from campaign.core.candidates import Candidates
from campaign.core.errors import InputError
from campaign.core.goal import Goal
from campaign.evaluation.validation import Encoded, Fold, Target
from campaign.planning.standing import front, meets, merits
from campaign.planning.strategy import Strategy

_CHECKPOINTS = 8
_TESTED = 2000  # candidates on which a model's accuracy is measured


class Yardstick(ABC):
    """A search is `rows`: the candidates that the last simulator ran, in order. 1 is perfect."""

    name: str
    until: Sequence[int] = ()  # any of these rows, once found, leaves nothing to find

    @abstractmethod
    def curve(self, rows: Ints, strategy: Strategy) -> Floats:
        """(len(rows) + 1,): the score before the first result, and after each."""

    def random_draws(self, searches: Sequence[Ints]) -> float | None:
        """How many random candidates it takes on average to do as well, where theory says."""
        return None


def yardstick_for(goal: Goal, candidates: Candidates, values: Floats) -> Yardstick:
    """`values` (N, m) are the last simulator's answers."""
    if goal.find == "model":
        return Accuracy(goal, candidates, values)
    merit = merits(goal, values)
    eligible = meets(goal, values) & ~np.isnan(merit).any(axis=1)
    if not eligible.any():
        raise InputError(
            "no known answer meets the goal, so there is nothing to find. Loosen require in [goal]."
        )
    if goal.find == "all":
        return Share("share found of those that qualify", eligible)
    if goal.find == "pareto":
        return Share("share of the Pareto front found", front(goal, values))
    standing = np.where(eligible, merit[:, 0], -np.inf)
    if goal.find == "best":
        return Rank(standing)
    count = min(goal.count, int(eligible.sum()))
    return Share(f"share of the top {count} found", standing >= np.sort(standing)[-count], count)


class Share(Yardstick):
    """`wanted` is fewer than the sought where some tie for the last places."""

    def __init__(self, name: str, sought: Bools, wanted: int | None = None) -> None:
        self.name, self._sought, self._wanted = name, sought, wanted or int(sought.sum())

    def curve(self, rows: Ints, strategy: Strategy) -> Floats:
        return np.asarray(self._found(rows) / self._wanted)

    def random_draws(self, searches: Sequence[Ints]) -> float:
        found = np.mean([self._found(rows)[-1] for rows in searches])
        return float(found * (len(self._sought) + 1) / (self._sought.sum() + 1))

    def _found(self, rows: Ints) -> Ints:
        new = np.zeros(len(rows), bool)
        new[np.unique(rows, return_index=True)[1]] = True
        return np.append(0, np.cumsum(new & self._sought[rows])).clip(max=self._wanted)


class Rank(Yardstick):
    name = "rank of the best found"

    def __init__(self, standing: Floats) -> None:
        ordered = np.sort(standing)
        self._rank = len(ordered) + 1 - np.searchsorted(ordered, standing, side="right")
        self._as_good = len(ordered) - np.searchsorted(ordered, standing, side="left")
        self.until = np.flatnonzero(self._rank == 1).tolist()

    def curve(self, rows: Ints, strategy: Strategy) -> Floats:
        return np.minimum.accumulate(np.r_[float(len(self._rank)), self._rank[rows]])

    def random_draws(self, searches: Sequence[Ints]) -> float:
        size = len(self._rank)
        as_good = np.mean([self._as_good[rows].min(initial=size) for rows in searches])
        return float((size + 1) / (as_good + 1))


class Accuracy(Yardstick):
    """Of the strategy's own model, averaged over the outcomes; refitted at a few checkpoints."""

    name = "R² over all candidates"

    def __init__(self, goal: Goal, candidates: Candidates, values: Floats) -> None:
        self._encoded = Encoded(candidates, candidates.x)
        unknown = np.full(len(values), np.nan)
        self._targets = [
            Target(column, unknown, outcome.log, 0)
            for outcome, column in zip(goal.outcomes, values.T, strict=True)
        ]
        self._tested = np.random.default_rng(0).permutation(len(values))[:_TESTED]

    def curve(self, rows: Ints, strategy: Strategy) -> Floats:
        counts = np.unique(np.linspace(0, len(rows), _CHECKPOINTS + 1).astype(int))
        scores = [
            np.mean([self._r2(target, rows[:count], strategy) for target in self._targets])
            for count in counts
        ]
        return np.asarray(np.interp(np.arange(len(rows) + 1), counts, scores))

    def _r2(self, target: Target, rows: Ints, strategy: Strategy) -> float:
        usable = target.values > (0 if target.log else -np.inf)
        train, test = rows[usable[rows]], self._tested[usable[self._tested]]
        if not len(train) or not len(test) or np.ptp(target.values[test]) == 0:
            return 0.0
        fold = Fold(self._encoded, target, strategy.features, train)
        pair = np.array([target.values[test], fold.predict(strategy.model, test)[0]])
        measured, predicted = np.log(pair) if target.log else pair
        return float(1 - np.mean((measured - predicted) ** 2) / measured.var())
