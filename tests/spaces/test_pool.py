import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from campaign.core.candidates import Entry
from campaign.core.errors import InputError
from campaign.core.proposal import Proposal
from campaign.descriptors.describing import describe
from campaign.spaces.opening import open_space
from campaign.spaces.settings import SpaceSettings
from campaign.spaces.table import Table

POOL = "id,x,metal,lot,y\n007,0.1,Cu,01,1\n1E5,2,Zn,02,\nNA,3.5,,03,3\nABAVIJ,3.5,Ni,04,4\n"
CIF = """data_cube
_cell_length_a {0}
_cell_length_b {0}
_cell_length_c {0}
_cell_angle_alpha 90
_cell_angle_beta 90
_cell_angle_gamma 90
_symmetry_space_group_name_H-M 'P 1'
loop_
_atom_site_label
_atom_site_fract_x
_atom_site_fract_y
_atom_site_fract_z
C1 0 0 0
"""
KINDS = {
    "table": {"table": "pool.csv", "descriptors": ["x", "metal"]},
    "table without ids": {"table": "bare.csv", "descriptors": ["x"]},
    "structures": {"structures": "cifs", "descriptors": [{"kind": "composition"}]},
    "sequences": {"sequences": {"template": "XX", "alphabet": "AGW"}},
    "scaffold": {"scaffold": {"smiles": "CC[*:1]", "substituents": {"R1": ["O", "N", "Cl"]}}},
}


def results(**columns):
    return Table.from_frame(pd.DataFrame(columns), "results")


def write_cifs(folder, **edges):
    (folder / "cifs").mkdir(exist_ok=True)
    for name, edge in edges.items():
        (folder / "cifs" / f"{name}.cif").write_text(CIF.format(edge))


@pytest.fixture
def pool(tmp_path):
    def pool(text=POOL, **settings):
        (tmp_path / "pool.csv").write_text(text)
        return open_space(SpaceSettings(**KINDS["table"] | settings), tmp_path)

    return pool


@pytest.mark.parametrize("kind", KINDS)
def test_the_contract_of_every_listed_space(tmp_path, kind):
    if kind == "scaffold":
        pytest.importorskip("rdkit")
    (tmp_path / "pool.csv").write_text(POOL)
    (tmp_path / "bare.csv").write_text("x\n1\n2\n2\n")
    write_cifs(tmp_path, a=5, b=6)
    settings = SpaceSettings(**KINDS[kind])
    settings = SpaceSettings.model_validate_json(settings.model_dump_json())
    seen = []
    for cache in ("cold", "warm", "damaged", "deleted"):
        if cache == "damaged":
            for path in (tmp_path / "cache").rglob("*.arrow"):
                path.write_bytes(path.read_bytes()[::-1])
        if cache == "deleted":
            shutil.rmtree(tmp_path / "cache")
        space = open_space(settings, tmp_path)
        described = describe(space, settings, tmp_path)
        rows = list(range(len(described.candidates.x)))
        entries = described.entries([Proposal(row, 0, "") for row in rows])
        assert len({entry.id for entry in entries}) == described.size == len(rows)
        assert all(list(entry.fields) == list(space.columns) for entry in entries)
        stored = [Entry(entry.id, json.loads(json.dumps(entry.fields))) for entry in entries]
        assert space.refresh(stored) == entries
        assert space.identify(Table.from_frame(described.names(), "names")) == entries
        x, found = described.locate(stored)
        np.testing.assert_array_equal(x, described.candidates.x)
        assert found.tolist() == rows
        assert space.refresh([Entry("gone", {})]) == [None]
        assert described.excluded([Entry("gone", {}), entries[0]]) == [True, False]
        assert described.locate([])[0].shape == (0, x.shape[1])
        assert space.identify(results(id=[])) == space.refresh([]) == described.entries([]) == []
        seen.append((entries, x.tobytes(), described.candidates.descriptors))
    assert all(each == seen[0] for each in seen)


