"""A space whose candidates are all listed, one a row."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from campaign.core.arrays import Ints
from campaign.core.candidates import Entry
from campaign.core.errors import InputError, suggest
from campaign.spaces.cells import LARGEST_WHOLE, as_text, is_text, parse_numbers
from campaign.spaces.listing import Listing, content_ids, row_hashes
from campaign.spaces.settings import MADE_ID, Choice, named_columns
from campaign.spaces.space import Space
from campaign.spaces.table import Table, fold, value_cells
from simulators.contract import Scalar

ABSENT, SEVERAL = -1, -2  # in place of a row


@dataclass(eq=False)
class Pool(Space):
    listing: Listing
    chosen: Sequence[Choice]  # the user's descriptors, or the defaults of this kind of space
    outcomes: Collection[str] = field(default=(), kw_only=True)  # no pattern matches these

    @property
    def table(self) -> Table:
        """Every column, in the order of `ids`."""
        return self.listing.table

    @property
    def ids(self) -> pa.Array:
        return self.listing.ids

    @property
    def columns(self) -> Sequence[str]:
        id_column = self.listing.id_column
        return [name for name in self.table.columns if name != id_column or fold(name) != "id"]

    @property
    def identity(self) -> Sequence[str]:
        return ("id",)

    def __len__(self) -> int:
        return len(self.ids)

    def unusable(self) -> Mapping[str, str]:
        """The candidates known from the start to be unfit, each with the reason."""
        return {}

    def state(self) -> object:
        """Something that changes whenever a candidate does."""
        return self.listing.key

    def entries(self, rows: Sequence[int] | Ints) -> list[Entry]:
        chosen = np.asarray(rows, np.int64)
        cells = {name: self.table.cells[name].take(chosen) for name in self.columns}
        return _entries(self.ids.take(chosen).to_pylist(), cells)

    def rows(self, ids: Sequence[str]) -> Ints:
        """The row of each id, or ABSENT."""
        return _rows(self.ids, pa.array(ids, pa.string()))

    def rows_of(self, entries: Sequence[Entry]) -> Ints:
        """The row of each stored entry, or ABSENT."""
        rows = self.rows([entry.id for entry in entries])
        # An id that is made from a row changes when a column, even one of ids, is added or filled.
        absent = np.flatnonzero(rows < 0).tolist()
        if lost := [index for index in absent if MADE_ID.fullmatch(entries[index].id)]:
            old = [entries[index] for index in lost]
            had = set(self.columns).intersection(*(entry.fields for entry in old))
            table = self.tabulate(old)
            for names in filter(None, (had, had.intersection(self.defining))):
                rows[lost] = np.where(rows[lost] < 0, self._rows_like(table, names), rows[lost])
        return np.maximum(rows, ABSENT)

    def refresh(self, entries: Sequence[Entry]) -> list[Entry | None]:
        rows = self.rows_of(entries)
        today = iter(self.entries(rows[rows >= 0]))
        return [
            Entry(entry.id, next(today).fields) if row >= 0 else None
            for entry, row in zip(entries, rows, strict=True)
        ]

    def as_stored(self, entries: Sequence[Entry], stored: Iterable[Entry]) -> list[Entry]:
        by_id = {entry.id: entry for entry in stored}
        made = [name for name in by_id if MADE_ID.fullmatch(name)]
        former = dict(zip(self.rows_of([by_id[name] for name in made]).tolist(), made, strict=True))
        former.pop(ABSENT, None)
        return [
            entry if entry.id in by_id else Entry(former.get(row, entry.id), entry.fields)
            for entry, row in zip(entries, self.rows_of(entries).tolist(), strict=True)
        ]

    def identify(self, table: Table, strangers: bool = False) -> list[Entry]:
        id_column = table.find(self.listing.id_column or "id") or table.find("id")
        written = table.text(id_column) if id_column else [""] * len(table)
        rows = self._rows_named(written)
        self._find_by_descriptors(table, written, rows)
        outside = np.flatnonzero(rows < 0)
        for index in outside.tolist():
            if not strangers or (written[index] and rows[index] == SEVERAL):
                fault = self._fault(written[index], rows[index])
                raise InputError(f"{table.place(index)}: {fault}")
        known = iter(self.entries(rows[rows >= 0]))
        unknown = iter(self._strangers(table.take(outside), [written[index] for index in outside]))
        return [next(known if row >= 0 else unknown) for row in rows]

    def matching(self, name: str, outcomes: Collection[str] = ()) -> list[str]:
        """The column of this name, or those that fit it as a pattern and are no id or outcome."""
        if found := self.table.find(name):
            return [found]
        # An outcome's error bar gives the answer away too.
        results = product((*self.outcomes, *outcomes), ("", "_sd", "_std", "_err"))
        barred = {fold(self.listing.id_column or ""), *(fold("".join(each)) for each in results)}
        return [
            column
            for column in self.table.columns
            if fnmatchcase(fold(column), fold(name)) and fold(column) not in barred
        ]

    def tabulate(self, entries: Sequence[Entry]) -> Table:
        """The entries' own fields under this pool's columns; what does not fit them is a gap."""
        cells = {}
        for name, ours in self.table.cells.items():
            if name == self.listing.id_column:
                column = value_cells([entry.id for entry in entries])
            else:
                column = value_cells([entry.fields.get(name) for entry in entries])
            cells[name] = (
                as_text(column) if is_text(ours) else pa.array(parse_numbers(column).values)
            )
        return Table(
            self.table.name, cells, np.arange(1, len(entries) + 1), self.table.decimal_comma
        )

    def respell(self, name: str) -> str:
        """The id that a name which is not one may stand for."""
        return name.removeprefix("'")

    @property
    def defining(self) -> list[str]:
        """The columns that the descriptors come from."""
        found = (column for name in named_columns(self.chosen) for column in self.matching(name))
        return list(dict.fromkeys(found))

    def _find_by_descriptors(self, table: Table, written: Sequence[str], rows: Ints) -> None:
        """Fills in `rows` where there is no id, or where the pool's ids are not the user's own."""
        unnamed = np.array([not name for name in written], bool)
        sought = np.flatnonzero(unnamed if self.listing.id_column else rows < 0)
        if not len(sought):
            return
        defining = self.defining
        lacking = [name for name in defining if not table.find(name)]
        if defining and not lacking:
            rows[sought] = self._rows_like(self._as_ours(table.take(sought), defining), defining)
        elif unnamed.any():
            id_column = self.listing.id_column or "id"
            if table.find(id_column) or table.find("id"):
                raise InputError(f"{table.place(sought[0])}: the id is blank. Fill it in.")
            if 0 < len(lacking) < len(defining):
                raise InputError(
                    f"{table.name} has no column {id_column!r}, and lacks the descriptor "
                    f"{lacking[0]!r} to find its candidates by. Add one or the other."
                )
            table.require(id_column)

    def _strangers(self, table: Table, written: Sequence[str]) -> list[Entry]:
        if not written:
            return []
        own = self._as_ours(table, [name for name in self.columns if table.find(name)])
        ids = list(written)
        if not all(ids):
            made = content_ids(row_hashes(own, set(self.defining).intersection(own.columns)))
            ids = [name or other for name, other in zip(ids, made, strict=True)]
        return _entries(ids, own.cells)

    def _as_ours(self, table: Table, names: Sequence[str]) -> Table:
        """These columns of a user's table, named and typed as the pool has them."""
        defining = self.defining
        cells = {}
        for name in names:
            if is_text(self.table.cells[name]):
                cells[name] = as_text(table.cells[table.require(name)])
            else:  # only a descriptor has to be a number; a result may be "<0.01"
                values = table.numbers(name) if name in defining else table.parse(name).values
                cells[name] = pa.array(values)
        return Table(table.name, cells, table.rows)

    def _rows_named(self, written: Sequence[str]) -> Ints:
        rows = self.rows(written)
        if lost := [index for index, name in enumerate(written) if name and rows[index] < 0]:
            rows[lost] = self.rows([self.respell(written[index]) for index in lost])
            lost = [index for index in lost if rows[index] < 0]
        # A spreadsheet turns 007 into 7, and 1E5 into 100000 or 1.00E+05.
        numbers = parse_numbers(pa.array([written[index] for index in lost], pa.string())).values
        numeric = ~np.isnan(numbers)
        if numeric.any():
            ours = parse_numbers(self.ids).values
            # Long runs of digits that differ are different ids, though they are one float.
            ours = np.where(np.asarray(pc.match_substring_regex(self.ids, r"\d{16}")), np.nan, ours)
            rows[np.compress(numeric, lost)] = _rows(pa.array(ours), pa.array(numbers[numeric]))
        return rows

    def _rows_like(self, table: Table, names: Collection[str]) -> Ints:
        return _rows(pa.array(row_hashes(self.table, names)), pa.array(row_hashes(table, names)))

    def _fault(self, name: str, row: int) -> str:
        source = self.table.name
        if not name:
            count = "several candidates" if row == SEVERAL else "no candidate"
            return f"its descriptors fit {count} in {source}. Give the row's id."
        if row == SEVERAL:
            return (
                f"several ids in {source} read as the number {name}. "
                "Format the column as text, and write the id in full."
            )
        near = self.ids
        if len(near) > 5000:  # comparing with each would take seconds
            near = near.filter(pc.starts_with(near, name[:3], ignore_case=True))[:5000]
        hint = suggest(name, near.to_pylist()) if len(near) else ""
        hint = hint if hint.startswith("Did") else "Correct it, or add the candidate to the space."
        return f"{source} has no candidate {name!r}. {hint}"


