"""One round of planning: fit once, then score or pick among any candidates."""

from collections.abc import Sequence
from copy import copy, deepcopy
from functools import cached_property

import numpy as np

from campaign.core.arrays import Bools, Floats, Ints
from campaign.core.candidates import Candidates
from campaign.core.goal import Goal
from campaign.core.history import RELATED, Fate, History
from campaign.core.proposal import Estimate, Order, Outlook, Plan, PlannerState, Proposal
from campaign.planning.aim import Aim, Forecast
from campaign.planning.evidence import UNTRIED
from campaign.planning.first_batch import SAMPLE, spread_out
from campaign.planning.knowledge import SUCCESS, Knowledge
from campaign.planning.leaders import Leaders
from campaign.planning.picking import Lazy, MostInformative, Picker, Run, Thompson
from campaign.planning.purse import Purse
from campaign.planning.remaining import Remaining, remaining
from campaign.planning.strategy import Strategy
from campaign.planning.valuation import Valuation


class Planner:
    """`candidates` set the descriptors' scale, and are what the outlook speaks of. For a space
    that is not listed they are a sample of it."""

    def __init__(
        self,
        candidates: Candidates,
        history: History,
        goal: Goal,
        state: PlannerState,
        order: Order,
        strategy: Strategy,
    ) -> None:
        self._known = known = Knowledge(candidates, history, goal, order, strategy, focused=True)
        self._notes: list[str] = []
        if strategy.acquisition != "random" or order.outlook:
            try:
                known.learn(state)
            except (RuntimeError, np.linalg.LinAlgError) as error:
                known.by_simulator.clear()
                self._notes.append(f"The model could not be fitted ({error}), so trials explore.")
        self._aim = Aim.of(known)
        self._modelled = self._has_model()
        self.exploring = not self._modelled or strategy.acquisition == "random"
        self._purse = Purse(known)
        self._valuation = None if self.exploring else Valuation.of(known, self._aim)
        self._rng = np.random.default_rng([order.seed, order.number])
        self._picked = known.x[:0]
        self._replicated = False

    def score(self, x: Floats) -> Floats:
        """(N,) the log gain per cost of the best run on each new candidate of raw x (N, d)."""
        assert self._valuation is not None, "there are no scores while exploring"
        encoded = self._known.encode(x)
        forecast, shares = self._valuation.appraise(encoded, np.full(len(x), UNTRIED))
        prices = self._purse.prices(encoded)
        affordable = self._purse.affords(prices)
        affordable[-1] = True  # so that every score is finite
        gains = np.where(affordable, shares - np.log(prices), -np.inf).max(axis=0)
        return np.asarray(self._hopeful().worth(forecast) + gains)

    def pick(self, x: Floats, count: int, rows: Ints) -> list[Proposal]:
        """Up to `count` runs among raw x (N, d), which later scores and picks take into account.

        `rows` (n,) says which row of x each record of the history is, or OUTSIDE.
        """
        if count <= 0 or not len(x):
            return []
        known = self._known
        encoded, who = known.encode(x), known.identify(len(x), rows)
        allowed, prices = self._allowed(len(x), rows), self._purse.prices(encoded)
        log_prices = np.log(prices)
        runs: list[tuple[Run, str]] = []
        owed = self._owed(rows, allowed)
        picker = None
        while len(runs) < count:
            affordable = self._purse.affords(prices)
            owed = [(run, why) for run, why in owed if affordable[run[::-1]]]
            if owed:
                run, reason = owed.pop(0)
            elif not (free := allowed & affordable).any():
                break
            elif self._valuation is None:
                owed = self._explore(encoded, free, count - len(runs))
                continue
            else:
                picker = picker or self._picker(encoded, who)
                offsets = np.where(free, -log_prices, -np.inf)
                run, reason = picker.best(self._valuation, offsets), self._reason()
            row, simulator = run
            runs.append((run, reason))
            allowed[:, row] = False
            self._purse.pay(simulator, prices[simulator, row])
            self._picked = np.vstack([self._picked, encoded[[row]]])
            self._replicated |= reason.startswith("replicate")
            if self._valuation is not None:
                self._valuation = self._valuation.hold(encoded[[row]], who[[row]], simulator)
        return self._proposals(runs, encoded, who)

    def fork(self) -> "Planner":
        """A copy whose picks leave this one as it is."""
        twin = copy(self)
        twin._purse, twin._rng = deepcopy((self._purse, self._rng))
        return twin

    def finish(self, proposals: Sequence[Proposal]) -> Plan:
        known = self._known
        return Plan(tuple(proposals), known.state, self._outlook() if known.order.outlook else None)

    def _has_model(self) -> bool:
        known, aim = self._known, self._aim
        columns = [direction.column for direction in aim.directions]
        if known.goal.find in ("all", "model"):
            columns = aim.columns if known.goal.find == "all" else list(known.beliefs)
        beliefs = [known.beliefs[column] for column in columns if column != SUCCESS]
        enough = [one for one in beliefs if one.support >= known.first_batch_size]
        if enough and not any(belief.varies for belief in enough):
            self._notes.append("All results so far are equal, so trials explore.")
        return any(belief.varies for belief in enough)

    def _allowed(self, count: int, rows: Ints) -> Bools:
        """(simulators, N). Nothing runs twice, below a simulator that it has been given to, while
        another of its runs is under way, or on a simulator that is of no use."""
        known, history = self._known, self._known.history
        allowed = np.ones((known.truth + 1, count), bool)
        listed = (rows >= 0) & known.own
        for simulator in range(known.truth + 1):
            allowed[simulator, rows[listed & (history.simulator >= simulator)]] = False
        allowed[:, rows[listed & (history.fate == Fate.PENDING)]] = False
        if known.strategy.acquisition == "random":
            allowed[:-1] = False
        elif self._modelled:
            allowed[:-1] &= np.array([self._uses(s) for s in range(known.truth)], bool)[:, None]
        return allowed

    def _uses(self, simulator: int) -> bool:
        beliefs = self._known.beliefs if self._valuation is None else self._valuation.beliefs
        return any(one.uses(simulator) for column, one in beliefs.items() if column != SUCCESS)

    def _owed(self, rows: Ints, allowed: Bools) -> list[tuple[Run, str]]:
        """Runs that no score decides: a doubtful record again, and a cheap simulator that joined
        late on candidates whose true results show what it is worth."""
        if self.exploring:
            return []
        known, history = self._known, self._known.history
        owed = []
        if known.order.fidelities[-1].stochastic and not self._replicated:
            record = self._leaders.to_replicate(self._aim)
            if record is not None and rows[record] >= 0:
                owed.append(((int(rows[record]), known.truth), "replicate of a doubtful record"))
        answered = (history.simulator == known.truth) & (history.fate == Fate.DONE) & (rows >= 0)
        for simulator in range(known.truth):
            run = history.simulator == simulator
            missing = known.first_batch_size - run.sum() - len(self._picked)
            if missing > 0 and not self._uses(simulator):
                pairs = np.setdiff1d(rows[answered], rows[run])[:missing]
                owed += [((int(row), simulator), "checks a cheap simulator") for row in pairs]
        return owed

    def _explore(self, x: Floats, free: Bools, count: int) -> list[tuple[Run, str]]:
        """Runs of the cheapest simulator that has any left."""
        known, strategy = self._known, self._known.strategy
        simulator = int(free.any(axis=1).argmax())
        if strategy.acquisition == "random":
            rows = self._rng.permutation(np.flatnonzero(free[simulator]))[:count]
            return [((int(row), simulator), "random") for row in rows]
        # Shuffled alike in every round, so that a first batch in instalments is one design.
        shuffled = np.random.default_rng(known.order.seed).permutation(len(x))
        rows = shuffled[free[simulator, shuffled]][: max(SAMPLE, min(2 * count, 4 * SAMPLE))]
        tried = np.vstack([known.x[known.own & known.described], self._picked])
        size = max(known.first_batch_size, len(tried) + count)
        descriptors = known.encoding.descriptors
        order = spread_out(
            strategy.first_batch, descriptors, x[rows], tried, size, known.order.seed
        )
        return [
            ((int(row), simulator), "spreads out the first trials") for row in rows[order[:count]]
        ]

    def _picker(self, x: Floats, who: Ints) -> Picker:
        assert self._valuation is not None
        if self._known.goal.find == "model":
            return MostInformative(x, who, self._rng)
        pool = x is self._known.encode(self._known.candidates.x)
        rough = self._rough if pool else self._forecast(x, who)
        if self._known.strategy.acquisition == "thompson":
            return Thompson(x, who, self._hopeful().worth(rough), self._rng)
        return Lazy(x, who, self._valuation.worth(rough, ceiling=True))

    def _hopeful(self) -> Valuation:
        """Thompson sampling has no score of its own, so expected improvement says where to draw."""
        assert self._valuation is not None
        thompson = self._known.strategy.acquisition == "thompson"
        return self._valuation.expectant() if thompson else self._valuation

    def _reason(self) -> str:
        assert self._valuation is not None
        if self._known.goal.find == "model":
            return "teaches the model most"
        if not self._valuation.acquisition.merits.size:
            return "likeliest to meet the limits"
        return "may extend the front" if len(self._aim.directions) > 1 else "may join the leaders"

    def _proposals(self, runs: list[tuple[Run, str]], x: Floats, who: Ints) -> list[Proposal]:
        known = self._known
        predicted: list[dict[str, Estimate]] = [{} for _ in runs]
        for simulator, beliefs in known.by_simulator.items() if self._modelled else ():
            places = [k for k, (run, _) in enumerate(runs) if run[1] == simulator]
            rows = [runs[k][0][0] for k in places]
            for column in beliefs.keys() - {SUCCESS} if places else ():
                ends = np.transpose(known.forecast(column, beliefs[column], x[rows], who[rows]))
                for k, estimate in zip(places, ends.tolist(), strict=True):
                    predicted[k][known.goal.outcomes[column].name] = Estimate(*estimate)
        pairs = zip(runs, predicted, strict=True)
        return [Proposal(*run, reason, estimates) for (run, reason), estimates in pairs]

    def _forecast(self, x: Floats, who: Ints) -> Forecast:
        beliefs = self._known.beliefs
        return {column: beliefs[column].predict(x, who, rough=True) for column in self._aim.columns}

    @cached_property
    def _pool(self) -> tuple[Floats, Ints]:
        known = self._known
        x = known.candidates.x
        return known.encode(x), known.identify(len(x), known.history.row)

    @cached_property
    def _rough(self) -> Forecast:
        """The one pass over the whole pool, which the batch and the outlook share."""
        return self._forecast(*self._pool)

    @cached_property
    def _leaders(self) -> Leaders:
        return Leaders.of(self._known, self._aim)

    def _outlook(self) -> Outlook:
        known, history = self._known, self._known.history
        if not known.beliefs:
            return Outlook(notes=tuple(self._notes))
        notes, left = list(self._notes), Remaining()
        if self._modelled and known.goal.find != "model":
            untried = np.ones(len(known.candidates.x), bool)
            over = (history.simulator == known.truth) & (history.fate != Fate.PENDING)
            untried[history.row[over & (history.row >= 0)]] = False
            left = remaining(self._leaders, self._aim, *self._pool, self._rough, untried)
        for simulator in range(RELATED, known.truth) if self._modelled else ():
            answered = (history.simulator == simulator) & (history.fate == Fate.DONE)
            if answered.any() and not self._uses(simulator):
                names = known.order.fidelities
                source = "[history]" if simulator == RELATED else names[simulator].name
                notes.append(f"{source} does not predict {names[-1].name}, so it is dropped.")
        doubted = {
            int(record)
            for beliefs in known.by_simulator.values()
            for belief in beliefs.values()
            if belief.evidence is not None
            for record in belief.evidence.doubted
        }
        return Outlook(self._leaders.estimates(), tuple(sorted(doubted)), *left, tuple(notes))
