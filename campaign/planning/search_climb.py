"""Maximizes a score by random local moves, which suit steps, choices and constraints alike."""

from collections.abc import Callable

import numpy as np

from campaign.core.arrays import Floats

T = {}


def climb(
    score: Callable[[Floats], Floats],
    near: Callable[[Floats, Floats], Floats],
    sample: Floats,
    known: Floats,
    rng: np.random.Generator,
) -> Floats:
    """The summits, and then the points from which no climb began: the best first, none of score -inf.

    `sample` (N, d) covers the region. A peak beside one of the `known` points (n, d) may be too
    narrow for it, so those are looked around too.
    """
    x, reach = sample, np.full(len(sample), 0.15)
    if len(known):
        starts = known[rng.permutation(max(len(known), 512)) % len(known)][:1024]
        around = 10 ** rng.uniform(-2.5, -0.7, len(starts))
        x, reach = np.vstack([x, near(starts, around)]), np.r_[reach, around]
    if not len(x):
        return x
    scores = score(x)
    half = T.get("climbers", 8) // 2
    best = [
        np.argsort(-scores[: len(sample)])[:half],
        len(sample) + np.argsort(-scores[len(sample) :])[:half],
    ]
    climbers = np.concatenate(best)
    rounds, moves = T.get("rounds", 10), T.get("moves", 256)
    for done in range(rounds):
        if done == rounds // 2:
            climbers = climbers[np.argsort(-scores[climbers])[:2]]
        each = moves // len(climbers)
        tries = (reach[climbers, None] * np.exp(rng.normal(-0.2, 0.7, (len(climbers), each)))).clip(
            1e-4, 0.5
        )
        moved = near(x[climbers].repeat(each, axis=0), tries.ravel())
        found = score(moved).reshape(len(climbers), each)
        winner = found.argmax(axis=1) + each * np.arange(len(climbers))
        rose = found.flat[winner] > scores[climbers]
        reach[climbers] = np.where(rose, tries.flat[winner], reach[climbers] / 3)
        x[climbers[rose]], scores[climbers[rose]] = moved[winner[rose]], found.flat[winner[rose]]
    order = np.argsort(-scores, kind="stable")
    return x[order[scores[order] > -np.inf]]
