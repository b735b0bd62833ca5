"""CPU time and peak memory of reading, opening and describing a table of 40 numeric columns.

python -m benchmarks.tables
"""

import json
import multiprocessing
import resource
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv, parquet

from benchmarks.pools import RESULTS
from campaign.descriptors.describing import describe
from campaign.spaces.opening import open_space
from campaign.spaces.settings import SpaceSettings
from campaign.spaces.table import Table

COLUMNS, TRIED = 40, 10_000


def write_pool(path: Path, rows: int) -> None:
    random = np.random.default_rng(0)
    numbers = {f"x{index}": random.normal(size=rows).round(6) for index in range(COLUMNS)}
    table = pa.table({"id": [f"m{row}" for row in range(rows)], **numbers})
    (csv.write_csv if path.suffix == ".csv" else parquet.write_table)(table, path)


def measure(path: Path) -> dict[str, float]:
    seconds = {}

    def timed(name: str, work: Callable[[], Any]) -> Any:
        start = time.process_time()
        answer = work()
        seconds[f"{name}_s"] = round(time.process_time() - start, 3)
        return answer

    settings = SpaceSettings(table=path.name, descriptors=["x*"])
    space = timed("open", lambda: open_space(settings, path.parent))
    described = timed("describe", lambda: describe(space, settings, path.parent))
    tried = np.random.default_rng(1).choice(len(space), TRIED, replace=False)
    results = Table.from_frame(pd.DataFrame({"id": [f"m{row}" for row in tried]}), "results")
    entries = timed("identify", lambda: space.identify(results))
    timed("refresh", lambda: space.refresh(entries))
    timed("locate", lambda: described.locate(entries))
    return seconds | {"peak_MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024}


def alone(function: Callable[..., Any], *arguments: Any) -> Any:
    """In a process of its own, so that its peak memory is its own."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)


def main() -> None:
    found = []
    for rows, ending in ((10_000, "csv"), (1_000_000, "csv"), (1_000_000, "parquet")):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / f"pool.{ending}"
            alone(write_pool, path, rows)
            for cache in ("cold", "warm"):
                found.append({"rows": rows, "file": ending, "cache": cache} | alone(measure, path))
                print(found[-1])
    (RESULTS / "tables.json").write_text(json.dumps(found, indent=1) + "\n")


if __name__ == "__main__":
    main()
