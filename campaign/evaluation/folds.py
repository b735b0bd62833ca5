"""Which results are held out together."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import KMeans
from sklearn.model_selection import GroupKFold

from campaign.core.arrays import Floats, Ints
from campaign.core.candidates import Entry
from campaign.models.regressors_fit import quiet_and_serial

_CLUSTERS_A_FOLD = 3  # enough for folds of about equal size


def labels(keys: Iterable[Hashable]) -> Ints:
    """From 0, equal where the keys are."""
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(key, len(seen)) for key in keys], int)


def joined(first: Ints, second: Ints) -> Ints:
    """Labels that are equal wherever either's are."""
    size = first.max() + second.max() + 2
    links = coo_array((np.ones(len(first)), (first, first.max() + 1 + second)), (size, size))
    return labels(connected_components(links, directed=False)[1][first])


def replicates(entries: Sequence[Entry], x: Floats, folds: int) -> Ints:
    """Equal for the results of one candidate.

    A table may list a candidate twice under two ids, so equal descriptors count as one candidate
    too, unless they are so coarse that there would be nothing left to split.
    """
    by_id = labels(entry.id for entry in entries)
    twins = joined(by_id, labels(row.tobytes() for row in x))
    return twins if twins.max() + 1 >= 2 * folds else by_id


def by_column(entries: Sequence[Entry], column: str) -> Ints:
    """A blank cell is a group of its own."""
    cells = (entry.fields.get(column) for entry in entries)
    return labels((place,) if cell is None else cell for place, cell in enumerate(cells))


def clusters(groups: Ints, design: Floats, folds: int, seed: int) -> Ints:
    """Merges groups whose rows of `design` (n, D) lie near one another, by k-means."""
    sizes = np.bincount(groups)
    centres = np.zeros((len(sizes), design.shape[1]))
    np.add.at(centres, groups, design / sizes[groups, None])
    count = min(_CLUSTERS_A_FOLD * folds, max(len(sizes) // 3, folds), len(sizes))
    with quiet_and_serial():
        return labels(KMeans(count, n_init=3, random_state=seed).fit_predict(centres)[groups])


def assign(groups: Ints, folds: int, seed: int) -> Ints:
    """Each result's fold, of about equal sizes; fewer folds if there are fewer groups."""
    shuffled = np.random.default_rng(seed).permutation(groups.max() + 1)[groups]
    splits = GroupKFold(min(folds, groups.max() + 1)).split(groups, groups=shuffled)
    fold = np.empty(len(groups), int)
    for number, (_, held) in enumerate(splits):
        fold[held] = number
    return fold
