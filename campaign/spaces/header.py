"""Finds the header among a sheet's first rows, and turns what lies below it into a Table."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from campaign.core.arrays import Bools, Ints
from campaign.core.errors import InputError
from campaign.spaces.cells import is_text, parse_numbers
from campaign.spaces.table import Table, fold, refuse_repeated

HEAD_ROWS = 100  # the header is sought among this many rows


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
    name: str, header: Header, columns: Sequence[pa.Array], rows: Ints, decimal_comma: bool = False
) -> Table:
    """Without blank rows, and without the columns that have neither a name nor a value."""
    named = [column for column in header.names if column]
    place = f"{name}, row {header.position + 1}"
    if not header.hits and not parse_numbers(pa.array(named)).wrong.any():
        raise InputError(f"{place} holds numbers, not names. Add a first row of column names.")
    refuse_repeated(named, place)
    cells, used = {}, np.zeros(len(rows), bool)
    for number, (title, column) in enumerate(zip(header.names, columns, strict=True), start=1):
        filled = _filled(column)
        used |= filled
        if title or filled.any():
            cells[title or f"column {number}"] = column
    table = Table(name, cells, rows, decimal_comma)
    return table if used.all() else table.take(np.flatnonzero(used))


def _filled(column: pa.Array) -> Bools:
    if is_text(column):
        return np.asarray(pc.not_equal(column, ""))
    return ~np.isnan(np.asarray(column))
