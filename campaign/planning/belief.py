"""What is believed about one outcome, from every simulator's results and from [history].

Sources are stacked as in recursive co-kriging (Le Gratiet and Garnier, 2014): each one is a
multiple of the one before it, plus a model of what that leaves unexplained.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from campaign.core.arrays import Floats, Ints
from campaign.models.contract import Prediction
from campaign.models.scale import Scale
from campaign.models.surrogate import Surrogate
from campaign.planning.evidence import UNTRIED, Evidence, Records
from campaign.planning.relation import UNCHECKED_SPREAD, relate

MOST_HELD = 256  # points taken as measured, since each slows every later prediction
# (simulator, its evidence, with y as the model is to learn it) -> the model
Learner = Callable[[int, Evidence], Surrogate]


@dataclass(frozen=True, eq=False)
class Term:
    """What one source adds to the one before it. Without results, that is only doubt.

    A candidate's value is what the descriptors say, plus a misfit of its own that only measuring
    this very candidate reveals.
    """

    simulator: int
    weight: float
    surrogate: Surrogate | None = None
    misfit: float = 1.0
    measured: tuple[Ints, Prediction] | None = None  # identities (k,) and their values

    def predict(self, x: Floats, who: Ints, rough: bool) -> tuple[Floats, Floats]:
        """Mean (N,) and variance (N,)."""
        if self.surrogate is None or self.measured is None:
            return np.zeros(len(x)), np.full(len(x), self.weight**2)
        mean, sd = self.surrogate.bound(x) if rough else self.surrogate.predict(x)
        variance = sd**2 + self.misfit**2
        rows, at = _find(self.measured[0], who)
        mean[rows], variance[rows] = self.measured[1].mean[at], self.measured[1].sd[at] ** 2
        return self.weight * mean, self.weight**2 * variance

    def covariance(self, x: Floats, who: Ints) -> Floats:
        if self.surrogate is None or self.measured is None:
            return self.weight**2 * np.eye(len(x))
        covariance = self.surrogate.covariance(x, x) + self.misfit**2 * np.eye(len(x))
        rows, at = _find(self.measured[0], who)
        covariance[rows], covariance[:, rows] = 0, 0
        covariance[rows, rows] = self.measured[1].sd[at] ** 2
        return self.weight**2 * covariance

    def hold(self, x: Floats) -> "Term":
        return replace(self, surrogate=self.surrogate and self.surrogate.condition(x))


@dataclass(frozen=True, eq=False)
class Belief:
    """About one source's values, on its working scale: offset + the sum of the terms."""

    scale: Scale
    offset: float
    terms: tuple[Term, ...]  # the source's own last
    support: int  # how many candidates' results it rests on
    varies: bool  # whether those results differ at all
    scatter: float = 0.0  # the error of a new measurement
    evidence: Evidence | None = None  # the source's own results
    estimates: Prediction | None = None  # of the true values of those candidates

    def parts(self, x: Floats, who: Ints, rough: bool = False) -> tuple[Floats, Floats]:
        """Mean (N,) and each term's variance (terms, N). `rough` variances are upper bounds."""
        means, variances = zip(*(term.predict(x, who, rough) for term in self.terms), strict=True)
        return self.offset + np.sum(means, axis=0), np.array(variances)

    def predict(self, x: Floats, who: Ints, rough: bool = False) -> Prediction:
        mean, variances = self.parts(x, who, rough)
        return Prediction(mean, np.sqrt(variances.sum(axis=0).clip(1e-12)))

    def values(self, x: Floats, who: Ints) -> Prediction:
        """Like `predict`, but quick for the candidates that this source has measured."""
        mean, sd = np.empty((2, len(x)))
        rest = np.ones(len(x), bool)
        if self.evidence is not None and self.estimates is not None:
            rows, at = _find(self.evidence.who, who)
            mean[rows], sd[rows] = self.estimates.mean[at], self.estimates.sd[at]
            rest[rows] = False
        if rest.any():
            mean[rest], sd[rest] = self.predict(x[rest], who[rest])
        return Prediction(mean, sd)

    def covariance(self, x: Floats, who: Ints) -> Floats:
        return np.asarray(sum(term.covariance(x, who) for term in self.terms))

    def draw(self, x: Floats, who: Ints, rng: np.random.Generator, count: int) -> Floats:
        """(count, N) joint draws of the errors of `predict`."""
        covariance = self.covariance(x, who)
        lower = np.linalg.cholesky(covariance + 1e-7 * (1 + covariance.max()) * np.eye(len(x)))
        return rng.standard_normal((count, len(x))) @ lower.T

    def hold(self, x: Floats, simulator: int) -> "Belief":
        """As if that simulator had given what is expected at x (k, d)."""
        terms = (term.hold(x) if term.simulator <= simulator else term for term in self.terms)
        return replace(self, terms=tuple(terms))

    @property
    def widening(self) -> float:
        """That of the last model in the stack, as in Surrogate."""
        return [term.surrogate for term in self.terms if term.surrogate][-1].widening

    def uses(self, simulator: int) -> bool:
        return any(term.simulator == simulator for term in self.terms)


