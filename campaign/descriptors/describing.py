"""From a space to its candidates and their descriptors."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from campaign.core.arrays import Floats, Ints
from campaign.core.candidates import Candidates, Descriptor, Entry
from campaign.core.history import OUTSIDE
from campaign.core.proposal import Proposal
from campaign.core.work import Mapper, Progress, quietly
from campaign.descriptors.columns import column_values
from campaign.descriptors.computing import Computer
from campaign.descriptors.described import Described
from campaign.descriptors.matrix import Builder
from campaign.descriptors.parametric import DescribedParameters
from campaign.descriptors.recipe import resolve
from campaign.descriptors.shelf import family_key
from campaign.spaces.cache import Stored, cached, digest
from campaign.spaces.parameters.space import ParameterSpace
from campaign.spaces.pool import Pool
from campaign.spaces.settings import SpaceSettings
from campaign.spaces.space import Space


def describe(
    space: Space,
    settings: SpaceSettings,
    folder: Path,
    *,
    outcomes: Collection[str] = (),
    suggested: Sequence[Mapping[str, Any]] = (),
    mapper: Mapper = map,
    progress: Progress = quietly,
) -> Described:
    """`suggested` holds the simulator's families, for structures with no descriptors chosen."""
    cache = folder / "cache"
    if isinstance(space, ParameterSpace):

        def describe_choices(pool: Pool) -> Described:
            builder = Builder(pool, resolve(pool, outcomes, ()), outcomes, Computer(cache))
            return DescribedPool(builder, builder.build((), mapper, progress))

        return DescribedParameters(space, describe_choices)
    assert isinstance(space, Pool)
    recipe = resolve(space, outcomes, suggested)
    builder = Builder(space, recipe, outcomes, Computer(cache))
    parts = [(part.label, family_key(part.family)) for part in recipe.parts]
    key = digest(space.state(), settings.model_dump(), recipe.columns, parts, sorted(outcomes))
    stored = cached(
        cache / "described.arrow",
        key,
        lambda: builder.build(settings.conditions(), mapper, progress),
    )
    builder.computer = Computer(cache)  # lets go of the values, which are in the matrix now
    return DescribedPool(builder, stored)


class DescribedPool(Described):
    def __init__(self, builder: Builder, stored: Stored) -> None:
        self.pool, self._builder = builder.pool, builder
        self.rows: Ints = np.asarray(stored.column("rows"))  # in the pool, rising
        descriptors = tuple(
            Descriptor(**each | {"levels": tuple(each["levels"])})
            for each in stored.notes["descriptors"]
        )
        x = np.asarray(stored.column("x").flatten()).reshape(len(self.rows), len(descriptors))
        self.candidates = Candidates(x, descriptors)
        self.set_aside = stored.notes["set_aside"]
        self.size = len(self.pool)

    def entries(self, proposals: Sequence[Proposal]) -> list[Entry]:
        return self.pool.entries(self.rows[[proposal.row for proposal in proposals]])

    def names(self) -> pd.DataFrame:
        pool = self.pool
        shown = () if pool.listing.id_column else pool.defining  # a made id tells a person nothing
        cells = {"id": pool.ids, **{name: pool.table.cells[name] for name in shown}}
        return pd.DataFrame(
            {name: cell.take(self.rows).to_pandas() for name, cell in cells.items()}
        )

    def excluded(self, entries: Sequence[Entry]) -> list[bool]:
        return [row == OUTSIDE for row in self._places(self.pool.rows_of(entries)).tolist()]

    def locate(self, entries: Sequence[Entry]) -> tuple[Floats, Ints]:
        in_pool = self.pool.rows_of(entries)
        places = self._places(in_pool)
        x = np.asarray(self.candidates.x[places], float)
        outside = np.flatnonzero(places == OUTSIDE)
        if len(outside):
            today = iter(self.pool.entries(in_pool[outside][in_pool[outside] >= 0]))
            others = [
                next(today) if in_pool[index] >= 0 else entries[index] for index in outside.tolist()
            ]
            x[outside] = self._describe(others)
        return x, places

    def _places(self, in_pool: Ints) -> Ints:
        places = np.searchsorted(self.rows, in_pool).clip(max=len(self.rows) - 1)
        return np.where(self.rows[places] == in_pool, places, OUTSIDE)

    def _describe(self, entries: Sequence[Entry]) -> Floats:
        table = self.pool.tabulate(entries)
        ids = pa.array([entry.id for entry in entries], pa.string())
        computed = self._builder.compute(table, ids, np.arange(len(entries)), map, quietly)
        x = np.column_stack(
            [
                computed.by_name[each.name][1] if each.family else column_values(table, each)
                for each in self.candidates.descriptors
            ]
        ).astype(self.candidates.x.dtype)  # rounded as the candidates are, so that twins are equal
        x[list(computed.reasons)] = np.nan
        return x
