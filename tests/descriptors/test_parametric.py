import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from campaign.core.candidates import Entry
from campaign.core.errors import InputError
from campaign.core.history import OUTSIDE
from campaign.core.proposal import Proposal
from campaign.descriptors.describing import describe
from campaign.spaces.opening import open_space
from campaign.spaces.reading import read_table
from campaign.spaces.settings import SpaceSettings
from campaign.spaces.table import Table
from campaign.spaces.writing import write_table

UNIT = {"range": [0, 1]}
OVEN = {"t": {"range": [80, 160], "step": 5}, "s": {"choices": ["DMF", "water"]}}


@pytest.fixture
def opened(tmp_path):
    def open_(parameters, **rules):
        settings = SpaceSettings(parameters=parameters, **rules)
        space = open_space(settings, tmp_path)
        return space, describe(space, settings, tmp_path)

    return open_


def told(space, **columns):
    return space.identify(Table.from_frame(pd.DataFrame(columns), "results"))


@pytest.mark.parametrize("ending", [".csv", ".xlsx"])
def test_points_come_back_from_a_worksheet_as_themselves(opened, tmp_path, ending):
    space, described = opened(
        {
            "dose": {"range": [1e-8, 1e-2], "log": True},
            "step": {"range": [0.1, 0.9], "step": 0.1},
            "n": {"range": [1, 9], "integer": True},
            "word": {"choices": ["007", "none", "+Cl", "1E5", "NA"]},
            "stirred": {"choices": [True, False]},
            "blend": {"mixture": ["Co", "CO", "Ni"], "total": 100},
        }
    )
    x, region = described.candidates.x[:200], described.candidates.region
    entries = described.entries([Proposal(OUTSIDE, 0, "", point=region.point(one)) for one in x])
    assert max(len(str(value)) for entry in entries for value in entry.fields.values()) <= 9
    write_table(pd.DataFrame([entry.fields for entry in entries]), tmp_path / f"sheet{ending}")
    assert space.identify(read_table(tmp_path / f"sheet{ending}", space.identity)) == entries
    assert (described.locate(entries)[0] == x).all()


def test_a_spreadsheets_respelling_still_matches(opened):
    space, _ = opened({"w": {"choices": ["007", "1E5", "DMF", True]}, "a": UNIT})
    entries = told(space, w=["7", "1.00E+05", "dmf", "TRUE"], a=[0.1 + 0.2] * 4)
    assert entries == told(space, w=["007", "1E5", "DMF", "true"], a=[0.3] * 4)
    assert [entry.fields["w"] for entry in entries] == ["007", "1E5", "DMF", True]


def test_what_was_really_done_teaches_wherever_it_lies(opened):
    space, described = opened(OVEN)
    asked, between, beyond = told(space, t=[85, 86.5, 170], s=["water"] * 3)
    entries = [asked, between, beyond, Entry(asked.id, between.fields)]
    x, rows = described.locate(entries)
    assert x.tolist() == [[85, 1], [86.5, 1], [170, 1], [86.5, 1]]
    assert rows.tolist() == [3, OUTSIDE, OUTSIDE, 3]
    assert described.excluded(entries) == [False, False, True, False]


def test_a_weighed_mixture_need_not_add_up_exactly(opened):
    space, described = opened({"m": {"mixture": ["a", "b"]}})
    assert described.excluded(told(space, a=[0.501, 0.7], b=[0.502, 0.7])) == [False, True]


def test_stored_points_outlive_edits(opened):
    old = told(opened(OVEN)[0], t=[85, 90], s=["water", "DMF"])
    _, edited = opened(OVEN | {"s": {"choices": ["EtOH", "water"]}, "new": UNIT})
    assert np.array_equal(edited.locate(old)[0], [[85, 1, np.nan], [90, -1, np.nan]], True)
    assert edited.excluded(old) == [False, True]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"t": [80, 80], "s": ["DMF", "watr"]}, "row 2: 'watr' is not a choice of s.*'water'"),
        ({"t": [80, None], "s": ["DMF", "DMF"]}, "row 2: t is blank"),
        ({"t": ["hot"], "s": ["DMF"]}, "row 1: 'hot'"),
        ({"t": [80]}, "no column 's'"),
    ],
)
def test_a_wrong_row_is_named(opened, columns, message):
    with pytest.raises(InputError, match=message):
        told(opened(OVEN)[0], **columns)


def test_a_huge_product_is_sampled_evenly(opened):
    _, described = opened({f"site{i}": {"choices": list("ACDEFGHIKLMNPQRS")} for i in range(12)})
    assert described.size is None
    assert set(described.names()["site7"].value_counts()) == {128}


