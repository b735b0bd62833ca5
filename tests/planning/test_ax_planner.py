import numpy as np
import pandas as pd
import pytest

from campaign import Campaign
from campaign.api import NothingToAsk
from campaign.core.errors import InputError

pytest.importorskip("ax")
UNIT = {"range": [0, 1]}


def create(folder, parameters, goal=None, **rules):
    space = {"parameters": parameters, **rules}
    goal = goal or {"maximize": "yield"}
    return Campaign.create(folder, space=space, goal=goal, model={"planner": "ax"})


def test_ax_learns_from_the_results_and_repeats_itself_exactly(tmp_path):
    asked = []
    for name in ("first", "again"):
        campaign = create(tmp_path / name, {"I": UNIT, "Br": UNIT})
        batch = campaign.ask(6)
        campaign.tell(batch.assign(**{"yield": 3 * batch.Br}))
        asked.append(pd.concat([batch, campaign.ask(1)])[["I", "Br"]])
    pd.testing.assert_frame_equal(*asked)
    assert np.array_equal(asked[0], asked[0].round(4))
    assert asked[0].Br.iloc[-1] > asked[0].Br.iloc[:-1].max()
    assert "chosen by Ax" in str(campaign.trial(7))


def test_points_from_ax_keep_to_a_mixtures_steps(tmp_path):
    batch = create(tmp_path, {"m": {"mixture": ["I", "Br", "Cl"], "total": 100, "step": 10}}).ask(3)
    shares = batch[["I", "Br", "Cl"]].drop_duplicates().to_numpy()
    assert shares.sum(axis=1).tolist() == [100] * 3
    assert not (shares % 10).any()


def test_ax_uses_a_small_space_up(tmp_path):
    campaign = create(tmp_path, {"s": {"choices": ["u", "v"]}, "n": {"choices": [1, 5]}})
    assert len(campaign.ask(3)) + len(campaign.ask(3)) == campaign.results().id.nunique() == 4
    with pytest.warns(NothingToAsk):
        assert campaign.ask(1).empty


@pytest.mark.parametrize(
    ("parameter", "goal", "rules", "message"),
    [
        (UNIT | {"shared": True}, None, {}, "shared"),
        (UNIT, None, {"forbidden": {"a": "> 0.5"}}, "forbidden"),
        (UNIT, {"match": {"y": 1}}, {}, "match"),
    ],
)
def test_what_ax_lacks_is_refused(tmp_path, parameter, goal, rules, message):
    with pytest.raises(InputError, match=f"Ax cannot plan with {message}"):
        create(tmp_path, {"a": parameter}, goal, **rules)
