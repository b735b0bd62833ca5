"""Pore descriptors against Zeo++: agreement on 250 CoRE MOFs, and speed on a random 20.

    OMP_NUM_THREADS=1 python -m benchmarks.pores

Needs Zeo++'s `network` on the PATH (conda-forge: zeopp-lsmo).
"""

import re
import resource
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.pools import DATA
from benchmarks.structures import read_cifs, save
from campaign.descriptors.structural.pores import Pores
from simulators.contract import UnusableError

TIMED = 20
ZEO = "network -ha -res out.res -sa 1.86 1.86 2000 out.sa -vol 1.86 1.86 50000 out.vol in.cif"
ZEO_NAMES = {"accessible_area_m2_g": "ASA_m^2/g", "accessible_volume_cm3_g": "AV_cm^3/g"}


def ours(cif: str) -> dict[str, float]:
    """Everything that `pores` gives, from the text. An unusable structure is a miss."""
    family, began = Pores(), time.process_time()
    try:
        values = dict(zip(family.names(), family.compute(cif), strict=True))
    except UnusableError:
        return {}
    return values | {"cpu_s": time.process_time() - began}


def zeo(cif: str) -> dict[str, float]:
    def children_s() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    with TemporaryDirectory() as name:
        folder, began = Path(name), children_s()
        (folder / "in.cif").write_text(cif)
        if subprocess.run(ZEO.split(), cwd=folder, capture_output=True).returncode:
            return {}
        lcd, pld = map(float, (folder / "out.res").read_text().split()[1:3])
        printed = (folder / "out.sa").read_text() + (folder / "out.vol").read_text()
    found = dict(re.findall(r"(\S+): ([-+.\de]+)", printed))
    values = {name: float(found[theirs]) for name, theirs in ZEO_NAMES.items()}
    return values | {"lcd_A": lcd, "pld_A": pld, "cpu_s": children_s() - began}


def main() -> None:
    cifs = read_cifs("cifs-core250")
    published = pd.read_csv(DATA / "cifs-core250" / "reference.csv", index_col="id")
    mine = pd.DataFrame([ours(cifs[id]) for id in published.index], published.index)
    timed = mine.dropna().sample(TIMED, random_state=0)
    theirs = pd.DataFrame([zeo(cifs[id]) for id in timed.index], timed.index)
    crashed = theirs.index[theirs.cpu_s.isna()]
    timed, theirs = timed.drop(crashed), theirs.drop(crashed)
    sizes = ["lcd_A", "pld_A"]
    error = (mine[sizes] - published[sizes]).abs()
    difference = (timed - theirs)[[*sizes, *ZEO_NAMES]].abs()
    speedup = theirs.cpu_s / timed.cpu_s
    figures = {
        "structures": len(mine),
        "unusable": mine.index[mine.lcd_A.isna()].tolist(),
        "share_with_both_within_0.2_A": (error <= 0.2).all(axis=1).mean(),
        "median_error_A": error.median().round(3).to_dict(),
        "largest_error_A": error.max().round(3).to_dict(),
        "median_void_fraction_error": (mine.void_fraction - published.void_fraction).abs().median(),
        "timed": {
            "command": ZEO,
            "structures": len(timed),
            "left_out_as_zeo_crashed": crashed.tolist(),
            "our_cpu_s": round(timed.cpu_s.sum(), 2),
            "zeo_cpu_s": round(theirs.cpu_s.sum(), 2),
            "speedup_least_median_most": np.percentile(speedup, [0, 50, 100]).round().tolist(),
            "median_difference": difference.median().to_dict(),
            "largest_difference": difference.max().to_dict(),
            "published_against_default_radii_A": (published - theirs)[sizes].abs().max().to_dict(),
        },
    }
    save("pores", figures)


if __name__ == "__main__":
    main()
