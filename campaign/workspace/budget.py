"""How much of the budget is spent, and whether a limit is reached."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from campaign.spec.spec import Spec
from campaign.store.records import ANSWERED, PENDING, Snapshot, Status

# A lost or retracted trial was paid for all the same.
_FREE = {Status.CANCELLED, Status.APART}


@dataclass(frozen=True)
class Spending:
    evaluations: int  # of the last simulator, pending ones included
    cost: float  # of the trials that have ended
    committed: float  # the likely cost of the pending ones

    @classmethod
    def of(cls, spec: Spec, snapshot: Snapshot) -> "Spending":
        trials = [trial for trial in snapshot.trials if trial.status != Status.APART]
        measured: dict[str, list[float]] = defaultdict(list)
        for trial in trials:
            measured[trial.simulator] += trial.costs.values()
        usual = defaultdict(float, {s.name: s.cost or 0.0 for s in spec.simulators})
        usual.update({name: fmean(costs) for name, costs in measured.items() if costs})
        unpriced = [trial for trial in trials if not trial.costs]
        return cls(
            evaluations=sum(
                t.simulator == spec.truth.name and t.status not in _FREE for t in trials
            ),
            cost=sum(trial.cost or 0.0 for trial in trials)
            + sum(usual[trial.simulator] for trial in unpriced if trial.status in ANSWERED),
            committed=sum(usual[trial.simulator] for trial in unpriced if trial.status in PENDING),
        )

    def evaluations_left(self, spec: Spec) -> int | None:
        limit = spec.budget.evaluations
        return None if limit is None else max(limit - self.evaluations, 0)

    def cost_left(self, spec: Spec) -> float | None:
        return None if spec.budget.cost is None else max(spec.budget.cost - self.cost, 0.0)

    def limit_reached(self, spec: Spec) -> str | None:
        if self.evaluations_left(spec) == 0:
            return f"the budget of {spec.budget.evaluations:,} evaluations is spent"
        if spec.budget.cost and self.cost + self.committed >= spec.budget.cost * (1 - 1e-9):
            return f"the cost budget of {spec.budget.cost:g} is spent"
        return None


def out_of_time(spec: Spec, run_s: float) -> str | None:
    hours = spec.budget.hours
    return f"the budget of {hours:g} hours is spent" if hours and run_s >= hours * 3600 else None
