from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
import pytest

from campaign.core.candidates import Descriptor, Entry
from campaign.core.errors import InputError
from campaign.descriptors import computing, matrix, shelf
from campaign.descriptors.describing import describe
from campaign.descriptors.kinds import make_family
from campaign.spaces.opening import open_space
from campaign.spaces.settings import SpaceSettings
from campaign.spaces.table import Table

POOL = """id,x_a,x_b,metal,open,x_y,x_y_sd,peptide,other
a,1,0.5,Zn,Yes,9,1,AG,W
b,2,,Cu,No,8,1,WW,
c,3,1.5,,yes,7,1,AG,A
d,4,2.5,Ni,no,6,1,A?,G
"""
RESIDUES = {"kind": "residues", "column": "peptide", "length": 2}


@pytest.fixture
def run(tmp_path):
    def run(descriptors, where=(), text=POOL, **options):
        (tmp_path / "pool.csv").write_text(text)
        settings = SpaceSettings(table="pool.csv", descriptors=descriptors, where=where)
        space = open_space(settings, tmp_path)
        return describe(space, settings, tmp_path, outcomes=["x_y"], **options)

    return run


def frame(described):
    names = [descriptor.name for descriptor in described.candidates.descriptors]
    return pd.DataFrame(described.candidates.x, described.names()["id"], names)


class Counting:
    """A mapper that notes its sources, and fails after so many tasks."""

    def __init__(self, tasks=None):
        self.sources, self.tasks = [], tasks

    def __call__(self, function, tasks):
        for number, task in enumerate(tasks):
            if number == self.tasks:
                raise KeyboardInterrupt
            self.sources += [source for source, _ in task[1]]
            yield function(task)


def test_numbers_categories_and_gaps_but_never_an_outcome(run):
    found = run(["X_*", "metal", "x_a"]).candidates
    metal = Descriptor("metal", "category", levels=("Cu", "Ni", "Zn"))
    assert found.descriptors == (Descriptor("x_a"), Descriptor("x_b"), metal)
    np.testing.assert_array_equal(
        found.x, [[1, 0.5, 2], [2, np.nan, 0], [3, 1.5, np.nan], [4, 2.5, 1]]
    )


@pytest.mark.parametrize(
    ("where", "ids"),
    [
        (["x_a > 1", "x_a ≤ 3"], "bc"),
        (["x_b != 0.5"], "cd"),
        (["metal == Cu"], "b"),
        (["metal != 'Cu'"], "acd"),
        (["metal != Pb"], "abcd"),
        (["open == true"], "ac"),
        (["id != a"], "bcd"),
    ],
)
def test_where(run, where, ids):
    described = run(["x_a"], where)
    assert "".join(described.names()["id"]) == ids
    assert described.size == 4


@pytest.mark.parametrize(
    ("descriptors", "where", "message"),
    [
        (["X_y"], [], "'X_y' is an outcome"),
        (["metl"], [], "no column 'metl'. Did you mean 'metal'"),
        (["z*"], [], "no column 'z"),
        ([{"kind": "pores"}], [], "need structures"),
        ([RESIDUES | {"column": "metal"}], [], "no candidate is usable"),
        (["x_a"], ["x_a > 1", "x_b > 9"], 'meets where = "x_b > 9". Loosen'),
        (["x_a"], ["x_a > 3", "x_b < 1"], "together with the other"),
        (["x_a"], ["metl == Cu"], "Did you mean 'metal'"),
        (["x_a"], ["metal != cu"], "Did you mean 'Cu'"),
        (["x_a"], ["metal != Cu, Zn, Ni"], "one value an entry"),
        (["x_a"], ["metal != Cu and metal != Zn"], "one value an entry"),
        (["x_a"], ["metal > 1"], "row 2: 'Zn'"),
        (["x_a"], ["x_a == big"], "holds numbers"),
        ([RESIDUES], ["volume_1 > 999"], "volume_1 > 999"),
    ],
)
def test_faults_are_named(run, descriptors, where, message):
    with pytest.raises(InputError, match=message):
        run(descriptors, where)


def test_a_stray_word_does_not_make_numbers_a_category(run):
    with pytest.raises(InputError, match=r"pool.csv, row 4: 'about 3' in the column 'x'"):
        run(["x"], text="id,x\na,1\nb,2\nc,about 3\n")


def test_a_column_of_names_is_no_category(run):
    with pytest.raises(InputError, match='kind = "fingerprint", column = "s"'):
        run(["s"], text="s\n" + "".join(f"{'C' * size}\n" for size in range(1, 99)))


def test_too_many_values_are_refused_before_any_work(run, monkeypatch):
    monkeypatch.setattr(matrix, "MOST_VALUES", 50)
    with pytest.raises(InputError, match="4 candidates × 22 descriptors"):
        run([RESIDUES], mapper=None)


