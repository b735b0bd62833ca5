"""What the planner is asked for, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from simulators.contract import Scalar

PlannerState = Mapping[str, Any]  # plain JSON, committed with each batch; empty at first


@dataclass(frozen=True)
class Fidelity:
    """One simulator, as far as planning cares."""

    name: str
    cost: float | None = None  # the user's guess at one run; measured costs replace it
    stochastic: bool = False  # another seed gives another result, so a record can be checked
    noisy: bool = False  # its results scatter, though it may give no error bars


@dataclass(frozen=True)
class Order:
    """One request for a batch."""

    count: int  # 0 only refits, for the outlook
    seed: int = 0  # the campaign's
    number: int = 0  # how many batches came before; with the seed it fixes every random draw
    fidelities: tuple[Fidelity, ...] = (Fidelity("simulator"),)  # the last is the truth
    evaluations_left: int | None = None  # of the last simulator, before this batch
    cost_left: float | None = None  # less what is spent; pending trials are still to pay
    outlook: bool = True


class Estimate(NamedTuple):
    """In the outcome's own units, with a 95% interval."""

    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class Proposal:
    row: int  # index into Candidates.x, or OUTSIDE with `point`
    simulator: int  # index into Order.fidelities
    reason: str  # a few words on why it was chosen
    predicted: Mapping[str, Estimate] = field(default_factory=dict)  # for this new measurement
    point: Mapping[str, Scalar] | None = None  # the parameters, where the space is not listed


@dataclass(frozen=True)
class Outlook:
    """What the model makes of the results so far."""

    # The true values of the likeliest leaders (a few hundred at most), by index into History.
    estimates: Mapping[int, Mapping[str, Estimate]] = field(default_factory=dict)
    doubted: tuple[int, ...] = ()  # records of History taken for wild outliers
    chance_better: float | None = None  # that an untried candidate beats the best one found
    unfound: Estimate | None = None  # how many of the sought (top N, front, all) remain
    advice: Literal["continue", "stop", "cannot tell"] = "cannot tell"
    notes: tuple[str, ...] = ()  # sentences for the user: a dropped fidelity, a failed fit


@dataclass(frozen=True)
class Plan:
    proposals: tuple[Proposal, ...]  # fewer than ordered when the space or the budget is used up
    state: PlannerState
    outlook: Outlook | None = None
