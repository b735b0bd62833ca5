"""Replaces the descriptors by a few combinations of them."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np
from pydantic import Field

from campaign.core.arrays import Floats, Ints
from campaign.core.candidates import Descriptor
from campaign.models.contract import Data, Mapped, ModelState, Transform
from campaign.models.features.filters import keeping
from campaign.models.features.pool import once, reference

Project = Callable[[Floats], Floats]  # (N, D) by Design -> (N, k)
_TILE = 4096
_KERNEL_ROWS = 1000  # kernel PCA's time grows with their cube
_LDA_INPUTS = 30  # principal components; more leave the classes' covariance unknowable


def projected(name: str, data: Data, rows: Floats, learn: Callable[[Floats], Project]) -> Mapped:
    """Learns a projection from the Design of `rows`, and scales its columns to about 0 to 1.

    They share one scale, so that a minor component stays minor.
    """
    from campaign.models.regressors_design import Design
    from campaign.models.regressors_fit import quiet_and_serial

    if not np.ptp(rows, axis=0).any():
        return keeping(data, np.empty(0, int))
    design = Design(data.descriptors, rows)
    with quiet_and_serial():
        project = learn(design(rows))

    def unscaled(x: Floats) -> Floats:
        with quiet_and_serial():
            tiles = np.array_split(x, 1 + len(x) // _TILE)
            return np.vstack([project(design(tile)) for tile in tiles], dtype=np.float32)

    sample = unscaled(reference(data))
    centre, width = sample.mean(axis=0), 3.5 * sample.std(axis=0).max() or 1.0

    def apply(x: Floats) -> Floats:
        return np.asarray(0.5 + (unscaled(x) - centre) / width) if len(x) else sample[:0]

    names = (f"{name}_{k + 1}" for k in range(sample.shape[1]))
    return Mapped(tuple(Descriptor(each, family=name) for each in names), apply)


class Projection(Transform):
    """Learned from the pool's descriptors, which need no results."""

    components: int = Field(10, ge=1, le=256)
    prefix: ClassVar[str]

    def learn(self, x: Floats, components: int) -> Project:
        raise NotImplementedError

    def fit(self, data: Data, state: ModelState) -> Mapped:
        def learn(x: Floats) -> Project:
            return self.learn(x, min(self.components, len(x) - 1, x.shape[1]))

        return once(self, data, lambda _: projected(self.prefix, data, reference(data), learn))


class PrincipalComponents(Projection):
    prefix = "pca"

    def learn(self, x: Floats, components: int) -> Project:
        from sklearn.decomposition import PCA

        project: Project = PCA(components, random_state=0).fit(x).transform
        return project


class KernelComponents(Projection):
    prefix = "kernel_pca"

    def learn(self, x: Floats, components: int) -> Project:
        from sklearn.decomposition import KernelPCA

        rows = x[np.random.default_rng(0).permutation(len(x))[:_KERNEL_ROWS]].astype(float)
        gamma = 1 / (4 * float(x.var(axis=0).sum()))  # the length is the typical distance
        analysis = KernelPCA(components, kernel="rbf", gamma=gamma, random_state=0)
        project: Project = analysis.fit(rows).transform
        return project


class NonNegativeFactors(Projection):
    prefix = "nmf"

    def learn(self, x: Floats, components: int) -> Project:
        from sklearn.decomposition import NMF, non_negative_factorization

        low = x.min(axis=0)
        parts = NMF(components, max_iter=100, random_state=0).fit(x - low).components_
        parts /= np.linalg.norm(parts, axis=1, keepdims=True).clip(1e-9)

        def project(rows: Floats) -> Floats:
            # With no tolerance, a row's weights do not depend on the rows that come with it.
            weights, _, _ = non_negative_factorization(
                (rows - low).clip(0), H=parts, update_H=False, tol=0, max_iter=30
            )
            return np.asarray(weights)

        return project


class Discriminants(Transform):
    """The directions that best separate the results, once they are ranked into equal classes."""

    classes: int = Field(3, ge=2, le=20)

    def fit(self, data: Data, state: ModelState) -> Mapped:
        from sklearn.decomposition import PCA
        from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
        from sklearn.pipeline import make_pipeline

        n = len(data.y)
        labels = _classes(data.y, min(self.classes, n // 2))
        sizes = np.bincount(labels)
        means = np.array([data.x[labels == label].mean(axis=0) for label in range(len(sizes))])
        if len(sizes) < 2 or sizes.min() < 2 or np.allclose(means[labels], data.x):
            return keeping(data, np.empty(0, int))  # no classes yet, or no spread within them

        def learn(x: Floats) -> Project:
            steps = make_pipeline(
                PCA(min(_LDA_INPUTS, n - 1, x.shape[1]), random_state=0),
                LinearDiscriminantAnalysis(solver="eigen", shrinkage=0.2),
            )
            project: Project = steps.fit(x.astype(float), labels).transform
            return project

        return projected("lda", data, data.x, learn)


def _classes(y: Floats, count: int) -> Ints:
    """Labels from 0, by the middle rank of each value, so that equal results share a class."""
    _, value, sizes = np.unique(y, return_inverse=True, return_counts=True)
    middle = (np.cumsum(sizes) - sizes / 2) / len(y)
    return np.unique((middle * count).astype(int), return_inverse=True)[1][value]
