import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from campaign import InputError
from campaign.cli.main import app
from campaign.evaluation import backtest
from campaign.evaluation.yardsticks import Rank, Share

BUDGET = {"evaluations": 20, "batch": 5}


def by_strategy(found):
    return found.table.set_index("strategy")


def test_it_replays_what_the_campaign_does_and_leaves_it_alone(create, folder, pool):
    goal = {"maximize": "y", "count": 16}
    campaign = create(goal=goal, budget=BUDGET, run={"synchronous": True})
    campaign.run()
    stored = (folder / "campaign.db").read_bytes()
    options = ["--seeds", "2", "--acquisition", "greedy", "--model", "lasso"]
    result = CliRunner().invoke(app, ["backtest", str(folder), *options], catch_exceptions=False)
    assert "share of the top 16 found" in result.stdout
    assert (folder / "campaign.db").read_bytes() == stored
    assert (folder / "backtest.png").read_bytes()[1:4] == b"PNG"

    curves = pd.read_csv(folder / "backtest-curves.csv").query(
        "strategy == 'configured' and seed == 0"
    )
    hits = campaign.results()["id"].isin(pool.nlargest(16, "y")["id"])
    np.testing.assert_allclose(curves["score"][1:], hits.cumsum() / 16)
    speed_up = pd.read_csv(folder / "backtest.csv", index_col="strategy")["speed_up"]
    assert list(speed_up.index) == ["configured", "lasso", "greedy", "random"]
    assert speed_up.drop("random").min() > 2


@pytest.mark.parametrize(
    "goal",
    [
        {"minimize": "y"},
        {"match": {"y": 3.5}},
        {"maximize": "y", "require": "z > 0"},
        {"maximize": ["y", "z"]},
        {"require": ["y > 3"]},
    ],
)
def test_each_goal_is_searched_better_than_at_random(goal, create, folder):
    create(goal=goal, budget=BUDGET)
    found = backtest(folder, seeds=2)
    assert by_strategy(found)["speed_up"]["configured"] > 1.5
    assert not (folder / "campaign.db").exists()


def test_a_model_is_scored_by_its_accuracy(create, folder):
    create(goal={"find": "model"}, outcomes={"y": {}}, budget=BUDGET)
    found = backtest(folder, seeds=1)
    curve = found.curves.query("strategy == 'configured'")["score"]
    assert curve.iloc[0] == 0
    assert curve.iloc[-1] > 0.95
    assert by_strategy(found)["speed_up"]["random"] == 1


def test_several_fidelities_are_charged_their_costs(create, folder, pool):
    table = pool.assign(rough=pool["y"] + 0.1 * pool["junk"], hours=10.0)
    simulators = [
        {"name": "cheap", "kind": "table", "columns": {"y": "rough"}, "cost": 0.5},
        {"name": "dear", "kind": "table", "cost_column": "hours"},
    ]
    create(table, simulator=simulators, budget={"evaluations": 6, "batch": 2})
    found = backtest(folder, seeds=2)
    assert found.unit == "cost"
    assert found.curves["spent"].max() == pytest.approx(60)
    assert by_strategy(found)["score"]["configured"] < by_strategy(found)["score"]["random"]


def test_without_a_table_the_results_so_far_are_replayed(create, folder, pool):
    campaign = create(pool.drop(columns=["y", "z"]), simulator={"kind": "lab"})
    with pytest.raises(InputError, match="at least 20 candidates, and there are 0"):
        backtest(folder)
    campaign.tell(pool[["id", "y"]][:30])
    campaign.tell(pool[["id"]][:5].assign(y=pool["y"] + 0.01), replicate=True)
    assert backtest(folder, seeds=1).basis.startswith("30 candidates from the results so far; 15 ")


@pytest.mark.parametrize("kind", ["share", "rank", "rank until found"])
def test_random_search_has_no_speed_up(kind):
    rng = np.random.default_rng(0)
    standing = rng.random(1000)
    yardstick = Share("top", standing > 0.95) if kind == "share" else Rank(standing)
    searches = [rng.permutation(1000) for _ in range(2000)]
    until = kind == "rank until found"
    searches = [
        rows[: np.argmax(np.isin(rows, yardstick.until)) + 1 if until else 50] for rows in searches
    ]
    spent = np.mean([len(rows) for rows in searches])
    assert yardstick.random_draws(searches) == pytest.approx(spent, rel=0.1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"acquisitions": "best"}, "acquisition: it should be 'auto'"),
        ({"models": "forrest"}, "Did you mean 'forest'"),
        ({"seeds": 0}, "seeds: it should be greater"),
        ({"cost": 5}, "cost is unknown"),
        ({}, "no known answer meets the goal"),
    ],
)
def test_mistakes_are_named(options, message, create, folder):
    create(goal={"require": "y > 100"})
    with pytest.raises(InputError, match=message):
        backtest(folder, **options)
