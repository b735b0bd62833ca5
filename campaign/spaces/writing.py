"""Writes a table that a spreadsheet can open safely, and that `read_table` reads back."""

import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from campaign.core.errors import InputError
from campaign.spaces.cells import FORMULA_START, cell_text

if TYPE_CHECKING:
    import pandas as pd

ENDINGS = (".csv", ".tsv", ".xlsx", ".parquet")
SHEET_ROWS, SHEET_COLUMNS = 1_048_576, 16_384  # Excel's limits
_FORMULA = re.compile(rf"(?![+-]?[\d.]+([eE][+-]?\d+)?\Z)\s*{FORMULA_START}")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which becomes `path` in one step if all goes well."""
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    """Raises the InputError that `write_table` would, before any work is spent on the table."""
    if path.suffix.lower() not in ENDINGS:
        raise InputError(f"{path.name}: end the file's name in one of {', '.join(ENDINGS)}.")
    if path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(
            f"{path} cannot be written. Name a file in a folder that you can write to."
        )


def write_table(frame: "pd.DataFrame", path: Path) -> None:
    """In the format that the file's ending names. The index is left out."""
    path = Path(path)
    check_writable(path)
    ending = path.suffix.lower()
    if ending == ".xlsx" and (len(frame) >= SHEET_ROWS or frame.shape[1] > SHEET_COLUMNS):
        raise InputError(f"{path.name}: the table is too large for a sheet. Use .csv or .parquet.")
    try:
        with replacing(path) as draft:
            if ending == ".xlsx":
                _write_workbook(frame, draft)
            elif ending == ".parquet":
                frame.apply(_one_type).to_parquet(draft, index=False)
            else:
                write_text(frame, draft, "\t" if ending == ".tsv" else ",")
    except OSError as error:
        raise InputError(
            f"{path} cannot be written: {error.strerror or error}. Close it, or choose another."
        ) from None


def write_text(frame: "pd.DataFrame", to: Path | TextIO, delimiter: str = ",") -> None:
    def defused(value: Any) -> Any:
        return f"'{value.lstrip()}" if isinstance(value, str) and _FORMULA.match(value) else value

    safe = frame.rename(columns=defused)
    for name in safe.columns:
        if safe[name].dtype.kind == "O":
            safe[name] = safe[name].astype(object).map(defused, na_action="ignore")
    safe.to_csv(to, sep=delimiter, index=False, encoding="utf-8")


def _write_workbook(frame: "pd.DataFrame", path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Sheet1")
    sheet.freeze_panes = "A2"

    def cell(value: Any) -> Any:
        if getattr(value, "tzinfo", None) or value in (float("inf"), float("-inf")):
            value = str(value)  # a sheet holds neither time zones nor infinity
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", value))
        text.data_type, text.number_format = "s", "@"  # text, even after it is edited
        return text

    sheet.append([cell(str(name)) for name in frame.columns])
    for row in frame.astype(object).where(frame.notna(), None).itertuples(index=False):
        sheet.append([cell(value) for value in row])
    book.save(path)


def _one_type(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Parquet cannot mix 0.5 and "<0.01" in a column."""
    if column.dtype == object and any(isinstance(value, str) for value in column):
        return column.map(cell_text, na_action="ignore")
    return column
