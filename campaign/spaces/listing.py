"""A pool's table once its ids are checked and its columns typed, kept ready in the cache."""

from collections import Counter
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from campaign.core.arrays import Ints
from campaign.core.errors import InputError
from campaign.spaces.cache import Stored, cached
from campaign.spaces.cells import as_text, is_text, matches, parse_numbers
from campaign.spaces.table import Table


class Listing(NamedTuple):
    table: Table  # a column is numbers only if every cell is a number or a gap
    ids: pa.Array
    id_column: str | None  # None where the ids are made from the rows' content
    key: str  # changes whenever the table does


def cached_listing(
    cache: Path, key: str, read: Callable[[], Table], id_column: str | None
) -> Listing:
    """`read` runs only if `key` is new. Without `id_column`, a column called id is sought."""
    stored = cached(cache / "pool.arrow", key, lambda: _prepare(read(), id_column))
    notes = stored.notes
    cells = {name: stored.column(str(index)) for index, name in enumerate(notes["columns"])}
    table = Table(notes["name"], cells, np.asarray(stored.column("rows")), notes["decimal_comma"])
    return Listing(table, stored.column("ids"), notes["id_column"], key)


def row_hashes(table: Table, names: Collection[str]) -> Ints:
    """(n,) equal for rows that agree in these columns, to the seven digits that files keep."""
    from pandas.util import hash_array

    hashes = np.zeros(len(table), np.uint64)
    for name in sorted(names):
        cells = table.cells[name]
        if is_text(cells):
            values = np.asarray(cells, dtype=object)
        else:
            fraction, exponent = np.frexp(table.parse(name).values + 0.0)  # -0.0 becomes 0.0
            values = np.ldexp(fraction.astype(np.float32).astype(float), exponent)
            values[np.isnan(values)] = np.inf  # NaN has many bit patterns
        hashes = hash_array(hashes) ^ hash_array(values)
    return hashes


def content_ids(hashes: Ints) -> list[str]:
    """With a letter in front, so that no spreadsheet takes one for a number."""
    return [f"c{value >> 16:012x}" for value in hashes.tolist()]


def checked_ids(table: Table, ids: pa.Array) -> pa.Array:
    """Raises InputError for the first id that is blank or repeated."""
    blank = pc.index(ids, "").as_py()
    if blank >= 0:
        raise InputError(f"{table.place(blank)}: the id is blank. Fill it in, or remove the row.")
    if pc.count_distinct(ids).as_py() < len(ids):
        first = np.asarray(pc.index_in(ids, ids))
        again = int(np.flatnonzero(first != np.arange(len(ids)))[0])
        raise InputError(
            f"{table.place(again)}: the id {ids[again].as_py()!r} is also in row "
            f"{table.rows[first[again]]}. Give each candidate one row and its own id."
        )
    return ids


def _prepare(table: Table, id_column: str | None) -> Stored:
    if not len(table):
        raise InputError(f"{table.name} has no rows. Add one for each candidate.")
    id_column = table.require(id_column) if id_column else table.find("id")
    for name in table.columns:  # in place, so that a large table is not held twice
        table.cells[name] = as_text(table.cells[name]) if name == id_column else _typed(table, name)
    ids = checked_ids(table, table.cells[id_column]) if id_column else _made_ids(table)
    cells = {str(index): column for index, column in enumerate(table.cells.values())}
    notes = {
        "name": table.name,
        "columns": table.columns,
        "id_column": id_column,
        "decimal_comma": table.decimal_comma,
    }
    return Stored(pa.table({**cells, "ids": ids, "rows": table.rows}), notes)


def _typed(table: Table, name: str) -> pa.Array:
    cells = table.cells[name]
    if pa.types.is_boolean(cells.type):
        return as_text(cells)
    if parse_numbers(cells[:100], table.decimal_comma).wrong.any():  # most text shows at once
        return as_text(cells)
    parsed = table.parse(name)
    if (parsed.wrong | parsed.ambiguous).any():
        return as_text(cells)
    if is_text(cells):
        codes = matches(cells, r"^(0\d+|\d{16,})$")  # 007 and barcodes are labels
        return cells if codes.any() or np.isnan(parsed.values).all() else pa.array(parsed.values)
    return cells if pa.types.is_integer(cells.type) else pa.array(parsed.values)


def _made_ids(table: Table) -> pa.Array:
    """Ids that stay with their rows when the table is sorted or grows. Twins get -2, -3."""
    seen: Counter[str] = Counter()
    ids = []
    for name in content_ids(row_hashes(table, table.columns)):
        seen[name] += 1
        ids.append(name if seen[name] == 1 else f"{name}-{seen[name]}")
    return pa.array(ids, pa.string())
