"""What a simulator is given, what it returns, and what it tells the manager about itself."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, FiniteFloat, model_validator

from simulators.spelling import refuse_unknown_keys

Scalar = bool | int | float | str | None
STRUCTURE_FILE = "structure.cif"


class Settings(BaseModel):
    """A frozen, validated table of campaign.toml."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,  # most commands use few of these classes
    )

    @model_validator(mode="before")
    @classmethod
    def _keys_are_known(cls, written: object) -> object:
        if isinstance(written, dict) and cls.model_config["extra"] == "forbid":
            refuse_unknown_keys(written, [f.alias or name for name, f in cls.model_fields.items()])
        return written


class SetupError(Exception):
    """The simulator did not work, through no fault of the candidate. The message says why."""


class UnusableError(Exception):
    """This one candidate (its CIF, SMILES or formula) cannot be used. The message says why."""


class Request(Settings):
    """One candidate to simulate. The job's folder is the working directory."""

    campaign: Path  # the campaign's folder
    id: str
    fields: dict[str, Scalar] = {}  # the candidate's columns or parameters
    structure: Path | None = None  # its CIF, where the space has structures
    seed: int = 0
    cpus: int = 1


class Result(Settings):
    """`failed` is the candidate's doing. For any other mishap a simulator raises."""

    status: Literal["done", "failed"] = "done"
    # NAME, and NAME_sd for its one-sigma error. Text is a bound such as "<0.01".
    outcomes: dict[str, FiniteFloat | str] = {}
    undefined: list[str] = []  # outcomes that came out as NaN or infinite
    reason: str = ""
    engine: str = ""  # name and version
    cost: FiniteFloat | None = None  # by default the job's core-hours


class Simulator(Settings):
    """A kind of simulator. Its fields are its scientific settings.

    The module that defines one imports its engine only inside `check` and `run`.
    """

    def run(self, request: Request) -> Result:
        raise NotImplementedError

    def check(self, campaign: Path, columns: Sequence[str], structures: bool) -> None:
        """Raise SetupError unless this can run on a space with these columns."""

    def programs(self, campaign: Path) -> list[str]:
        """The executables that a job must find, after its `setup` lines."""
        return []

    def outcomes(self) -> dict[str, str] | None:
        """Each outcome's name and unit, or None where only a run can tell."""
        return None

    def ratios(self) -> dict[str, str]:
        """The outcomes that are ratios, each with the outcome that is its denominator."""
        return {}

    def logarithmic(self) -> set[str]:
        """The outcomes that span decades, and so are modelled as logarithms by default."""
        return set()

    def stochastic(self) -> bool:
        """Whether another seed is known to give another result."""
        return False

    def input_files(self, campaign: Path) -> list[Path]:
        """The files whose content gives results their meaning."""
        return []

    def columns_read(self, columns: Sequence[str]) -> Sequence[str]:
        """Which of a candidate's columns give its result its meaning."""
        return columns

    def descriptors(self) -> list[dict[str, object]]:
        """Descriptor families that suit this simulator, for structures with none chosen."""
        return []
