"""What `planner = "ax"` cannot do. Imports nothing heavy, since campaign.toml is checked by it."""

from campaign.core.goal import Goal
from campaign.spaces.settings import SpaceSettings


def refuse_what_ax_lacks(space: SpaceSettings, goal: Goal, simulators: int) -> None:
    """Raises ValueError, which pydantic reports as a fault of campaign.toml."""
    parameters = (space.parameters or {}).values()
    lacks = {
        "a space without parameters": not parameters,
        "forbidden combinations": space.forbidden,
        "shared parameters": any(each.shared for each in parameters),
        "choices with descriptors": any(e.table or isinstance(e.choices, dict) for e in parameters),
        "several simulators": simulators > 1,
        f'find = "{goal.find}"': goal.find not in ("best", "pareto"),
        "match": any(objective.direction == "match" for objective in goal.objectives),
        "require with == or !=": any(limit.relation in ("==", "!=") for limit in goal.require),
    }
    for feature, used in lacks.items():
        if used:
            raise ValueError(f'Ax cannot plan with {feature}. Remove planner = "ax" from [model].')
