"""Each goal is reached on a known landscape, with a twentieth of the pool."""

from dataclasses import replace

import numpy as np
import pytest

from campaign.core.candidates import Candidates, Descriptor
from campaign.core.goal import Goal, Objective, Outcome
from campaign.core.history import Fate
from campaign.core.proposal import Order
from campaign.planning.plan import predict
from campaign.planning.replay import Answers
from campaign.planning.standing import undominated
from campaign.planning.strategy import Strategy


@pytest.mark.parametrize("acquisition", ["auto", "ei", "ucb", "thompson", "greedy"])
def test_best(hill, acquisition):
    assert hill.y.argmax() in hill.replay(strategy=Strategy(acquisition=acquisition)).trials.row


def test_minimize(hill):
    assert (
        hill.values[:, 1].argmin() in hill.replay(hill.goal(Objective("z", "minimize"))).trials.row
    )


def test_top(hill):
    tried = hill.replay(hill.goal(find="top", count=15)).trials.row
    assert np.isin(np.argsort(-hill.y)[:15], tried).sum() >= 13


def test_match(hill):
    tried = hill.replay(hill.goal(Objective("z", "match", 0.5))).trials.row
    assert np.abs(hill.values[:, 1] - 0.5).argmin() in tried


def test_best_within_limits(hill):
    allowed = np.where(hill.values[:, 1] > 0.8, hill.y, 0)
    assert allowed.argmax() in hill.replay(hill.goal(require=["z > 0.8"])).trials.row


def test_all(hill):
    hits = np.flatnonzero((hill.y > 7) & (hill.values[:, 1] > 0.6))
    tried = hill.replay(hill.goal(find="all", require=["y > 7", "z > 0.6"])).trials.row
    assert np.isin(hits, tried).sum() >= 0.75 * min(len(hits), 30)


@pytest.mark.parametrize("screen", [None, 0.5])
def test_a_yes_no_limit(hill, screen):
    hill = hill.with_outcome(1, hill.x[:, 0] > 0.5)
    trials = hill.replay(hill.goal(require=["z == 1"]), strategy=Strategy(screen=screen)).trials
    assert (
        trials.values[trials.values[:, 1] == 1, 0].max() >= np.sort(hill.y * hill.values[:, 1])[-3]
    )
    assert trials.values[15:, 1].mean() > 0.4


def test_pareto(hill):
    front = np.flatnonzero(undominated(hill.values))
    tried = hill.replay(hill.goal(Objective("y"), Objective("z"), find="pareto")).trials.row
    assert np.isin(front, tried).mean() > 0.6


def test_pareto_past_three_objectives(hill):
    corners = np.array([[0.4, 0.4, 0.4], [0.6, 0.6, 0.4], [0.6, 0.4, 0.6], [0.4, 0.6, 0.6]])
    values = np.linalg.norm(hill.x[:, None] - corners, axis=2) ** 2
    objectives = tuple(Objective(name, "minimize") for name in "pqrs")
    goal = Goal(tuple(map(Outcome, "pqrs")), objectives, "pareto")
    tried = hill.replay(goal, [Answers(values)], evaluations=30).trials.row
    assert undominated(-values)[tried[15:]].mean() > 0.6 > 10 * undominated(-values).mean()


def test_model_is_more_accurate_than_from_random_trials(hill):
    goal = hill.goal(find="model")

    def error(acquisition, seed):
        trials = hill.replay(goal, strategy=Strategy(acquisition=acquisition), seed=seed).trials
        mean, _, _ = predict(hill.candidates, trials, goal, {}, Order(0), Strategy())["y"]
        return np.std(mean - hill.y)

    assert error("auto", 0) < 0.8 * np.mean([error("random", seed) for seed in range(4)])


def test_a_failing_region_is_left_alone_though_the_peak_lies_in_it(hill):
    fails = hill.x[:, 0] < 0.45
    failing = replace(hill, values=np.where(fails[:, None], np.nan, hill.values))
    trials = failing.replay(evaluations=60).trials
    assert np.nanargmax(failing.y) in trials.row
    assert (trials.fate[20:] == Fate.FAILED).mean() < 0.35


def test_outlook_counts_what_is_left(hill):
    replayed = hill.replay(hill.goal(find="top", count=30), evaluations=95, outlook=True)
    top = np.argsort(-hill.y)[:30]
    told = [(n, outlook) for n, outlook in replayed.outlooks if outlook.unfound]
    for n, outlook in told:
        truly = 30 - np.isin(top, replayed.trials.row[:n]).sum()
        assert outlook.unfound.low - 2 <= truly <= outlook.unfound.high + 2
    assert [told[0][1].advice, told[-1][1].advice] == ["continue", "stop"]
    assert replayed.outlooks[0][1].advice == "cannot tell"


def test_a_fresh_record_is_not_taken_for_the_best(hill):
    others = [row for row in range(150) if row != hill.y.argmax()]
    fresh = hill.plan(hill.history([*others, hill.y.argmax()])).outlook
    tested = hill.plan(hill.history([hill.y.argmax(), *others])).outlook
    assert fresh.advice == "continue"
    assert tested.chance_better < 0.3


def test_hundreds_of_descriptors_with_tens_of_results(hill):
    rng = np.random.default_rng(0)
    x = np.tanh((hill.x - 0.5) @ rng.normal(size=(3, 300))) + rng.normal(0, 0.1, (800, 300))
    wide = replace(hill, candidates=Candidates(x, tuple(Descriptor(str(j)) for j in range(300))))
    assert np.isin(np.argsort(-hill.y)[:10], wide.replay().trials.row).sum() >= 5
