import pandas as pd
import pytest
from pydantic import ValidationError

from campaign.descriptors.describing import describe
from campaign.spaces.opening import open_space
from campaign.spaces.settings import SpaceSettings
from campaign.spaces.table import Table

OPV3 = {"template": "DXXX-OPV3-XXXD", "alphabet": "ADEFGILMVWY", "mirrored": True}


@pytest.mark.parametrize(
    ("settings", "ids"),
    [
        ({"template": "DX-X", "alphabet": "A, G, A"}, ["DA-A", "DA-G", "DG-A", "DG-G"]),
        ({"template": "XXX", "alphabet": "AG", "mirrored": True}, ["AAA", "AGA", "GAG", "GGG"]),
        ({"template": "XX", "alphabet": "AG", "positions": {"2": "W"}}, ["AW", "GW"]),
        ({"template": "?-PXZ", "alphabet": ["A", "G"], "placeholder": "?"}, ["A-PXZ", "G-PXZ"]),
    ],
)
def test_the_template_is_filled_in_every_way(tmp_path, settings, ids):
    assert open_space(SpaceSettings(sequences=settings), tmp_path).ids.to_pylist() == ids


def test_the_free_letters_name_a_candidate(tmp_path):
    space = open_space(SpaceSettings(sequences=OPV3), tmp_path)
    for column in ("id", "variable"):
        table = Table.from_frame(pd.DataFrame({column: ["LEW"]}), "results")
        assert space.identify(table)[0].id == "DLEW-OPV3-WELD"


def test_the_published_peptides(tmp_path, shared_data):
    published = pd.read_csv(shared_data / "peptide-opv3" / "candidates.csv")["xxx"]
    space = open_space(SpaceSettings(sequences=OPV3), tmp_path)
    assert sorted(space.table.text("variable")) == sorted(published)


@pytest.mark.parametrize(("alphabet", "first"), [("AW", "hydrophobicity_mean"), ("AB", "x1")])
def test_amino_acids_have_properties_and_other_letters_are_categories(tmp_path, alphabet, first):
    settings = SpaceSettings(sequences={"template": "XX", "alphabet": alphabet})
    described = describe(open_space(settings, tmp_path), settings, tmp_path)
    assert described.candidates.descriptors[0].name == first


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"template": "X" * 500}, "more than 200,000 candidates"),
        ({"template": "DAG"}, "has no X"),
        ({"template": "XX", "positions": {"3": "A"}}, "from 1 to 2"),
    ],
)
def test_faulty_templates(settings, message):
    with pytest.raises(ValidationError, match=message):
        SpaceSettings(sequences=settings)
