from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from campaign import Campaign, InputError
from campaign.api import NothingToAsk
from campaign.workspace import proposing


def test_no_candidate_is_repeated_and_the_end_of_the_space_is_announced(make_campaign, pool):
    campaign = make_campaign()
    first = campaign.ask(20)
    campaign.tell(first[:12].merge(pool))
    assert sorted([*first.id, *campaign.ask(100).id]) == pool.id.tolist()
    with pytest.warns(NothingToAsk, match="used up"):
        assert campaign.ask(1).empty


def test_the_budget_counts_pending_trials_but_not_cancelled_ones(make_campaign):
    campaign = make_campaign(budget={"evaluations": 7, "batch": 4})
    assert [len(campaign.ask()), len(campaign.ask())] == [4, 3]
    with pytest.warns(NothingToAsk, match="7 evaluations"):
        campaign.ask()
    campaign.cancel(1)
    assert len(campaign.ask()) == 1


def test_a_plan_that_another_asker_outran_is_made_anew(make_campaign, monkeypatch):
    campaign, plan, rival = make_campaign(), proposing.plan, []

    def outrun(*arguments):
        monkeypatch.setattr(proposing, "plan", plan)
        rival.extend(Campaign.open(campaign.workspace.folder).ask(5).id)  # so no lock is held
        return plan(*arguments)

    monkeypatch.setattr(proposing, "plan", outrun)
    assert len({*campaign.ask(5).id, *rival}) == 10


def test_an_asker_who_is_always_outrun_still_gets_trials(make_campaign, monkeypatch):
    campaign, plan = make_campaign(), proposing.plan

    def outrun(*arguments):
        planned = plan(*arguments)
        first = f"m{planned.proposals[0].row:02d}"
        Campaign.open(campaign.workspace.folder).tell(pd.DataFrame({"id": [first], "y": [1]}))
        return planned

    monkeypatch.setattr(proposing, "plan", outrun)
    assert len(campaign.ask(4)) == 3
    assert campaign.results().id.is_unique


def test_askers_at_once_share_no_candidate_and_keep_the_budget(make_campaign):
    folder = make_campaign(budget={"evaluations": 18}).workspace.folder
    with ThreadPoolExecutor(4) as threads:
        batches = list(threads.map(lambda _: Campaign.open(folder).ask(5), range(4)))
    asked = pd.concat(batches)
    assert asked.id.is_unique
    assert sorted(asked.trial) == list(range(1, 19))


def test_a_reopened_campaign_proposes_what_an_open_one_does(make_campaign, pool):
    kept, folder = make_campaign("kept"), make_campaign("reopened").workspace.folder
    for _ in range(4):
        batch = kept.ask(4)
        pd.testing.assert_frame_equal(batch, Campaign.open(folder).ask(4))
        kept.tell(batch.merge(pool))
        Campaign.open(folder).tell(batch.merge(pool))
        kept.predict()


def test_history_teaches_but_spends_nothing_and_is_no_discovery(make_campaign, pool):
    old = pool[::2].rename(columns={"id": "name", "y": "old y"})
    history = {"table": "old.csv", "id": "name", "columns": {"y": "old y"}, "same_conditions": True}
    campaign = make_campaign(
        files={"old.csv": old.to_csv(index=False)}, history=history, budget={"evaluations": 3}
    )
    batch = campaign.ask(3)
    assert set(batch.id) <= set(pool[1::2].nlargest(8, "y").id)
    assert campaign.status()["best"] is None
    assert len(campaign.results()) == 3


def test_history_with_the_wrong_column_is_named(make_campaign):
    campaign = make_campaign(files={"old.csv": "id,yy\nm01,1\n"}, history={"table": "old.csv"})
    with pytest.raises(InputError, match=r"old.csv has no column 'y'"):
        campaign.check()


def test_predictions_cover_the_truth(make_campaign, pool):
    campaign = make_campaign()
    campaign.tell(pool[:30])
    found = campaign.predict().merge(pool)[30:]
    assert (found.y_mean - found.y).abs().mean() < 0.15 * pool.y.std()
    assert found.y.between(found.y_low, found.y_high).mean() > 0.8


def test_create_leaves_nothing_behind_when_it_is_refused(tmp_path, pool):
    space = {"table": pd.concat([pool, pool]), "descriptors": ["a"]}
    with pytest.raises(InputError, match="m00"):
        Campaign.create(tmp_path, space=space, goal={"maximize": "y"})
    space["table"] = pool.set_index("id")
    campaign = Campaign.create(tmp_path, space=space, goal={"maximize": "y"})
    assert campaign.describe().to_dict("list") == pool[["id", "a"]].to_dict("list")
    with pytest.raises(InputError, match="already holds"):
        Campaign.create(tmp_path, space=space, goal={"maximize": "y"})
