"""What transforms learn from descriptors alone, and so need learn only once."""

import hashlib
from collections.abc import Callable

import numpy as np

from campaign.core.arrays import Floats
from campaign.models.contract import Data, Mapped, Transform

_REMEMBERED = 8
_fitted: dict[str, Mapped] = {}


def reference(data: Data) -> Floats:
    """The sample of the candidates, or failing that the results' own descriptors."""
    return data.x if data.pool is None else data.pool


def once(transform: Transform, data: Data, fit: Callable[[str], Mapped]) -> Mapped:
    """Calls `fit`, with a key for the transform and the pool, unless that was done lately."""
    digest = hashlib.sha256(repr((transform, data.descriptors)).encode())
    digest.update(np.ascontiguousarray(reference(data)).data)
    key = digest.hexdigest()[:32]
    mapped = _fitted[key] = _fitted.pop(key) if key in _fitted else fit(key)
    for oldest in list(_fitted)[:-_REMEMBERED]:
        del _fitted[oldest]
    return mapped
