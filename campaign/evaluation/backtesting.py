"""Replays strategies on known answers, through the planner that live campaigns use."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field, PositiveFloat, PositiveInt

from campaign.core.arrays import Floats, Ints
from campaign.core.errors import InputError
from campaign.core.goal import Goal
from campaign.core.work import Progress, quietly
from campaign.evaluation.options import validated
from campaign.evaluation.stage import Stage, set_stage
from campaign.evaluation.yardsticks import Yardstick, yardstick_for
from campaign.planning.replay import replay
from campaign.planning.strategy import Strategy
from campaign.spec.tables import BudgetSettings
from campaign.spec.values import Names
from campaign.workspace.workspace import Workspace
from simulators.contract import Settings

OWN, RANDOM = "configured", "random"
_BATCH, _EVALUATIONS = 5, 100  # where [budget] has none
_GRID = 200  # points of a curve over cost


class BacktestOptions(Settings):
    seeds: int = Field(5, ge=1, le=1000)
    acquisitions: Names = ()  # each is replayed with the campaign's model
    models: Names = ()  # each is replayed with the campaign's acquisition
    evaluations: PositiveInt | None = None  # either of these replaces both limits of [budget]
    cost: PositiveFloat | None = None
    batch: PositiveInt | None = None


@dataclass(frozen=True, eq=False)
class Backtest:
    score: str  # what is scored, in words
    is_rank: bool  # then lower is better
    unit: str  # of `spent`: "evaluations" or "cost"
    # By strategy: score (the mean over seeds), score_sd, finished (the seeds that found all),
    # spent (until then, or in all), speed_up
    table: pd.DataFrame
    curves: pd.DataFrame  # strategy, seed, spent, score
    basis: str  # a sentence on the answers and the budget
    notes: Sequence[str]


class Limits(NamedTuple):
    batch: int
    evaluations: int | None
    cost: float | None  # where there is one, spending is counted in it
    price: float  # what a random evaluation spends on average


class Search(NamedTuple):
    rows: Ints  # (k,) the candidates that the last simulator ran
    spent: Floats  # (k + 1,) before the first of them, and after each
    score: Floats  # (k + 1,)
    finished: bool  # it found all that is sought
    total: float  # spent until then, or in all


def backtest(folder: str | Path, *, progress: Progress = quietly, **options: Any) -> Backtest:
    """`options` are the fields of BacktestOptions. Writes no file but the descriptors' cache."""
    settings = validated(BacktestOptions, options)
    workspace = Workspace(Path(folder).expanduser(), progress)
    spec = workspace.spec
    strategies = _strategies(spec.model, settings)
    stage = set_stage(workspace)
    limits = _limits(stage, spec.budget, settings)
    yardstick = yardstick_for(spec.aim, stage.candidates, stage.answers[-1].values)
    seeds = range(spec.seed, spec.seed + settings.seeds)
    searches: dict[str, list[Search]] = {name: [] for name in strategies}
    for done, (seed, name) in enumerate(product(seeds, strategies)):
        progress("Replaying", done, len(seeds) * len(strategies))
        searches[name].append(_search(stage, spec.aim, strategies[name], limits, seed, yardstick))

    longest = max(search.total for each in searches.values() for search in each)
    grid = np.linspace(0, longest, _GRID + 1) if limits.cost else np.arange(longest + 1)
    scores = {
        name: np.array([one.score[np.searchsorted(one.spent, grid, "right") - 1] for one in each])
        for name, each in searches.items()
    }
    rows = []
    for name, each in searches.items():
        spent = float(np.mean([search.total for search in each]))
        draws = yardstick.random_draws([search.rows for search in each])
        if draws is None:
            speed_up = _sooner(scores[name].mean(axis=0), scores[RANDOM].mean(axis=0), grid)
        else:
            speed_up = draws * limits.price / spent if spent else np.nan
        last = pd.Series(scores[name][:, -1])
        finished = sum(search.finished for search in each)
        rows.append((name, last.mean(), last.std(), finished, spent, speed_up))
    columns = ["strategy", "score", "score_sd", "finished", "spent", "speed_up"]
    curves = (
        pd.DataFrame({"strategy": name, "seed": seed, "spent": grid, "score": score})
        for name, each in scores.items()
        for seed, score in zip(seeds, each, strict=True)
    )
    return Backtest(
        yardstick.name,
        spec.aim.find == "best",
        "cost" if limits.cost else "evaluations",
        pd.DataFrame(rows, columns=columns),
        pd.concat(curves, ignore_index=True),
        _basis(stage, limits, len(seeds)),
        stage.notes,
    )


