"""What the search benchmarks share: tables as the planner takes them, and fair scores."""

import json
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.pools import BATCH, EVALUATIONS, RESULTS, Pool, starts
from campaign.core.candidates import Candidates, Descriptor
from campaign.core.goal import Goal, Objective, Outcome
from campaign.planning.replay import Answers, replay
from campaign.planning.strategy import Strategy


def as_candidates(table: pd.DataFrame) -> Candidates:
    """Text columns become categories."""
    columns, descriptors = [], []
    for name, column in table.items():
        numeric = pd.api.types.is_numeric_dtype(column)
        columns.append(column if numeric else pd.factorize(column)[0])
        descriptors.append(Descriptor(name, "number" if numeric else "category"))
    return Candidates(np.array(columns, float).T.copy(), tuple(descriptors))


def maximizing(find: str, count: int = 1) -> Goal:
    return Goal((Outcome("gain"),), (Objective("gain"),), find, count)


def load(pool: Pool, **keys: Any) -> tuple[Candidates, np.ndarray]:
    """The candidates, and their gains (N,) as the peers get them."""
    descriptors, outcome = pool.load(**keys)
    return as_candidates(descriptors), pool.gain(outcome)


def top_count(gain: np.ndarray) -> int:
    return round(len(gain) / 100)


def search(candidates: Candidates, gain: np.ndarray, find: str, seed: int, **keys: Any):
    """One replay under the shared protocol."""
    protocol = {"batch": BATCH, "evaluations": EVALUATIONS, "seed": seed}
    protocol["starts"] = [(row, 0) for row in starts(len(gain), seed)]
    goal = maximizing(find, top_count(gain) if find == "top" else 1)
    return replay(candidates, [Answers(gain[:, None])], goal, Strategy(), **protocol | keys)


def share_of_top(gain: np.ndarray, rows: list[int], count: int) -> float:
    """Candidates tied at the edge of the top `count` share the places that are left there."""
    edge = np.sort(gain)[-count]
    places = count - (gain > edge).sum()
    tied = (gain[rows] == edge).sum() * places / (gain == edge).sum()
    return float(((gain[rows] > edge).sum() + tied) / count)


def evaluations_to(reached: np.ndarray, limit: int) -> int:
    """The place of the first true entry, counted from one; `limit` + 1 if there is none."""
    return int(reached.argmax()) + 1 if reached.any() else limit + 1


def save(name: str, figures: Any) -> None:
    (RESULTS / f"{name}.json").write_text(json.dumps(figures, indent=1, default=float) + "\n")


def run_cases(prefix: str, *cases: Callable[[], Any]) -> None:
    """Those named on the command line, or else all. Prints and saves each one's figures."""
    by_name = {case.__name__: case for case in cases}
    for name in sys.argv[1:] or by_name:
        figures = by_name[name]()
        save(f"{prefix}_{name}", figures)
        print(name, json.dumps(figures, indent=1, default=float))


def spread(values: Sequence[float]) -> dict[str, float]:
    figures = {"mean": np.mean(values), "median": np.median(values), "sd": np.std(values)}
    return {name: round(float(value), 3) for name, value in figures.items()} | {"runs": len(values)}
