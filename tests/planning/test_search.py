"""Parameter spaces from end to end, through `Campaign`."""

import numpy as np
import pandas as pd
import pytest

from campaign import Campaign
from campaign.api import NothingToAsk
from campaign.planning.search_climb import climb

UNIT = {"range": [0, 1]}
SQUARE = {"a": UNIT, "b": UNIT}
LOWEST = {"minimize": "y"}


def bowl(batch):
    return batch.assign(y=(batch.a - 0.3) ** 2 + (batch.b - 0.7) ** 2)


def create(folder, parameters=SQUARE, goal=LOWEST, rules=None, **tables):
    space = {"parameters": parameters, **(rules or {})}
    return Campaign.create(folder, space=space, goal=goal, **tables)


def run(campaign, measure, rounds, count):
    for _ in range(rounds):
        campaign.tell(measure(campaign.ask(count)))
    return campaign.results()


def test_climbing_finds_a_narrow_peak_far_more_exactly_than_its_sample():
    rng = np.random.default_rng(0)
    peak = rng.random(6)
    found = climb(
        lambda x: -np.abs(x - peak).sum(axis=1),
        lambda x, reach: (x + reach[:, None] * rng.standard_normal(x.shape)).clip(0, 1),
        rng.random((1024, 6)),
        np.empty((0, 6)),
        rng,
    )
    assert np.abs(found[0] - peak).max() < 0.02


def test_a_minimum_on_a_constraint_is_approached_from_inside(tmp_path):
    results = run(create(tmp_path, rules={"constraints": "a + b <= 0.8"}), bowl, 6, 3)
    assert (results.a + results.b <= 0.8 + 1e-12).all()
    assert results.y.min() == pytest.approx(0.02, abs=1e-3)


def test_the_same_seed_gives_the_same_points_and_another_seed_others(tmp_path):
    first, again, other = (
        run(create(tmp_path / str(i), seed=seed), bowl, 2, 5) for i, seed in enumerate((1, 1, 2))
    )
    pd.testing.assert_frame_equal(first, again)
    assert not set(first.id[:5]) & set(other.id[:5])


@pytest.mark.parametrize("shared", [False, True])
def test_a_small_space_is_tried_once_and_then_used_up(tmp_path, shared):
    steps = {"a": UNIT | {"step": 0.5, "shared": shared}, "b": {"choices": [0, 0.2, 0.7, 1]}}
    campaign = create(tmp_path, steps)
    pending = campaign.ask(2)
    for _ in range(12):
        if len(campaign.results()) < 12:
            batch = campaign.ask(3)
            campaign.tell(bowl(batch.assign(b=batch.b + 0.001)))  # never quite as asked
    assert campaign.results().id.nunique() == 12
    assert len(campaign.pending()) == len(pending)
    with pytest.warns(NothingToAsk, match="used up|wait"):
        assert campaign.ask(1).empty


def test_a_space_too_large_to_list_never_repeats_its_best_point(tmp_path):
    steps = {name: UNIT | {"step": 0.1} for name in "abcde"}
    results = run(create(tmp_path, steps, model={"acquisition": "greedy"}), bowl, 4, 6)
    assert results.id.nunique() == 24


@pytest.mark.parametrize("step", [None, 0.05])
def test_each_batch_has_one_shared_value_which_the_model_chooses(tmp_path, step):
    oven = {"a": UNIT | {"shared": True, "step": step}, "b": UNIT | {"step": step}}
    results = run(create(tmp_path, oven), bowl, 7, 3)
    batches = results.a.to_numpy().reshape(7, 3)
    assert (batches == batches[:, :1]).all()
    assert results.id.nunique() == 21
    assert results.y.min() < 0.006


def test_a_batch_does_not_pile_onto_the_leader_when_results_are_noisy(tmp_path):
    noise = np.random.default_rng(0)
    campaign = create(tmp_path)
    run(
        campaign,
        lambda batch: bowl(batch).assign(y=lambda b: b.y + noise.normal(0, 0.1, 15)),
        2,
        15,
    )
    points = campaign.ask(6)[["a", "b"]].to_numpy()
    assert np.ptp(points, axis=0).max() > 0.05


def test_pareto_spreads_along_the_front(tmp_path):
    def measure(batch):
        return batch.assign(y=batch.a + batch.b, z=1 - batch.a + batch.b)

    late = run(create(tmp_path, goal={"minimize": ["y", "z"]}), measure, 3, 5)[10:]
    assert late.b.median() < 0.02
    assert np.ptp(late.a) > 0.4


def test_all_and_top_find_hits_that_lie_apart(tmp_path):
    goals = [{"find": "all", "require": "y <= 0.06"}, LOWEST | {"find": "top", "count": 5}]
    for i, goal in enumerate(goals):
        late = run(create(tmp_path / str(i), goal=goal), bowl, 4, 5)[10:]
        hits = late[late.y <= 0.06][["a", "b"]].to_numpy()
        assert len(hits) >= 5
        gaps = np.abs(hits[:, None] - hits).max(axis=2) + np.eye(len(hits))
        assert gaps.min() > 0.015


def test_match_and_model(tmp_path):
    matched = run(create(tmp_path / "match", goal={"match": {"y": 0.2}}), bowl, 4, 4)
    assert (matched.y - 0.2).abs().min() < 0.005
    campaign = create(tmp_path / "model", goal={"find": "model"}, outcomes={"y": {}})
    run(campaign, bowl, 3, 5)
    predicted = bowl(campaign.predict())
    assert (predicted.y - predicted.y_mean).abs().mean() < 0.02


def test_a_point_goes_from_a_cheap_simulator_to_the_true_one(tmp_path):
    simulators = [{"name": "rough", "cost": 0.2}, {"name": "true", "cost": 1}]

    def measure(batch):
        return bowl(batch).assign(y=lambda b: b.y + 0.1 * b.a * (b.simulator == "rough"))

    results = run(create(tmp_path, simulator=simulators, budget={"cost": 12}), measure, 7, 4)
    true, rough = (results[results.simulator == name] for name in ("true", "rough"))
    assert not results.duplicated(["id", "simulator"]).any()
    assert len(rough) >= 5
    assert true.y.min() < 0.005


def test_narrower_bounds_keep_the_lessons_but_not_the_leader(tmp_path):
    campaign = create(tmp_path)
    run(campaign, bowl, 2, 6)
    spec = tmp_path / "campaign.toml"
    spec.write_text(
        spec.read_text().replace("[space]", "") + '\n[space]\nconstraints = "a >= 0.6"\n'
    )
    late = run(campaign, bowl, 3, 2)[12:]
    assert (late.a >= 0.6).all()
    assert late.y.min() < 0.095
