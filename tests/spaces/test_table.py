import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from campaign.core.errors import InputError
from campaign.spaces.table import Table


def table(**columns):
    return Table.from_frame(pd.DataFrame(columns), "results")


def test_names_are_found_in_any_case_but_an_exact_one_wins():
    both = table(Co=[1], CO=[2], **{" Uptake  (g) ": [3]})
    assert (both.find("CO"), both.find("uptake (G)"), both.find("x")) == ("CO", "Uptake  (g)", None)
    with pytest.raises(InputError, match="could be the column 'Co' or 'CO'"):
        both.find("co")
    with pytest.raises(InputError, match="Did you mean 'uptake'"):
        table(uptake=[1]).require("uptak")


def test_measurements_have_bounds_and_truth_values():
    cells = ["<0.01", "> 5", "≤-2", ">=1e3", "Yes", "false", True, 2.5, None, "n/a"]
    values, bounds = table(y=cells).measurements("y")
    np.testing.assert_array_equal(values, [0.01, 5, -2, 1000, 1, 0, 1, 2.5, np.nan, np.nan])
    assert bounds.tolist() == [-1, 1, -1, 1, 0, 0, 0, 0, 0, 0]


@pytest.mark.parametrize("cell", ["<", "<LOD", "5 mg", "45%", "1e999", np.inf, "1.2.3", "0x10"])
def test_what_is_no_measurement_is_named_with_its_row(cell):
    with pytest.raises(InputError, match="results, row 3: "):
        table(y=[1.0, 2.0, cell]).take([2, 0]).measurements("y")


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
def test_floats_survive_as_text_beside_a_gap(values):
    found = table(y=[*map(repr, values), "n/a"]).numbers("y")
    assert found[:-1].tolist() == values


def test_frames_of_any_types_give_plain_text():
    frame = pd.DataFrame(
        {
            "whole": [7.0, np.nan],
            "long": [2**60 + 1, 2],
            "nullable": pd.array([7, None], "Int64"),
            "category": pd.Categorical(["Cu", None]),
            "day": pd.to_datetime(["2024-03-01", None]),
            "nothing": [None, None],
            5: [" a ", pd.NA],
        }
    )
    found = Table.from_frame(frame, "frame")
    first = [found.text(name)[0] for name in found.columns]
    assert first == ["7", str(2**60 + 1), "7", "Cu", "2024-03-01", "", "a"]
    assert [found.text(name)[1] for name in found.columns] == ["", "2", "", "", "", "", ""]


def test_an_index_is_a_column_if_it_names_the_rows():
    frame = pd.DataFrame({"name": ["a", "b"], "y": [1, 2]})
    assert Table.from_frame(frame.set_index("name"), "f").text("name") == ["a", "b"]
    assert Table.from_frame(frame.set_axis(["p", "q"]), "f").text("id") == ["p", "q"]
    assert Table.from_frame(frame.iloc[::-1], "f").columns == ["name", "y"]
