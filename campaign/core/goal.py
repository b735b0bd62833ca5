"""What a campaign is looking for."""

from dataclasses import dataclass
from typing import Literal

from campaign.core.conditions import Condition

Find = Literal["best", "top", "pareto", "all", "model"]


@dataclass(frozen=True)
class Outcome:
    name: str
    log: bool = False  # modelled as a logarithm; values everywhere stay in the user's units
    unit: str = ""
    valid: tuple[float, float] | None = None


@dataclass(frozen=True)
class Objective:
    outcome: str
    direction: Literal["maximize", "minimize", "match"] = "maximize"
    target: float = 0.0  # with match


@dataclass(frozen=True)
class Goal:
    """`best` and `top` have one objective, `pareto` several, `all` and `model` may have none."""

    outcomes: tuple[Outcome, ...]  # the ones to model: the columns of History.values
    objectives: tuple[Objective, ...] = ()
    find: Find = "best"
    count: int = 1  # with top
    require: tuple[Condition, ...] = ()  # on outcomes, with numbers; yes is "== 1", no "== 0"

    def column(self, outcome: str) -> int:
        return self.names.index(outcome)

    @property
    def names(self) -> list[str]:
        return [outcome.name for outcome in self.outcomes]
