import gzip

import numpy as np
import openpyxl
import pandas as pd
import pytest

from campaign.core.errors import InputError
from campaign.spaces import delimited
from campaign.spaces.reading import read_table

IDS = ["007", "1E5", "NA"]
SAVED = {
    "plain": "id,y\n007,1234.5\n1E5,-0.25\nNA,\n",
    "windows": "\ufeffid,y\r\n007,1234.5\r\n1E5,-0.25\r\nNA,\r\n",
    "tabs": "id\ty\n007\t1234.5\n1E5\t-0.25\nNA\tn/a",
    "german": "id;y\n007;1.234,5\n1E5;-0,25\nNA;\n",
    "french": "id;y\n007;1\u202f234,5\n1E5;−0,25\nNA;-\n",
    "quoted commas": 'id,y\n007,"1234,5"\n1E5,"-0,25"\nNA,\n',
    "thousands": 'id,y\n007,"1,234.5"\n1E5,-2.5E-1\nNA,#N/A\n',
    "sep line": "sep=;\nid;y\n007;1234.5\n1E5;-0.25\nNA;\n",
    "title": "Run 4, by Ann\nDate:,Monday\n\nid,y\n007,1234.5\n1E5,-0.25\nNA,\n",
    "empty rows and columns": ",,,,\n,id,,y,\n,007,,1234.5,\n\n,,,,\n,1E5,,-0.25,\n,NA,,,\n,,,,\n",
    "spaces and case": ' ID , Y \n 007 , 1234.5\n "1E5", -0.25\nNA, \n',
    "ragged": "id,y\n007,1234.5,,\n1E5,-0.25\nNA\n",
    "cell over lines": 'id,note,y\n007,"a;\n""b""",1234.5\n1E5,,-0.25\nNA,5" dish,\n',
}


@pytest.fixture(params=["small", "large"])
def read(request, tmp_path, monkeypatch):
    """Reads text as a file, by the way for small files and by the way for large ones."""
    if request.param == "large":
        monkeypatch.setattr(delimited, "LARGE_BYTES", 0)

    def read(content, expect=("id", "y"), name="results.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, expect)

    return read


@pytest.mark.parametrize("form", SAVED)
def test_every_way_of_saving_gives_the_same_table(read, form):
    table = read(SAVED[form])
    assert table.text("id") == IDS
    np.testing.assert_array_equal(table.numbers("y"), [1234.5, -0.25, np.nan])


def test_gzip(read):
    assert read(gzip.compress(SAVED["german"].encode()), name="a.csv.gz").text("id") == IDS


def test_a_title_is_passed_over_without_expected_names(read):
    assert read("Plate 3\n\na,b,c\n1,2,3\n4,5,6\n", expect=()).columns == ["a", "b", "c"]


def test_one_column_may_hold_commas(read):
    assert read("id\n2,3-diol\nurea\n").text("id") == ["2,3-diol", "urea"]


def test_rows_are_numbered_as_a_spreadsheet_shows_them(read):
    table = read('Title,\n\nid,y\n"two\nlines",1.5\n\nb,oops\n')
    with pytest.raises(InputError, match=r"results.csv, row 6: 'oops' in the column 'y'"):
        table.numbers("y")


def test_text_far_down_a_column_of_decimals_leaves_it_as_written(read):
    table = read("id,y\n" + "a,0.50\n" * 150 + "b,<0.01\n")
    assert table.text("y")[-2:] == ["0.50", "<0.01"]


def test_ids_that_look_like_decimals_keep_their_zeros(read):
    assert read("id,y\n1.10,1\n1.1,2\n").text("id") == ["1.10", "1.1"]


def test_accents_have_one_spelling(read):
    assert read("id,y\nMu\u0308ller\u00a01,1\n").text("id") == ["Müller 1"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("id,y\na,1\nb,0,5\n", "row 3 has 3 cells, but the header has 2"),
        ("id,y,y\na,1,2\n", "row 1: 2 columns are called 'y'"),
        ('id,y\na,1\n"b,2\nc,3\n', "row 3: a cell opens with"),
        ('id,y\na,1\nb,"2\nc,3\n', "row 3: a cell opens with"),
        ("1,2\n3,4\n", "row 1 holds values, not names"),
        ("Ge,F,5.4\nGe,Cl,3.1\nSn,F,2.7\n", "row 1 holds values, not names"),
        ("id,y\na,1\nb,2\nTotal,3\n", "row 4 holds the total"),
        ("id,y\nMüller,1\n".encode("cp1252"), "not UTF-8"),
        ("id,y\na,1\n".encode("utf-16"), "not UTF-8"),
        ("id,y\na,1\n".encode("utf-16-le"), "not UTF-8"),
    ],
)
def test_faults_are_named(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.csv.gz", "a.ods"])
def test_a_file_that_is_not_what_its_ending_says(tmp_path, name):
    (tmp_path / name).write_text("id,y\na,1\n")
    with pytest.raises(InputError, match="cannot be read"):
        read_table(tmp_path / name)


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read_table(tmp_path / "none.csv")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('id,y\na,"1,234"\n', None),
        ('id,y\na,"1,234"\nb,0.5\n', None),
        ("id;y\na;1.234\nb;0,5\n", None),
        ("id;x;y\na;0,5;1.234\n", None),
        ('id,y\na,"1,234"\nb,"2,500.5"\n', 1234),
        ('id,y\na,"1,234"\nb,"0,5"\n', 1.234),
        ("id;y\na;1,234\n", 1.234),
        ("id;y\na;1.234\nb;2.500,5\n", 1234),
        ("id;x;y\na;0.5;1.234\n", 1.234),
        ("id,y\na,1.234\n", 1.234),
        ('id,sites,y\na,"1,2",1.234\nb,3,0.5\n', 1.234),
    ],
)
def test_a_mark_before_three_digits_is_never_guessed(read, content, expected):
    if expected is None:
        with pytest.raises(InputError, match=r"row 2: .* could mean 1234 or 1.234"):
            read(content).numbers("y")
    else:
        assert read(content).numbers("y")[0] == expected


