"""Our regrets and proposal times on the parameter problems, beside those of Ax and Optuna.

    python -m benchmarks.parameters regret
    python -m benchmarks.parameters time

The peers' regrets come from `benchmarks.parameters_peers`. Results go to results/.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.parameters_peers import PEER_FILE, PEERS, Optimizer, optimize, peer_runs, silence
from benchmarks.parameters_problems import PROBLEMS, Point, Problem
from campaign.core.conditions import Condition
from campaign.core.goal import Goal, Objective, Outcome
from campaign.core.history import History
from campaign.core.proposal import Order, PlannerState
from campaign.descriptors.describing import describe
from campaign.planning.plan import plan
from campaign.planning.strategy import Strategy
from campaign.spaces.opening import open_space
from campaign.spaces.parameters.space import entry_of
from campaign.spaces.settings import SpaceSettings

SEEDS = range(16)
TIMED_RESULTS = (50, 300)
TIMED_PROPOSALS = 5


class Ours:
    """The default planner, without the store around it; the peers keep trials in memory too."""

    def __init__(self, problem: Problem, seed: int) -> None:
        settings, folder = SpaceSettings(parameters=problem.parameters), Path(tempfile.gettempdir())
        self.described = describe(open_space(settings, folder), settings, folder)
        names = ["loss", "excess"] if problem.limited else ["loss"]
        limits = (Condition("excess", "<=", 0.0),) if problem.limited else ()
        self.goal = Goal(
            tuple(map(Outcome, names)), (Objective("loss", "minimize"),), require=limits
        )
        self.history = History.of(*self.described.locate([]), np.empty((0, len(names))))
        self.state: PlannerState = {}
        self.seed, self.evaluations = seed, problem.evaluations

    def ask(self) -> Point:
        done = len(self.history)
        left = self.evaluations - done if done < self.evaluations else None
        order = Order(1, self.seed, done, evaluations_left=left, outlook=False)
        candidates = self.described.candidates
        planned = plan(candidates, self.history, self.goal, self.state, order, Strategy())
        self.state = planned.state
        self.point = self.described.entries(planned.proposals)[0].fields
        return self.point

    def tell(self, outcomes: dict[str, float]) -> None:
        self.add(self.point, outcomes)

    def add(self, point: Point, outcomes: dict[str, float]) -> None:
        values = np.array([[outcomes[outcome.name] for outcome in self.goal.outcomes]])
        self.history += History.of(*self.described.locate([entry_of(point)]), values)


def regrets() -> dict[str, object]:
    runs = peer_runs() + [
        {
            "tool": "campaign",
            "problem": name,
            "seed": seed,
            **optimize(Ours(problem, seed), problem),
        }
        for name, problem in PROBLEMS.items()
        for seed in SEEDS
    ]
    finals: dict[str, object] = {}
    for name in PROBLEMS:
        for tool in ("campaign", *PEERS):
            last = [r["regrets"][-1] for r in runs if (r["problem"], r["tool"]) == (name, tool)]
            finals[f"{name}, {tool}"] = last = [np.inf if one is None else one for one in last]
            print(
                f"{name:12}{tool:9} median {np.median(last):<9.2g} mean {np.mean(last):<9.2g}"
                f"of {len(last)} seeds"
            )
    return finals


def _seconds(optimizer: Optimizer, results: int) -> list[float]:
    """Each further proposal on Hartmann-6, after that many random results."""
    problem = PROBLEMS["hartmann6"]
    for values in np.random.default_rng(results).random((results, 6)).tolist():
        point = dict(zip(problem.parameters, values, strict=True))
        optimizer.add(point, problem.measure(point))
    seconds = []
    for _ in range(TIMED_PROPOSALS):
        started = time.process_time()
        point = optimizer.ask()
        seconds.append(round(time.process_time() - started, 4))
        optimizer.tell(problem.measure(point))
    return seconds


def timings() -> dict[str, object]:
    times: dict[str, object] = {}
    for tool, kind in {"campaign": Ours, **PEERS}.items():
        _seconds(kind(PROBLEMS["hartmann6"], 0), 15)  # loads the libraries
        for results in TIMED_RESULTS:
            times[f"{tool}, {results}"] = seconds = _seconds(
                kind(PROBLEMS["hartmann6"], 0), results
            )
            print(f"{tool:9}{results:4} results: mean {np.mean(seconds):.3f} CPU s of {seconds}")
    return times


if __name__ == "__main__":
    silence()
    figures = {"regret": regrets, "time": timings}[sys.argv[1]]()
    PEER_FILE.with_name(f"parameters_{sys.argv[1]}.json").write_text(json.dumps(figures, indent=1))
