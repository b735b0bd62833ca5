"""The whole of campaign.toml, and what follows from its tables together."""

from collections.abc import Collection
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, field_validator, model_validator

from campaign.core.errors import suggest
from campaign.core.formula import Formula
from campaign.core.goal import Goal, Outcome
from campaign.descriptors.kinds import make_family
from campaign.planning.ax_limits import refuse_what_ax_lacks
from campaign.planning.strategy import Strategy
from campaign.spaces.parameters.settings import column_names
from campaign.spaces.settings import SpaceSettings, listed
from campaign.spec.compare import CompareSettings
from campaign.spec.simulator import SimulatorSettings
from campaign.spec.tables import (
    BudgetSettings,
    GoalSettings,
    HistorySettings,
    OutcomeSettings,
    RunSettings,
)
from simulators.contract import Settings

TRIAL_COLUMNS = (
    "trial",
    "id",
    "simulator",
    "status",
    "cost",
    "reason",
)  # in worksheets and exports
OUTLOOK_FIGURES = ("chance_better", "unfound")  # what stop_when may name beside outcomes


class Spec(Settings):
    seed: NonNegativeInt = 0
    space: SpaceSettings
    goal: GoalSettings
    outcomes: dict[str, OutcomeSettings] = {}
    simulators: Annotated[tuple[SimulatorSettings, ...], BeforeValidator(listed)] = Field(
        ({},), alias="simulator", min_length=1, validate_default=True
    )
    budget: BudgetSettings = BudgetSettings()
    run: RunSettings = RunSettings()
    model: Strategy = Field({}, validate_default=True)
    history: HistorySettings | None = None
    compare: CompareSettings = Field({}, validate_default=True)

    @property
    def truth(self) -> SimulatorSettings:
        return self.simulators[-1]

    @property
    def is_parametric(self) -> bool:
        """Whether candidates go by their parameters rather than by an id."""
        return bool(self.space.parameters)

    @cached_property
    def by_name(self) -> dict[str, SimulatorSettings]:
        return {simulator.name: simulator for simulator in self.simulators}

    @cached_property
    def formulas(self) -> dict[str, Formula]:
        """Each after those that it uses."""
        written = {name: Formula(o.formula) for name, o in self.outcomes.items() if o.formula}
        order = TopologicalSorter({name: formula.names for name, formula in written.items()})
        return {name: written[name] for name in order.static_order() if name in written}

    @cached_property
    def aim(self) -> Goal:
        """The goal with its outcomes, as the planner takes it."""
        objectives = self.goal.objectives()
        names = [o.outcome for o in objectives] + [limit.name for limit in self.goal.require]
        outcomes = tuple(map(self.outcome, dict.fromkeys(names or self.outcomes)))
        return Goal(
            outcomes, objectives, self.goal.sought(), self.goal.count or 1, self.goal.require
        )

    @cached_property
    def needed(self) -> list[str]:
        """The measured outcomes from which the goal's follow."""
        names = [outcome.name for outcome in self.aim.outcomes]
        return list(dict.fromkeys(found for name in names for found in self.measured_for(name)))

    @cached_property
    def outcome_names(self) -> list[str]:
        """Every outcome that campaign.toml or a simulator names, the goal's first."""
        names = [outcome.name for outcome in self.aim.outcomes] + list(self.outcomes)
        names += [name for formula in self.formulas.values() for name in formula.names]
        names += [name for s in self.simulators for name in s.science.outcomes() or ()]
        return list(dict.fromkeys(names))

    def measured_for(self, name: str) -> list[str]:
        if name not in self.formulas:
            return [name]
        return [found for part in self.formulas[name].names for found in self.measured_for(part)]

    def lacking(self, given: Collection[str]) -> dict[str, str]:
        """The goal's outcomes that do not follow from those `given`, each with one it needs."""
        return {
            name: missing[0]
            for name in self.aim.names
            if name not in given
            and (missing := [n for n in self.measured_for(name) if n not in given])
        }

    def outcome(self, name: str) -> Outcome:
        written, science = self.outcomes.get(name, OutcomeSettings()), self.truth.science
        return Outcome(
            name,
            log=name in science.logarithmic() if written.log is None else written.log,
            unit=written.unit or (science.outcomes() or {}).get(name, ""),
            valid=written.valid,
        )

    @field_validator("space")
    @classmethod
    def _families_exist(cls, space: SpaceSettings) -> SpaceSettings:
        for choice in space.descriptors:
            if isinstance(choice, dict):
                make_family(choice)
        return space

    @model_validator(mode="after")
    def _tables_agree(self) -> Self:
        if len(self.by_name) < len(self.simulators):
            raise ValueError("two [[simulator]] tables have the same name. Give each its own.")
        try:
            names = self.outcome_names
        except CycleError as cycle:
            raise ValueError(f"the formulas go in a circle: {' → '.join(cycle.args[1])}.") from None
        if not self.aim.outcomes:
            raise ValueError('find = "model" needs an outcome. Name it: [outcomes.NAME].')
        for name in names:
            if name.lower() in TRIAL_COLUMNS:
                raise ValueError(
                    f"{name!r} is a column of every trial. Call the outcome otherwise."
                )
        for name in column_names(self.space.parameters or {}):
            if name.lower() in TRIAL_COLUMNS or name in names:
                raise ValueError(
                    f"{name!r} is an outcome, or a column of every trial. Rename the parameter."
                )
        if self.model.planner == "ax":
            refuse_what_ax_lacks(self.space, self.aim, len(self.simulators))
        self._refuse_outcomes_that_never_come()
        for limit in self.budget.stop_when:
            known = [*OUTLOOK_FIGURES, *names]
            if limit != "advised" and limit.name not in known:
                raise ValueError(f"stop_when names {limit.name!r}. {suggest(limit.name, known)}")
        return self

    def _refuse_outcomes_that_never_come(self) -> None:
        offered = self.truth.science.outcomes()
        for name in [*self.needed, *(n for n in self.outcomes if n not in self.formulas)]:
            known = [n for s in self.simulators for n in s.science.outcomes() or [name]]
            if offered is not None and name not in (offered if name in self.needed else known):
                raise ValueError(
                    f"the simulator {self.truth.name!r} gives no outcome {name!r}. "
                    f"{suggest(name, [*offered, *self.formulas])}"
                )
