"""Reads delimited text: with the csv module, or with Arrow where a file is large and regular."""

import csv
import gzip
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from campaign.core.arrays import Ints
from campaign.core.errors import InputError
from campaign.spaces.cells import (
    FORMULA_START,
    parse_numbers,
    shows_decimal_comma,
    tidy_text,
)
from campaign.spaces.header import HEAD_ROWS, Header, assemble, find_header
from campaign.spaces.table import Table, fold

DELIMITERS = ",;\t|"
LARGE_BYTES = 8_000_000
GZIP_RATIO = 4  # about how much a table shrinks
BLOCK_BYTES = 2_000_000
BLOCK_CELLS = 200_000

Block = tuple[Ints, list[pa.Array]]  # some rows' numbers, and their columns as text


class _IrregularError(Exception):
    """Arrow cannot read these rows. The csv module pads them, or names the one at fault."""


class Layout(NamedTuple):
    delimiter: str
    header: Header
    sample: list[list[str]]  # the first rows below the header

    def merit(self) -> tuple[int, bool, float, int]:
        width = len(self.header.names)
        fits = [len(row) == width for row in self.sample if row]
        return self.header.hits, width > 1, sum(fits) / max(len(fits), 1), width

    def decimal_comma(self) -> bool:
        cells = pa.array([cell.strip() for row in self.sample for cell in row], pa.string())
        return shows_decimal_comma(cells, self.delimiter == ";" and len(self.header.names) > 1)


def read_delimited(path: Path, expect: Sequence[str], verbatim: Collection[str]) -> Table:
    layout = _find_layout(path, expect)
    names, decimal_comma = layout.header.names, layout.decimal_comma()
    large = path.stat().st_size * (GZIP_RATIO if path.suffix == ".gz" else 1) > LARGE_BYTES
    # As text, the decimals of a large file would take up to three times the memory.
    packed = {
        index
        for index, name in enumerate(names)
        if large
        and fold(name) not in map(fold, verbatim)
        and _has_decimals(layout, index, decimal_comma)
    }
    found = None
    while found is None:
        blocks = _arrow_blocks if large else _csv_blocks
        try:
            found = _gather(blocks(path, layout), len(names), packed, decimal_comma)
        except _IrregularError:
            large = False
    rows, columns = found
    return assemble(path.name, layout.header, columns, rows, decimal_comma)


def _records(path: Path, delimiter: str, strict: bool = True) -> Iterator[list[str]]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rt", encoding="utf-8-sig", newline="") as file:
        reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=strict)
        number = 0
        try:
            for record in reader:
                number += 1
                yield record
        except csv.Error:
            raise InputError(
                f'{path.name}, row {number + 1}: a cell opens with " and does not end with it. '
                "Close the quote, or remove it."
            ) from None


def _find_layout(path: Path, expect: Sequence[str]) -> Layout:
    layouts, faults = [], []
    for delimiter in DELIMITERS:
        try:
            head = list(islice(_records(path, delimiter, strict=False), HEAD_ROWS))
        except InputError as fault:  # quotes may pair up under another delimiter
            faults.append(fault)
            continue
        if head and head[0] and head[0][0].lower().startswith("sep="):
            head[0] = []
        if header := find_header(head, expect):
            layouts.append(Layout(delimiter, header, head[header.position + 1 :]))
    if not layouts:
        raise faults[0] if faults else InputError(f"{path.name} is empty. Add a header and rows.")
    layout = max(layouts, key=Layout.merit)
    if any("\0" in name for name in layout.header.names):
        raise UnicodeError
    names = _tidy(pa.array(layout.header.names)).to_pylist()
    return layout._replace(header=layout.header._replace(names=names))


def _has_decimals(layout: Layout, index: int, decimal_comma: bool) -> bool:
    cells = [row[index] for row in layout.sample if index < len(row)]
    parsed = parse_numbers(pa.array(cells, pa.string()), decimal_comma)
    return not parsed.wrong.any() and bool((parsed.values % 1 > 0).any())


def _csv_blocks(path: Path, layout: Layout) -> Iterator[Block]:
    width, first = len(layout.header.names), layout.header.position + 2
    records = islice(_records(path, layout.delimiter), first - 1, None)
    while block := list(islice(records, 1 + BLOCK_CELLS // width)):
        for index, record in enumerate(block):
            if len(record) == width:
                continue
            if "".join(record[width:]).strip():
                raise InputError(
                    f"{path.name}, row {first + index} has {len(record)} cells, but the header has "
                    f"{width}. Put a cell that holds {layout.delimiter!r} in double quotes."
                )
            block[index] = (record + [""] * width)[:width]
        columns = [pa.array(cells, pa.string()) for cells in zip(*block, strict=True)]
        yield np.arange(first, first + len(block)), columns
        first += len(block)


def _arrow_blocks(path: Path, layout: Layout) -> Iterator[Block]:
    names = [str(index) for index in range(len(layout.header.names))]
    above = layout.header.position + 1
    first = above + 1
    reading = arrow_csv.ReadOptions(
        column_names=names, skip_rows_after_names=above, block_size=BLOCK_BYTES, use_threads=False
    )
    parsing = arrow_csv.ParseOptions(
        delimiter=layout.delimiter, newlines_in_values=True, ignore_empty_lines=False
    )
    as_text = arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()))
    try:
        with arrow_csv.open_csv(path, reading, parsing, as_text) as reader:
            for batch in reader:
                # Arrow takes a stray quote in its stride, and swallows the rows that follow.
                texts = (column.buffers()[2].to_pybytes() for column in batch.columns)
                if any(b'"' in text or b"\n" in text for text in texts):
                    raise _IrregularError
                yield np.arange(first, first + len(batch)), batch.columns
                first += len(batch)
    except pa.ArrowInvalid as error:
        raise _IrregularError from error


def _gather(
    blocks: Iterator[Block], width: int, packed: set[int], decimal_comma: bool
) -> tuple[Ints, list[pa.Array]] | None:
    """Row numbers and whole columns, with the `packed` ones as floats.

    None if some of those turn out to hold text: they leave `packed`, for another try.
    """
    rows: list[Ints] = [np.empty(0, int)]
    # A bytearray grows in place, where joining chunks would hold the numbers twice.
    floats = {index: bytearray() for index in packed}
    texts = {index: [pa.array([], pa.string())] for index in range(width) if index not in packed}
    for numbers, columns in blocks:
        rows.append(numbers)
        for index, chunks in texts.items():
            chunks.append(columns[index])
        for index, stored in floats.items():
            parsed = parse_numbers(columns[index], decimal_comma)
            stored.extend(parsed.values.tobytes())
            if (parsed.wrong | parsed.ambiguous).any():
                packed.discard(index)
    if len(packed) < len(floats):
        return None
    return np.concatenate(rows), [
        pa.array(np.frombuffer(floats[i])) if i in floats else _tidy(pa.concat_arrays(texts.pop(i)))
        for i in range(width)
    ]


def _tidy(cells: pa.Array) -> pa.Array:
    cells = tidy_text(cells)
    if pc.any(pc.starts_with(cells, "'")).as_py():
        cells = pc.replace_substring_regex(cells, f"^'({FORMULA_START})", r"\1")
    return cells
