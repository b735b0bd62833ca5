"""How far apart encoded candidates are, before any result says which descriptors matter."""

import numpy as np

from campaign.core.arrays import Floats
from campaign.core.candidates import Descriptor

_UNLIKE = 0.5  # what another level of a category, or a wholly other fingerprint, adds


def squared_distances(descriptors: tuple[Descriptor, ...], a: Floats, b: Floats) -> Floats:
    """(N, d), (M, d) -> (N, M)."""
    groups: dict[tuple[str, str], list[int]] = {}
    for j, one in enumerate(descriptors):
        groups.setdefault((one.kind, one.family if one.kind == "bit" else ""), []).append(j)
    total = np.zeros((len(a), len(b)))
    for (kind, _), columns in groups.items():
        if kind == "category":
            for j in columns:
                total += _UNLIKE * (a[:, j, None] != b[:, j])
            continue
        stretch = np.sqrt([descriptors[j].weight for j in columns])
        left, right = a[:, columns] * stretch, b[:, columns] * stretch
        shared = left @ right.T
        apart = ((left**2).sum(axis=1)[:, None] + (right**2).sum(axis=1) - 2 * shared).clip(0)
        total += apart if kind == "number" else _UNLIKE * apart / (apart + shared).clip(1e-9)
    return total
