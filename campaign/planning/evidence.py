"""One outcome's records from one simulator, with replicates merged and their errors worked out."""

from dataclasses import dataclass

import numpy as np

from campaign.core.arrays import Bools, Floats, Ints
from campaign.core.history import History
from campaign.models.scale import Scale

UNTRIED = -1  # the identity of a candidate that no record is about


def identities(history: History) -> Ints:
    """(n,) equal for records of one candidate: by row, or outside the pool by descriptors."""
    who = history.row.astype(np.int64)
    seen: dict[bytes, int] = {}
    first = who.max(initial=0) + 1
    for record in np.flatnonzero(who < 0):
        who[record] = first + seen.setdefault(history.x[record].tobytes(), len(seen))
    return who


@dataclass(frozen=True, eq=False)
class Records:
    """n measurements of one outcome."""

    index: Ints  # (n,) into History
    who: Ints  # (n,) as from `identities`
    x: Floats  # (n, d) encoded
    values: Floats  # (n,) in the user's units
    sd: Floats  # (n,) NaN is unknown
    bound: Ints  # (n,)

    def scale(self, log: bool, focus: int) -> Scale:
        """A wild value is believed once a replicate is wild too."""
        scale = Scale.of(self.values, log, focus)
        wild = scale.wild(self.values)
        if not wild.any():
            return scale
        sure = wild & (np.bincount(self.who, wild)[self.who] > 1)
        return Scale.of(self.values, log, focus, sure)


@dataclass(frozen=True, eq=False)
class Evidence:
    """k distinct candidates, in the order first measured, on a working scale."""

    who: Ints  # (k,)
    x: Floats  # (k, d)
    y: Floats  # (k,) the average of its replicates
    variance: Floats  # (k,) of that average; 0 where nothing is known of the error
    bound: Ints  # (k,)
    wild: Bools  # (k,)
    scatter: float  # the typical error of one measurement; 0 where unknown
    index: Ints  # (n,) the records, as in History
    candidate: Ints  # (n,) which of the k each record is
    doubted: Ints  # the wild records, as in History

    @classmethod
    def of(cls, records: Records, scale: Scale) -> "Evidence":
        _, first, group = np.unique(records.who, return_index=True, return_inverse=True)
        group = np.argsort(np.argsort(first))[group]
        first = np.sort(first)
        wild = scale.wild(records.values)
        y = scale.tamed(records.values)
        all_wild = np.bincount(group, ~wild) == 0
        counts = ~wild | all_wild[group]  # a replicate overrules a wild value
        count = np.bincount(group, counts)
        average = np.bincount(group, counts * y) / count

        stated = np.where(wild, np.nan, scale.spread(records.values, records.sd)) ** 2
        squares = np.bincount(group, counts * (y - average[group]) ** 2)
        repeats = (count - 1).sum()
        pooled = squares.sum() / repeats if repeats else 0.0
        given = stated[np.isfinite(stated)]
        typical = float(np.median(given)) if len(given) else pooled
        single = np.bincount(group, counts * np.nan_to_num(stated, nan=typical)) / count
        # Replicates that disagree by more than their error bars overrule them.
        single = np.maximum(single, (squares + 2 * single) / (count + 1))
        sides = np.bincount(group, counts * records.bound) / count
        return cls(
            who=records.who[first],
            x=records.x[first],
            y=average,
            variance=np.where(all_wild, 1.0, np.minimum(single / count, 1e4)),
            bound=np.trunc(sides).astype(int),
            wild=all_wild,
            scatter=float(np.sqrt(typical)),
            index=records.index,
            candidate=group,
            doubted=records.index[wild],
        )
