"""Divides a periodic field into basins, one around each peak, and finds how they connect.

An address is a grid point in one particular cell of the infinite crystal: the point's flat index
in the low bits, and above them the cell's three whole-number shifts, packed so that they add.
"""

from dataclasses import dataclass

import numpy as np

from simulators.arrays import Floats, Ints

_INDEX_BITS, _SHIFT_BITS = 22, 6
_INDEX = (1 << _INDEX_BITS) - 1
MOST_POINTS = 1 << _INDEX_BITS


@dataclass(frozen=True)
class Necks:
    """The highest passage between each pair of touching basins."""

    first: Ints  # (e,) basins
    second: Ints
    shift: Ints  # (e,): the packed cell of the second, seen from the first
    points: Floats  # (e, 3), in grid steps


def watershed(field: Floats) -> tuple[Ints, Ints, Necks]:
    """Each point's basin (as `field`), each basin's peak as a flat index, and necks above zero."""
    summit = _summits(field)
    peaks = np.flatnonzero(summit.ravel() == np.arange(field.size))
    number = np.zeros(field.size, np.int64)
    number[peaks] = np.arange(len(peaks))
    basins = number[summit & _INDEX]
    return basins, peaks, _necks(field, basins + (summit & ~_INDEX))


def _beside(addresses: Ints, axis: int, side: int) -> Ints:
    """What each point's neighbour holds, seen from the point's own cell. `side` is 1 or -1."""
    rolled = np.roll(addresses, -side, axis)
    rolled.swapaxes(0, axis)[-1 if side > 0 else 0] += side << (_INDEX_BITS + axis * _SHIFT_BITS)
    return rolled


def _summits(field: Floats) -> Ints:
    """The address of the peak that each point reaches by always stepping to the highest of 26."""
    highest, target = field.copy(), np.arange(field.size, dtype=np.int64).reshape(field.shape)
    for axis in range(3):
        sides = [(np.roll(highest, -side, axis), _beside(target, axis, side)) for side in (1, -1)]
        for height, address in sides:
            target = np.where(height > highest, address, target)
            np.maximum(highest, height, out=highest)
    while True:  # each pass doubles the steps taken
        farther = target.ravel()[target & _INDEX] + (target & ~_INDEX)
        if np.array_equal(farther, target):
            return target
        target = farther


def _necks(field: Floats, basins: Ints) -> Necks:
    """`basins` are addresses, with a basin's number in place of a point's index."""
    faces = []
    for axis in range(3):
        height, beyond = np.minimum(field, np.roll(field, -1, axis)), _beside(basins, axis, 1)
        at = np.flatnonzero((basins != beyond) & (height > 0))
        one, other = basins.ravel()[at], beyond.ravel()[at]
        one, other = np.where((one & _INDEX) < (other & _INDEX), (one, other), (other, one))
        pair = ((other - (one & ~_INDEX)) << _INDEX_BITS) + (one & _INDEX)
        faces.append((pair, height.ravel()[at], at, np.full(len(at), axis)))
    pair, height, at, axes = map(np.concatenate, zip(*faces, strict=True))
    downwards = np.argsort(-height)
    pair, highest = np.unique(pair[downwards], return_index=True)
    chosen = downwards[highest]
    points = np.transpose(np.unravel_index(at[chosen], field.shape)) + np.eye(3)[axes[chosen]] / 2
    return Necks(pair & _INDEX, (pair >> _INDEX_BITS) & _INDEX, pair >> 2 * _INDEX_BITS, points)


def escape_heights(peaks: Floats, necks: Necks, heights: Floats, shallow: float) -> Floats:
    """For each basin, the highest level at which a path leads from it right through the crystal.

    Basins are joined from the highest neck down, and a group runs through the crystal once it
    meets itself in another cell. A group that rises less than `shallow` above its neck is only a
    ripple on its neighbour's slope, and shares its neighbour's level.
    """
    escape = np.zeros(len(peaks))
    groups = [_Group([basin], top) for basin, top in enumerate(peaks.tolist())]
    cells = [0] * len(peaks)  # each basin's packed cell, within its group
    ripples = []
    order = np.argsort(-heights)
    columns = (
        column[order].tolist() for column in (necks.first, necks.second, necks.shift, heights)
    )
    for first, second, shift, height in zip(*columns, strict=True):
        high, low, offset = groups[first], groups[second], cells[first] + shift - cells[second]
        if (high.endless, high.top) < (low.endless, low.top):
            high, low, offset, first = low, high, -offset, second
        if low.endless or (high is low and not offset):
            continue
        if high is low or high.endless:
            escape[low.basins] = height
            low.endless = True
        if high is not low:
            if low.top - height < shallow:
                ripples.append((low.basins, first))
            for basin in low.basins:
                groups[basin] = high
                cells[basin] += offset
            high.basins.extend(low.basins)
    for basins, neighbour in ripples:
        escape[basins] = escape[neighbour]
    return escape


@dataclass
class _Group:
    basins: list[int]
    top: float
    endless: bool = False
