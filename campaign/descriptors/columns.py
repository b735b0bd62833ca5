"""A table's own columns as descriptors: numbers or categories."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from campaign.core.arrays import Floats, Ints
from campaign.core.candidates import Descriptor
from campaign.core.errors import InputError
from campaign.spaces.cells import as_text, is_text
from campaign.spaces.table import Table

FEW_LEVELS = 50  # past this, a category must repeat itself to be one
_WITH_UNIT = re.compile(r"[-+−]?[\d.,]*\d( [^\W\d]\S{0,7}| ?%| ?°[CF]?)")  # but not the label 1a


def column_descriptor(table: Table, name: str, rows: Ints) -> Descriptor:
    """What the column is in these rows."""
    if not is_text(table.cells[name]):
        return Descriptor(name)
    column = Table(table.name, {name: table.cells[name]}, table.rows, table.decimal_comma)
    column = column.take(rows)
    parsed = column.parse(name)
    numeric = np.count_nonzero(~np.isnan(parsed.values) | parsed.ambiguous)
    if numeric > parsed.wrong.sum():
        column.numbers(name)  # raises for a stray word, naming its row
        return Descriptor(name)
    levels = sorted(filter(None, pc.unique(column.cells[name]).to_pylist()))
    if not levels:
        return Descriptor(name)
    if all(map(_WITH_UNIT.fullmatch, levels)):
        column.numbers(name)  # raises: as categories, 1 mg and 2 mg would have no order
    if len(levels) > max(FEW_LEVELS, 0.9 * len(rows)):
        raise InputError(
            f"{table.name}: the column {name!r} has another text in nearly every row, such as "
            f"{levels[0][:40]!r}, so it is no category.\nRemove it from descriptors, or name what "
            f'it holds: {{kind = "fingerprint", column = "{name}"}}, or "formula", or "residues".'
        )
    return Descriptor(name, "category", levels=tuple(levels))


def column_values(table: Table, descriptor: Descriptor) -> Floats:
    """(n,) with NaN for gaps, and for a category that is not among the levels."""
    if descriptor.kind == "number":
        return table.parse(descriptor.name).values
    levels = pa.array(descriptor.levels, pa.string())
    codes = pc.index_in(as_text(table.cells[descriptor.name]), levels)
    return np.asarray(codes.cast(pa.float64()))
