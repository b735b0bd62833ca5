"""Computes families for many candidates: each distinct source once, in chunks, resumably."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from campaign.core.errors import CampaignError
from campaign.core.work import Mapper, Progress
from campaign.descriptors.family import Family
from campaign.descriptors.shelf import Computed, Shelf, content_key, family_key
from simulators.contract import UnusableError

STRUCTURES_A_TASK, CELLS_A_TASK = 8, 128
TASKS_AT_ONCE = 256  # bounds the memory that the sources' texts take
SAVE_EVERY_S = 2.0  # the most work that a kill can undo

Task = tuple[Sequence[Family], Sequence[tuple[str, Sequence[int]]]]  # sources, and what each lacks


class Computer:
    def __init__(self, cache: Path) -> None:
        self._cache = cache
        self._shelves: dict[str, Shelf] = {}

    def shelf(self, family: Family) -> Shelf:
        key = family_key(family)
        if key not in self._shelves:
            self._shelves[key] = Shelf(family, self._cache)
        return self._shelves[key]

    def compute(
        self,
        families: Sequence[Family],
        sources: Callable[[slice], Sequence[str]],
        count: int,
        mapper: Mapper,
        progress: Progress,
    ) -> list[bytes | None]:
        """Puts the values of `count` sources on the shelves of families that share a column.

        Returns each source's key there; None where the source is "".
        """
        column = families[0].column
        what = f"Describing {column or 'structures'}"
        size = CELLS_A_TASK if column else STRUCTURES_A_TASK
        shelves = list(dict.fromkeys(map(self.shelf, families)))
        keys: list[bytes | None] = []
        for start in range(0, count, size * TASKS_AT_ONCE):
            wanted: dict[bytes, tuple[str, Sequence[int]]] = {}
            for source in sources(slice(start, start + size * TASKS_AT_ONCE)):
                key = content_key(source)
                keys.append(key if source else None)
                lacking = [index for index, each in enumerate(shelves) if key not in each.known]
                if source and lacking:
                    wanted[key] = source, lacking
            if wanted:
                _fill(
                    shelves,
                    wanted,
                    size,
                    mapper,
                    lambda left: progress(what, len(keys) - left, count),
                )
        for shelf in shelves:
            shelf.merge()
        return keys


def _fill(
    shelves: Sequence[Shelf],
    wanted: dict[bytes, tuple[str, Sequence[int]]],
    size: int,
    mapper: Mapper,
    report: Callable[[int], None],
) -> None:
    families, work = [shelf.family for shelf in shelves], list(wanted.values())
    tasks = [(families, work[start : start + size]) for start in range(0, len(work), size)]
    waiting, left, saved = iter(wanted.items()), len(wanted), time.monotonic()
    report(left)
    try:
        for answers in mapper(_run_task, tasks):
            for answer in answers:
                key, (_, lacking) = next(waiting)
                for index, computed in zip(lacking, answer, strict=True):
                    shelves[index].add(key, computed)
            if time.monotonic() - saved > SAVE_EVERY_S:
                for shelf in shelves:
                    shelf.flush()
                saved = time.monotonic()
            left -= len(answers)
            report(left)
    finally:
        for shelf in shelves:
            shelf.flush()


def _run_task(task: Task) -> list[list[Computed]]:
    """All the families of one source in a row, so that they share its parse and its grid."""
    families, work = task
    widths = [len(family.names()) for family in families]
    return [[_compute(families[i], widths[i], source) for i in lacking] for source, lacking in work]


def _compute(family: Family, width: int, source: str) -> Computed:
    try:
        values = np.asarray(family.compute(source), float)
    except UnusableError as error:
        return str(error) or "it cannot be described"
    if values.shape != (width,):
        raise CampaignError(
            f"The descriptors {type(family).__name__} have {width} names, but {values.size} values."
        )
    if family.holds == "bit":
        return values.astype(np.uint8)
    return np.where(np.isfinite(values), values, np.nan)
