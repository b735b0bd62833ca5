"""A folder of CIFs as a pool, perhaps with a table of further columns."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from campaign.core.errors import InputError
from campaign.spaces.cells import cell_text, is_text
from campaign.spaces.listing import checked_ids
from campaign.spaces.pool import Pool
from campaign.spaces.table import Table


class StructurePool(Pool):
    """A pool whose candidates have CIFs."""

    @property
    def has_structures(self) -> bool:
        return True

    def respell(self, name: str) -> str:
        return _without_ending(super().respell(name))


@dataclass(eq=False)
class FolderPool(StructurePool):
    files: Mapping[str, Path]  # by id. An id is looked up here, and never made into a path

    def structures(self, ids: Sequence[str]) -> Mapping[str, str]:
        texts = {}
        for name in ids:
            if name in self.files:
                with suppress(OSError):  # stray bytes in a comment must not cost the structure
                    texts[name] = self.files[name].read_text("utf-8-sig", errors="replace")
        return texts

    def unusable(self) -> Mapping[str, str]:
        ids = self.ids.to_pylist()
        reasons = {name: "it has no CIF file" for name in ids if name not in self.files}
        for row in np.flatnonzero(self.table.rows == 0):
            reasons[ids[row]] = f"it has no row in {self.table.name}"
        return reasons

    def state(self) -> object:
        times = {}
        for name, path in self.files.items():
            with suppress(OSError):
                status = path.stat()
                times[name] = status.st_size, status.st_mtime_ns, status.st_ctime_ns
        return super().state(), times


def find_cifs(folder: Path) -> dict[str, Path]:
    """The folder's CIFs by id, in order. Hidden files, such as macOS leaves, are no CIFs."""
    try:
        with os.scandir(folder) as found:
            # A broken link is kept, so that it is set aside rather than missed in silence.
            names = sorted(each.name for each in found if each.is_file() or each.is_symlink())
    except OSError as error:
        raise InputError(
            f"{folder} cannot be listed: {error.strerror}. Set structures to a folder of CIF files."
        ) from None
    files: dict[str, Path] = {}
    for name in names:
        stem = _without_ending(name)
        if stem == name or name.startswith("."):
            continue
        stem = cell_text(stem.encode(errors="replace").decode())
        if stem in files:
            raise InputError(
                f"{folder}: {files[stem].name} and {name} have the same id. Rename one."
            )
        files[stem] = folder / name
    if not files:
        raise InputError(f"{folder} holds no .cif files. Set structures to the folder that does.")
    return files


def join(ids: Sequence[str], table: Table, id_column: str) -> Table:
    """The table, and a blank row with the number 0 for each CIF that it lacks."""
    column = table.require(id_column)
    written = pa.array(map(_without_ending, table.text(column)), pa.string())
    listed = set(checked_ids(table, written).to_pylist())
    unlisted = [name for name in ids if name not in listed]
    if len(unlisted) == len(ids):
        raise InputError(
            f"{table.name}: no id in the column {column!r} is a CIF's name, such as {ids[0]!r}. "
            "Set id to the column of file names."
        )
    cells = {}
    for name, cell in table.cells.items():
        longer = pa.concat_arrays([cell, pa.nulls(len(unlisted), cell.type)])
        cells[name] = longer.fill_null("") if is_text(cell) else longer
    cells[column] = pa.concat_arrays([written, pa.array(unlisted, pa.string())])
    rows = np.concatenate([table.rows, np.zeros(len(unlisted), int)])
    return Table(table.name, cells, rows, table.decimal_comma)


def _without_ending(name: str) -> str:
    return name[:-4] if name.lower().endswith(".cif") else name
