"""Maximizes a score by random local moves, which suit steps, choices and constraints alike."""

from collections.abc import Callable

import numpy as np

from campaign.core.arrays import Floats

_CLIMBERS = 4  # from the sample, and as many from beside the known points
_FINALISTS = 2  # which go on for the second half of the rounds
_ROUNDS = 10
_MOVES = 256  # a round, in one call of the score
_NEIGHBOURS = 512
_FIRST_REACH = 0.15  # of each range


def climb(
    score: Callable[[Floats], Floats],
    near: Callable[[Floats, Floats], Floats],
    sample: Floats,
    known: Floats,
    rng: np.random.Generator,
) -> Floats:
    """The summits, and the points from which no climb began: the best first, none of score -inf.

    `sample` (N, d) covers the region. A peak beside one of the `known` points (n, d) may be too
    narrow for it, so those are looked around too. `near(x, reach)` is as in Region.
    """
    x, reach = sample.copy(), np.full(len(sample), _FIRST_REACH)
    if len(known):
        starts = np.resize(rng.permutation(len(known)), max(len(known), _NEIGHBOURS))
        around = 10 ** rng.uniform(-2.5, -0.7, len(starts))
        x, reach = np.vstack([x, near(known[starts], around)]), np.r_[reach, around]
    if not len(x):
        return x
    scores = score(x)
    order = np.argsort(-scores, kind="stable")
    sampled = order < len(sample)
    climbers = np.r_[order[sampled][:_CLIMBERS], order[~sampled][:_CLIMBERS]]
    for done in range(_ROUNDS):
        if done == _ROUNDS // 2:
            climbers = climbers[np.argsort(-scores[climbers], kind="stable")[:_FINALISTS]]
        each = _MOVES // len(climbers)
        tries = (
            reach[climbers].repeat(each) * rng.lognormal(-0.2, 0.7, each * len(climbers))
        ).clip(1e-4, 0.5)
        moved = near(x[climbers].repeat(each, axis=0), tries)
        found = score(moved)
        best = found.reshape(-1, each).argmax(axis=1) + each * np.arange(len(climbers))
        rose = found[best] > scores[climbers]
        # A climber keeps the reach that served it, and draws in where none did.
        reach[climbers] = np.where(rose, tries[best], reach[climbers] / 3)
        x[climbers[rose]], scores[climbers[rose]] = moved[best[rose]], found[best[rose]]
    order = np.argsort(-scores, kind="stable")
    return x[order[scores[order] > -np.inf]]
