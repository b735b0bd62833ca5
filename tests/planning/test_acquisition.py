import numpy as np
import pytest
import torch
from botorch.utils.multi_objective.hypervolume import Hypervolume

from campaign.models.contract import Prediction
from campaign.planning.acquisition import Acquisition
from campaign.planning.aim import Aim, Direction, Window
from campaign.planning.frontier import undominated_boxes
from campaign.planning.standing import undominated

NORMAL = np.random.default_rng(0).standard_normal(400_000)
AT = Prediction(np.array([-1.0, 0.2, 0.4, 2.0]), np.array([1.0, 0.1, 2.0, 0.7]))
DRAWS = AT.mean[:, None] + AT.sd[:, None] * NORMAL
MATCH, UP = Direction(0, 0, 0.3), Direction(0, 1, 0)


@pytest.mark.parametrize("direction", [UP, Direction(0, -1, 0), MATCH])
def test_expected_improvement_equals_sampling(direction):
    sampled = (direction.merit(DRAWS) + 0.5).clip(0).mean(axis=1)
    assert np.allclose(direction.excess(AT, np.array([-0.5]))[:, 0], sampled, atol=5e-3)


@pytest.mark.parametrize("ends", [(0, 0.5), (-np.inf, 0.3), (1, np.inf)])
def test_chance_of_a_window_equals_sampling(ends):
    window = Window(0, *ends)
    assert np.allclose(np.exp(window.log_chance(AT)), window.holds(DRAWS).mean(axis=1), atol=3e-3)


@pytest.mark.parametrize("optimism", [None, 1.0])
@pytest.mark.parametrize("directions", [(), (UP,), (MATCH,), (MATCH, Direction(1, -1, 0))])
def test_ceiling_holds_for_every_smaller_sd(directions, optimism):
    rng = np.random.default_rng(1)
    aim = Aim(directions, (Window(1, -0.2, 0.4), Window(2, 0, np.inf)))
    acquisition = Acquisition.of(aim, -rng.random((6, len(directions))), 1, [0], optimism)
    wide = {c: Prediction(rng.normal(size=2000), rng.random(2000) + 0.01) for c in range(3)}
    narrow = {c: Prediction(mean, sd * rng.random(2000)) for c, (mean, sd) in wide.items()}
    assert (acquisition(wide, ceiling=True) >= acquisition(narrow) - 1e-6).all()


@pytest.mark.parametrize("k", [2, 3])
def test_hypervolume_improvement_equals_botorchs(k):
    rng = np.random.default_rng(k)
    merits, new = rng.random((30, k)), rng.random((10, k)) + 0.3

    def volume(points):
        return Hypervolume(torch.zeros(k)).compute(torch.tensor(points[undominated(points)]))

    aim = Aim(tuple(Direction(j, 1, 0) for j in range(k)), ())
    acquisition = Acquisition(aim, merits, lambda known: undominated_boxes(known, np.zeros(k)))
    ours = np.exp(acquisition({j: Prediction(new[:, j], np.full(10, 1e-9)) for j in range(k)}))
    assert np.allclose(ours, [volume(np.vstack([merits, p])) - volume(merits) for p in new])


def test_screening_filters_first_and_then_ranks_by_the_objective_alone():
    aim = Aim((UP,), (Window(1, 0, np.inf),))
    forecast = {
        0: Prediction(np.array([9.0, 1.1, 1.0]), np.full(3, 0.5)),
        1: Prediction(np.array([-0.1, 0.1, 3.0]), np.ones(3)),
    }
    weighed, screened = (
        Acquisition.of(aim, np.zeros((1, 1)), 1, [0], None, s) for s in (None, 0.5)
    )
    assert np.argsort(-weighed(forecast)).tolist() == [0, 2, 1]
    assert np.argsort(-screened(forecast)).tolist() == [1, 2, 0]
