"""Asks the planner for a batch, and commits it."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from campaign.core.goal import Goal, Outcome
from campaign.core.proposal import Fidelity, Order, Outlook, Plan, Proposal
from campaign.planning.plan import plan
from campaign.planning.standing import meets
from campaign.spec.spec import Spec
from campaign.store.ledger import Ledger
from campaign.store.records import Basis, Snapshot, Status
from campaign.workspace.budget import Spending
from campaign.workspace.history import Gathered, gather
from campaign.workspace.leaders import rank_candidates
from campaign.workspace.workspace import Workspace

_MOST_PLANS = 3  # or a slow asker would never get past a quick manager


class Proposed(NamedTuple):
    trials: list[int]
    ending: str | None  # why there are none


class _Pick(NamedTuple):
    proposal: Proposal
    candidate: str
    basis: Basis


def propose(workspace: Workspace, count: int, hand_out: Collection[str] = ()) -> Proposed:
    """Queues up to `count` trials. Those of the simulators in `hand_out` go to the caller.

    No lock is held while the model is fitted, so a plan that another process outran is made anew.
    """
    spec, outrun = workspace.spec, 0
    while True:
        snapshot = workspace.store.snapshot()
        workspace.meaning.confirm(snapshot)
        if ending := Spending.of(spec, snapshot).limit_reached(spec):
            return Proposed([], ending)
        planned, outlook = _plan(workspace, snapshot, count)
        ending = _reason_to_stop(workspace, snapshot, outlook) or _used_up(workspace, planned)
        picks = [] if ending else _picks(workspace, planned)
        with workspace.store.change() as ledger:
            if picks and len(ledger.snapshot.trials) > len(snapshot.trials):
                outrun += 1
                picks = _still_free(spec, picks, snapshot, ledger.snapshot)
                if not picks or outrun < _MOST_PLANS:
                    continue
            if not (ending and _outlook_is_current(workspace, snapshot)):
                ledger.notes["outlook"] = outlook
            ledger.notes["ending"] = ending and [ending, workspace.fingerprint, repr(spec.budget)]
            if ending:
                return Proposed([], ending)
            return Proposed(_commit(workspace, ledger, planned, picks, hand_out), None)


def refit(workspace: Workspace) -> None:
    """Brings the stored outlook up to date. It keeps no planner state, so no proposal changes."""
    snapshot = workspace.store.snapshot()
    if _outlook_is_current(workspace, snapshot):
        return
    _, outlook = _plan(workspace, snapshot, 0)
    with workspace.store.change() as ledger:
        ledger.notes["outlook"] = outlook


def _outlook_is_current(workspace: Workspace, snapshot: Snapshot) -> bool:
    noted = snapshot.notes.get("outlook", {})
    latest = max((trial.revision for trial in snapshot.trials), default=0)
    return bool(noted.get("revision", -1) >= latest and noted["spec"] == workspace.fingerprint)


def order_for(workspace: Workspace, snapshot: Snapshot, count: int) -> Order:
    spec = workspace.spec
    spending = Spending.of(spec, snapshot)
    return Order(
        count=count,
        seed=spec.seed,
        number=snapshot.batches,
        fidelities=tuple(
            Fidelity(s.name, s.cost, s.stochastic or s.science.stochastic(), noisy=s.is_lab)
            for s in spec.simulators
        ),
        evaluations_left=spending.evaluations_left(spec),
        cost_left=spending.cost_left(spec),
    )


def _plan(workspace: Workspace, snapshot: Snapshot, count: int) -> tuple[Plan, dict[str, Any]]:
    """The plan, and its outlook as it is stored."""
    spec, gathered = workspace.spec, gather(workspace, snapshot)
    order, state = order_for(workspace, snapshot, count), snapshot.planner_state
    candidates = workspace.described.candidates
    planned = plan(candidates, gathered.history, spec.aim, state, order, spec.model)
    return planned, _outlook_note(workspace, snapshot, gathered, planned.outlook or Outlook())


def _picks(workspace: Workspace, planned: Plan) -> list[_Pick]:
    entries = workspace.described.entries(planned.proposals)
    bases = {
        index: workspace.meaning.bases(entries, workspace.spec.simulators[index])
        for index in {proposal.simulator for proposal in planned.proposals}
    }
    return [_Pick(p, entries[i].id, bases[p.simulator][i]) for i, p in enumerate(planned.proposals)]


def _still_free(spec: Spec, picks: list[_Pick], then: Snapshot, now: Snapshot) -> list[_Pick]:
    """The picks that no one has taken meanwhile, and that the budget still has room for."""
    taken = {trial.candidate for trial in now.trials[len(then.trials) :]}
    spending = Spending.of(spec, now)
    room = 0 if spending.limit_reached(spec) else spending.evaluations_left(spec)
    return [pick for pick in picks if pick.candidate not in taken][:room]


def _commit(
    workspace: Workspace,
    ledger: Ledger,
    planned: Plan,
    picks: list[_Pick],
    hand_out: Collection[str],
) -> list[int]:
    workspace.meaning.register(ledger)
    batch, numbers = ledger.add_batch(planned.state), []
    for proposal, candidate, basis in picks:
        name = workspace.spec.simulators[proposal.simulator].name
        number = ledger.add_trial(
            candidate, name, basis, batch, proposal.reason, proposal.predicted
        )
        if name in hand_out:
            ledger.move(number, Status.RUNNING)
        numbers.append(number)
    return numbers


def _outlook_note(
    workspace: Workspace, snapshot: Snapshot, gathered: Gathered, outlook: Outlook
) -> dict[str, Any]:
    """What `status` shows without loading the model or the space."""
    described, trial = workspace.described, gathered.trial.tolist()
    unlisted = [snapshot.trial(n) for n in np.unique(gathered.trial[gathered.history.row < 0]) if n]
    ruled_out = described.excluded([each.made for each in unlisted])
    return {
        "revision": snapshot.revision,
        "spec": workspace.fingerprint,
        "estimates": {str(trial[i]): found for i, found in outlook.estimates.items() if trial[i]},
        "doubted": [trial[index] for index in outlook.doubted if trial[index]],
        "excluded": [each.number for each, out in zip(unlisted, ruled_out, strict=True) if out],
        "chance_better": outlook.chance_better,
        "unfound": outlook.unfound,
        "advice": outlook.advice,
        "notes": outlook.notes,
        "candidates": None if described.size is None else len(described.candidates.x),
        "set_aside": len(described.set_aside),
        "set_aside_first": dict(list(described.set_aside.items())[:20]),
    }


def _used_up(workspace: Workspace, planned: Plan) -> str | None:
    if planned.proposals:
        return None
    if workspace.spec.budget.cost:
        return "no candidate is left that the cost budget can pay for"
    return "the space is used up: every candidate has been tried"


def _reason_to_stop(
    workspace: Workspace, snapshot: Snapshot, outlook: dict[str, Any]
) -> str | None:
    unfound = outlook["unfound"]
    figures = {"chance_better": outlook["chance_better"], "unfound": unfound and unfound.mean}
    for limit in workspace.spec.budget.stop_when:
        if limit == "advised":
            met = outlook["advice"] == "stop"
        elif limit.name in figures:
            met = figures[limit.name] is not None and limit.holds(figures[limit.name])
        else:
            ranking = rank_candidates(workspace.spec, snapshot, outlook)
            trusted = ranking.leaders[~ranking.doubted[ranking.leaders]]
            values, _, bound, _ = ranking.measured[limit.name]
            goal = Goal((Outcome(limit.name),), require=(limit,))
            met = meets(goal, values[trusted, None], bound[trusted, None]).any()
        if met:
            return f"stop_when is met: {limit}"
    return None
