"""Encoded descriptors as scikit-learn takes them, and the parts that its models share."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.metrics.pairwise import euclidean_distances

from campaign.core.arrays import Floats
from campaign.core.candidates import Descriptor

_MOST_LEVELS = 256  # of one category; the rarest of any more share the code of all zeros
_LEVEL = 0.5  # two levels are then as far apart as models.distance has them
_LEAST_BIT_VARIANCE = 0.25


class Design:
    """Plain numbers whose Euclidean distances make sense, learned from `reference` (n, d).

    A category becomes a column for each level seen. A fingerprint is scaled to vary half as much
    as the numbers do together, so that its thousand bits do not drown them.
    """

    def __init__(self, descriptors: tuple[Descriptor, ...], reference: Floats) -> None:
        kinds = np.array([one.kind for one in descriptors])
        families = np.array([one.family for one in descriptors])
        variances = reference.var(axis=0)
        weights = np.ones(len(descriptors), np.float32)
        share = max(variances[kinds == "number"].sum() / 2, _LEAST_BIT_VARIANCE)
        for family in np.unique(families[kinds == "bit"]):
            bits = (kinds == "bit") & (families == family)
            weights[bits] = np.sqrt(share / max(variances[bits].sum(), share))
        self._plain = np.flatnonzero(kinds != "category")
        self._weights = weights[self._plain]
        levels = [
            (j, code)
            for j in np.flatnonzero(kinds == "category")
            for code in _commonest(reference[:, j])
        ]
        self._categories, self._codes = np.array(levels, int).reshape(-1, 2).T
        self.sources = np.concatenate([self._plain, self._categories])  # each column's descriptor

    def __call__(self, x: Floats) -> Floats:
        """(N, d) -> (N, len(self.sources)), in single precision."""
        levels = np.float32(_LEVEL) * (x[:, self._categories] == self._codes)
        return np.hstack([x[:, self._plain] * self._weights, levels], dtype=np.float32)


def _commonest(codes: Floats) -> Floats:
    levels, counts = np.unique(codes, return_counts=True)
    return levels[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]]


class Similarity(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """The Matérn-3/2 kernel to each fitted row. `length` is in typical distances between rows.

    Given a kernel's values, scikit-learn's SVM is many times quicker than when it computes them.
    """

    def __init__(self, length: float = 1.0) -> None:
        self.length = length

    def fit(self, x: Floats, y: Floats | None = None) -> Self:
        self.rows_ = np.asarray(x, float)
        self.typical_ = float(np.sqrt(2 * self.rows_.var(axis=0).sum())) or 1.0
        return self

    def transform(self, x: Floats) -> Floats:
        apart: Floats = euclidean_distances(np.asarray(x, float), self.rows_)
        apart *= -np.sqrt(3) / (self.length * self.typical_)
        similar = np.exp(apart)
        similar *= np.subtract(1, apart, out=apart)
        return similar


def forest(trees: int, seed: int) -> Any:
    return ExtraTreesRegressor(trees, max_features=0.34, random_state=seed)