def _rows(listed: pa.Array, sought: pa.Array) -> Ints:
    """Where each sought value is listed, or ABSENT, or SEVERAL. Only `sought` is hashed."""
    distinct = sought.dictionary_encode()
    hits = pc.index_in(listed, distinct.dictionary)
    found = np.asarray(hits.drop_null())
    rows = np.full(len(distinct.dictionary), ABSENT)
    rows[found] = np.flatnonzero(np.asarray(hits.is_valid()))
    rows[np.bincount(found, minlength=len(rows)) > 1] = SEVERAL
    return np.array(rows[np.asarray(distinct.indices)])


def _entries(ids: Sequence[str], cells: Mapping[str, pa.Array]) -> list[Entry]:
    names = list(cells)
    rows = zip(ids, *map(_scalars, cells.values()), strict=True)
    return [Entry(name, dict(zip(names, values, strict=True))) for name, *values in rows]


def _scalars(cells: pa.Array) -> list[Scalar]:
    """Whole numbers are ints, so that a value's spelling does not depend on the other rows."""
    if is_text(cells):
        return [text or None for text in cells.to_pylist()]
    if not pa.types.is_floating(cells.type):
        return list(cells.to_pylist())
    values = np.asarray(cells)
    scalars = values.astype(object)
    whole = (values == np.floor(values)) & (np.abs(values) < LARGEST_WHOLE)
    scalars[whole] = values[whole].astype(np.int64)
    scalars[np.isnan(values)] = None
    return list(scalars.tolist())
