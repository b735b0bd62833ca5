"""Candidates to try before there is a model, spread over the descriptors."""

import warnings

import numpy as np
from scipy.cluster.vq import kmeans2, vq

from campaign.core.arrays import Floats, Ints
from campaign.core.candidates import Descriptor
from campaign.models.distance import squared_distances

SAMPLE = 512  # candidates to choose among
_DIMENSIONS = 32
_RECENT = 1024


def spread_out(
    method: str,
    descriptors: tuple[Descriptor, ...],
    x: Floats,
    tried: Floats,
    size: int,
    seed: int,
) -> Ints:
    """Orders the rows of x (N, d), which come shuffled, so that each lies far from those before
    it and from `tried` (n, d). The `size` cluster centres or archetypes come first.

    A first batch that is asked for a few trials at a time is therefore as diverse as a whole one.
    """
    if method == "random" or len(x) < 2:
        return np.arange(len(x))
    apart = squared_distances(descriptors, x, x)
    from_tried = squared_distances(descriptors, x, tried[-_RECENT:])
    if method == "balanced":
        return _herd(apart, from_tried)
    preferred = np.zeros(len(x), bool)
    if method != "maxmin" and size < len(x):
        points = _coordinates(apart)
        chosen = _centres(points, size, seed) if method == "kmeans" else _archetypes(points, size)
        preferred[chosen] = True
    nearest = from_tried.min(axis=1, initial=np.inf)
    for column in from_tried.T[: preferred.sum()]:  # each tried one stands in for its nearest
        preferred[np.where(preferred, column, np.inf).argmin()] = False
    order = []
    free = np.ones(len(x), bool)
    while free.any():
        among = free & preferred if (free & preferred).any() else free
        order.append(row := int(np.where(among, nearest, -1).argmax()))
        free[row] = False
        nearest = np.minimum(nearest, apart[row])
    return np.array(order)


def _herd(apart: Floats, from_tried: Floats) -> Ints:
    """Kernel herding (Chen, Welling and Smola, 2010): each next one is of the kind that those
    before it under-represent most, so every level of a category gets its turn."""
    width = apart.mean() or 1.0
    alike = np.exp(-apart / width)
    typical, covered = alike.mean(axis=1), np.exp(-from_tried / width).sum(axis=1)
    order = []
    for count in range(from_tried.shape[1], from_tried.shape[1] + len(apart)):
        order.append(row := int((typical - covered / (count + 1)).argmax()) if count else 0)
        covered += alike[row]
        typical[row] = -np.inf
    return np.array(order)


def _coordinates(apart: Floats) -> Floats:
    """Classical scaling: centred points with about these squared distances (N, N)."""
    inner = (apart.mean(axis=0) + apart.mean(axis=1)[:, None] - apart.mean() - apart) / 2
    values, vectors = np.linalg.eigh(inner)
    return np.asarray(vectors[:, -_DIMENSIONS:] * np.sqrt(values[-_DIMENSIONS:].clip(0)))


def _centres(points: Floats, size: int, seed: int) -> Ints:
    size = min(size, len(np.unique(points.round(5), axis=0)))
    with warnings.catch_warnings(action="ignore"):  # of an empty cluster, which does no harm
        centres, _ = kmeans2(points, size, minit="++", seed=np.random.default_rng(seed))
    return np.asarray(vq(centres, points)[0])


def _archetypes(points: Floats, size: int) -> Ints:
    """Corners of the convex hull, by successive projection: each is the point that those before
    it explain least."""
    corners = [int((points**2).sum(axis=1).argmax())]
    rest = points - points[corners[0]]
    while len(corners) < size and (lengths := (rest**2).sum(axis=1)).max() > 1e-9:
        corners.append(row := int(lengths.argmax()))
        rest = rest - np.outer(rest @ rest[row], rest[row]) / lengths[row]
    return np.array(corners)
