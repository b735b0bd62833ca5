"""The contract of a space: which candidates exist, and what each is."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence

from campaign.core.candidates import Entry
from campaign.spaces.table import Table


class Space(ABC):
    """Cheap to open: it computes no descriptor, and ignores `where`."""

    @property
    @abstractmethod
    def columns(self) -> Sequence[str]:
        """The names in every Entry.fields."""

    @property
    @abstractmethod
    def identity(self) -> Sequence[str]:
        """The columns that name a candidate in a worksheet: "id", or the parameters."""

    @property
    def defining(self) -> Sequence[str]:
        """The columns that the descriptors come from."""
        return self.columns

    @property
    def has_structures(self) -> bool:
        return False

    @abstractmethod
    def identify(self, table: Table, strangers: bool = False) -> list[Entry]:
        """The candidate that each row of a user's table names.

        An unknown one is an InputError, unless `strangers`: then its Entry holds the row's own
        columns, so that it can still be described.
        """

    @abstractmethod
    def refresh(self, entries: Sequence[Entry]) -> list[Entry | None]:
        """Each stored entry as the space has it today; None where it has left the space."""

    def as_stored(self, entries: Sequence[Entry], stored: Iterable[Entry]) -> list[Entry]:
        """Today's entries, each under the id that its candidate has among the stored ones."""
        return list(entries)

    def structures(self, ids: Sequence[str]) -> Mapping[str, str]:
        """The CIF text of each of these candidates that has one."""
        return {}
