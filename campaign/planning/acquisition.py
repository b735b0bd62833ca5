"""How much trying a candidate is worth, given what is predicted for it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from campaign.core.arrays import Floats
from campaign.models.contract import Prediction
from campaign.planning.aim import Aim, Direction, Forecast
from campaign.planning.frontier import Boxes, beyond, is_exact, ray_boxes, undominated_boxes
from campaign.planning.knowledge import SUCCESS
from campaign.planning.standing import undominated

_TILE = 2**17
_REFERENCE = 0.5  # hypervolume counts from this many sds below the front's worst corner
_BLUR = 0.25  # the sd given to an optimistic guess, so that one short of the front still ranks
_LAST_RESORT = -1e4  # below any score that passes


@dataclass(frozen=True, eq=False)
class Acquisition:
    """The logarithm of the expected improvement, times the chance of an acceptable result.

    With one objective, the improvement is over the `rank`-th best merit. With several it is of
    the hypervolume. With none, or before any acceptable result, the chance alone counts.
    """

    aim: Aim
    merits: Floats  # (n, k) of the acceptable candidates that were tried
    partition: Callable[[Floats], Boxes]
    optimism: float | None = None  # take mean + this many sds for certain, as UCB does
    screen: float | None = None
    # A region that fails is never measured, so it stays promising for ever: a mere weight would
    # not keep trials out of it. Candidates with a lower chance of success than this come last.
    least_success: float = 1e-300

    @classmethod
    def of(
        cls,
        aim: Aim,
        merits: Floats,
        rank: int,
        seed: list[int],
        optimism: float | None = None,
        screen: float | None = None,
    ) -> "Acquisition":
        partition: Callable[[Floats], Boxes] = partial(_above_rank, rank=min(rank, len(merits)))
        if merits.shape[1] > 1 and len(merits):
            reference = merits[undominated(merits)].min(axis=0) - _REFERENCE
            several = undominated_boxes if is_exact(merits) else partial(ray_boxes, seed=seed)
            partition = partial(several, reference=reference)
        return cls(aim, merits, partition, optimism, screen)

    def expecting(self, forecast: Forecast) -> "Acquisition":
        """With these candidates' results taken to be as predicted. No score rises by it."""
        if not self.merits.size:
            return self
        means = {column: at.mean for column, at in forecast.items()}
        added = self.aim.merits(means)[self.aim.accepts(means)]
        return replace(self, merits=np.vstack([self.merits, added]))

    def __call__(self, forecast: Forecast, ceiling: bool = False) -> Floats:
        """(N,). A `ceiling` is no less than the score with any smaller sds."""
        chance = np.zeros(len(next(iter(forecast.values())).mean))
        weight = chance.copy()
        for window in self.aim.windows:
            part = window.log_chance(forecast[window.column], ceiling)
            chance += part
            weight += part
            if window.column == SUCCESS:
                weight += _LAST_RESORT * (part < np.log(self.least_success))
        if not self.merits.size:
            return weight
        gain = self._log_improvement(forecast, len(chance), ceiling)
        if self.screen is None:
            return gain + weight
        return np.where(chance >= np.log(self.screen), gain, _LAST_RESORT + chance)

    @cached_property
    def _boxes(self) -> Boxes:
        return self.partition(self.merits)

    def _log_improvement(self, forecast: Forecast, count: int, ceiling: bool) -> Floats:
        levels, low, high = self._boxes
        volume = np.empty(count)
        step = max(_TILE // len(low), 1)
        for start in range(0, count, step):
            rows = slice(start, start + step)
            sides: Floats | float = 1.0
            for j, direction in enumerate(self.aim.directions):
                mean, sd = forecast[direction.column]
                at = self._hoped(direction, Prediction(mean[rows], sd[rows]))
                excess = np.zeros((len(at.mean), len(levels[j]) + 1))
                excess[:, :-1] = direction.excess(at, levels[j], ceiling)
                if ceiling and not direction.sign:  # a difference of ceilings would not be one
                    sides = sides * excess[:, low[:, j]]
                else:
                    sides = sides * (excess[:, low[:, j]] - excess[:, high[:, j]])
            volume[rows] = np.sum(sides, axis=1)
        return np.asarray(np.log(volume.clip(1e-300)))

    def _hoped(self, direction: Direction, at: Prediction) -> Prediction:
        if self.optimism is None:
            return at
        reach = self.optimism * at.sd
        toward = direction.sign * reach
        if not direction.sign:
            toward = (direction.target - at.mean).clip(-reach, reach)
        return Prediction(at.mean + toward, np.full_like(at.sd, _BLUR))


def _above_rank(merits: Floats, rank: int) -> Boxes:
    # An exact match cannot be improved on, but near misses are still the ones to try.
    level = float(np.partition(merits[:, 0], -rank)[-rank])
    return beyond(level or -1e-6)
