"""Cheaper simulators, and results from related campaigns."""

from dataclasses import replace

import numpy as np
import pytest

from campaign.core.goal import Objective
from campaign.core.history import RELATED
from campaign.core.proposal import Fidelity, Order
from campaign.planning.costs import Costs
from campaign.planning.knowledge import Knowledge
from campaign.planning.replay import Answers
from campaign.planning.strategy import Strategy

CHEAP, TRUE = Fidelity("cheap", 1.0), Fidelity("true", 20.0)
NOISE = np.random.default_rng(1).normal(size=800)


def two(hill, cheap):
    return [
        Answers(hill.with_outcome(0, cheap).values, fidelity=CHEAP),
        Answers(hill.values, fidelity=TRUE),
    ]


@pytest.mark.parametrize("factor", [1, 1000])
def test_a_good_cheap_simulator_finds_the_best_for_a_few_true_runs(hill, factor):
    answers = two(hill, factor * (0.9 * hill.y + 0.02 * NOISE))
    trials = hill.replay(answers=answers, batch=2, until=[hill.y.argmax()]).trials
    assert hill.y.argmax() in trials.row[trials.simulator == 1]
    assert trials.cost.sum() < 8 * TRUE.cost
    assert len(set(zip(trials.row, trials.simulator, strict=True))) == len(trials)


@pytest.mark.parametrize("kind", ["useless", "opposite", "elsewhere"])
def test_a_bad_cheap_simulator_is_dropped(hill, kind):
    cheap = {"useless": 4 + 2 * NOISE, "opposite": 10 - hill.y, "elsewhere": 10 * hill.x[:, 0]}
    replayed = hill.replay(answers=two(hill, cheap[kind]), batch=8, outlook=True)
    trials = replayed.trials
    assert hill.y.argmax() in trials.row[trials.simulator == 1]
    assert (trials.simulator[-20:] == 1).all()
    assert "cheap does not predict true" in replayed.outlooks[-1][1].notes[0]


@pytest.mark.parametrize("find", ["best", "top", "pareto", "all", "model"])
def test_a_cost_budget_is_kept_and_buys_true_results(hill, find):
    objectives = [Objective("y"), Objective("z")] if find == "pareto" else []
    goal = hill.goal(*objectives, find=find, count=5, require=["y > 8"] * (find == "all"))
    trials = hill.replay(goal, two(hill, hill.y), evaluations=None, cost=120).trials
    assert 100 < trials.cost.sum() <= 120
    true = trials[trials.simulator == 1]
    assert len(true) >= 3
    assert find in ("model", "pareto") or true.values[:, 0].max() > 8


def test_only_the_last_simulator_sets_records(hill):
    history = hill.history(range(30)) + hill.history(range(4), simulator=1)
    assert set(hill.plan(history, fidelities=(CHEAP, TRUE)).outlook.estimates) == {30, 31, 32, 33}


def test_a_cheap_simulator_added_later_is_checked_on_known_candidates(hill):
    planned = hill.plan(hill.history(range(20), simulator=1), fidelities=(CHEAP, TRUE))
    assert all(p.simulator == 0 and p.row < 20 for p in planned.proposals)


def test_three_simulators(hill):
    middle = Answers(hill.with_outcome(0, hill.y + 0.02 * NOISE).values, fidelity=Fidelity("m", 8))
    rough, true = two(hill, hill.y + 2 * hill.x[:, 0])
    true = replace(true, fidelity=Fidelity("true", 100))
    trials = hill.replay(answers=[rough, middle, true], batch=2, until=[hill.y.argmax()]).trials
    assert set(trials.simulator) == {0, 1, 2}
    assert trials.cost.sum() < 1000


def test_costs_are_learned_from_descriptors_and_guesses_follow_their_units(hill):
    history = hill.history(range(60))
    cost = 0.01 * np.exp(2 * hill.x[:, 1])
    history.cost[:] = cost[:60]
    order = Order(1, fidelities=(CHEAP, TRUE))
    knowledge = Knowledge(hill.candidates, history, hill.goal(), order, Strategy(), focused=True)
    learned = Costs(knowledge)(knowledge.encode(hill.x))
    assert np.allclose(learned, [cost, 20 * cost], rtol=0.2)


def related(hill, values):
    return hill.with_outcome(0, values).history(range(400, 550), simulator=RELATED)


@pytest.mark.parametrize("factor", [1, 1e-4])
def test_a_related_campaign_leads_straight_to_the_top(hill, factor):
    earlier = related(hill, factor * (hill.y + hill.x[:, 0]))
    trials = hill.replay(related=earlier, evaluations=15).trials
    assert hill.y.argmax() in trials.row
    assert np.median(trials.values[:5, 0]) > np.quantile(hill.y, 0.9)


@pytest.mark.parametrize("kind", ["useless", "opposite"])
def test_an_unrelated_campaign_does_no_harm(hill, kind):
    earlier = related(hill, NOISE if kind == "useless" else 10 - hill.y)
    replayed = hill.replay(related=earlier, outlook=True)
    assert hill.y.argmax() in replayed.trials.row
    assert "[history] does not predict" in replayed.outlooks[-1][1].notes[0]