def test_choices_bring_their_descriptors(opened, tmp_path):
    (tmp_path / "bases.csv").write_text("name,pKa,price\nKOH,15.7,1\nNaH,35,2\nTEA,10.8,3\n")
    inline = {"DMF": {"bp": 153}, "water": {"bp": 100}}
    base = {"table": "bases.csv", "descriptors": ["pKa"], "choices": ["TEA", "KOH"]}
    _, described = opened({"s": {"choices": inline}, "base": base})
    assert [d.name for d in described.candidates.descriptors] == ["s", "base", "s_bp", "base_pKa"]
    assert described.candidates.x[:, 2:].tolist() == [
        [153, 10.8],
        [153, 15.7],
        [100, 10.8],
        [100, 15.7],
    ]


def test_smiles_give_fingerprints_and_a_bad_one_is_set_aside(opened):
    pytest.importorskip("rdkit")
    smiles = {"ethanol": "CCO", "propanol": "CCCO", "benzene": "c1ccccc1", "typo": "C(C"}
    _, described = opened({"s": {"choices": smiles}})
    assert list(described.set_aside) == ["s = typo"]
    assert list(described.names()["s"]) == ["ethanol", "propanol", "benzene"]
    ethanol, propanol, benzene = described.candidates.x[:, 1:]
    assert ethanol @ propanol > ethanol @ benzene


@pytest.mark.parametrize(
    ("parameters", "rules", "named", "spared"),
    [
        (
            dict.fromkeys("abc", UNIT),
            {"constraints": ["a + b >= 1.5", "c <= 0.5", "a + 2*b <= 1"]},
            ["a + b >= 1.5", "a + 2*b <= 1"],
            "c <= 0.5",
        ),
        (
            {"a": UNIT | {"step": 0.5}, "b": UNIT},
            {"constraints": ["b <= a", "0.1 <= a <= 0.4"]},
            ["0.1 <= a <= 0.4"],
            "b <= a",
        ),
        (
            {"m": {"mixture": ["a", "b"], "bounds": {"a": [0, 0.3], "b": [0, 0.3]}}},
            {"constraints": ["a <= b"]},
            ["mixture m"],
            "a <= b",
        ),
        (OVEN, {"forbidden": [{"s": "DMF"}, {"t": 80}, {"s": "water"}]}, ["DMF", "water"], "80"),
    ],
)
def test_rules_that_nothing_satisfies_are_named(opened, parameters, rules, named, spared):
    with pytest.raises(InputError, match="no point satisfies") as error:
        opened(parameters, **rules)
    assert all(text in str(error.value) for text in named)
    assert spared not in str(error.value)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"constraints": "t * t <= 9"}, "not linear"),
        ({"constraints": "abs(t) <= 90"}, "not linear"),
        ({"constraints": "1 / t <= 90"}, "not linear"),
        ({"constraints": "tt <= 90"}, "Did you mean 't'"),
        ({"constraints": "s <= 1"}, "not a number"),
        ({"constraints": "t"}, "needs <="),
        ({"constraints": "2t <= 1"}, "cannot be read"),
        ({"forbidden": {"s": "dmff"}}, "Did you mean 'DMF'"),
        ({"forbidden": {"t": "hot"}}, "comparison"),
    ],
)
def test_a_wrong_rule_is_explained(opened, rules, message):
    with pytest.raises(InputError, match=message):
        opened(OVEN, **rules)


@pytest.mark.parametrize(
    ("parameter", "message"),
    [
        ([0, 1], "write {range"),
        ({}, "needs one of"),
        ({"range": [1, 1]}, "To fix a value"),
        ({"range": [0, 1], "log": True}, "above 0"),
        ({"range": [0, 1], "step": 2}, "wider"),
        ({"range": [0.5, 3], "integer": True}, "whole"),
        ({"range": [0, 1], "choices": [1]}, "does not go with"),
        ({"choices": []}, "at least one"),
        ({"choices": [1, 1.0]}, "twice"),
        ({"mixture": ["a", "b"], "step": 0.3}, "never add up"),
        ({"mixture": ["a", "t"]}, "names two"),
        ({"mixture": ["a", "b"], "bounds": {"c": [0, 1]}}, "not in the mixture"),
    ],
)
def test_a_wrong_parameter_is_explained(parameter, message):
    with pytest.raises(ValidationError, match=message):
        SpaceSettings(parameters=OVEN | {"p": parameter})
