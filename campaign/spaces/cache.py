"""Files under cache/: Arrow tables that may be deleted, damaged or replaced at any moment."""

import hashlib
import json
import os
import struct
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from campaign.spaces.writing import replacing

FORMAT = 1  # raise it when what is stored changes, to outdate every cache
LARGE_BYTES = 32_000_000  # larger files are memory-mapped, and known by their times
_SEAL = struct.Struct("<Iq")  # ends each file: its CRC-32, and the time that it was given


class Stored(NamedTuple):
    table: pa.Table
    notes: dict[str, Any]  # plain JSON

    def column(self, name: str) -> pa.Array:
        column = self.table.column(name)
        return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def digest(*parts: object) -> str:
    """A key for whatever JSON can spell."""
    spelled = json.dumps([FORMAT, *parts], sort_keys=True, default=str)
    return hashlib.sha256(spelled.encode()).hexdigest()[:32]


def file_state(path: Path) -> object:
    """Something that changes whenever the file does."""
    status = path.stat()
    if status.st_size > LARGE_BYTES:
        return status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return hashlib.sha256(path.read_bytes()).hexdigest()


def cached(path: Path, key: str, make: Callable[[], Stored]) -> Stored:
    """What the file holds under this key; failing that it is made, and replaces the file."""
    stored = load(path, key)
    if stored is None:
        stored = make()
        if save(path, key, stored) and stored.table.nbytes > LARGE_BYTES:
            stored = load(path, key) or stored  # mapped pages are shared, and can be given back
            pa.default_memory_pool().release_unused()
    return stored


def save(path: Path, key: str, stored: Stored) -> bool:
    """False if the folder cannot take it, which costs only time."""
    table = stored.table.replace_schema_metadata({"key": key, "notes": json.dumps(stored.notes)})
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft:
            with pa.OSFile(str(draft), "wb") as sink, pa.ipc.new_file(sink, table.schema) as writer:
                writer.write_table(table)
            stamp = int(time.time()) - 2  # in the past, so that any later write changes it
            with draft.open("ab") as file:
                file.write(_SEAL.pack(_checksum(draft), stamp))
                file.flush()
                os.fsync(file.fileno())
            os.utime(draft, (stamp, stamp))
        return True
    return False


def load(path: Path, key: str) -> Stored | None:
    """None if the file is absent, damaged, or was made under another key."""
    with suppress(OSError, ValueError, struct.error, pa.ArrowException):
        status = path.stat()
        large = status.st_size > LARGE_BYTES
        with (pa.memory_map if large else pa.OSFile)(str(path)) as file:
            content = file.read_buffer()
        body = content[: max(content.size - _SEAL.size, 0)]
        checksum, stamp = _SEAL.unpack(content[body.size :].to_pybytes())
        if (large and status.st_mtime == stamp) or zlib.crc32(body) == checksum:
            reader = pa.ipc.open_file(body)
            about = reader.schema.metadata
            if about[b"key"].decode() == key:
                return Stored(reader.read_all(), json.loads(about[b"notes"]))
    return None


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(1 << 22):
            checksum = zlib.crc32(block, checksum)
    return checksum
