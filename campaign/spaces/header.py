"""Finds the header among a sheet's first rows, and turns what lies below it into a Table."""

from collections.abc import Sequence
from functools import reduce
from itertools import compress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from campaign.core.arrays import Bools, Ints
from campaign.core.errors import InputError
from campaign.spaces.cells import is_text, parse_numbers
from campaign.spaces.table import Table, fold, refuse_repeated

HEAD_ROWS = 100  # the header is sought among this many rows
_TOTALS = ("total", "totals", "grand total", "sum", "average")


class Header(NamedTuple):
    position: int  # among the rows, from 0
    names: list[str]  # "" where a column has none
    hits: int  # how many of the expected names it has


def find_header(head: Sequence[Sequence[str]], expect: Sequence[str]) -> Header | None:
    """The first row with the most expected names that is too wide for a title. None if blank."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in head]
    if not any(filled):
        return None
    usual = np.quantile([count for count in filled if count], 0.75, method="higher")
    wanted = set(map(fold, expect))
    hits = [len(wanted.intersection(map(fold, row))) if wanted else 0 for row in head]
    best = max(range(len(head)), key=lambda i: (hits[i], filled[i] > 0.6 * usual))
    return Header(best, [" ".join(cell.split()) for cell in head[best]], hits[best])


def assemble(
    name: str, header: Header, columns: list[pa.Array], rows: Ints, decimal_comma: bool = False
) -> Table:
    """Without blank rows, and without the columns that have neither a name nor a value.

    Uses up `columns`, one for each of the header's cells.
    """
    named = [column for column in header.names if column]
    place = f"{name}, row {header.position + 1}"
    if not header.hits and _is_a_row_of_values(header.names, columns):
        raise InputError(f"{place} holds values, not names. Add a first row of column names.")
    refuse_repeated(named, place)
    used = reduce(np.logical_or, map(_filled, columns))
    cells = {}
    for number, title in enumerate(header.names, start=1):
        column = columns.pop(0)  # so that a large table is never held twice
        if title or _filled(column).any():
            cells[title or f"column {number}"] = column if used.all() else column.filter(used)
    table = Table(name, cells, rows[used], decimal_comma)
    _refuse_totals(table)
    return table


def _is_a_row_of_values(names: Sequence[str], columns: Sequence[pa.Array]) -> bool:
    """Each cell is a number, or a word that comes again below it."""
    wordy = parse_numbers(pa.array(names, pa.string())).wrong
    return all(
        is_text(column) and pc.index(column, name).as_py() >= 0
        for name, column in compress(zip(names, columns, strict=True), wordy)
    )


def _refuse_totals(table: Table) -> None:
    """A last row of sums would otherwise pass for a candidate, and a very good one."""
    if len(table) < 3:
        return
    last = [cells[-1].as_py() for cells in table.cells.values() if is_text(cells)]
    wordy = parse_numbers(pa.array(last, pa.string())).wrong
    words = [fold(cell).rstrip(":") for cell, is_word in zip(last, wordy, strict=True) if is_word]
    if len(words) == 1 and words[0] in _TOTALS:
        raise InputError(f"{table.place(-1)} holds the {words[0]} of the rows above. Remove it.")


def _filled(column: pa.Array) -> Bools:
    if is_text(column):
        return np.asarray(pc.not_equal(column, ""))
    return np.asarray(~np.isnan(np.asarray(column)))