def test_a_family_beside_columns(run):
    described = run(["x_a", RESIDUES])
    found = frame(described)
    assert found["volume_2"].to_dict() == {"a": 3, "b": 170, "c": 3}
    assert "charge_1" not in found  # it is constant
    assert list(described.set_aside) == ["d"]
    assert described.set_aside["d"].startswith("peptide: '?'")
    assert frame(run([RESIDUES], ["volume_2 > 100", "x_a > 0"])).index.tolist() == ["b"]


def test_several_columns_are_told_apart_and_a_blank_one_is_a_gap(run):
    described = run([RESIDUES, RESIDUES | {"column": "other"}])
    np.testing.assert_array_equal(frame(described)["other_volume_1"], [170, np.nan, 31])
    families = {descriptor.family for descriptor in described.candidates.descriptors}
    assert families == {"residues(peptide)", "residues(other)"}
    assert run([RESIDUES | {"column": "other"}]).set_aside == {"b": "its other is blank"}


def test_a_column_keeps_its_name_from_a_computed_descriptor(run):
    found = frame(run(["volume_1", RESIDUES], text=POOL.replace("x_a", "volume_1")))
    assert found.loc["a", ["volume_1", "residues_volume_1"]].tolist() == [1, 31]


def test_tried_candidates_outside_the_space_are_described(run):
    described = run(["x_a", "metal", RESIDUES], ["x_a < 3"])
    old = pd.DataFrame({"x_a": [7], "metal": ["Cu"], "peptide": ["WW"]})
    stranger = described.pool.identify(Table.from_frame(old, "history"), strangers=True)
    tried = [Entry("b", {}), Entry("c", {}), *stranger, Entry("d", {}), Entry("gone", {})]
    x, rows = described.locate(tried)
    a, b = described.candidates.x
    assert rows.tolist() == [1, -1, -1, -1, -1]
    np.testing.assert_array_equal(x[:3], [b, [3, np.nan, *a[2:]], [7, *b[1:]]])
    assert np.isnan(x[3:]).all()


def test_each_source_is_computed_once_ever(run):
    mapper = Counting()
    run([RESIDUES], ["x_a < 4"], mapper=mapper)
    assert mapper.sources == ["AG", "WW"]
    run([RESIDUES], text=POOL + "e,5,,,,,,GG,\n", mapper=mapper)
    run([RESIDUES, "x_a"], mapper=mapper)
    assert mapper.sources == ["AG", "WW", "A?", "GG"]
    run([RESIDUES | {"length": 3}], mapper=mapper)
    assert mapper.sources[4:] == ["AG", "WW", "A?"]


def test_interrupted_work_is_resumed_and_its_files_are_merged(run, tmp_path, monkeypatch):
    monkeypatch.setattr(computing, "CELLS_A_TASK", 1)
    monkeypatch.setattr(computing, "SAVE_EVERY_S", -1)
    monkeypatch.setattr(shelf, "MOST_FILES", 2)
    with pytest.raises(KeyboardInterrupt):
        run([RESIDUES], mapper=Counting(tasks=2))
    mapper, told = Counting(), []
    run([RESIDUES], mapper=mapper, progress=lambda *news: told.append(news))
    assert told[-1] == ("Describing peptide", 4, 4)
    assert len(list((tmp_path / "cache" / "descriptors").rglob("*.arrow"))) == 1
    run([RESIDUES, "x_a"], mapper=mapper)
    assert mapper.sources == ["A?"]


def test_other_processes_give_the_same_values(run):
    with ProcessPoolExecutor(2) as workers:
        found = frame(run([RESIDUES], mapper=workers.map))
    family = make_family(RESIDUES)
    expected = pd.Series(family.compute("WW"), family.names())
    assert found.loc["b"].tolist() == expected[found.columns].tolist()


@pytest.mark.parametrize("cells", [("5 mg", "10 mg"), ("45%", "0.5 %"), ("-78°C", "25 °C")])
def test_numbers_with_units_are_no_categories(run, cells):
    with pytest.raises(InputError, match=r"row 2: .* Write the number alone"):
        run(["x"], text="id,x\na,{}\nb,{}\n".format(*cells))


def test_labels_that_start_with_a_digit_are_categories(run):
    [descriptor] = run(["x"], text="id,x\na,1a\nb,2a\n").candidates.descriptors
    assert descriptor.levels == ("1a", "2a")


def test_a_made_id_comes_with_what_it_stands_for(run):
    names = run([RESIDUES, "t"], text="peptide,t,note\nA?,1,u\nWW,2,v\nAG,3,w\n").names()
    assert list(names) == ["id", "peptide", "t"]
    assert names[["peptide", "t"]].to_numpy().tolist() == [["WW", 2], ["AG", 3]]
