"""What a run will cost, from the user's guesses and then from measured costs."""

import numpy as np

from campaign.core.arrays import Floats
from campaign.core.history import Fate
from campaign.planning.knowledge import Knowledge

_PRESUMED_RATIO = 10.0  # between one simulator and the next, where nothing says otherwise
_RIDGE = 0.3
_RECENT = 1000


class Costs:
    """Ridge regression of each simulator's log cost on the numeric descriptors.

    The simulators share their slopes, since a large structure is slow in all of them.
    """

    def __init__(self, knowledge: Knowledge) -> None:
        history, fidelities = knowledge.history, knowledge.order.fidelities
        kinds = [one.kind for one in knowledge.encoding.descriptors]
        self._numbers = np.array([kind == "number" for kind in kinds], bool)
        timed = knowledge.own & knowledge.described & (history.fate == Fate.DONE)
        at = np.flatnonzero(timed & (history.cost > 0))[-_RECENT:]
        x, logs = knowledge.x[at][:, self._numbers].astype(float), np.log(history.cost[at])
        member = history.simulator[at, None] == np.arange(len(fidelities))
        measured = member.any(axis=0)
        averaging = member.T / member.sum(axis=0).clip(1)[:, None]
        centred = x - member @ (averaging @ x)
        gram = centred.T @ centred + _RIDGE * np.eye(x.shape[1])
        self._slopes = np.zeros(len(kinds))
        self._slopes[self._numbers] = np.linalg.solve(gram, centred.T @ logs)
        trend = x @ self._slopes[self._numbers]
        self._reach = (trend.min(), trend.max()) if len(at) else (0.0, 0.0)
        middle = trend.mean() if len(at) else 0.0
        # Averaged as costs, not as logarithms, so that sums of them come out right.
        levels = np.log((averaging @ np.exp(logs - trend)).clip(1e-300))

        guesses = np.log([one.cost or np.nan for one in fidelities]) - middle
        stated = ~np.isnan(guesses)
        if (both := stated & measured).any():  # guesses may be in other units than core-hours
            guesses += (levels - guesses)[both].mean()
        levels = np.where(measured, levels, guesses)
        self.known = bool((stated | measured).any())
        steps = np.log(_PRESUMED_RATIO) * np.arange(len(fidelities))
        anchor = np.nanmean(levels - steps) if self.known else 0.0
        self._levels = np.where(np.isnan(levels), anchor + steps, levels)
        self.typical: Floats = np.exp(self._levels + middle)  # (simulators,)

    def __call__(self, x: Floats) -> Floats:
        """(simulators, N) at encoded x (N, d)."""
        trend = (x @ self._slopes.astype(x.dtype)).clip(*self._reach)
        return np.asarray(np.exp(self._levels[:, None] + trend))
