import numpy as np
import pandas as pd
import pytest

from campaign import Campaign


@pytest.fixture
def pool():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.random((80, 3)), columns=["a", "b", "junk"])
    return table.assign(
        id=[f"m{row}" for row in range(80)],
        series=[f"s{row % 7}" for row in range(80)],
        y=3 * table["a"] + table["b"] + 0.05 * rng.normal(size=80),
        z=table["b"] - table["a"],
    )


@pytest.fixture
def create(tmp_path, pool):
    """Makes a campaign in tmp_path / "c" whose simulator is the pool's own table."""

    def create(table=pool, descriptors=("a", "b", "junk"), **settings):
        space = {"table": table, "id": "id", "descriptors": list(descriptors)}
        usual = {"space": space, "goal": {"maximize": "y"}, "simulator": {"kind": "table"}}
        return Campaign.create(tmp_path / "c", **usual | settings)

    return create


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "c"
