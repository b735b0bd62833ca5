import tomllib

import numpy as np
import pandas as pd
import pytest
import tomli_w
from typer.testing import CliRunner

from campaign import Campaign, InputError
from campaign.cli.main import app
from campaign.evaluation import compare
from campaign.evaluation.options import descriptor_set
from campaign.models.kinds import MODELS
from campaign.spaces.writing import write_table

QUICK = {"models": "neighbours", "folds": 3}


def test_the_printed_lines_select_the_winner(create, folder, pool):
    model = {"kind": "forest", "trees": 20}
    campaign = create(pool.drop(columns="y"), ["junk"], model=model, simulator={"kind": "lab"})
    campaign.tell(pool[["id", "y"]][:70])
    stored = (folder / "campaign.db").read_bytes()
    options = ["--model", "lasso,neighbours", "--descriptors", "a,b", "--folds", "3"]
    result = CliRunner().invoke(app, ["compare", str(folder), *options], catch_exceptions=False)
    scores = pd.read_csv(folder / "compare.csv")
    assert list(scores.loc[0, ["descriptors", "model"]]) == ["a,b", "lasso"]
    assert list(scores["tied"]) == [True, False, False, False]
    assert 0.04 < scores["rmse_low"][0] < scores["rmse"][0] < scores["rmse_high"][0] < 0.1
    assert list(pd.read_csv(folder / "compare-importance.csv")["descriptor"]) == ["a", "b"]
    assert len([png for png in folder.glob("*.png") if png.read_bytes()[1:4] == b"PNG"]) == 3
    assert (folder / "campaign.db").read_bytes() == stored

    lines = result.stdout.partition("campaign.toml:")[2]
    assert "remove trees" in lines
    written = tomllib.loads((folder / "campaign.toml").read_text())
    del written["model"]["trees"]
    for name, keys in tomllib.loads(lines).items():
        written[name] |= keys
    (folder / "campaign.toml").write_text(tomli_w.dumps(written))
    assert campaign.workspace.spec.model.kind == "lasso"
    assert list(campaign.describe()) == ["id", "a", "b"]
    assert len(campaign.ask(4)) == 4


@pytest.mark.parametrize("kind", [kind for kind in MODELS if kind != "gp"])
def test_every_kind_drives_the_loop(kind, create, pool):
    table = pool.drop(columns=["y", "z"])
    campaign = create(table, simulator={"kind": "lab"}, model={"kind": kind})
    campaign.tell(pool[["id", "y"]][:15])
    chosen = pool.set_index("id")["y"][campaign.ask(5)["id"]]
    assert chosen.mean() > pool["y"].quantile(0.7)


@pytest.mark.parametrize("selection", ["ftest", "forward", "rfe", "lasso", "trees", "lda"])
def test_selection_finds_no_skill_in_pure_noise(selection, create, folder):
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.random((60, 671))).add_prefix("x")
    y = rng.normal(size=60)
    # Chosen beforehand on all results, the same noise looks like knowledge.
    leaked = noise.corrwith(pd.Series(y)).abs().nlargest(13).index
    table = noise.assign(id=range(60), y=y)
    create(table, ["x*"], model={"features": [selection]})
    sets = {"leaked": list(leaked)}
    found = compare(
        folder, models="lasso", folds=3, descriptors=sets if selection == "ftest" else {}
    )
    r2 = found.table.set_index("descriptors")["r2"]
    assert r2["configured"] < 0.1
    if selection == "ftest":
        assert r2["leaked"] > 0.3
    else:
        assert "luck" in found.notes[-1]


