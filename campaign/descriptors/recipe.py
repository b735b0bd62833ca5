"""Resolves what [space] asks for into columns and families, and names every descriptor."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from campaign.core.arrays import Floats
from campaign.core.errors import InputError
from campaign.descriptors.family import Family
from campaign.descriptors.kinds import OF_STRUCTURES, make_family
from campaign.spaces.pool import Pool
from campaign.spaces.settings import Choice
from campaign.spaces.table import fold
from simulators.crystal import read_crystal


class Readable(Family):
    """No descriptor: it sets broken CIFs aside where no other family reads them."""

    def names(self) -> list[str]:
        return []

    def compute(self, source: str) -> Floats:
        read_crystal(source)
        return np.empty(0)


class Part(NamedTuple):
    family: Family  # its `column` is spelled as the pool spells it
    kind: str

    @property
    def label(self) -> str:
        return f"{self.kind}({self.family.column})" if self.family.column else self.kind


@dataclass(frozen=True)
class Recipe:
    columns: tuple[str, ...]
    parts: tuple[Part, ...]

    def names(self, others: Collection[str]) -> list[list[str | None]]:
        """For each part, its descriptors' names; None for one that is there already.

        `others` are the names of the pool's columns and of the outcomes, which stay theirs.
        """
        several = len({part.family.column for part in self.parts} - {None}) > 1
        repeats = Counter(part.label for part in self.parts)
        owners: dict[str, Part | None] = dict.fromkeys(others)
        counted: Counter[str] = Counter()
        named = []
        for part in self.parts:
            counted[part.label] += 1
            column = part.family.column
            number = counted[part.label] if repeats[part.label] > 1 else ""
            prefix = f"{column}_" if column and several else ""
            names: list[str | None] = []
            for plain in part.family.names():
                name = prefix + plain
                if name in owners and self._is_repeat(name, part, owners[name]):
                    names.append(None)
                    continue
                if name in owners:
                    name = f"{prefix}{part.kind}{number}_{plain}"
                owners[name] = part
                names.append(name)
            named.append(names)
        return named

    def _is_repeat(self, name: str, part: Part, owner: Part | None) -> bool:
        """Among our structural families, one name is one quantity. A density column is too."""
        if part.kind not in OF_STRUCTURES:
            return False
        if owner is None:
            return name in self.columns and name == "density_g_cm3"
        return owner.kind in OF_STRUCTURES and owner.kind != part.kind


def resolve(
    pool: Pool, outcomes: Collection[str], suggested: Sequence[Mapping[str, Any]]
) -> Recipe:
    columns: dict[str, None] = {}
    parts: list[Part] = []
    for choice in pool.chosen or _defaults(suggested):
        if isinstance(choice, str):
            columns.update(dict.fromkeys(_columns(pool, choice, outcomes)))
        elif (part := _part(pool, choice, outcomes)) not in parts:
            parts.append(part)
    if pool.has_structures and all(part.family.column for part in parts):
        parts.append(Part(Readable(), "readable"))
    return Recipe(tuple(columns), tuple(parts))


def _defaults(suggested: Sequence[Mapping[str, Any]]) -> list[Choice]:
    """For a folder of structures."""
    return [*map(dict, suggested or [{"kind": "pores"}]), {"kind": "composition"}]


def _columns(pool: Pool, name: str, outcomes: Collection[str]) -> list[str]:
    _refuse_outcome(name, outcomes)
    if found := pool.matching(name, outcomes):
        return found
    if name in OF_STRUCTURES and pool.has_structures:
        raise InputError(f'campaign.toml: write the descriptors {name!r} as {{kind = "{name}"}}.')
    if pool.has_structures and len(pool.table.columns) == 1:
        raise InputError(
            f"campaign.toml: descriptors has the column {name!r}, but [space] has no table. "
            'Add one, or name a family of descriptors, such as {kind = "pores"}.'
        )
    return [pool.table.require(name)]


def _part(pool: Pool, table: Mapping[str, Any], outcomes: Collection[str]) -> Part:
    family = make_family(table)
    family.check()
    if family.column is not None:
        _refuse_outcome(family.column, outcomes)
        family = family.model_copy(update={"column": pool.table.require(family.column)})
    elif not pool.has_structures:
        raise InputError(
            f"campaign.toml: the descriptors {table['kind']!r} need structures. "
            "Add structures, a folder of CIFs, under [space]."
        )
    return Part(family, table["kind"])


def _refuse_outcome(name: str, outcomes: Collection[str]) -> None:
    if fold(name) in map(fold, outcomes):
        raise InputError(
            f"campaign.toml: {name!r} is an outcome, so it is not known before a trial. "
            "Remove it from descriptors."
        )