def test_a_workbook_gives_the_sheet_with_the_expected_columns(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes", "on the run"])
    sheet = book.create_sheet("Data")
    for row in ([], [None, "Plate 3"], [None, "Id", "y"], [None, 7.0, 0.5], [], [None, "007", "x"]):
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    table = read_table(tmp_path / "a.xlsx", ["id", "y"])
    assert table.text("id") == ["7", "007"]
    assert table.place(1) == "a.xlsx, sheet Data, row 6"


@pytest.mark.parametrize(
    ("index", "ids"),
    [
        (pd.Index(["a", "b"]), ["a", "b"]),
        (pd.Index(["a", "b"], name="id"), ["a", "b"]),
        (pd.RangeIndex(1, 3, name="id"), ["1", "2"]),
    ],
)
def test_parquet_keeps_the_index_of_a_frame(tmp_path, index, ids):
    pd.DataFrame({"y": [0.5, None]}, index).to_parquet(tmp_path / "a.parquet")
    assert read_table(tmp_path / "a.parquet").text("id") == ids


@pytest.mark.parametrize(
    ("name", "column"),
    [
        ("2019-ASR.csv", "LCD"),
        ("HypoCOF-CH4H2-CH4-1bar-TPOT-Input-B - Original.csv", "PLD (Å)"),
        ("Perovskite_dataset.csv", "CsPbI"),
        ("arylation_game_summary.csv", "yield_40"),
        ("gcmc_calculations.csv", "err ⟨N⟩ (mmol/g)"),
        ("plate1.1.csv", "product_scaled"),
    ],
)
def test_published_files_read_as_pandas_reads_them(shared_data, name, column):
    path = shared_data / "as-saved" / name
    expected = pd.read_csv(path, low_memory=False).dropna(how="all")[column]
    np.testing.assert_allclose(read_table(path).numbers(column), expected)
