"""Everything that a history teaches: a belief for each outcome, and where trials fail."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from campaign.core.arrays import Bools, Floats, Ints
from campaign.core.candidates import Candidates
from campaign.core.goal import Goal
from campaign.core.history import RELATED, Fate, History
from campaign.core.proposal import Order, PlannerState
from campaign.models.contract import Data, Prediction
from campaign.models.encoding import Encoding
from campaign.models.surrogate import Z95, Surrogate
from campaign.planning.belief import Belief, believe
from campaign.planning.evidence import UNTRIED, Evidence, Records, identities
from campaign.planning.strategy import Strategy

SUCCESS = -1  # beside the columns of Goal.outcomes: whether a trial gives a usable result
Beliefs = dict[int, Belief]  # by column
Interval = tuple[Floats, Floats, Floats]


@dataclass
class _Encoded:
    encoding: Encoding
    x: Floats | None = None


_ENCODED: WeakKeyDictionary[Candidates, _Encoded] = WeakKeyDictionary()


@dataclass(eq=False)
class Knowledge:
    """`focused` models serve a search: they spend nothing on how bad the bad candidates are."""

    candidates: Candidates
    history: History
    goal: Goal
    order: Order
    strategy: Strategy
    focused: bool
    by_simulator: dict[int, Beliefs] = field(default_factory=dict)
    state: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.candidates not in _ENCODED:
            encoding = Encoding(self.candidates.descriptors, self.candidates.x)
            _ENCODED[self.candidates] = _Encoded(encoding)
        self.encoding = _ENCODED[self.candidates].encoding
        self.truth = len(self.order.fidelities) - 1
        self.x = self.encoding(self.history.x)
        self.who = identities(self.history)
        self.described: Bools = np.isfinite(self.history.x).any(axis=1) | (self.history.row >= 0)
        self.own: Bools = self.history.simulator != RELATED
        self.listed = self.candidates.region is None or self.candidates.region.listed

    @property
    def beliefs(self) -> Beliefs:
        """About the last simulator."""
        return self.by_simulator.get(self.truth, {})

    @property
    def first_batch_size(self) -> int:
        """By default enough for a linear model, but from 5 to 10."""
        return self.strategy.first_batch_size or int(np.clip(self.encoding.freedom + 1, 5, 10))

    def encode(self, x: Floats) -> Floats:
        if x is not self.candidates.x:
            return self.encoding(x)
        kept = _ENCODED[self.candidates]
        if kept.x is None:
            kept.x = self.encoding(x)
        return kept.x

    def identify(self, count: int, rows: Ints) -> Ints:
        """Identities (count,) of the candidates among which the records lie at `rows` (n,)."""
        who = np.full(count, UNTRIED)
        who[rows[rows >= 0]] = self.who[rows >= 0]
        return who

    def eligible(self) -> Bools:
        """(n,) the records that can lead: not those that the space has since left out."""
        region = self.candidates.region
        return self.own & (region.admits(self.history.x) if region else self.history.row >= 0)

    def is_yes_no(self, column: int) -> bool:
        if column == SUCCESS:
            return True
        values = self.history.values[:, column]
        return bool(np.isin(values[~np.isnan(values)], (0, 1)).all())

    def learn(self, state: PlannerState) -> None:
        history = self.history
        teaches = self.described & np.isin(history.fate, (Fate.PENDING, Fate.DONE))
        for column, outcome in enumerate(self.goal.outcomes):
            values = history.values[:, column]
            usable = teaches & np.isfinite(values) & ~history.flagged[:, column]
            sources: dict[int, Records | None] = {}
            for simulator in range(RELATED, self.truth + 1):
                from_it = history.simulator == simulator
                if len(at := np.flatnonzero(usable & from_it)):
                    measured = values[at], history.sd[at, column], history.bound[at, column]
                    sources[simulator] = Records(at, self.who[at], self.x[at], *measured)
                elif simulator == self.truth or not (from_it & (history.fate == Fate.DONE)).any():
                    sources[simulator] = None
            plain = self.is_yes_no(column)
            focus = 0 if plain else self._focus(outcome.name)
            learner = partial(self._fit, state, f"outcome {outcome.name}", focus)
            found = believe(sources, outcome.log and not plain, focus, self._noisy, learner)
            for simulator, belief in found.items():
                self.by_simulator.setdefault(simulator, {})[column] = belief
        if self.focused:
            self._learn_failures(state)

    def interval(self, column: int, belief: Belief, at: Prediction) -> Interval:
        """Middle, low and high end of a 95% interval, in the outcome's units."""
        limits = (0, 1) if self.is_yes_no(column) else self.goal.outcomes[column].valid
        ends = belief.scale.back(at.mean + np.outer([0, -Z95, Z95], at.sd))
        middle, low, high = ends.clip(*limits) if limits else ends
        return middle, low, high

    def forecast(self, column: int, belief: Belief, x: Floats, who: Ints) -> Interval:
        """The `interval` of new measurements at encoded x (N, d)."""
        mean, sd = belief.predict(x, who)
        spread = belief.widening * np.hypot(sd, belief.scatter)
        return self.interval(column, belief, Prediction(mean, spread))

    def unusable(self) -> Bools:
        """(n,) the records that failed or are flagged."""
        history = self.history
        failed: Bools = history.fate == Fate.FAILED
        return self.described & (failed | history.flagged.any(axis=1))

    def _learn_failures(self, state: PlannerState) -> None:
        failed = self.unusable()
        if not failed.any():
            return
        at = np.flatnonzero(failed | (self.described & (self.history.fate == Fate.DONE)))
        unknown, unbounded = np.full(len(at), np.nan), np.zeros(len(at), int)
        records = Records(at, self.who[at], self.x[at], 1.0 - failed[at], unknown, unbounded)
        learner = partial(self._fit, state, "success", 0)
        found = believe({RELATED: records}, False, 0, lambda _: False, learner)
        self.by_simulator.setdefault(self.truth, {})[SUCCESS] = found[RELATED]

    def _focus(self, outcome: str) -> int:
        goal = self.goal
        limited = any(condition.name == outcome for condition in goal.require)
        if not self.focused or goal.find not in ("best", "top") or limited:
            return 0
        signs = {"maximize": 1, "minimize": -1, "match": 0}
        return sum(signs[one.direction] for one in goal.objectives if one.outcome == outcome)

    def _noisy(self, simulator: int) -> bool:
        if simulator == RELATED:
            return False
        fidelity = self.order.fidelities[simulator]
        return fidelity.stochastic or fidelity.noisy

    def _fit(
        self, state: PlannerState, what: str, focus: int, simulator: int, evidence: Evidence
    ) -> Surrogate:
        source = "[history]" if simulator == RELATED else self.order.fidelities[simulator].name
        key = f"{what} from {source}"
        data = Data(self.encoding.descriptors, evidence.x, evidence.y, evidence.variance)
        model, features = self.strategy.model, self.strategy.features
        pool = self.encoding(self.encoding.reference) if features else None
        complete = self.candidates.region is not None
        data = replace(data, seed=self.order.seed, complete=complete, focus=focus, pool=pool)
        surrogate = Surrogate.fit(model, features, data, state.get(key, {}), evidence.bound)
        self.state[key] = surrogate.state
        return surrogate
