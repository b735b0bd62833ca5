import csv

import numpy as np
import openpyxl
import pandas as pd
import pytest

from campaign.core.errors import InputError
from campaign.spaces.reading import read_table
from campaign.spaces.writing import ENDINGS, write_table

IDS = ["007", "1E5", "NA", "=1+1", "+x", "-OH", "@a", "'=b", "-5", 'a,"b"\nc', "Müller"]
FRAME = pd.DataFrame(
    {"id": IDS, "=y": np.linspace(-1, 1, len(IDS)) / 3, "mixed": [0.5, "<0.01"] + [None] * 9}
)


@pytest.mark.parametrize("ending", ENDINGS)
def test_what_is_written_reads_back(tmp_path, ending):
    write_table(FRAME, tmp_path / f"out{ending}")
    table = read_table(tmp_path / f"out{ending}")
    assert table.text("id") == IDS
    np.testing.assert_allclose(table.numbers("=y"), FRAME["=y"], rtol=1e-15)
    assert table.text("mixed")[:3] == ["0.5", "<0.01", ""]
    assert [path.name for path in tmp_path.iterdir()] == [f"out{ending}"]


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_table_without_rows(tmp_path, ending):
    write_table(FRAME[:0], tmp_path / f"out{ending}")
    table = read_table(tmp_path / f"out{ending}")
    assert (table.columns, len(table), table.text("id")) == (list(FRAME), 0, [])


def test_a_spreadsheet_runs_none_of_the_text(tmp_path):
    write_table(FRAME, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="", encoding="utf-8") as file:
        assert [row[0] for row in csv.reader(file) if row[0][0] in "=+-@"] == ["-5"]
    write_table(FRAME, tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert {(cell.data_type, cell.number_format) for cell in sheet["A"]} == {("s", "@")}


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def fill_the_disk(self, path, **options):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    (tmp_path / "out.csv").write_text("old")
    monkeypatch.setattr(pd.DataFrame, "to_csv", fill_the_disk)
    with pytest.raises(InputError, match="No space left"):
        write_table(FRAME, tmp_path / "out.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("name", ["out.doc", "absent/out.csv"])
def test_a_bad_destination(tmp_path, name):
    with pytest.raises(InputError, match="out"):
        write_table(FRAME, tmp_path / name)
