import subprocess
import sys

import numpy as np
import pytest
from pydantic import ValidationError

from campaign.core.conditions import Condition
from campaign.core.goal import Goal, Objective, Outcome
from campaign.planning.standing import front, meets, merits, undominated
from campaign.planning.strategy import Strategy

GOAL = Goal(
    (Outcome("gap"), Outcome("price")),
    (Objective("gap", "match", 2.0), Objective("price", "minimize")),
    "pareto",
    require=(Condition.parse("price < 5"),),
)


def test_merits_limits_and_front():
    values = np.array([[2.0, 6], [1.5, 4], [3.0, 1], [3.5, 2], [2.0, np.nan]])
    assert merits(GOAL, values)[1].tolist() == [-0.5, -4]
    assert meets(GOAL, values).tolist() == [False, True, True, True, False]
    assert front(GOAL, values).tolist() == [False, True, True, False, False]


def test_a_bound_meets_a_limit_only_if_all_its_values_do():
    values, bound = np.array([[0, 5.0], [0, 6], [0, 1]]), np.array([[0, -1], [0, -1], [0, 1]])
    assert meets(GOAL, values, bound).tolist() == [True, False, False]


@pytest.mark.parametrize("k", [1, 2, 4])
def test_undominated_equals_brute_force(k):
    merit = np.random.default_rng(k).integers(0, 6, (80, k)).astype(float)
    beaten = [((merit >= row).all(1) & (merit > row).any(1)).any() for row in merit]
    assert undominated(merit).tolist() == [not one for one in beaten]


def test_a_models_own_keys_are_written_beside_the_strategys():
    assert Strategy(max_results=50).model.max_results == 50
    with pytest.raises(ValidationError, match="Did you mean 'acquisition'"):
        Strategy(aquisition="ei")
    with pytest.raises(ValidationError, match="unknown kind"):
        Strategy(kind="oracle")


def test_status_needs_no_heavy_library():
    code = (
        "import sys, campaign.planning.standing, campaign.planning.strategy as s; s.Strategy();"
        "assert not {'torch', 'scipy', 'pandas'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
