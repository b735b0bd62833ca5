"""A campaign's status as plain data, from the store alone: no model, space or table library."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Literal, TypedDict

import numpy as np

from campaign.core.goal import Goal
from campaign.spec.spec import Spec
from campaign.store.lease import Tenure, read_tenure
from campaign.store.records import Snapshot, Status, Trial
from campaign.workspace.budget import Spending, out_of_time
from campaign.workspace.leaders import Ranking, rank_candidates
from campaign.workspace.measurements import Measurements, records_of
from campaign.workspace.workspace import Workspace
from simulators.contract import Scalar
from simulators.files import LOG

LISTED = 100  # entries of a list, unless the goal asks for more leaders

State = Literal["new", "running", "stopping", "waiting", "stopped", "paused", "finished"]


class Value(TypedDict):
    measured: float | None  # the mean of the replicates
    sd: float | None
    bound: int  # -1 where the truth is below `measured`, +1 above
    estimate: float | None  # the model's belief in the true value, with a 95% interval
    low: float | None
    high: float | None


class Leader(TypedDict):
    id: str
    trial: int
    fields: Mapping[str, Scalar]  # its parameters, or its descriptors' columns if it has no own id
    replicates: int
    doubted: bool
    outcomes: dict[str, Value]


class Forecast(TypedDict):
    """How the predictions made before each trial came true."""

    results: int
    coverage: float  # the share that fell within their 95% intervals
    median_error: float


class Trouble(TypedDict):
    trial: int
    id: str
    status: str  # lost, failed or flagged
    reason: str
    log: str | None  # relative to the campaign's folder


class CampaignStatus(TypedDict):
    folder: str
    goal: str
    units: dict[str, str]
    state: State
    reason: str
    budget: dict[str, dict[str, float | None]]  # evaluations, cost, hours -> spent, limit
    trials: dict[str, int]  # by status
    simulators: dict[str, dict[str, int]]  # the same for each
    to_ask: int  # lab trials that are queued for `ask`
    candidates: int | None  # that may be proposed; None before the first batch, or if unlisted
    found: int  # candidates that meet the limits; with pareto, the size of the front
    best: Leader | None
    leaders: list[Leader]
    forecasts: dict[str, Forecast]
    chance_better: float | None
    unfound: dict[str, float] | None  # mean, low, high
    advice: str
    unseen_results: int  # that came after the last fit
    notes: list[str]
    trouble: list[Trouble]
    flagged: int
    set_aside: int
    set_aside_reasons: dict[str, str]  # the first few; `check` lists all


def read_status(workspace: Workspace) -> CampaignStatus:
    spec, snapshot = workspace.spec, workspace.store.snapshot()
    tenure, spending = read_tenure(workspace.store.database), Spending.of(spec, snapshot)
    outlook = snapshot.notes.get("outlook", {})
    if outlook.get("spec") != workspace.fingerprint:
        outlook = {}
    ranking = rank_candidates(spec, snapshot, outlook)
    shown = ranking.leaders[: max(spec.aim.count, LISTED if spec.aim.find != "best" else 10)]
    leaders = [_leader(spec, ranking, place) for place in shown]
    counts = Counter((trial.simulator, trial.status) for trial in snapshot.trials)
    names = dict.fromkeys([*spec.by_name, *(name for name, _ in counts)])
    simulators = {name: {str(s): counts[name, s] for s in Status} for name in names}
    state, reason = _state(spec, snapshot, tenure, spending, workspace.fingerprint)
    unfound = outlook.get("unfound")
    return CampaignStatus(
        folder=str(workspace.folder),
        goal=describe_goal(spec.aim),
        units={outcome.name: outcome.unit for outcome in spec.aim.outcomes},
        state=state,
        reason=reason,
        budget={
            "evaluations": {"spent": spending.evaluations, "limit": spec.budget.evaluations},
            "cost": {"spent": spending.cost, "limit": spec.budget.cost},
            "hours": {"spent": tenure.run_s / 3600, "limit": spec.budget.hours},
        },
        trials={str(s): sum(own[s] for own in simulators.values()) for s in Status},
        simulators=simulators,
        to_ask=sum(simulators[s.name][Status.QUEUED] for s in spec.simulators if s.is_lab),
        candidates=outlook.get("candidates"),
        found=len(ranking.leaders),
        best=leaders[0] if leaders and len(spec.aim.objectives) == 1 else None,
        leaders=leaders,
        forecasts=_forecasts(spec, [trial for own in ranking.trials for trial in own]),
        chance_better=outlook.get("chance_better"),
        unfound=dict(zip(("mean", "low", "high"), unfound, strict=True)) if unfound else None,
        advice=outlook.get("advice", "cannot tell"),
        unseen_results=sum(
            bool(t.results) and t.revision > outlook.get("revision", -1) for t in snapshot.trials
        ),
        notes=outlook.get("notes", []),
        trouble=_trouble(snapshot, ranking),
        flagged=len({trial.number for trial, *_ in ranking.flags}),
        set_aside=outlook.get("set_aside", 0),
        set_aside_reasons=outlook.get("set_aside_first", {}),
    )


def describe_goal(goal: Goal) -> str:
    aims = " and ".join(
        f"{o.outcome} closest to {o.target:g}"
        if o.direction == "match"
        else f"{'highest' if o.direction == 'maximize' else 'lowest'} {o.outcome}"
        for o in goal.objectives
    )
    sought = {
        "best": f"the {aims}",
        "top": f"the top {goal.count} by {aims}",
        "pareto": f"the trade-offs between {aims}",
        "all": "every candidate",
        "model": f"an accurate model of {' and '.join(goal.names)}",
    }[goal.find]
    return f"{sought} with {' and '.join(map(str, goal.require))}" if goal.require else sought


def _state(
    spec: Spec, snapshot: Snapshot, tenure: Tenure, spending: Spending, fingerprint: str
) -> tuple[State, str]:
    notes = snapshot.notes
    if tenure.manager:
        where = f"process {tenure.manager.pid} on {tenure.manager.host}"
        return ("stopping" if notes.get("stop") else "running"), where
    if pause := notes.get("pause"):
        return "paused", pause["reason"]
    if not snapshot.trials:
        return "new", ""
    noted, *under = notes.get("ending") or [None]
    ending = spending.limit_reached(spec) or (under == [fingerprint, repr(spec.budget)] and noted)
    if ending := out_of_time(spec, tenure.run_s) or (not snapshot.pending and ending):
        return "finished", ending
    outside = snapshot.handed_out
    if outside and len(outside) == len(snapshot.pending):
        return "waiting", f"for {len(outside)} results to be told"
    if all(simulator.is_lab for simulator in spec.simulators):
        return "waiting", "for the next `campaign ask`"
    return "stopped", "no manager is running; `campaign resume` goes on"


def _leader(spec: Spec, ranking: Ranking, place: int) -> Leader:
    def known(number: float) -> float | None:
        return None if np.isnan(number) else float(number)

    outcomes = {}
    for name in spec.aim.names:
        values, sd, bound, _ = (part[place] for part in ranking.measured[name])
        estimate, low, high = ranking.estimates[place].get(name, [None] * 3)
        outcomes[name] = Value(
            measured=known(values),
            sd=known(sd),
            bound=int(bound),
            estimate=estimate,
            low=low,
            high=high,
        )
    first = ranking.trials[place][0]
    return Leader(
        id=first.candidate,
        trial=first.number,
        fields=spec.space.telltale(first.made),
        replicates=int(ranking.replicates[place]),
        doubted=bool(ranking.doubted[place]),
        outcomes=outcomes,
    )


def _forecasts(spec: Spec, trials: Sequence[Trial]) -> dict[str, Forecast]:
    foreseen = [trial for trial in trials if trial.predicted]
    records, owner = records_of(foreseen)
    measurements, forecasts = Measurements.of(spec, records), {}
    for name in spec.aim.names:
        values, _, bound, flagged = measurements.series[name]
        predicted = [trial.predicted.get(name, [np.nan] * 3) for trial in foreseen]
        mean, low, high = np.array(predicted, float).reshape(-1, 3)[owner].T
        fair = ~np.isnan(values + mean) & (bound == 0) & ~flagged
        if fair.any():
            forecasts[name] = Forecast(
                results=int(fair.sum()),
                coverage=float(((low <= values) & (values <= high))[fair].mean()),
                median_error=float(np.median(np.abs(values - mean)[fair])),
            )
    return forecasts


def _trouble(snapshot: Snapshot, ranking: Ranking) -> list[Trouble]:
    def entry(trial: Trial, status: str, reason: str) -> Trouble:
        log = f"{trial.attempts[-1].folder}/{LOG}" if trial.attempts else None
        return Trouble(
            trial=trial.number, id=trial.candidate, status=status, reason=reason, log=log
        )

    def latest(status: Status) -> list[Trouble]:
        trials = [trial for trial in snapshot.trials if trial.status == status][-LISTED:]
        return [entry(trial, status, trial.remark) for trial in trials]

    flagged = [
        entry(trial, "flagged", f"{name} = {value:.4g}: {why}")
        for trial, name, value, why in ranking.flags[-LISTED:]
    ]
    return latest(Status.LOST) + flagged + latest(Status.FAILED)
