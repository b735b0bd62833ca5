"""The contract of a computed family of descriptors, such as {kind = "pores"}."""

from typing import ClassVar, Literal

from campaign.core.arrays import Floats
from simulators.contract import Settings


class Family(Settings):
    """Its fields are its settings. Its module imports no heavy library until `compute`."""

    column: str | None = None  # the column to describe; None for the candidate's structure

    holds: ClassVar[Literal["number", "bit"]] = "number"
    version: ClassVar[int] = 1  # raise it when the numbers change, to outdate caches

    def check(self) -> None:
        """Raise InputError if a package that this needs is missing."""

    def names(self) -> list[str]:
        raise NotImplementedError

    def compute(self, source: str) -> Floats:
        """One value for each of `names`, from a CIF's text or a cell's. Raises UnusableError."""
        raise NotImplementedError
