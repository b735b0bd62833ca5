"""The next batch, as a pure function of what is known."""

import numpy as np

from campaign.core.arrays import Floats
from campaign.core.candidates import Candidates
from campaign.core.errors import InputError
from campaign.core.goal import Goal
from campaign.core.history import History
from campaign.core.proposal import Order, Outlook, Plan, PlannerState, Proposal
from campaign.models.surrogate import regress
from campaign.planning.standing import merits
from campaign.planning.strategy import Strategy


def plan(
    candidates: Candidates,
    history: History,
    goal: Goal,
    state: PlannerState,
    order: Order,
    strategy: Strategy,
) -> Plan:
    truth = len(order.fidelities) - 1
    free = np.setdiff1d(np.arange(len(candidates.x)), history.row[history.simulator == truth])
    count = min(
        order.count, order.count if order.evaluations_left is None else order.evaluations_left
    )
    score = np.random.default_rng([order.seed, order.number]).random(len(free))
    if goal.objectives and len(free):
        merit = merits(goal, history.values)[:, 0]
        known = np.isfinite(merit)
        if known.sum() >= strategy.first_batch_size:
            mean, _, high = regress(
                strategy.model,
                strategy.features,
                candidates.descriptors,
                history.x[known],
                merit[known],
                candidates.x[free],
            )
            score = mean + high
    rows = free[np.argsort(-score)[: max(count, 0)]]
    proposals = tuple(Proposal(int(row), truth, "promising") for row in rows)
    return Plan(proposals, state, Outlook() if order.outlook else None)


def predict(
    candidates: Candidates,
    history: History,
    goal: Goal,
    state: PlannerState,
    order: Order,
    strategy: Strategy,
) -> dict[str, tuple[Floats, Floats, Floats]]:
    predicted = {}
    for outcome, y in zip(goal.outcomes, history.values.T, strict=True):
        known = np.isfinite(y)
        if known.sum() < 2:
            raise InputError(f"Predicting {outcome.name} needs at least 2 results.")
        predicted[outcome.name] = regress(
            strategy.model,
            strategy.features,
            candidates.descriptors,
            history.x[known],
            y[known],
            candidates.x,
            outcome.log,
        )
    return predicted