def test_fields_are_plain_values(pool):
    assert pool().entries([1, 2]) == [
        Entry("1E5", {"x": 2, "metal": "Zn", "lot": "02", "y": None}),
        Entry("NA", {"x": 3.5, "metal": None, "lot": "03", "y": 3}),
    ]


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("id,x\na,1\nb,2\na,3\n", {}, "pool.csv, row 4: the id 'a' is also in row 2"),
        ("id,x\na,1\n,2\n", {}, "pool.csv, row 3: the id is blank"),
        ("id,x\n", {}, "has no rows"),
        ("name,x\na,1\n", {"id": "nam"}, "Did you mean 'name'"),
        (POOL, {"descriptors": []}, "needs descriptors.*\npool.csv has: x, metal, lot, y"),
        (POOL, {"table": "other.csv"}, "other.csv cannot be read"),
    ],
)
def test_a_faulty_pool(pool, text, settings, message):
    with pytest.raises(InputError, match=message):
        pool(text, **settings)


def test_ids_that_a_spreadsheet_made_numbers(pool):
    found = pool().identify(results(ID=[7, "7.0", 100000, "1.00E+05", "1,00E+05", "NA"]))
    assert [entry.id for entry in found] == ["007", "007", "1E5", "1E5", "1E5", "NA"]


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("7", "several ids in pool.csv read as the number 7"),
        ("abavij", "no candidate 'abavij'. Did you mean 'ABAVIJ'"),
        ("12345678901234567891", "no candidate"),
        ("", "the id is blank"),
    ],
)
def test_an_id_is_never_guessed(pool, written, message):
    space = pool(POOL + "07,1,Cu,05,\n12345678901234567890,1,Cu,06,\n")
    with pytest.raises(InputError, match=f"results, row 2: .*{message}"):
        space.identify(results(id=["NA", written]))


def test_worksheets_say_id_whatever_the_pool_calls_it(pool):
    space = pool("name,x,metal\na,1,Cu\n", id="name")
    expected = [Entry("a", {"name": "a", "x": 1, "metal": "Cu"})]
    assert space.identify(results(id=["a"])) == space.identify(results(name=["a"])) == expected


def test_results_without_ids_are_found_by_their_descriptors(pool):
    found = pool().identify(results(x=[0.1 + 1e-16, 3.5], metal=["Cu", None]))
    assert [entry.id for entry in found] == ["007", "NA"]
    with pytest.raises(InputError, match="lacks the descriptor 'metal'"):
        pool().identify(results(x=[0.1]))
    with pytest.raises(InputError, match="row 1: its descriptors fit several"):
        pool(descriptors=["x"]).identify(results(x=[3.5]))


def test_an_outcome_does_not_define_a_candidate(tmp_path):
    (tmp_path / "pool.csv").write_text("id,x,y,y_err\na,1,2,3\n")
    settings = SpaceSettings(table="pool.csv", descriptors=["*"])
    assert open_space(settings, tmp_path, outcomes=["y"]).defining == ["x"]


def test_strangers_keep_their_own_columns(pool):
    old = results(id=["new", "", "NA"], X=[9, 8, 0], metal=["Fe"] * 3, y=["<1", 2, 3])
    named, unnamed, known = pool().identify(old, strangers=True)
    assert named == Entry("new", {"x": 9, "metal": "Fe", "y": None})
    assert unnamed.id == pool().identify(old.take([1]), strangers=True)[0].id != ""
    assert known.fields["x"] == 3.5


def test_made_ids_follow_their_rows(pool):
    before = pool("x,metal,y\n1,Cu,\n2,Zn,\n").entries([0, 1])
    assert pool("metal,x,y\nNi,0.5,\nZn,2,\nCu,1,\n").entries([2, 1]) == before
    filled_in = pool("x,metal,y,z\n2,Zn,5,a\n1,Cu,6,b\n3,Cu,,c\n")
    assert filled_in.rows_of(before).tolist() == [1, 0]


