from dataclasses import dataclass, replace

import numpy as np
import pytest

from campaign.core.candidates import Candidates, Descriptor
from campaign.core.conditions import Condition
from campaign.core.goal import Goal, Objective, Outcome
from campaign.core.history import History
from campaign.core.proposal import Order
from campaign.planning.plan import plan
from campaign.planning.replay import Answers, replay
from campaign.planning.strategy import Strategy


@dataclass(frozen=True)
class Hill:
    """800 candidates in a cube. `y` peaks inside it, and `z` rises along the first descriptor."""

    candidates: Candidates
    values: np.ndarray

    @property
    def x(self):
        return self.candidates.x

    @property
    def y(self):
        return self.values[:, 0]

    def goal(self, *objectives, require=(), **keys):
        aims = objectives or (() if keys.get("find") in ("all", "model") else (Objective("y"),))
        limits = tuple(map(Condition.parse, require))
        return Goal((Outcome("y"), Outcome("z")), aims, require=limits, **keys)

    def history(self, rows, **keys):
        rows = np.array(rows, int)
        return History.of(self.x[rows], rows, self.values[rows], **keys)

    def plan(self, history, goal=None, count=4, state=None, strategy=None, **order):
        goal, order = goal or self.goal(), Order(count, **order)
        return plan(self.candidates, history, goal, state or {}, order, strategy or Strategy())

    def replay(self, goal=None, answers=None, strategy=None, **keys):
        answers, keys = answers or [Answers(self.values)], {"batch": 5, "evaluations": 40} | keys
        return replay(self.candidates, answers, goal or self.goal(), strategy or Strategy(), **keys)

    def with_outcome(self, column, values):
        changed = self.values.copy()
        changed[:, column] = values
        return replace(self, values=changed)


@pytest.fixture(scope="session")
def hill():
    x = np.random.default_rng(0).random((800, 3))
    y = 10 * np.exp(-3 * ((x - [0.3, 0.6, 0.7]) ** 2).sum(axis=1))
    candidates = Candidates(x, tuple(Descriptor(name) for name in "abc"))
    return Hill(candidates, np.c_[y, x[:, 0] + 0.2 * x[:, 1]])
