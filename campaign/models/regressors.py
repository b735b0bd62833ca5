"""The settings of the scikit-learn models. Each says what to fit, and what to choose among."""

from typing import Any, Literal, NamedTuple, get_args

from pydantic import Field, PositiveInt

from campaign.core.plugins import find_plugin
from campaign.models.contract import Data, Fitted, Model, ModelState
from campaign.models.kinds import MODELS


class Recipe(NamedTuple):
    estimator: Any  # an unfitted scikit-learn Pipeline
    grid: dict[str, list[Any]]  # the parameters that are tuned, with plain JSON values
    draft: dict[str, Any] = {}  # quicker ones, nearly as good, for the fits that measure errors


class Regressor(Model):
    max_results: int = Field(20_000, ge=20)  # it learns from a subset of any more

    def recipe(self, results: int, seed: int) -> Recipe:
        raise NotImplementedError

    def fit(self, data: Data, state: ModelState) -> Fitted:
        from campaign.models.regressors_fit import fit_regressor

        return fit_regressor(self, data, state)


class Lasso(Regressor):
    def recipe(self, results: int, seed: int) -> Recipe:
        from sklearn import linear_model
        from sklearn.pipeline import make_pipeline

        # Not standardised: a descriptor that hardly varies among the results would be blown up.
        lasso = linear_model.Lasso(max_iter=500, tol=1e-3)
        grid = {"lasso__alpha": [0.1, 0.03, 0.01, 3e-3, 1e-3, 3e-4, 1e-4]}
        return Recipe(make_pipeline(lasso), grid)


class KernelRidge(Regressor):
    max_results: int = Field(4000, ge=20)

    def recipe(self, results: int, seed: int) -> Recipe:
        from sklearn import kernel_ridge
        from sklearn.pipeline import make_pipeline

        from campaign.models.regressors_design import Similarity

        ridge = kernel_ridge.KernelRidge(kernel="precomputed")
        grid = {"similarity__length": [0.5, 1.5, 5.0], "kernelridge__alpha": [1, 0.1, 0.01, 1e-4]}
        return Recipe(make_pipeline(Similarity(), ridge), grid)


class SupportVectors(Regressor):
    max_results: int = Field(4000, ge=20)

    def recipe(self, results: int, seed: int) -> Recipe:
        from sklearn.pipeline import make_pipeline
        from sklearn.svm import SVR

        from campaign.models.regressors_design import Similarity

        machine = SVR(kernel="precomputed", epsilon=0.03, tol=0.01)
        grid = {"similarity__length": [0.5, 1.5, 5.0], "svr__C": [0.5, 5, 50]}
        return Recipe(make_pipeline(Similarity(), machine), grid)


class Neighbours(Regressor):
    def recipe(self, results: int, seed: int) -> Recipe:
        from sklearn.neighbors import KNeighborsRegressor
        from sklearn.pipeline import make_pipeline

        counts = [count for count in (1, 2, 4, 8, 16) if count <= max(1, results // 2)]
        nearest = KNeighborsRegressor(weights="distance", algorithm="brute")
        return Recipe(make_pipeline(nearest), {"kneighborsregressor__n_neighbors": counts})


class Forest(Regressor):
    """Extremely randomized trees, whose mean and disagreement vary smoothly between results."""

    trees: int = Field(100, ge=10, le=5000)

    def recipe(self, results: int, seed: int) -> Recipe:
        from sklearn.pipeline import make_pipeline

        from campaign.models.regressors_design import forest

        draft = {"extratreesregressor__n_estimators": min(self.trees, 25)}
        return Recipe(make_pipeline(forest(self.trees, seed)), {}, draft)


class Boosting(Regressor):
    trees: int = Field(150, ge=10, le=5000)

    def recipe(self, results: int, seed: int) -> Recipe:
        from sklearn.ensemble import HistGradientBoostingRegressor
        from sklearn.pipeline import Pipeline

        booster = HistGradientBoostingRegressor(
            max_iter=self.trees,
            learning_rate=_rate(self.trees),
            max_leaf_nodes=min(max(int(results**0.5 / 2), 3), 31),
            min_samples_leaf=min(1 + results // 50, 10),
            l2_regularization=1.0,
            max_features=0.3,
            max_bins=63,
            early_stopping=False,
            random_state=seed,
        )
        trees = min(self.trees, 60)
        draft = {"boosting__max_iter": trees, "boosting__learning_rate": _rate(trees)}
        return Recipe(Pipeline([("boosting", booster)]), {}, draft)


def _rate(trees: int) -> float:
    return min(14 / trees, 0.3)


class Network(Regressor):
    layers: tuple[PositiveInt, ...] = Field((32,), min_length=1, max_length=8)  # hidden widths

    def recipe(self, results: int, seed: int) -> Recipe:
        from sklearn.neural_network import MLPRegressor
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        network = MLPRegressor(
            hidden_layer_sizes=self.layers, solver="lbfgs", max_iter=100, random_state=seed
        )
        grid = {"mlpregressor__alpha": [3.0, 0.1]}
        return Recipe(make_pipeline(StandardScaler(with_std=False), network), grid)


Member = Literal["lasso", "kernel_ridge", "svm", "neighbours", "forest", "boosting", "network"]


class Consensus(Model):
    members: tuple[Member, ...] = Field(get_args(Member), min_length=2)

    def fit(self, data: Data, state: ModelState) -> Fitted:
        from campaign.models.regressors_fit import Average, fit_regressor

        return Average(
            {
                kind: fit_regressor(
                    find_plugin("models", kind, MODELS)(), data, state.get(kind, {})
                )
                for kind in self.members
            }
        )
