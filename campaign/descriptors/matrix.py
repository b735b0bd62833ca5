"""Builds a pool's descriptor matrix."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from campaign.core.arrays import Bools, Floats, Ints
from campaign.core.candidates import Descriptor
from campaign.core.conditions import Condition
from campaign.core.errors import InputError, suggest
from campaign.core.work import Mapper, Progress
from campaign.descriptors.columns import column_descriptor, column_values
from campaign.descriptors.computing import Computer
from campaign.descriptors.filtering import column_meets, narrow, numbers_meet
from campaign.descriptors.recipe import Recipe
from campaign.descriptors.shelf import matrix_column
from campaign.spaces.cache import Stored
from campaign.spaces.cells import as_text
from campaign.spaces.pool import Pool
from campaign.spaces.table import Table, fold

DOUBLE_VALUES = 2_000_000  # a larger matrix is float32
MOST_VALUES = 1_000_000_000  # 4 GB of float32
_BLOCK_VALUES = 1_000_000


class Values(NamedTuple):
    """What the families made of some candidates."""

    by_name: dict[str, tuple[Descriptor, Floats]]  # each (n,); bits are uint8
    reasons: dict[int, str]  # why a candidate is unusable, by its place among the n


@dataclass
class Builder:
    pool: Pool
    recipe: Recipe
    outcomes: Collection[str]
    computer: Computer

    @cached_property
    def names(self) -> list[list[str | None]]:
        return self.recipe.names([*self.pool.table.columns, *self.outcomes])

    def build(self, where: Sequence[Condition], mapper: Mapper, progress: Progress) -> Stored:
        """The candidates' rows in the pool, and their descriptors."""
        table, ids = self.pool.table, self.pool.ids
        early, late = self._split(where)
        kept = narrow(np.ones(len(table), bool), early, partial(column_meets, table))
        set_aside = dict(self.pool.unusable())
        unfit = np.asarray(pc.is_in(ids, pa.array(list(set_aside), pa.string())))
        set_aside = {name: set_aside[name] for name in ids.filter(unfit & kept).to_pylist()}
        rows = np.flatnonzero(kept & ~unfit)
        self._refuse_too_large(len(rows))
        own = [column_descriptor(table, name, rows) for name in self.recipe.columns]

        computed = self.compute(table, ids, rows, mapper, progress)
        set_aside |= {ids[rows[place]].as_py(): why for place, why in computed.reasons.items()}
        usable = np.ones(len(rows), bool)
        usable[list(computed.reasons)] = False
        if not usable.any():
            name, why = next(iter(set_aside.items()))
            raise InputError(f"{table.name}: no candidate is usable. The first, {name!r}: {why}")
        by_folded = {fold(name): values for name, (_, values) in computed.by_name.items()}

        def meets(condition: Condition) -> Bools:
            exact = computed.by_name.get(condition.name)
            return numbers_meet(exact[1] if exact else by_folded[fold(condition.name)], condition)

        places = np.flatnonzero(narrow(usable, late, meets))
        varied = [each for each in computed.by_name.values() if _varies(each[1][places])]
        if not varied and not own:  # a lone candidate, or twins
            varied = list(computed.by_name.values())
        rows = rows[places]
        columns = [(column_values(table, each), rows) for each in own]
        x = _stack([*columns, *((values, places) for _, values in varied)], len(places))
        descriptors = [asdict(each) for each in (*own, *(each for each, _ in varied))]
        notes = {"descriptors": descriptors, "set_aside": set_aside}
        return Stored(pa.table({"rows": rows, "x": matrix_column(x)}), notes)

    def compute(
        self, table: Table, ids: pa.Array, rows: Ints, mapper: Mapper, progress: Progress
    ) -> Values:
        """Every family, for these rows of a table that has the pool's columns."""
        parts, found = self.recipe.parts, Values({}, {})
        blank = np.ones(len(rows), bool)
        for column in dict.fromkeys(part.family.column for part in parts):
            mine = [index for index, part in enumerate(parts) if part.family.column == column]
            cells = as_text(table.cells[column].take(rows)) if column else ids.take(rows)
            families = [parts[index].family for index in mine]
            sources = partial(self._sources, column, cells)
            keys = self.computer.compute(families, sources, len(rows), mapper, progress)
            missing = np.array([key is None for key in keys], bool)
            blank &= missing
            if column is None:
                unread = np.flatnonzero(missing).tolist()
                found.reasons.update(dict.fromkeys(unread, "its CIF is empty or cannot be read"))
            for index in mine:
                self._collect(index, keys, found)
        # One blank cell is a gap, such as "no additive". With all blank there is no material.
        for place in np.flatnonzero(blank).tolist() if parts and not self.recipe.columns else ():
            found.reasons.setdefault(place, f"its {parts[0].family.column} is blank")
        return found

    def _collect(self, index: int, keys: Sequence[bytes | None], found: Values) -> None:
        part = self.recipe.parts[index]
        family, shelf = part.family, self.computer.shelf(part.family)
        gap = 0 if family.holds == "bit" else np.nan
        values = np.full((len(keys), len(shelf.names)), gap, shelf.dtype)
        for place, key in enumerate(keys):
            computed = gap if key is None else shelf.known[key]
            if isinstance(computed, str):
                prefix = f"{family.column}: " if family.column else ""
                found.reasons.setdefault(place, prefix + computed)
            else:
                values[place] = computed
        for name, column in zip(self.names[index], values.T, strict=True):
            if name is not None:
                found.by_name[name] = Descriptor(name, family.holds, part.label), column

    def _sources(self, column: str | None, cells: pa.Array, which: slice) -> list[str]:
        written: list[str] = cells[which].to_pylist()
        if column is not None:
            return written
        cifs = self.pool.structures(written)
        return [cifs.get(name, "") for name in written]

    def _split(self, where: Sequence[Condition]) -> tuple[list[Condition], list[Condition]]:
        """The conditions on the pool's columns, and those on computed descriptors."""
        early = [each for each in where if self.pool.table.find(each.name)]
        late = [each for each in where if each not in early]
        computed = list(self._computed_names())
        for condition in late:
            if fold(condition.name) not in map(fold, computed):
                hint = suggest(condition.name, [*self.pool.table.columns, *computed])
                raise InputError(
                    f'campaign.toml: where = "{condition}", but {condition.name!r} is neither a '
                    f"column nor a computed descriptor. {hint}"
                )
        return early, late

    def _computed_names(self) -> Iterator[str]:
        return (name for names in self.names for name in names if name is not None)

    def _refuse_too_large(self, count: int) -> None:
        width = len(self.recipe.columns) + len(list(self._computed_names()))
        if count * width > MOST_VALUES:
            raise InputError(
                f"campaign.toml: {count:,} candidates × {width:,} descriptors are more than "
                f"{MOST_VALUES:,} values. Narrow the space with where, or choose fewer descriptors."
            )


def _varies(values: Floats) -> bool:
    """Gaps apart, and rounding errors."""
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    return high - low > 1e-12 * max(abs(low), abs(high))


def _stack(columns: Sequence[tuple[Floats, Ints]], count: int) -> Floats:
    """(count, d) from each column's chosen values, in blocks that stay in the processor's cache."""
    dtype = np.float32 if count * len(columns) > DOUBLE_VALUES else np.float64
    x = np.empty((count, len(columns)), dtype)
    step, largest = 1 + _BLOCK_VALUES // len(columns), np.finfo(dtype).max
    for start in range(0, count, step):
        block = np.array([values[rows[start : start + step]] for values, rows in columns], float)
        x[start : start + step] = block.clip(-largest, largest).T
    return x
