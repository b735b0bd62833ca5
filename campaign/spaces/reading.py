"""The one reader of pools, history and results."""

import json
import zlib
from collections.abc import Collection, Sequence
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pyarrow as pa

from campaign.core.errors import InputError
from campaign.spaces.cells import cell_text, shows_decimal_comma
from campaign.spaces.delimited import read_delimited
from campaign.spaces.header import HEAD_ROWS, assemble, find_header
from campaign.spaces.table import Table, arrow_cells, refuse_repeated, value_cells

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
PARQUET = (".parquet", ".pq")


def read_table(
    path: Path, expect: Sequence[str] = (), verbatim: Collection[str] = ("id",)
) -> Table:
    """Reads a workbook, Parquet or delimited text, by the file's ending.

    `expect` holds column names that help to find the header and the sheet. In a large text file,
    only the `verbatim` columns are sure to keep the spelling of their decimals (1.10, not 1.1).
    """
    path = Path(path)
    if not path.is_file():
        fault = "is a folder, not a table" if path.is_dir() else "does not exist"
        raise InputError(f"{path} {fault}. Check the path.")
    ending = path.suffix.lower()
    try:
        if ending in WORKBOOKS:
            return _read_workbook(path, expect)
        if ending in PARQUET:
            return _read_parquet(path)
        return read_delimited(path, expect, verbatim)
    except UnicodeError:
        raise InputError(
            f'{path.name} is not UTF-8 text. Save it as "CSV UTF-8", or as .xlsx.'
        ) from None
    except (OSError, EOFError, zlib.error, pa.ArrowException) as error:
        raise _unreadable(path, error) from None


def _unreadable(path: Path, error: Exception) -> InputError:
    reason = str(error).strip().split("\n")[0][:120]
    return InputError(f"{path.name} cannot be read: {reason}. Check its ending, or save it again.")


def _read_workbook(path: Path, expect: Sequence[str]) -> Table:
    """The visible sheet with the most expected names; among equals, the first."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    sheets = []
    try:
        with CalamineWorkbook.from_path(path) as book:
            for about in book.sheets_metadata:
                if about.visible == SheetVisibleEnum.Visible:
                    sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
                    rows = sheet.to_python(skip_empty_area=False)
                    head = [[cell_text(cell) for cell in row] for row in rows[:HEAD_ROWS]]
                    if header := find_header(head, expect):
                        sheets.append((header, about.name, rows[header.position + 1 :]))
    except CalamineError as error:
        raise _unreadable(path, error) from None
    if not sheets:
        raise InputError(f"{path.name} is empty. Add a header and rows.")
    header, title, body = max(sheets, key=lambda sheet: (sheet[0].hits, len(sheet[0].names) > 1))
    columns = [value_cells(cells[1:]) for cells in zip_longest(header.names, *body)]
    name = path.name if len(sheets) == 1 else f"{path.name}, sheet {title}"
    typed = [cell.strip() for row in body[:HEAD_ROWS] for cell in row if isinstance(cell, str)]
    decimal_comma = shows_decimal_comma(pa.array(typed, pa.string()), otherwise=False)
    return assemble(
        name, header, columns, np.arange(len(body)) + header.position + 2, decimal_comma
    )


def _read_parquet(path: Path) -> Table:
    from pyarrow import parquet

    with parquet.ParquetFile(path) as file:
        stored = file.schema_arrow.names
        refuse_repeated([name.strip() for name in stored], path.name)
        cells = {name.strip(): arrow_cells(file.read([name]).column(0)) for name in stored}
        written_by_pandas = json.loads((file.schema_arrow.metadata or {}).get(b"pandas", "{}"))
        count = file.metadata.num_rows
    # pandas keeps an index of evenly spaced integers as a note, and an unnamed one under this name.
    for index in written_by_pandas.get("index_columns", ()):
        if isinstance(index, dict) and index["name"] is not None:
            numbers = np.arange(index["start"], index["stop"], index["step"])
            if len(numbers) == count:
                cells.setdefault(str(index["name"]), pa.array(numbers))
    unnamed = cells.pop("__index_level_0__", None)
    if unnamed is not None and pa.types.is_string(unnamed.type):
        cells.setdefault("id", unnamed)
    return Table(path.name, cells)
