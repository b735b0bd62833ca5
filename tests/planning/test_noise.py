from dataclasses import replace

import numpy as np
import pytest

from campaign.core.history import Fate
from campaign.core.proposal import Fidelity, Order
from campaign.planning.plan import predict
from campaign.planning.strategy import Strategy

STOCHASTIC = (Fidelity("gcmc", stochastic=True),)


def noisy(hill, rows, sd):
    history = hill.history(rows)
    history.values[:, 0] += np.random.default_rng(0).normal(0, sd, len(history))
    return history


def estimated(planned):
    return np.array([found["y"] for _, found in sorted(planned.outlook.estimates.items())])


def test_exact_results_are_their_own_estimates(hill):
    assert np.allclose(estimated(hill.plan(hill.history(range(30)))).T, hill.y[:30])


@pytest.mark.parametrize("told_by", ["error bars", "replicates", "the simulator"])
def test_estimates_are_nearer_the_truth_than_noisy_measurements(hill, told_by):
    history = noisy(hill, [*range(100), *range(20 * (told_by == "replicates"))], 1.0)
    history.sd[:, 0] = 1.0 if told_by == "error bars" else np.nan
    lab = (Fidelity("lab", noisy=told_by == "the simulator"),)
    mean, low, high = estimated(hill.plan(history, fidelities=lab)).T
    truth = hill.y[history.row]
    assert np.std(mean - truth) < 0.85 * np.std(history.values[:, 0] - truth)
    assert np.mean((low < truth) & (truth < high)) > 0.85


def test_a_lucky_measurement_with_a_wide_error_bar_does_not_lead(hill):
    history = hill.history(range(60))
    lucky = hill.y[:60].argmin()
    history.sd[:, 0] = 0.05
    history.values[lucky, 0], history.sd[lucky, 0] = 11, 6
    assert estimated(hill.plan(history))[:, 0].argmax() == hill.y[:60].argmax()


def test_a_doubtful_record_is_run_again_once(hill):
    history = noisy(hill, range(40), 1.0)
    history.sd[:, 0] = 1.0
    first, *rest = hill.plan(history, fidelities=STOCHASTIC).proposals
    assert (first.row, first.reason[:9]) == (history.values[:, 0].argmax(), "replicate")
    assert all(proposal.row >= 40 for proposal in rest)
    again = hill.with_outcome(0, np.nan).history([first.row], fate=Fate.PENDING)
    assert first.row not in [
        p.row for p in hill.plan(history + again, fidelities=STOCHASTIC).proposals
    ]
    assert all(proposal.row >= 40 for proposal in hill.plan(history).proposals)


def test_a_clear_record_is_believed(hill):
    history = hill.history(range(40))
    history.sd[:, 0] = 1e-3
    assert all(p.row >= 40 for p in hill.plan(history, fidelities=STOCHASTIC).proposals)


@pytest.mark.parametrize("wild", [1e50, 1e4, -1e50])
def test_a_wild_result_is_doubted_and_does_not_derail_the_search(hill, wild):
    history = hill.history(range(40))
    history.values[hill.y[:40].argmin(), 0] = wild
    planned = hill.plan(history, count=8)
    assert planned.outlook.doubted == (hill.y[:40].argmin(),)
    assert np.abs(estimated(planned)).max() < 30
    assert hill.y[[p.row for p in planned.proposals]].max() > np.quantile(hill.y, 0.99)


def test_a_replicate_confirms_or_overrules_a_wild_result(hill):
    history = hill.history([*range(40), 3])
    history.values[3, 0] = 1e4
    overruled = hill.plan(history)
    assert overruled.outlook.estimates[3]["y"].mean == pytest.approx(hill.y[3])
    history.values[40, 0] = 1e4
    confirmed = hill.plan(history)
    assert not confirmed.outlook.doubted
    assert confirmed.outlook.estimates[3]["y"].mean == pytest.approx(1e4)


def test_flagged_results_set_no_record(hill):
    history = hill.history(range(40))
    history.values[0, 0], history.flagged[0, 0] = 15, True
    assert 0 not in hill.plan(history).outlook.estimates


def test_bounds_say_more_than_their_value(hill):
    hill = hill.with_outcome(0, 10 * hill.x[:, 0])
    history = hill.history(range(50))
    below = history.values[:, 0] < 3
    history.values[below, 0] = 3

    def error(history):
        mean, _, _ = predict(hill.candidates, history, hill.goal(), {}, Order(0), Strategy())["y"]
        return np.abs(mean - hill.y)[hill.y < 3].mean()

    bounded = replace(history, bound=np.c_[-1 * below, np.zeros(50, int)])
    assert error(bounded) < 0.6 * error(history)


def test_a_partly_filled_result_teaches_what_it_has(hill):
    history = hill.history(range(40), fate=Fate.PENDING)
    history.values[::2, 0], history.values[1::2, 1] = np.nan, np.nan
    predicted = predict(hill.candidates, history, hill.goal(), {}, Order(0), Strategy())
    assert np.corrcoef(predicted["y"][0], hill.y)[0, 1] > 0.9
    assert np.corrcoef(predicted["z"][0], hill.values[:, 1])[0, 1] > 0.99
