"""The simulators that start no job."""

from collections.abc import Sequence

from simulators.contract import Simulator


class Lab(Simulator):
    """Answered from outside, by `ask` and `tell`."""


class Replay(Simulator):
    """Looks results up in a table of known answers. The manager does so itself."""

    table: str | None = None  # by default the space's own
    columns: dict[str, str] = {}  # outcome -> its column, where the names differ
    cost_column: str | None = None

    def columns_read(self, columns: Sequence[str]) -> Sequence[str]:
        return []
