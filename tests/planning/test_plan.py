import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.spatial.distance import pdist

from campaign.core.candidates import Candidates, Descriptor
from campaign.core.errors import InputError
from campaign.core.goal import Goal, Objective, Outcome
from campaign.core.history import OUTSIDE, Fate, History
from campaign.core.proposal import Fidelity, Order
from campaign.models import kinds
from campaign.models.contract import Fitted, Model, Prediction
from campaign.planning.plan import plan, predict
from campaign.planning.planner import Planner
from campaign.planning.strategy import Strategy

GOALS = {
    "best": lambda hill: hill.goal(),
    "top": lambda hill: hill.goal(find="top", count=20, require=["z > 0.4"]),
    "match": lambda hill: hill.goal(Objective("y", "match", 6.0)),
    "pareto": lambda hill: hill.goal(Objective("y"), Objective("z"), find="pareto"),
    "all": lambda hill: hill.goal(find="all", require=["y > 7", "y < 8"]),
    "model": lambda hill: hill.goal(find="model"),
}


def rows(planned):
    return [proposal.row for proposal in planned.proposals]


@pytest.mark.parametrize("results", [25, 130])
@pytest.mark.parametrize("name", [name for name in GOALS if name != "model"])
def test_fast_batch_equals_brute_force(hill, name, results):
    history = hill.history(range(results)) + hill.history([200, 201], fate=Fate.PENDING)
    history.values[-2:] = np.nan
    goal = GOALS[name](hill)
    planner = Planner(hill.candidates, history, goal, {}, Order(6), Strategy())
    nowhere, taken = np.full(len(history), OUTSIDE), history.row.tolist()
    for _ in range(6):
        scores = planner.score(hill.x)
        scores[taken] = -np.inf
        taken.append(int(scores.argmax()))
        planner.pick(hill.x[taken[-1:]], 1, nowhere)
    assert rows(hill.plan(history, goal, 6)) == taken[-6:]


@pytest.mark.parametrize("acquisition", ["auto", "thompson", "random"])
def test_same_inputs_give_the_same_plan_and_leave_global_generators_alone(hill, acquisition):
    strategy = Strategy(acquisition=acquisition)
    state = hill.plan(hill.history(range(20)), strategy=strategy).state
    first = hill.plan(hill.history(range(25)), state=state, strategy=strategy)
    torch.manual_seed(5)
    before = torch.get_rng_state(), np.random.get_state()[1].copy()  # noqa: NPY002
    fresh = replace(hill, candidates=Candidates(hill.x.copy(), hill.candidates.descriptors))
    state = json.loads(json.dumps(state, allow_nan=False))
    assert fresh.plan(hill.history(range(25)), state=state, strategy=strategy) == first
    assert torch.equal(before[0], torch.get_rng_state())
    assert (before[1] == np.random.get_state()[1]).all()  # noqa: NPY002


def test_state_from_other_descriptors_is_not_used(hill):
    renamed = Candidates(hill.x, tuple(Descriptor(name) for name in "def"))
    stale = replace(hill, candidates=renamed).plan(hill.history(range(100, 120))).state
    assert hill.plan(hill.history(range(22)), state=stale) == hill.plan(hill.history(range(22)))


@pytest.mark.parametrize("name", GOALS)
def test_nothing_is_proposed_twice_and_the_pool_runs_out(hill, name):
    small = replace(hill, candidates=Candidates(hill.x[:14], hill.candidates.descriptors))
    history = hill.history(range(11))
    history.fate[8:] = Fate.PENDING, Fate.FAILED, Fate.VOID
    history.values[8:] = np.nan
    assert sorted(rows(small.plan(history, GOALS[name](hill), 5))) == [11, 12, 13]
    used_up = small.plan(hill.history(range(14)), GOALS[name](hill))
    assert not used_up.proposals


@pytest.mark.parametrize("name", GOALS)
@pytest.mark.parametrize("column", [0, 1])
@pytest.mark.parametrize("value", [np.nan, 0.0, 3.0])
def test_missing_or_equal_outcomes_keep_it_going(hill, name, column, value):
    planned = hill.plan(hill.with_outcome(column, value).history(range(16)), GOALS[name](hill))
    assert len(set(rows(planned)) - set(range(16))) == 4
    if (name, column, value) == ("best", 0, 3.0):
        assert "equal" in planned.outlook.notes[0]


def test_records_without_descriptors_are_skipped(hill):
    stranger = History.of(np.full((1, 3), np.nan), np.array([OUTSIDE]), np.array([[99.0, 0]]))
    history = hill.history(range(20))
    assert hill.plan(history + stranger) == hill.plan(history)


