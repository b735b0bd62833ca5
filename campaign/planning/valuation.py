"""What each run is worth now, with the trials that are under way held at their predictions."""

import math
from dataclasses import dataclass, replace

import numpy as np

from campaign.core.arrays import Floats, Ints
from campaign.core.history import Fate
from campaign.models.contract import Prediction
from campaign.planning.acquisition import Acquisition
from campaign.planning.aim import Aim, Forecast
from campaign.planning.belief import MOST_HELD
from campaign.planning.knowledge import SUCCESS, Beliefs, Knowledge

# Where one winner is sought, a true run can wait at no loss, and is wasted if cheap ones go on to
# find a better candidate.
_PATIENCE = 30.0
_LEADING_SHARE = 0.15
_SUCCESS_SHARE = 0.7  # of the success rate so far, which a candidate's own chance should reach


@dataclass(frozen=True, eq=False)
class Valuation:
    beliefs: Beliefs  # of the columns that matter to the goal
    acquisition: Acquisition
    simulators: int
    patience: float  # by which a true run's worth is divided
    curious: bool  # whether doubt is itself worth removing

    @classmethod
    def of(cls, knowledge: Knowledge, aim: Aim) -> "Valuation":
        goal, order, strategy = knowledge.goal, knowledge.order, knowledge.strategy
        learning = goal.find == "model"
        # In a space that is not listed, the surest hit would lie right beside the last one.
        curious = learning or (goal.find == "all" and not knowledge.listed)
        columns = list(knowledge.beliefs) if learning else aim.columns
        merits = _tried_merits(knowledge, aim)
        patience = _PATIENCE if knowledge.truth and goal.find == "best" else 1.0
        optimism = {"ucb": math.sqrt(strategy.beta), "greedy": 0.0, "thompson": 0.0}
        acquisition = Acquisition.of(
            aim,
            merits,
            _rank(knowledge, len(merits)),
            [order.seed, order.number],
            optimism.get(strategy.acquisition),
            strategy.screen,
        )
        if SUCCESS in knowledge.beliefs:
            rate = knowledge.beliefs[SUCCESS].scale.back(np.zeros(1)).clip(0.01, 1).item()
            acquisition = replace(acquisition, least_success=_SUCCESS_SHARE * rate)
        # A failed trial will tell no more about its outcomes by being tried again nearby.
        failed = knowledge.x[knowledge.unusable() & knowledge.own][-MOST_HELD:]
        beliefs = {
            column: belief if column == SUCCESS else belief.hold(failed, knowledge.truth)
            for column in columns
            for belief in [knowledge.beliefs[column]]
        }
        valuation = cls(beliefs, acquisition, knowledge.truth + 1, patience, curious)
        history = knowledge.history
        pending = knowledge.described & (history.fate == Fate.PENDING)
        for simulator in np.unique(history.simulator[pending]):
            at = np.flatnonzero(pending & (history.simulator == simulator))[-4 * MOST_HELD :]
            valuation = valuation.hold(knowledge.x[at], knowledge.who[at], int(simulator))
        return valuation

    def hold(self, x: Floats, who: Ints, simulator: int) -> "Valuation":
        """With runs of that simulator under way at x (k, d)."""
        forecast = {column: belief.predict(x, who) for column, belief in self.beliefs.items()}
        beliefs = {
            column: belief if column == SUCCESS else belief.hold(x, simulator)
            for column, belief in self.beliefs.items()
        }
        return replace(self, beliefs=beliefs, acquisition=self.acquisition.expecting(forecast))

    def expectant(self) -> "Valuation":
        """By expected improvement, whatever the strategy says."""
        return replace(self, acquisition=replace(self.acquisition, optimism=None))

    def appraise(self, x: Floats, who: Ints) -> tuple[Forecast, Floats]:
        """The forecast at x (N, d), and the logarithm (simulators, N) of the share of its doubt
        that a run of each simulator would remove."""
        forecast = {}
        shares = np.zeros((self.simulators, len(x)))
        for column, belief in self.beliefs.items():
            mean, variances = belief.parts(x, who)
            resolved = (variances + 1e-12).cumsum(axis=0)
            forecast[column] = Prediction(mean, np.sqrt(resolved[-1]))
            for term, part in zip(belief.terms, resolved, strict=True):
                if term.simulator >= 0:
                    shares[term.simulator] += part / resolved[-1]
        shares /= max(len(self.beliefs) - (SUCCESS in self.beliefs), 1)
        shares[-1] = 1 / self.patience
        with np.errstate(divide="ignore"):
            return forecast, np.log(shares)

    def worth(self, forecast: Forecast, ceiling: bool = False) -> Floats:
        """(N,) the logarithm of what a run of the last simulator would gain."""
        if not self.curious:
            return self.acquisition(forecast, ceiling)
        doubt = sum(at.sd**2 for column, at in forecast.items() if column != SUCCESS)
        return np.asarray(np.log(doubt) + self.acquisition(forecast, ceiling))


def _tried_merits(knowledge: Knowledge, aim: Aim) -> Floats:
    """(n, k) the believed merits of the acceptable candidates that any simulator has answered for.

    Until there is one, those of [history] count too.
    """
    if not aim.directions:
        return np.empty((0, 0))
    history = knowledge.history
    columns = [direction.column for direction in aim.directions]
    answered = np.isfinite(history.values[:, columns]).any(axis=1) & ~knowledge.unusable()
    answered &= knowledge.described & (history.fate != Fate.VOID)
    for column in columns:
        if (evidence := knowledge.beliefs[column].evidence) is not None:
            answered[evidence.doubted] = False
    at = np.flatnonzero(answered & knowledge.eligible())
    at = at if len(at) else np.flatnonzero(answered)
    at = at[np.unique(knowledge.who[at], return_index=True)[1]]
    values = {
        c: knowledge.beliefs[c].values(knowledge.x[at], knowledge.who[at]).mean for c in aim.columns
    }
    accepted = aim.accepts(values)
    return aim.merits(values)[accepted]


def _rank(knowledge: Knowledge, tried: int) -> int:
    """Which of the merits so far, from the best down, a candidate is asked to beat.

    Asking it to beat the very best explores too much in a pool. But where candidates are not
    listed, or a cheap result can be promoted, asking less would only pile trials on the leader.
    """
    goal = knowledge.goal
    single = goal.find != "top" and (knowledge.truth or not knowledge.listed)
    if single or knowledge.strategy.acquisition == "ei":
        return 1
    deepest = max(5, goal.count / 3) if goal.find == "top" else 4
    if knowledge.truth:  # all that are sought have to be worth a true run
        deepest = goal.count
    return max(1, round(min(_LEADING_SHARE * tried, deepest)))
