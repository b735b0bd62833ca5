"""An immutable snapshot of everything that was tried."""

from dataclasses import dataclass, fields
from enum import IntEnum

import numpy as np

from campaign.core.arrays import Bools, Floats, Ints

OUTSIDE = -1  # in History.row: not among the candidates, so it only teaches
RELATED = -1  # in History.simulator: a result from [history], perhaps under other conditions


class Fate(IntEnum):
    PENDING = 0  # may already hold some outcomes
    DONE = 1
    FAILED = 2  # the candidate's doing: its like is to be avoided
    VOID = 3  # lost or cancelled: teaches nothing, and is not proposed again


@dataclass(frozen=True, eq=False)
class History:
    """n records, oldest first: one a trial, and one more for each replicate of it."""

    x: Floats  # (n, d) descriptors of what was really done
    row: Ints  # (n,) index into Candidates.x, or OUTSIDE
    simulator: Ints  # (n,) index into Order.fidelities, or RELATED
    fate: Ints  # (n,)
    values: Floats  # (n, m) by Goal.outcomes, in the user's units; NaN is missing; yes is 1, no 0
    sd: Floats  # (n, m) one-sigma error; NaN is unknown
    bound: Ints  # (n, m) -1 where the truth is below the value ("<0.01"), +1 above, else 0
    flagged: Bools  # (n, m) outside `valid`, or a ratio over noise: sets no record
    cost: Floats  # (n,) NaN is unknown

    @classmethod
    def of(
        cls, x: Floats, row: Ints, values: Floats, simulator: int = 0, fate: Fate = Fate.DONE
    ) -> "History":
        """Plain records from one simulator: x (n, d), row (n,), values (n, m)."""
        n = len(row)
        return cls(
            x=x,
            row=row,
            simulator=np.full(n, simulator),
            fate=np.full(n, int(fate)),
            values=values,
            sd=np.full(values.shape, np.nan),
            bound=np.zeros(values.shape, np.int8),
            flagged=np.zeros(values.shape, bool),
            cost=np.full(n, np.nan),
        )

    def __len__(self) -> int:
        return len(self.row)

    def __getitem__(self, which: Ints | Bools | slice) -> "History":
        return History(*(getattr(self, field.name)[which] for field in fields(self)))

    def __add__(self, later: "History") -> "History":
        pairs = ((getattr(self, field.name), getattr(later, field.name)) for field in fields(self))
        return History(*(np.concatenate(pair) for pair in pairs))