def _strategies(own: Strategy, settings: BacktestOptions) -> dict[str, Strategy]:
    """Each differs from the campaign's own in one thing."""
    shared = {key: getattr(own, key) for key in Strategy.model_fields}
    strategies = {OWN: own}
    for kind in settings.models:
        strategies[kind] = validated(Strategy, shared | {"kind": kind})
    for acquisition in settings.acquisitions:
        strategies[acquisition] = validated(Strategy, dict(own) | {"acquisition": acquisition})
    strategies[RANDOM] = own.model_copy(update={"acquisition": RANDOM, "first_batch": RANDOM})
    return strategies


def _limits(stage: Stage, budget: BudgetSettings, settings: BacktestOptions) -> Limits:
    size, truth = len(stage.candidates.x), stage.answers[-1]
    evaluations, cost = settings.evaluations, settings.cost
    priced = all(known.cost is not None for known in stage.answers)
    if cost and not priced:
        raise InputError("cost: a simulator's cost is unknown. Give it cost or cost_column.")
    if not (evaluations or cost):
        evaluations, cost = budget.evaluations or None, budget.cost if priced else None
        if evaluations and evaluations > size // 2:  # any strategy that tries all finds all
            evaluations = size // 2
    if not (evaluations or cost):
        evaluations = min(_EVALUATIONS, size // 2)
    price = 1.0 if truth.cost is None else float(truth.cost.mean())
    if evaluations and not cost and priced and len(stage.answers) > 1:
        cost = evaluations * price  # cheap trials must not come free
    return Limits(settings.batch or budget.batch or _BATCH, evaluations, cost, price if cost else 1)


def _search(
    stage: Stage, goal: Goal, strategy: Strategy, limits: Limits, seed: int, yardstick: Yardstick
) -> Search:
    answers = stage.answers[-1:] if strategy.acquisition == RANDOM else stage.answers
    trials = replay(
        stage.candidates,
        answers,
        goal,
        strategy,
        batch=limits.batch,
        evaluations=limits.evaluations,
        cost=limits.cost,
        seed=seed,
        related=stage.related,
        until=yardstick.until,
    ).trials
    true = trials.simulator == len(answers) - 1
    running = np.cumsum(trials.cost if limits.cost else true, dtype=float)
    if limits.cost:  # a trial may cost more than was foreseen, and then it does not count
        true &= running <= limits.cost * (1 + 1e-9)
        running = running.clip(max=limits.cost)
    rows, spent = trials.row[true], np.r_[0, running[true]]
    score = yardstick.curve(rows, strategy)
    perfect = np.flatnonzero(score == 1)
    total = spent[perfect[0]] if len(perfect) else running.max(initial=0)
    return Search(rows, spent, score, bool(len(perfect)), float(total))


def _sooner(own: Floats, random: Floats, spent: Floats) -> float:
    """How much sooner one rising curve than the other reaches the lower of their last scores."""
    level = min(own[-1], random[-1])
    ours, theirs = (spent[np.argmax(curve >= level)] for curve in (own, random))
    return float(theirs / ours) if ours else np.nan


def _basis(stage: Stage, limits: Limits, seeds: int) -> str:
    budget = [f"{limits.evaluations} evaluations"] if limits.evaluations else []
    budget += [f"a cost of {limits.cost:.4g}"] if limits.cost else []
    return (
        f"{len(stage.candidates.x):,} candidates from {stage.source}; {' or '.join(budget)} "
        f"in batches of {limits.batch}; {seeds} seed{'s' * (seeds > 1)}"
    )
