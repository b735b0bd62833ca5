"""Runs Ax and Optuna's GPSampler, each with its defaults, on the parameter problems.

    python -m benchmarks.parameters_peers TOOL SEED ...

Appends the regrets to results/parameters_peers.jsonl. Runs already in the file are skipped.
"""

import json
import logging
import math
import sys
import time
import warnings
from pathlib import Path
from typing import Any, Protocol

from benchmarks.parameters_problems import PROBLEMS, Point, Problem

PEER_FILE = Path(__file__).parent / "results" / "parameters_peers.jsonl"


class Optimizer(Protocol):
    def ask(self) -> Point: ...

    def tell(self, outcomes: dict[str, float]) -> None:
        """For the point last asked for."""

    def add(self, point: Point, outcomes: dict[str, float]) -> None:
        """An earlier result, for the timings."""


class Ax:
    """A mixture is all its components but the last, whose sum is at most 1."""

    def __init__(self, problem: Problem, seed: int) -> None:
        import torch
        from ax import ChoiceParameterConfig, Client, RangeParameterConfig

        torch.manual_seed(seed)
        configs: list[Any] = []
        self.mixture: list[str] = []
        for name, keys in problem.parameters.items():
            if "choices" in keys:
                configs.append(ChoiceParameterConfig(name, keys["choices"], "str", False))
            elif "mixture" in keys:
                self.mixture = keys["mixture"]
                configs += [RangeParameterConfig(c, (0.0, 1.0), "float") for c in self.mixture[:-1]]
            else:
                kind = "int" if keys.get("integer") else "float"
                scaling = "log" if keys.get("log") else None
                configs.append(RangeParameterConfig(name, keys["range"], kind, scaling=scaling))
        sums = [" + ".join(self.mixture[:-1]) + " <= 1"] if self.mixture else []
        self.client = Client(random_seed=seed)
        self.client.configure_experiment(configs, sums)
        self.client.configure_optimization("-loss", ["excess <= 0"] if problem.limited else None)

    def ask(self) -> Point:
        ((self.trial, point),) = self.client.get_next_trials(1).items()
        rest = {self.mixture[-1]: 1 - sum(point.values())} if self.mixture else {}
        return {**point, **rest}

    def tell(self, outcomes: dict[str, float]) -> None:
        self.client.complete_trial(self.trial, outcomes)

    def add(self, point: Point, outcomes: dict[str, float]) -> None:
        self.trial = self.client.attach_trial(point)
        self.tell(outcomes)


class Optuna:
    """A mixture is normalized from -log u, which is uniform on the simplex."""

    def __init__(self, problem: Problem, seed: int) -> None:
        import optuna
        from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

        self.distributions: dict[str, Any] = {}
        self.mixture: list[str] = []
        for name, keys in problem.parameters.items():
            if "choices" in keys:
                self.distributions[name] = CategoricalDistribution(keys["choices"])
            elif "mixture" in keys:
                self.mixture = keys["mixture"]
                self.distributions |= dict.fromkeys(self.mixture, FloatDistribution(1e-6, 1 - 1e-6))
            else:
                kind = IntDistribution if keys.get("integer") else FloatDistribution
                self.distributions[name] = kind(*keys["range"], log=keys.get("log", False))
        limits = (lambda trial: [trial.user_attrs["excess"]]) if problem.limited else None
        sampler = optuna.samplers.GPSampler(seed=seed, constraints_func=limits)
        self.study = optuna.create_study(sampler=sampler)

    def ask(self) -> Point:
        self.trial = self.study.ask(self.distributions)
        logs = {name: math.log(self.trial.params[name]) for name in self.mixture}
        return self.trial.params | {name: log / sum(logs.values()) for name, log in logs.items()}

    def tell(self, outcomes: dict[str, float]) -> None:
        self.trial.set_user_attr("excess", outcomes.get("excess"))
        self.study.tell(self.trial, outcomes["loss"])

    def add(self, point: Point, outcomes: dict[str, float]) -> None:
        from optuna.trial import create_trial

        done = create_trial(params=point, distributions=self.distributions, value=outcomes["loss"])
        self.study.add_trial(done)


PEERS = {"ax": Ax, "optuna": Optuna}


def silence() -> None:
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)


def optimize(optimizer: Optimizer, problem: Problem) -> dict[str, Any]:
    """One point at a time, to the problem's budget."""
    started, results = time.process_time(), []
    for _ in range(problem.evaluations):
        results.append(problem.measure(optimizer.ask()))
        optimizer.tell(results[-1])
    regrets = [
        float(f"{regret:.4g}") if regret < math.inf else None for regret in problem.regrets(results)
    ]
    return {"cpu_s": round(time.process_time() - started, 2), "regrets": regrets}


def peer_runs() -> list[dict[str, Any]]:
    lines = PEER_FILE.read_text().splitlines() if PEER_FILE.exists() else []
    return [json.loads(line) for line in lines]


def main(tool: str, *seeds: str) -> None:
    silence()
    done = {(run["tool"], run["problem"], run["seed"]) for run in peer_runs()}
    for seed in map(int, seeds):
        for name, problem in PROBLEMS.items():
            if (tool, name, seed) not in done:
                run = optimize(PEERS[tool](problem, seed), problem)
                with PEER_FILE.open("a") as file:
                    print(
                        json.dumps({"tool": tool, "problem": name, "seed": seed, **run}), file=file
                    )


if __name__ == "__main__":
    main(*sys.argv[1:])