def test_budgets_are_honoured(hill):
    history = hill.history(range(12))
    history.cost[:10], history.fate[10:], history.values[10:] = 2.0, Fate.PENDING, np.nan
    assert len(rows(hill.plan(history, evaluations_left=3))) == 3
    assert len(rows(hill.plan(history, cost_left=9.0))) == 2  # the two pending take 4 of it
    guessed = (Fidelity("dft", cost=4.0),)
    assert len(rows(hill.plan(history[:0], cost_left=9.0, fidelities=guessed))) == 2


@pytest.mark.parametrize("method", ["balanced", "kmeans", "maxmin", "archetypes"])
@pytest.mark.parametrize("instalment", [1, 5])
def test_first_batch_is_spread_out_even_one_trial_at_a_time(hill, method, instalment):
    picked = []
    while len(picked) < 5:
        pending = hill.with_outcome(0, np.nan).history(picked, fate=Fate.PENDING)
        strategy = Strategy(first_batch=method)
        picked += rows(hill.plan(pending, count=instalment, strategy=strategy, number=len(picked)))
    rng = np.random.default_rng(0)
    by_chance = [pdist(rng.choice(hill.x, 5, replace=False)).min() for _ in range(200)]
    assert pdist(hill.x[picked]).min() > np.quantile(by_chance, 0.75)


def test_first_batch_gives_every_level_of_a_category_its_turn():
    x = np.array(list(np.ndindex(8, 3, 4, 3)), float)
    pool = Candidates(x, tuple(Descriptor(name, "category") for name in "abcd"))
    nothing = History.of(x[:0], np.arange(0), np.empty((0, 1)))
    goal = Goal((Outcome("y"),), (Objective("y"),))
    picked = x[rows(plan(pool, nothing, goal, {}, Order(8), Strategy()))]
    assert [len(set(column)) for column in picked.T] == [8, 3, 4, 3]


def test_twins_and_a_pool_without_descriptors_are_still_proposed():
    goal = Goal((Outcome("y"),), (Objective("y"),))
    for descriptors in [(), (Descriptor("same"),)]:
        pool = Candidates(np.ones((30, len(descriptors))), descriptors)
        for n in (0, 20):
            history = History.of(pool.x[:n], np.arange(n), np.arange(n, dtype=float)[:, None])
            assert len(set(rows(plan(pool, history, goal, {}, Order(4), Strategy())))) == 4


class Plane(Model):
    """Has nothing but `predict`."""

    broken: bool = False

    def fit(self, data, state):
        if self.broken:
            raise np.linalg.LinAlgError("singular")
        slopes = np.linalg.lstsq(np.c_[np.ones(len(data.x)), data.x], data.y)[0]

        class Answer(Fitted):
            def predict(self, x):
                return Prediction(slopes[0] + x @ slopes[1:], np.ones(len(x)))

        return Answer()


@pytest.fixture
def plane(monkeypatch):
    monkeypatch.setitem(kinds.MODELS, "plane", "builtins:CampaignTestPlane")
    monkeypatch.setattr("builtins.CampaignTestPlane", Plane, raising=False)
    return "plane"


@pytest.mark.parametrize("name", GOALS)
@pytest.mark.parametrize("acquisition", ["auto", "thompson"])
def test_a_model_with_only_predict_serves_every_goal(hill, plane, name, acquisition):
    hill = hill.with_outcome(0, 10 * hill.x[:, 1])
    strategy = Strategy(kind=plane, acquisition=acquisition)
    picked = rows(hill.plan(hill.history(range(20)), GOALS[name](hill), strategy=strategy))
    assert len(set(picked) - set(range(20))) == 4
    assert name != "best" or hill.y[picked].mean() > 7


def test_a_failed_fit_explores_and_says_so(hill, plane):
    planned = hill.plan(hill.history(range(20)), strategy=Strategy(kind=plane, broken=True))
    assert len(planned.proposals) == 4
    assert "could not be fitted" in planned.outlook.notes[0]


@pytest.mark.parametrize("log", [False, True])
def test_intervals_cover_new_measurements_over_the_whole_range(hill, log):
    noise = np.random.default_rng(1).normal(0, 0.3, 800)
    hill = hill.with_outcome(0, np.exp(hill.y / 2 + noise) if log else hill.y + noise)
    goal = replace(hill.goal(), outcomes=(Outcome("y", log), Outcome("z")))
    given = hill.candidates, hill.history(range(80)), goal, {}, Order(0), Strategy()
    mean, low, high = (part[80:] for part in predict(*given)["y"])
    truth = hill.y[80:]
    covered = (low <= truth) & (truth <= high)
    assert 0.9 < covered.mean() < 0.995
    assert covered[truth < np.median(truth)].mean() > 0.88
    assert np.corrcoef(mean, truth)[0, 1] > 0.85


def test_predicting_needs_results(hill):
    with pytest.raises(InputError, match="at least 3"):
        predict(hill.candidates, hill.history([0, 1]), hill.goal(), {}, Order(0), Strategy())
