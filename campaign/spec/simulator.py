"""One [simulator] table: a kind's own scientific settings, and the resources that all share."""

from typing import Any

from pydantic import (
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SerializeAsAny,
    model_validator,
)

from campaign.core.plugins import find_plugin
from campaign.spec.values import Memory, Names, Seconds
from simulators.contract import Settings, Simulator
from simulators.outside import Lab, Replay
from simulators.spelling import refuse_unknown_keys

SIMULATORS = {
    "lab": "simulators.outside:Lab",
    "table": "simulators.outside:Replay",
    "python": "simulators.function:Function",
    "command": "simulators.command:Command",
    "henry": "simulators.adsorption.henry:Henry",
}


class SimulatorSettings(Settings):
    kind: str
    name: str  # by default the kind
    science: SerializeAsAny[Simulator]  # from all the keys that are not named here
    cost: PositiveFloat | None = None  # a guess at one run's; measured costs replace it
    stochastic: bool = False  # says so of a script; a built-in kind knows
    timeout: Seconds | None = None
    retries: NonNegativeInt = 2
    cpus: PositiveInt = 1
    memory: Memory | None = None
    setup: Names = ()  # shell lines, run before each job

    @model_validator(mode="before")
    @classmethod
    def _split(cls, written: Any) -> Any:
        if not isinstance(written, dict):
            return written
        kind = str(written.get("kind", "lab"))
        science: type[Simulator] = find_plugin("simulators", kind, SIMULATORS)
        shared = [key for key in cls.model_fields if key != "science"]
        if "kind" not in written and set(written) - set(shared):
            raise ValueError(f"kind is missing. Choose from: {', '.join(SIMULATORS)}.")
        refuse_unknown_keys(written, [*shared, *science.model_fields])
        own = science(**{key: value for key, value in written.items() if key not in shared})
        given = {key: value for key, value in written.items() if key in shared}
        return {"kind": kind, "name": kind, **given, "science": own}

    @property
    def is_lab(self) -> bool:
        return isinstance(self.science, Lab)

    @property
    def runs_jobs(self) -> bool:
        return not isinstance(self.science, Lab | Replay)
