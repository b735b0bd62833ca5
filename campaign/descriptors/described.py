"""The contract of a space together with its descriptors."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

import pandas as pd

from campaign.core.arrays import Floats, Ints
from campaign.core.candidates import Candidates, Entry
from campaign.core.proposal import Proposal


class Described(ABC):
    candidates: Candidates  # those that may be proposed: usable, and within `where`
    set_aside: Mapping[str, str]  # id -> why it is unusable
    size: int | None  # how many candidates the space has before `where`; None if it is not listed

    @abstractmethod
    def entries(self, proposals: Sequence[Proposal]) -> list[Entry]:
        """The candidates that were proposed."""

    @abstractmethod
    def locate(self, entries: Sequence[Entry]) -> tuple[Floats, Ints]:
        """Descriptors (n, d) and rows (n,) of tried candidates.

        One that is outside `where`, or has left the space, has the row OUTSIDE and is described
        from its stored fields; where that cannot be done its descriptors are all NaN.
        """

    @abstractmethod
    def names(self) -> pd.DataFrame:
        """The columns that name each row of `candidates`, those of Space.identity first."""

    def excluded(self, entries: Sequence[Entry]) -> list[bool]:
        """Which of these tried candidates the space now rules out, so that they cannot win."""
        return [bool(row < 0) for row in self.locate(entries)[1]]
