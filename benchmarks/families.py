"""CPU time to list and describe molecules, formulas and sequences, with and without the cache.

python -m benchmarks.families
"""

import json
import tempfile
import time
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.pools import DATA, RESULTS
from campaign.descriptors.describing import describe
from campaign.spaces.opening import open_space
from campaign.spaces.settings import SpaceSettings

SUBSTITUENTS = ["H", "C", "O", "N", "F", "Cl", "OC", "C#N", "C(=O)O", "c1ccccc1"]
COLUMNS = [  # kind, file, column, rows
    ("fingerprint", "enamine50k/pool.csv.gz", "smiles", 50_000),
    ("cheminformatics", "enamine50k/pool.csv.gz", "smiles", 5000),
    ("estate", "enamine50k/pool.csv.gz", "smiles", 5000),
    ("groups", "enamine50k/pool.csv.gz", "smiles", 5000),
    ("coulomb", "enamine50k/pool.csv.gz", "smiles", 200),
    ("formula", "formation-energies-mp/energies.csv.gz", "key", 100_000),
]
SPACES: dict[str, dict[str, Any]] = {
    "sequences": {"template": "XXXX"},
    "scaffold": {
        "smiles": "n1c([*:1])c([*:2])cc([*:3])c1[*:4]",
        "substituents": {f"R{site}": SUBSTITUENTS for site in range(1, 5)},
    },
}


def measure(name: str, settings: SpaceSettings, folder: Path) -> dict[str, Any]:
    seconds = {}
    for cache in ("cold", "warm"):
        start = time.process_time()
        described = describe(open_space(settings, folder), settings, folder)
        seconds[f"{cache}_s"] = round(time.process_time() - start, 3)
    candidates, descriptors = described.candidates.x.shape
    counts = {"candidates": candidates, "descriptors": descriptors}
    found = {"name": name, **counts, "set_aside": len(described.set_aside), **seconds}
    print(found)
    return found


def main() -> None:
    found = []
    for kind, file, column, rows in COLUMNS:
        with tempfile.TemporaryDirectory() as folder:
            table = pd.read_csv(DATA / file, usecols=[column], nrows=rows, keep_default_na=False)
            table.to_csv(Path(folder) / "pool.csv", index=False)
            family = {"kind": kind, "column": column}
            settings = SpaceSettings(table="pool.csv", descriptors=[family])
            found.append(measure(kind, settings, Path(folder)))
    for name, space in SPACES.items():
        with tempfile.TemporaryDirectory() as folder:
            found.append(measure(name, SpaceSettings(**{name: space}), Path(folder)))
    (RESULTS / "families.json").write_text(json.dumps(found, indent=1) + "\n")


if __name__ == "__main__":
    main()
