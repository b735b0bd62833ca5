import json

import pandas as pd
import pytest


def tell(campaign, **columns):
    count = len(next(iter(columns.values())))
    campaign.tell(pd.DataFrame({"id": [f"m{i:02d}" for i in range(count)], **columns}))
    status = campaign.status()
    json.dumps(status, allow_nan=False)
    return status


def leaders(status):
    return [leader["id"] for leader in status["leaders"]]


@pytest.mark.parametrize(
    ("goal", "expected"),
    [
        ({"maximize": "y"}, ["m02", "m01", "m03", "m00"]),
        ({"minimize": "y", "require": ["z >= 2"]}, ["m00", "m01"]),
        ({"match": {"y": 2.9}}, ["m01", "m03", "m02", "m00"]),
        ({"maximize": ["y", "z"]}, ["m02", "m01", "m00"]),
        ({"require": ["y > 2.5"]}, ["m01", "m02"]),
    ],
)
def test_leaders_follow_the_goal(make_campaign, goal, expected):
    campaign = make_campaign(goal=goal, outcomes={"z": {}})
    assert leaders(tell(campaign, y=[1, 3, 4, 2], z=[3, 2, 1, 1])) == expected


def test_a_value_outside_valid_sets_no_record(make_campaign):
    campaign = make_campaign(outcomes={"y": {"valid": [0, 100]}})
    status = tell(campaign, y=[50, 140, 60])
    assert leaders(status) == ["m02", "m00"]
    assert [(t["trial"], t["status"]) for t in status["trouble"]] == [(2, "flagged")]
    assert campaign.results().y.tolist() == [50, 140, 60]


def test_a_ratio_over_noise_sets_no_record(make_campaign):
    campaign = make_campaign(goal={"maximize": "s"}, outcomes={"s": {"formula": "u / v"}})
    assert leaders(tell(campaign, u=[4, 6, 1], v=[2, 2, 0.05], v_sd=[0.04] * 3)) == ["m01", "m00"]


def test_a_wild_result_does_not_win_silently(make_campaign):
    status = tell(make_campaign(), y=[1, 2, 3, 4, 5, 6, 1e50])
    assert [leader["id"] for leader in status["leaders"] if leader["doubted"]] == ["m06"]


def test_a_lucky_measurement_is_outranked_by_estimate(make_campaign, pool):
    campaign, told = make_campaign(), pool[:40].assign(y_sd=0.02)
    lucky = told.y.idxmin()
    told.loc[lucky, ["y", "y_sd"]] = 11, 4
    campaign.tell(told)
    campaign.ask(1)
    best = campaign.status()["best"]
    assert best["id"] == pool.id[pool.y[:40].idxmax()]
    assert (
        best["outcomes"]["y"]["low"]
        < best["outcomes"]["y"]["measured"]
        < best["outcomes"]["y"]["high"]
    )


@pytest.mark.parametrize(("goal", "first"), [("maximize", "m01"), ("minimize", "m03")])
def test_a_bound_leads_only_from_its_good_side(make_campaign, goal, first):
    campaign = make_campaign(goal={goal: "y"}, budget={"stop_when": "y >= 20"})
    assert leaders(tell(campaign, y=[3, 12, "<25", "<1", ">0.5"]))[0] == first
    assert len(campaign.ask(1)) == 1


def test_a_spent_budget_still_gets_its_last_fit(make_campaign, pool):
    campaign = make_campaign(budget={"evaluations": 8})
    assert tell(campaign, y=pool.y[:8])["unseen_results"] == 8
    with pytest.warns(UserWarning, match="budget"):
        campaign.ask()
    assert campaign.status()["unseen_results"] == 0
