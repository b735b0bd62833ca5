"""The files of a job's folder, and how they are written. Standard library only, to start fast."""

import json
import os
from pathlib import Path
from typing import Any

REQUEST = "request.json"  # by the manager, before submission
CLAIM = "claim.json"  # by the one process that runs the job; touched while it lives
RESULT = "result.json"  # the only proof that a job finished
MISHAP = "mishap.json"  # why there is no result, where the job lived to say
LOG = "log.txt"


def write_durably(path: Path, content: Any) -> None:
    """As JSON. After a crash or a power cut the file is whole or absent."""
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    with partial.open("w", encoding="utf-8") as file:
        json.dump(content, file, indent=1)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def files_under(campaign: Path, names: list[str]) -> list[Path]:
    """The named files, and those within the named folders."""
    paths = [campaign / name for name in names]
    found = (
        file for path in paths for file in (sorted(path.rglob("*")) if path.is_dir() else [path])
    )
    return [file for file in found if not file.is_dir() and "__pycache__" not in file.parts]


def read_json(path: Path) -> dict[str, Any] | None:
    """None for a file that is absent, cut short or not a JSON object."""
    try:
        content = json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    return content if isinstance(content, dict) else None
