"""The cache of one family's values, by the content that they were computed from."""

import hashlib
import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa

from campaign.core.arrays import Floats
from campaign.descriptors.family import Family
from campaign.spaces.cache import Stored, digest, load, save

Computed = Floats | str  # a source's values, or why it is unusable
MOST_FILES = 8  # more are merged when the work is done


def content_key(source: str) -> bytes:
    return hashlib.blake2b(source.encode(errors="replace"), digest_size=16).digest()


def family_key(family: Family) -> str:
    """The same for any column that the family describes."""
    kind = type(family)
    settings = family.model_dump(mode="json", exclude={"column"})
    return digest(kind.__module__, kind.__qualname__, family.version, settings)


class Shelf:
    """A folder of files that are only added or merged, so that processes can share it."""

    def __init__(self, family: Family, cache: Path) -> None:
        self.family, self.names = family, family.names()
        self.dtype = np.uint8 if family.holds == "bit" else np.float64
        self.known: dict[bytes, Computed] = {}
        self._key = digest(family_key(family), self.names)
        self._folder = cache / "descriptors" / self._key
        self._files = list(self._folder.glob("*.arrow"))
        self._unsaved: list[bytes] = []
        for path in self._files:
            if stored := load(path, self._key):
                values = np.asarray(stored.column("values").flatten())
                rows = values.reshape(stored.table.num_rows, len(self.names))
                keys, reasons = (stored.column(name).to_pylist() for name in ("key", "reason"))
                for key, row, reason in zip(keys, rows, reasons, strict=True):
                    self.known[key] = reason or row

    def add(self, key: bytes, computed: Computed) -> None:
        self.known[key] = computed
        self._unsaved.append(key)

    def flush(self) -> None:
        if self._unsaved:
            self._write(self._unsaved)
            self._unsaved = []

    def merge(self) -> None:
        old = list(self._files)
        if len(old) > MOST_FILES and self._write(list(self.known)):
            for path in old:
                with suppress(OSError):
                    path.unlink()
            del self._files[: len(old)]

    def _write(self, keys: Sequence[bytes]) -> bool:
        values = np.zeros((len(keys), len(self.names)), self.dtype)
        reasons = [""] * len(keys)
        for row, key in enumerate(keys):
            computed = self.known[key]
            if isinstance(computed, str):
                reasons[row] = computed
            else:
                values[row] = computed
        table = pa.table({"key": keys, "reason": reasons, "values": matrix_column(values)})
        path = self._folder / f"{uuid.uuid4().hex}.arrow"
        self._files.append(path)
        return save(path, self._key, Stored(table, {}))


def matrix_column(values: "np.ndarray[tuple[int, ...], np.dtype[np.number]]") -> pa.Array:
    """(n, d) as one Arrow column, without a copy."""
    count, width = values.shape
    return pa.LargeListArray.from_arrays(np.arange(count + 1) * width, values.reshape(-1))