def test_each_family_is_tried_alone(create, folder, pool):
    smiles = ["C" * (1 + row % 16) + ["O", "N", "F", "Cl", ""][row // 16] for row in range(80)]
    smiles[3] = "not a molecule"
    table = pool.assign(smiles=smiles, y=[len(each) for each in smiles])
    groups = {"kind": "groups", "column": "smiles", "smarts": {"any C": "C", "O": "O"}}
    create(table, ["junk", groups], compare={"features": [[], {"kind": "pca", "components": 1}]})
    found = compare(folder, **QUICK)
    assert set(found.table["descriptors"]) == {"configured", "columns", "groups"}
    assert set(found.table["features"]) == {"none", "pca(components=1)"}
    assert set(found.predictions.groupby("rank").size()) == {79}
    assert tomllib.loads(found.lines)["space"] == {"descriptors": [groups]}


def test_replicates_and_twins_share_a_fold(create, folder, pool):
    table = pool.drop(columns=["y", "z"])
    table.loc[1, ["a", "b", "junk"]] = table.loc[0, ["a", "b", "junk"]]
    campaign = create(table, simulator={"kind": "lab"})
    campaign.tell(pool[["id", "y"]][:20])
    campaign.tell(pool[["id"]][:20].assign(y=pool["y"] + 0.01), replicate=True)
    held = compare(folder, **QUICK).predictions
    assert len(held) == 40
    assert set(held.replace({"id": {"m1": "m0"}}).groupby("id")["fold"].nunique()) == {1}


def test_groups_stay_whole(create, folder, pool):
    create()
    held = compare(folder, **QUICK, group="series").predictions.merge(pool, on="id")
    assert set(held.groupby("series")["fold"].nunique()) == {1}
    assert held["fold"].nunique() == 3


def test_a_column_that_was_added_after_the_results_groups_them(create, folder, pool):
    bare = pool[["id", "a", "b", "junk"]]
    campaign = create(bare.assign(blank=np.nan), simulator={"kind": "lab"})
    campaign.tell(pool[["id", "y"]])
    with pytest.raises(InputError, match="no result has a 'blank'"):
        compare(folder, **QUICK, group="blank")
    table = folder / campaign.workspace.spec.space.table
    write_table(bare.assign(series=pool["series"]), table)
    held = compare(folder, **QUICK, group="series").predictions.merge(pool, on="id")
    assert set(held.groupby("series")["fold"].nunique()) == {1}


def test_parameters_have_no_descriptor_sets(folder, pool):
    ranges = {"a": {"range": [0, 1]}, "b": {"range": [0, 1]}}
    campaign = Campaign.create(folder, space={"parameters": ranges}, goal={"maximize": "y"})
    campaign.tell(pool[["a", "b", "y"]][:12])
    with pytest.raises(InputError, match="their own descriptors"):
        compare(folder, **QUICK, descriptors={"alone": ["a"]})


def test_clustered_folds_expose_a_model_that_only_remembers_clusters(create, folder, pool):
    rng = np.random.default_rng(0)
    cluster = np.arange(80) % 9
    x = rng.random((9, 3))[cluster] + 0.001 * rng.random((80, 3))
    create(pool.assign(a=x[:, 0], b=x[:, 1], junk=x[:, 2], y=rng.normal(size=9)[cluster]))
    assert compare(folder, **QUICK).table["r2"][0] > 0.95
    assert compare(folder, **QUICK, clustered=True).table["r2"][0] < 0.3


def test_a_logarithmic_outcome_is_scored_in_decades_without_doubtful_values(create, folder, pool):
    y = (10 ** pool["y"]).astype(object)
    y[:3] = ["<0.01", -1.0, 1e80]
    create(pool.assign(y=y.astype(str)), outcomes={"y": {"log": True}})
    found = compare(folder, models="lasso", folds=3)
    assert found.scored == "log10(y)"
    assert 0.04 < found.table["rmse"][0] < 0.1  # the noise is 0.05 decades
    assert len(found.predictions) == 77
    assert len(found.notes) == 3


def test_results_come_before_answers_and_history(create, folder, pool):
    campaign = create(history={"table": pool[["id", "y"]][:30]})
    assert len(compare(folder, **QUICK).predictions) == 80
    assert len(compare(folder, **QUICK, on="history").predictions) == 30
    assert len(compare(folder, **QUICK, max_results=25).predictions) == 25
    campaign.tell(pool[["id", "y"]][:9])
    with pytest.raises(InputError, match=r"at least 10 candidates, and there are 9.*--on answers"):
        compare(folder)
    campaign.tell(pool[["id", "y"]][9:12])
    assert len(compare(folder, **QUICK).predictions) == 12


def test_a_parameter_space(folder):
    parameters = {"t": {"range": [0, 1]}, "solvent": {"choices": ["DMF", "water"]}}
    campaign = Campaign.create(folder, space={"parameters": parameters}, goal={"maximize": "y"})
    batch = campaign.ask(20)
    campaign.tell(batch.assign(y=batch["t"] + (batch["solvent"] == "DMF")))
    found = compare(folder, models="lasso", folds=3)
    assert found.table["r2"][0] > 0.9
    assert tomllib.loads(found.lines) == {"model": {"kind": "lasso"}}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": "forrest"}, "Did you mean 'forest'"),
        ({"models": {"kind": "forest", "tres": 5}}, "Did you mean 'trees'"),
        ({"features": "pcaa"}, "Did you mean 'pca'"),
        ({"group": "serie"}, "Did you mean 'series'"),
        ({"outcome": "yy"}, "Did you mean 'y'"),
        ({"fold": 3}, "Did you mean 'folds'"),
        ({"folds": 1}, "folds: it should be greater"),
        ({"on": "results"}, "no values of y in the results so far"),
        ({"descriptors": {"cheat": ["y"]}}, "the descriptor set 'cheat'"),
        ({"group": "lab"}, "one group"),
    ],
)
def test_mistakes_are_named(options, message, create, folder, pool):
    create(pool.assign(lab="ours"))
    with pytest.raises(InputError, match=message):
        compare(folder, **options)


def test_equal_results_are_refused(create, folder, pool):
    create(pool.assign(y=2.0))
    with pytest.raises(InputError, match="every y is the same"):
        compare(folder)


def test_an_input_is_never_overwritten(create, folder, pool):
    create()
    pool.to_csv(folder / "compare-predictions.csv", index=False)
    with (folder / "campaign.toml").open("a") as file:
        file.write('\n[history]\ntable = "compare-predictions.csv"\n')
    assert "inputs" in str(CliRunner().invoke(app, ["compare", str(folder)]).exception)


def test_a_set_on_the_command_line():
    assert descriptor_set("T(K), estate(smiles),pores()") == [
        "T(K)",
        {"kind": "estate", "column": "smiles"},
        {"kind": "pores"},
    ]


def test_hydration_free_energies_from_smiles(shared_data, folder):
    space = {
        "table": str(shared_data / "freesolv" / "freesolv.csv"),
        "descriptors": [{"kind": "cheminformatics", "column": "smiles"}],
    }
    goal = {"minimize": "dg_exp_kcal_mol"}
    Campaign.create(folder, space=space, goal=goal, simulator={"kind": "table"})
    best = compare(folder, models="kernel_ridge", group="smiles").table.iloc[0]
    assert best["rmse"] < 1.1  # the file's force-field column has 1.54
    assert 0.9 < best["coverage"] < 0.99
