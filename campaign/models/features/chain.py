"""Runs the entries of `features` one after another."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from campaign.core.arrays import Floats
from campaign.models.contract import Data, ModelState, Transform


def transformed(
    features: Sequence[Transform], data: Data, states: Sequence[ModelState] = ()
) -> tuple[Data, Callable[[Floats], Floats], list[ModelState]]:
    """The data after all transforms, the way there for other rows, and the next fit's `states`."""
    steps = []
    kept: list[ModelState] = []
    for place, transform in enumerate(features):
        mapped = transform.fit(data, states[place] if place < len(states) else {})
        pool = None if data.pool is None else mapped.apply(data.pool)
        data = replace(data, descriptors=mapped.descriptors, x=mapped.apply(data.x), pool=pool)
        steps.append(mapped.apply)
        kept.append(dict(mapped.state))

    def apply(x: Floats) -> Floats:
        for step in steps:
            x = step(x)
        return x

    return data, apply, kept