def believe(
    sources: Mapping[int, Records | None],
    log: bool,
    focus: int,
    noisy: Callable[[int], bool],
    learn: Learner,
) -> dict[int, Belief]:
    """The belief about each source that anything is known of.

    `sources` go from [history] to the last simulator; None is one that has not answered yet.
    """
    beliefs: dict[int, Belief] = {}
    for simulator, records in sources.items():
        earlier = list(beliefs.values())[::-1]
        if records is None:
            if earlier:
                beliefs[simulator] = _presumed(earlier[0], simulator)
            continue
        own = records.scale(log, focus)
        stacked = (_stack(one, simulator, records, own, noisy(simulator), learn) for one in earlier)
        beliefs[simulator] = next(filter(None, stacked), None) or _alone(
            simulator, Evidence.of(records, own), own, noisy(simulator), learn
        )
    return beliefs


def _presumed(source: Belief, simulator: int) -> Belief:
    terms = (*source.terms, Term(simulator, UNCHECKED_SPREAD))
    return replace(source, terms=terms, evidence=None, estimates=None)


def _alone(simulator: int, evidence: Evidence, scale: Scale, noisy: bool, learn: Learner) -> Belief:
    surrogate = learn(simulator, evidence)
    y, error = surrogate.data.y, surrogate.data.variance
    misfit, scatter = surrogate.noise, evidence.scatter
    if surrogate.data.complete:
        if noisy or scatter:
            scatter, error = np.hypot(scatter, misfit), error + misfit**2
        misfit = 0.0
    elif noisy and not scatter:  # nothing tells noise from misfit, so each is given half
        misfit = scatter = surrogate.noise / np.sqrt(2)
        error = error + scatter**2
    estimates = Prediction(y.copy(), np.zeros(len(y)))
    if (unsure := error > 0).any():
        mean, sd = surrogate.predict(evidence.x[unsure])
        own = misfit**2 / (misfit**2 + error[unsure])
        estimates.mean[unsure] = mean + own * (y[unsure] - mean)
        estimates.sd[unsure] = np.sqrt(((1 - own) * sd) ** 2 + own * error[unsure])
    term = Term(simulator, 1.0, surrogate, misfit, (evidence.who, estimates))
    varies = bool(np.ptp(evidence.y) > 0)
    return Belief(scale, 0.0, (term,), len(y), varies, scatter, evidence, estimates)


def _stack(
    source: Belief, simulator: int, records: Records, own: Scale, noisy: bool, learn: Learner
) -> Belief | None:
    """None if the source is no help."""
    # A few results, mostly of leaders, make a poor scale: the source's serves if they fit on it.
    placed, (low, high) = source.scale.forward(records.values), source.scale.working[[0, -1]]
    middle = np.median(placed)
    fits = low - (high - low) / 2 <= middle <= high + (high - low) / 2
    fits &= len(placed) < 3 or 0.02 < np.ptp(placed) / (high - low) < 3
    shared = bool(fits and len(placed) < source.support and source.varies)
    scale = source.scale if shared else own
    evidence = Evidence.of(records, scale)
    expected = source.predict(evidence.x, evidence.who).mean
    offset, slope, spread, trusted = relate(expected, evidence.y, shared)
    if not trusted:
        return None
    base = offset + slope * expected
    rest = replace(
        evidence,
        y=(evidence.y - base) / spread,
        variance=evidence.variance / spread**2,
        scatter=evidence.scatter / spread,
    )
    added = _alone(simulator, rest, scale, noisy, learn)
    assert added.estimates is not None
    # Where this simulator has answered, the source has nothing more to tell.
    asked = source.evidence.who if source.evidence else evidence.who[:0]
    source = source.hold(evidence.x[~np.isin(evidence.who, asked)][-MOST_HELD:], simulator)
    inherited = (replace(term, weight=term.weight * slope) for term in source.terms)
    return Belief(
        scale=scale,
        offset=offset + slope * source.offset,
        terms=(*inherited, replace(added.terms[0], weight=spread)),
        support=source.support + added.support,
        varies=source.varies or bool(np.ptp(evidence.y) > 0),
        scatter=spread * added.scatter,
        evidence=evidence,
        estimates=Prediction(base + spread * added.estimates.mean, spread * added.estimates.sd),
    )


def _find(known: Ints, who: Ints) -> tuple[Ints, Ints]:
    """The rows of `who` that are among the `known` identities, and their places there."""
    rows = np.flatnonzero(who != UNTRIED)
    if not len(rows):
        return rows, rows
    order = np.argsort(known)
    at = order[np.searchsorted(known, who[rows], sorter=order).clip(max=len(known) - 1)]
    found = known[at] == who[rows]
    return rows[found], at[found]
