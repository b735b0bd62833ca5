"""The next batch, and predictions, as pure functions of what is known."""

from threadpoolctl import ThreadpoolController

from campaign.core.arrays import Floats
from campaign.core.candidates import Candidates
from campaign.core.errors import InputError
from campaign.core.goal import Goal
from campaign.core.history import History
from campaign.core.proposal import Order, Plan, PlannerState
from campaign.planning.knowledge import Knowledge
from campaign.planning.planner import Planner
from campaign.planning.search import search
from campaign.planning.strategy import Strategy

_FEWEST_TO_PREDICT = 3
# Between their small tasks, numpy's and scipy's threads would spin on the cores that torch needs.
_THREADS = ThreadpoolController()


def plan(
    candidates: Candidates,
    history: History,
    goal: Goal,
    state: PlannerState,
    order: Order,
    strategy: Strategy,
) -> Plan:
    with _THREADS.limit(limits=1, user_api="blas"):
        if candidates.region is not None:
            return search(candidates, history, goal, state, order, strategy)
        planner = Planner(candidates, history, goal, state, order, strategy)
        return planner.finish(planner.pick(candidates.x, order.count, history.row))


def predict(
    candidates: Candidates,
    history: History,
    goal: Goal,
    state: PlannerState,
    order: Order,
    strategy: Strategy,
) -> dict[str, tuple[Floats, Floats, Floats]]:
    """For each outcome with enough results, what the last simulator would give for each candidate:
    the median (N,) and the ends of its 95% interval, in the outcome's units."""
    known = Knowledge(candidates, history, goal, order, strategy, focused=False)
    with _THREADS.limit(limits=1, user_api="blas"):
        known.learn(state)
    x, who = known.encode(candidates.x), known.identify(len(candidates.x), history.row)
    predicted = {
        goal.outcomes[column].name: known.forecast(column, belief, x, who)
        for column, belief in known.beliefs.items()
        if belief.support >= _FEWEST_TO_PREDICT
    }
    if not predicted:
        raise InputError(
            f"Predicting needs results for at least {_FEWEST_TO_PREDICT} candidates. "
            "Run or tell some trials first."
        )
    return predicted
