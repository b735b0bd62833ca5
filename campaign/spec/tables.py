"""The smaller tables of campaign.toml."""

from typing import Annotated, Literal, Self

from pydantic import (
    BeforeValidator,
    ConfigDict,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from campaign.core.formula import Formula
from campaign.core.goal import Find, Objective
from campaign.spaces.settings import listed
from campaign.spec.values import Interval, Limit, Limits, Names
from simulators.contract import Settings

DEFAULT_BATCH = 5


class GoalSettings(Settings):
    maximize: Names = ()
    minimize: Names = ()
    match: dict[str, float] = {}  # outcome -> the value to come close to
    find: Find | None = None
    count: PositiveInt | None = None  # with top
    require: Limits = ()

    def objectives(self) -> tuple[Objective, ...]:
        return (
            *(Objective(name, "maximize") for name in self.maximize),
            *(Objective(name, "minimize") for name in self.minimize),
            *(Objective(name, "match", target) for name, target in self.match.items()),
        )

    def sought(self) -> Find:
        if self.find:
            return self.find
        count = len(self.objectives())
        return "all" if not count else "pareto" if count > 1 else "top" if self.count else "best"

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        names, find = [objective.outcome for objective in self.objectives()], self.sought()
        if len(set(names)) < len(names):
            raise ValueError("an outcome is named twice among maximize, minimize and match.")
        if find == "all" and not self.require:
            raise ValueError(
                'say what to look for: maximize, minimize or match; or find = "all" with limits '
                'such as require = ["uptake >= 2"].'
            )
        if find in ("best", "top") and len(names) != 1:
            raise ValueError(
                f'find = "{find}" takes one outcome to maximize, minimize or match. For several '
                'use find = "pareto", or combine them in a formula.'
            )
        if find == "pareto" and len(names) < 2:
            raise ValueError('find = "pareto" takes two or more outcomes. For one use "best".')
        if find == "top" and not self.count:
            raise ValueError('find = "top" needs to know how many, like count = 50.')
        if find != "top" and self.count:
            raise ValueError('count goes with find = "top". Remove it, or change find.')
        return self


class OutcomeSettings(Settings):
    model_config = ConfigDict(allow_inf_nan=True)  # valid = [0, inf]

    unit: str | None = None
    log: bool | None = None  # by default as the simulator says
    valid: Interval | None = None
    formula: str | None = None

    @field_validator("formula")
    @classmethod
    def _can_be_read(cls, formula: str) -> str:
        Formula(formula)
        return formula


class BudgetSettings(Settings):
    """The first limit reached ends the run."""

    evaluations: NonNegativeInt | None = None  # of the last simulator, pending ones included
    cost: PositiveFloat | None = None
    hours: PositiveFloat | None = None  # that managers have run
    stop_when: Annotated[tuple[Literal["advised"] | Limit, ...], BeforeValidator(listed)] = ()
    batch: PositiveInt | None = None

    @property
    def has_limit(self) -> bool:
        return self.evaluations is not None or bool(self.cost or self.hours or self.stop_when)


class RunSettings(Settings):
    executor: Literal["local"] = "local"
    workers: PositiveInt | None = None  # by default as many as this machine's cores hold
    synchronous: bool = False


class HistorySettings(Settings):
    """Earlier results. They teach, but spend no budget and are no discovery."""

    table: str
    id: str | None = None
    columns: dict[str, str] = {}  # our name -> the table's, where they differ
    # They were measured as the last simulator would, so those candidates are not tried again.
    same_conditions: bool = False
