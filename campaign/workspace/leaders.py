"""Ranks the candidates that the last simulator has answered. Needs no model, only its outlook."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from campaign.core.arrays import Bools, Ints
from campaign.core.formula import Series
from campaign.models.wild import wild
from campaign.planning.standing import meets, merits, undominated
from campaign.spec.spec import Spec
from campaign.store.records import Snapshot, Status, Trial
from campaign.workspace.measurements import Measurements, records_of

Estimates = Mapping[str, Sequence[float]]  # outcome -> mean, low, high


@dataclass(frozen=True)
class Ranking:
    """Of c candidates."""

    trials: list[list[Trial]]  # each one's
    measured: dict[str, Series]  # (c,) means over the replicates that are not flagged
    replicates: Ints  # (c,)
    estimates: list[Estimates]  # empty where the model has not seen the latest result
    doubted: Bools  # (c,) a lone value, wildly far from the rest
    leaders: Ints  # those that meet the goal's limits, best first; with pareto, the front
    flags: list[tuple[Trial, str, float, str]]  # outcome, value, and why it sets no record


def rank_candidates(spec: Spec, snapshot: Snapshot, outlook: Mapping[str, Any]) -> Ranking:
    """Only the last simulator sets records."""
    goal = spec.aim
    trials = [
        t for t in snapshot.trials if t.status == Status.DONE and t.simulator == spec.truth.name
    ]
    groups: dict[str, list[Trial]] = {}
    for trial in trials:
        groups.setdefault(trial.candidate, []).append(trial)
    index = {candidate: place for place, candidate in enumerate(groups)}
    records, owner = records_of(trials)
    group = np.array([index[trial.candidate] for trial in trials], int)[owner]
    measurements = Measurements.of(spec, records)
    sound = measurements.stack(goal.names)[3].sum(axis=1) == 0
    pooled = Measurements(measurements.pooled(group, len(groups), sound), {})
    values, _, bound, _ = pooled.stack(goal.names)
    replicates = np.bincount(group[sound], minlength=len(groups))

    excluded, doubts = set(outlook.get("excluded", ())), set(outlook.get("doubted", ()))
    numbers = [[trial.number for trial in own] for own in groups.values()]
    seen = [all(t.revision <= outlook.get("revision", -1) for t in own) for own in groups.values()]
    noted = outlook.get("estimates", {})
    estimates: list[Estimates] = [
        next((noted[str(n)] for n in own if str(n) in noted), {}) if fresh else {}
        for own, fresh in zip(numbers, seen, strict=True)
    ]
    doubted = np.array([not doubts.isdisjoint(own) for own in numbers], bool)
    for outcome, column in zip(goal.outcomes, values.T, strict=True):
        known = ~np.isnan(column)
        doubted[known] |= wild(column[known], outcome.log) & (replicates[known] == 1)

    believed = values.copy()
    for place, estimate in enumerate(estimates):
        for name in estimate.keys() & set(goal.names):
            believed[place, goal.column(name)] = estimate[name][0]
    merit = merits(goal, believed)
    allowed = np.array([excluded.isdisjoint(own) for own in numbers], bool) & (replicates > 0)
    eligible = allowed & meets(goal, values, bound) & ~np.isnan(merits(goal, values)).any(axis=1)
    for objective in goal.objectives:  # "<25" says nothing of how high it is
        side = {"maximize": 1, "minimize": -1, "match": 0}[objective.direction]
        eligible &= np.isin(bound[:, goal.column(objective.outcome)], (0, side))
    if goal.find == "pareto":
        eligible = undominated(np.where(eligible[:, None], merit, np.nan))
    # The outlook holds only the likely leaders, so one that it saw and left out comes after them.
    passed_over = np.array(
        [s and bool(noted) and not e for s, e in zip(seen, estimates, strict=True)]
    )
    order = np.lexsort([*-merit.T[::-1], passed_over])
    flags = [
        (trials[owner[record]], name, float(measurements.series[name].values[record]), why)
        for (record, name), why in sorted(measurements.flags.items())
    ]
    leaders = order[eligible[order]]
    return Ranking(
        [*groups.values()], pooled.series, replicates, estimates, doubted, leaders, flags
    )