@pytest.mark.parametrize("added", ["note", "id"])
def test_a_candidate_keeps_its_stored_id_when_the_table_gains_a_column(pool, added):
    copper, zinc, gone = pool("x,metal,y\n1,Cu,\n2,Zn,\n4,Fe,\n").entries([0, 1, 2])
    edited = pool(f"x,metal,y,{added}\n2,Zn,5,a\n1,Cu,6,b\n3,Cu,,c\n")
    told = edited.identify(results(x=[1, 2, 3], metal=["Cu", "Zn", "Cu"]))
    named = edited.as_stored(told, [zinc, gone, copper])
    assert [entry.id for entry in named] == [copper.id, zinc.id, told[2].id]
    assert edited.rows_of([copper, zinc, gone]).tolist() == [1, 0, -1]


def test_refresh_sees_an_edited_table(pool):
    before = pool().entries([0, 1])
    assert pool("id,x,metal\n007,9,Cu\n").refresh(before) == [
        Entry("007", {"x": 9, "metal": "Cu"}),
        None,
    ]


def test_a_folder_of_structures(tmp_path):
    write_cifs(tmp_path, a=5, broken="?", **{"._a": 5})
    (tmp_path / "cifs" / "b.1.CIF").write_bytes(b"# \xc5\n" + CIF.format(6).encode())
    (tmp_path / "cifs" / "empty.cif").touch()
    (tmp_path / "cifs" / "link.cif").symlink_to(tmp_path / "moved.cif")
    (tmp_path / "secret.cif").write_text(CIF.format(7))
    settings = SpaceSettings(**KINDS["structures"])
    space = open_space(settings, tmp_path)
    assert space.has_structures
    assert list(space.structures(["a", "../secret"])) == ["a"]
    assert space.identify(results(id=["a.cif"]))[0].id == "a"
    described = describe(space, settings, tmp_path)
    assert described.names()["id"].tolist() == ["a", "b.1"]
    assert set(described.set_aside) == {"broken", "empty", "link"}
    density = 12.011 * 1.66054 / np.array([[5**3], [6**3]])
    np.testing.assert_allclose(described.candidates.x, density, rtol=1e-4)

    write_cifs(tmp_path, a=10)
    again = describe(open_space(settings, tmp_path), settings, tmp_path)
    assert again.candidates.x[0, 0] == pytest.approx(density[0, 0] / 8, rel=1e-4)


def test_structures_with_a_table(tmp_path):
    write_cifs(tmp_path, a=5, b=6, unlisted=7, broken="?")
    (tmp_path / "more.csv").write_text("file,price\nb.cif,2\na,1\nabsent,3\nbroken,4\n")
    settings = SpaceSettings(structures="cifs", table="more.csv", id="file", descriptors=["price"])
    described = describe(open_space(settings, tmp_path), settings, tmp_path)
    assert described.candidates.x.tolist() == [[2], [1]]
    assert set(described.set_aside) == {"absent", "unlisted", "broken"}


def test_a_folder_without_structures(tmp_path):
    for name, message in (("absent", "cannot be listed"), (".", "holds no .cif")):
        with pytest.raises(InputError, match=message):
            open_space(SpaceSettings(structures=name), tmp_path)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "one of: table"),
        ({"table": "a", "library": "core-mof-2019"}, "cannot go together"),
        ({"structures": "a", "id": "name"}, "there is none"),
        ({"table": "a", "where": "x is big"}, "not a comparison"),
    ],
)
def test_faulty_settings(settings, message):
    with pytest.raises(ValidationError, match=message):
        SpaceSettings(**settings)


def test_settings_are_checked_without_a_heavy_library():
    code = (
        "import sys, campaign.spaces.settings, campaign.descriptors.kinds as kinds\n"
        "[kinds.make_family({'kind': kind, 'column': 'c'}) for kind in kinds.OF_COLUMNS]\n"
        "print(*{'pandas', 'pyarrow', 'rdkit', 'pymatgen', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""
