import os
import signal
import textwrap
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import tomli_w
from hypothesis import settings

from campaign import Campaign

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    """The folder of public data sets, which is no part of the project."""
    folder = Path(os.environ.get("CAMPAIGN_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public data sets are absent; set CAMPAIGN_DATA to their folder")
    return folder


@pytest.fixture
def pool():
    """Sixty candidates with a smooth known answer."""
    x = np.random.default_rng(0).random((60, 2)).round(4)
    frame = pd.DataFrame({"id": [f"m{i:02d}" for i in range(60)], "a": x[:, 0], "b": x[:, 1]})
    return frame.assign(y=(10 - 8 * (frame.a - 0.7) ** 2 - 5 * (frame.b - 0.3) ** 2).round(5))


@pytest.fixture
def make_campaign(tmp_path, pool):
    """Writes a campaign over `pool` that maximizes y. Keywords replace tables of campaign.toml."""

    def make(name="campaign", files=None, **tables):
        folder = tmp_path / name
        folder.mkdir(exist_ok=True)
        pool.to_csv(folder / "pool.csv", index=False)
        for file, content in (files or {}).items():
            (folder / file).write_text(textwrap.dedent(content))
        base = {
            "space": {"table": "pool.csv", "descriptors": ["a", "b"]},
            "goal": {"maximize": "y"},
        }
        (folder / "campaign.toml").write_text(tomli_w.dumps(base | tables))
        return Campaign.open(folder)

    return make


@pytest.fixture
def wait_until():
    def wait(condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not (found := condition()):
            assert time.monotonic() < deadline, "it never came true"
            time.sleep(0.02)
        return found

    return wait


@pytest.fixture
def hearing_ctrl_c():
    """A shell starts background jobs with SIGINT ignored, and their children inherit that."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)
