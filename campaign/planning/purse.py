"""What the budget still allows while a batch is put together."""

import numpy as np

from campaign.core.arrays import Bools, Floats
from campaign.core.history import Fate
from campaign.planning.costs import Costs
from campaign.planning.knowledge import Knowledge

_UNCHECKED_RUNS = 3  # cheap runs may cost this many true ones, for each true one that checks them


class Purse:
    def __init__(self, knowledge: Knowledge) -> None:
        history, order = knowledge.history, knowledge.order
        self._truth = knowledge.truth
        self._evaluations = np.inf if order.evaluations_left is None else order.evaluations_left
        self._left = np.inf
        self._spent = np.zeros(self._truth + 1)
        self._true_runs = int((history.simulator == self._truth).sum())
        # Costs matter only against a cost budget, or between simulators.
        self._costs = Costs(knowledge) if self._truth or order.cost_left is not None else None
        if self._costs is None:
            return
        own = np.flatnonzero(knowledge.own & (history.fate != Fate.VOID))
        simulators, pending = history.simulator[own], history.fate[own] == Fate.PENDING
        expected = self._costs(knowledge.x[own])[simulators, np.arange(len(own))]
        paid = np.where(pending | np.isnan(history.cost[own]), expected, history.cost[own])
        self._spent += np.bincount(simulators, paid, self._truth + 1)
        if order.cost_left is not None and (self._costs.known or order.cost_left <= 0):
            self._left = order.cost_left - paid[pending].sum()

    def prices(self, x: Floats) -> Floats:
        """(simulators, N) at encoded x (N, d)."""
        return np.ones((1, len(x))) if self._costs is None else self._costs(x)

    def affords(self, prices: Floats) -> Bools:
        """(simulators, N). Only the last simulator sets records, so cheap runs leave it room:
        at least one run, and half of a cost budget."""
        allowed = np.full(self._truth + 1, self._left if self._evaluations > 0 else -np.inf)
        if self._costs is not None and self._truth:
            one, cheap = self._costs.typical[-1], self._spent[:-1].sum()
            unchecked = _UNCHECKED_RUNS * (self._true_runs + 1) * one - cheap
            half = (self._left + self._spent[-1] - cheap) / 2
            allowed[:-1] = min(allowed[-1] - one, unchecked, half)
        return np.asarray(prices <= allowed[:, None] * (1 + 1e-9))

    def pay(self, simulator: int, price: float) -> None:
        self._left -= price
        self._spent[simulator] += price
        self._true_runs += simulator == self._truth
        self._evaluations -= simulator == self._truth
