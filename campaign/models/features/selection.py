"""Keeps the descriptors that say most about the results."""

import numpy as np
from pydantic import Field

from campaign.core.arrays import Floats, Ints
from campaign.models.contract import Data, Mapped, ModelState, Transform
from campaign.models.features.filters import keeping, standardised

_FEWEST_RESULTS = 4


class Selection(Transform):
    keep: int | None = Field(None, ge=1)  # at most; by default a third of the results, 3 to 50

    def ranked(self, x: Floats, y: Floats, keep: int, seed: int) -> Ints:
        """The columns of x (n, D) worth keeping, best first. x and y are standardised."""
        raise NotImplementedError

    def fit(self, data: Data, state: ModelState) -> Mapped:
        from campaign.models.regressors_design import Design
        from campaign.models.regressors_fit import quiet_and_serial

        design = Design(data.descriptors, data.x)
        x = design(data.x)
        varying = np.ptp(x, axis=0) > 0
        sources = design.sources[varying]
        if len(data.y) < _FEWEST_RESULTS or np.ptp(data.y) == 0 or len(sources) < 2:
            return keeping(data, sources[:0])  # no reason yet to drop any
        keep = self.keep or min(max(len(data.y) // 3, 3), 50)
        x, y = standardised(x[:, varying].astype(float)), standardised(data.y)
        with quiet_and_serial():
            best = sources[self.ranked(x, y, keep, data.seed % 2**32)]
        return keeping(data, np.array(list(dict.fromkeys(best))[:keep], int))


def _descending(merit: Floats) -> Ints:
    """The columns of some merit, best first."""
    return np.argsort(-merit, kind="stable")[: np.count_nonzero(merit > 0)]


class FTest(Selection):
    def ranked(self, x: Floats, y: Floats, keep: int, seed: int) -> Ints:
        from sklearn.feature_selection import r_regression

        return _descending(np.abs(r_regression(x, y)))  # F rises with |r|, but may overflow


class Forward(Selection):
    """Adds whichever descriptor most improves a linear fit, for as long as its AIC falls.

    Keeping the rest orthogonal to those chosen makes a step one pass over the table, where
    scikit-learn's SequentialFeatureSelector refits for every descriptor.
    """

    def ranked(self, x: Floats, y: Floats, keep: int, seed: int) -> Ints:
        n = len(y)
        chosen: list[int] = []
        while len(chosen) < min(keep, n - 2) and y @ y > 1e-9 * n:
            norms = np.einsum("ij,ij->j", x, x)
            gains = (y @ x) ** 2 / np.where(norms > 1e-6 * n, norms, np.inf)
            best = int(np.argmax(gains))
            if chosen and gains[best] < -np.expm1(-2 / n) * (y @ y):
                break
            chosen.append(best)
            unit = x[:, best] / np.sqrt(norms[best])
            x, y = x - np.outer(unit, unit @ x), y - unit * (unit @ y)
        return np.array(chosen)


class Elimination(Selection):
    """Drops the descriptors that a ridge regression leans on least, a twentieth at a time."""

    def ranked(self, x: Floats, y: Floats, keep: int, seed: int) -> Ints:
        from sklearn.feature_selection import RFE
        from sklearn.linear_model import Ridge

        search = RFE(Ridge(alpha=10.0), n_features_to_select=min(keep, x.shape[1]), step=0.05)
        return np.argsort(search.fit(x, y).ranking_, kind="stable")


class LassoImportance(Selection):
    def ranked(self, x: Floats, y: Floats, keep: int, seed: int) -> Ints:
        from sklearn.linear_model import LassoCV
        from sklearn.model_selection import KFold

        folds = KFold(min(len(y), 5), shuffle=True, random_state=seed)
        lasso = LassoCV(alphas=np.geomspace(0.5, 0.005, 10), cv=folds, max_iter=300, tol=1e-3)
        return _descending(np.abs(lasso.fit(x, y).coef_))


class TreeImportance(Selection):
    def ranked(self, x: Floats, y: Floats, keep: int, seed: int) -> Ints:
        from campaign.models.regressors_design import forest

        return _descending(forest(64, seed).fit(x, y).feature_importances_)
