"""A user's table, which remembers where each row came from so that messages can name it."""

import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from types import NoneType
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from campaign.core.arrays import Floats, Ints
from campaign.core.errors import InputError, suggest
from campaign.spaces.cells import (
    Parsed,
    as_text,
    cell_text,
    is_text,
    matches,
    parse_numbers,
    tidy_text,
)
from simulators.answers import TRUTH

if TYPE_CHECKING:
    import pandas as pd


def fold(name: str) -> str:
    """A column's name without its letter case and stray spaces."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


class Table:
    """Each column is an Arrow array: trimmed text ("" for blank), numbers or booleans."""

    def __init__(
        self,
        name: str,
        cells: Mapping[str, pa.Array],
        rows: Ints | None = None,
        decimal_comma: bool = False,
    ) -> None:
        """`rows` are the row numbers that the user sees; by default they count from 1."""
        self.name = name
        self.cells = dict(cells)
        self.columns = list(cells)
        count = len(next(iter(cells.values()), ()))
        self.rows = np.arange(1, count + 1) if rows is None else rows
        self.decimal_comma = decimal_comma
        self._by_folded: dict[str, list[str]] = {}
        for column in cells:
            self._by_folded.setdefault(fold(column), []).append(column)

    @classmethod
    def from_frame(cls, frame: "pd.DataFrame", name: str) -> "Table":
        """A named index counts as a column, and so does one of text, as "id"."""
        names = [cell_text(column) for column in frame.columns]
        refuse_repeated(names, name)
        cells = {}
        for level, title in enumerate(frame.index.names):
            index = frame.index.get_level_values(level)
            if title is None and index.inferred_type == "string" and "id" not in map(fold, names):
                title = "id"
            if title is not None and cell_text(title) not in names:
                cells[cell_text(title)] = _series_cells(index.to_series())
        for column, (_, series) in zip(names, frame.items(), strict=True):
            cells[column] = _series_cells(series)
        return cls(name, cells, np.arange(1, len(frame) + 1))

    def __len__(self) -> int:
        return len(self.rows)

    def place(self, index: int) -> str:
        return f"{self.name}, row {self.rows[index]}"

    def take(self, indices: Sequence[int] | Ints) -> "Table":
        chosen = np.asarray(indices, dtype=np.int64)
        cells = {name: column.take(chosen) for name, column in self.cells.items()}
        return Table(self.name, cells, self.rows[chosen], self.decimal_comma)

    def find(self, name: str) -> str | None:
        """The column of that name, give or take letter case and spaces."""
        if name in self.cells:
            return name
        found = self._by_folded.get(fold(name), [])
        if len(found) > 1:
            raise InputError(
                f"{self.name}: {name!r} could be the column {found[0]!r} or {found[1]!r}. "
                "Spell it exactly, or rename one."
            )
        return found[0] if found else None

    def require(self, name: str) -> str:
        found = self.find(name)
        if found is None:
            raise InputError(f"{self.name} has no column {name!r}. {suggest(name, self.columns)}")
        return found

    def text(self, name: str) -> list[str]:
        """Each cell as it was written; "" for a blank."""
        return list(as_text(self.cells[self.require(name)]).to_pylist())

    def parse(self, name: str) -> Parsed:
        """The column's numbers, and which cells hold none."""
        return parse_numbers(self.cells[self.require(name)], self.decimal_comma)

    def numbers(self, name: str) -> Floats:
        """(n,) with NaN for gaps. Anything else that is not a finite number is an InputError."""
        return np.array(self._checked(name, self.parse(name)))

    def measurements(self, name: str) -> tuple[Floats, Ints]:
        """Values (n,), and bounds (n,): -1 for "<0.01", +1 for ">5", else 0. Yes is 1, no is 0."""
        cells = self.cells[self.require(name)]
        bounds = np.zeros(len(self), np.int8)
        if is_text(cells):
            sign = r"^([<>]=?|[≤≥])\s*([-+−]?[.,]?\d)"
            bounds[matches(cells, sign)] = 1
            bounds[matches(cells, "^[<≤]")] *= -1
            cells = pc.replace_substring_regex(cells, sign, r"\2")
            words = pc.index_in(pc.utf8_lower(cells), pa.array(TRUTH))
            digits = pa.array([cell_text(value) for value in TRUTH.values()])
            cells = pc.coalesce(digits.take(words), cells)
        return np.array(self._checked(name, parse_numbers(cells, self.decimal_comma))), bounds

    def _checked(self, name: str, parsed: Parsed) -> Floats:
        faults = np.flatnonzero(parsed.wrong | parsed.ambiguous)
        if not len(faults):
            return parsed.values
        first = int(faults[0])
        column = self.require(name)
        cell = cell_text(self.cells[column][first].as_py())
        shown = cell if len(cell) <= 40 else cell[:40] + "…"
        if parsed.ambiguous[first]:
            whole, decimal = cell.replace(",", "").replace(".", ""), cell.replace(",", ".")
            remedy = (
                f"could mean {whole} or {decimal}. Drop the separator, or add a fourth decimal."
            )
        else:
            remedy = "is not a finite number. Write the number alone, or leave the cell blank."
        others = f" {len(faults):,} rows are like this." if len(faults) > 1 else ""
        raise InputError(
            f"{self.place(first)}: {shown!r} in the column {column!r} {remedy}{others}"
        )


def refuse_repeated(names: Sequence[str], place: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{place}: {count} columns are called {name!r}. Rename or remove one.")


def value_cells(values: Sequence[object]) -> pa.Array:
    """A column from Python values of any types, where None and "" are gaps."""
    present = [None if value == "" else value for value in values]
    if set(map(type, present)) <= {float, int, NoneType}:
        with suppress(pa.ArrowInvalid, OverflowError):  # an integer that no float holds
            return pa.array(present, pa.float64())
    return pa.array([cell_text(value) for value in values], pa.string())


def arrow_cells(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """A column from Arrow data of any type."""
    if isinstance(column, pa.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    kind = column.type
    if pa.types.is_floating(kind):
        return column.cast(pa.float64())
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        return column
    if pa.types.is_string(kind) or pa.types.is_large_string(kind):
        return tidy_text(column.cast(pa.string()))
    return value_cells(column.to_pylist())


def _series_cells(series: "pd.Series[Any]") -> pa.Array:
    try:
        return arrow_cells(pa.array(series, from_pandas=True))
    except (pa.ArrowException, OverflowError):  # mixed types, such as 0.5 and "<0.01"
        return value_cells(series.astype(object).where(series.notna(), None).tolist())
