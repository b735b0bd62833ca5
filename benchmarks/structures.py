"""What the benchmarks on structures share."""

import json
import tarfile
from pathlib import PurePath

from benchmarks.pools import DATA, RESULTS


def read_cifs(data_set: str) -> dict[str, str]:
    """Each structure's text, by id."""
    with tarfile.open(DATA / data_set / "cifs.tar.gz") as archive:
        return {
            PurePath(member.name).stem: archive.extractfile(member).read().decode()
            for member in archive
            if member.name.endswith(".cif")
        }


def save(name: str, figures: dict) -> None:
    text = json.dumps(figures, indent=2)
    (RESULTS / f"{name}.json").write_text(text + "\n")
    print(text)
