import numpy as np
import pyarrow as pa
import pytest

from campaign.spaces import cache
from campaign.spaces.cache import Stored, cached, file_state, load

STORED = Stored(pa.table({"x": np.arange(1000.0)}), {"name": "pool"})


@pytest.fixture(autouse=True, params=["read", "mapped"])
def _size(request, monkeypatch):
    if request.param == "mapped":
        monkeypatch.setattr(cache, "LARGE_BYTES", 0)


def test_it_is_made_once_for_each_key(tmp_path):
    made = []
    for key in "aab":
        found = cached(tmp_path / "cache" / "x", key, lambda: made.append(1) or STORED)
        assert found.table.equals(STORED.table)
        assert found.notes == STORED.notes
    assert len(made) == 2


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[:5000],
        lambda content: content[:4000] + b"\xff" + content[4001:],
        lambda content: content + b"more",
    ],
)
def test_a_damaged_file_counts_as_absent(tmp_path, damage):
    path = tmp_path / "x"
    cached(path, "key", lambda: STORED)
    path.write_bytes(damage(path.read_bytes()))
    assert load(path, "key") is None


def test_a_copy_is_as_good(tmp_path):
    cached(tmp_path / "x", "key", lambda: STORED)
    (tmp_path / "y").write_bytes((tmp_path / "x").read_bytes())
    assert load(tmp_path / "y", "key").table.equals(STORED.table)


def test_work_goes_on_where_nothing_can_be_saved(tmp_path):
    (tmp_path / "cache").write_text("a file in the folder's place")
    assert cached(tmp_path / "cache" / "x", "key", lambda: STORED) is STORED


def test_an_edited_file_has_another_state(tmp_path):
    (tmp_path / "x").write_text("a,1")
    before = file_state(tmp_path / "x")
    (tmp_path / "x").write_text("a,22")
    assert file_state(tmp_path / "x") != before
