"""Runs the simulator that a job's request names, and writes its result."""

import json
import os
import time
import traceback
from pathlib import Path
from pkgutil import resolve_name

from simulators.contract import STRUCTURE_FILE, Request, Result, SetupError, UnusableError
from simulators.files import MISHAP, REQUEST, RESULT, write_durably


def _simulate(folder: Path) -> tuple[str, dict[str, object]]:
    """The name and content of the file to leave."""
    job = json.loads(Path(REQUEST).read_bytes())
    structure = folder / STRUCTURE_FILE
    request = Request(
        campaign=folder.parents[1],  # not stored, so that the campaign may move
        structure=structure if structure.exists() else None,
        cpus=job["resources"]["cpus"],
        **job["candidate"],
    )
    began = time.monotonic()
    try:
        simulator = resolve_name(job["simulator"]).model_validate(job["settings"])
        name, content = RESULT, simulator.run(request).model_dump()
    except UnusableError as error:
        name, content = RESULT, Result(status="failed", reason=str(error)).model_dump()
    except Exception as error:
        traceback.print_exc()
        kind = "" if isinstance(error, SetupError) else f"{type(error).__name__}: "
        name, content = MISHAP, {"reason": f"{kind}{error}"}
    if content.get("cost") is None:
        content["cost"] = (time.monotonic() - began) / 3600 * request.cpus
    return name, content


def main() -> None:
    # A handle finds the folder again after the simulator changes directory, or the campaign moves.
    handle = os.open(".", os.O_RDONLY)
    name, content = _simulate(Path.cwd())
    os.fchdir(handle)
    write_durably(Path(name), content)


if __name__ == "__main__":
    main()
