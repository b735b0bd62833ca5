"""Which descriptors a model relies on, by permutation on results that it never saw."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from campaign.core.arrays import Ints
from campaign.core.work import Progress
from campaign.evaluation.validation import Encoded, Fold, Target
from campaign.models.contract import Data, Model, Transform
from campaign.models.regressors_design import Design, forest

_SHORTLIST = 24  # descriptors that are shuffled one by one
_RESULTS = 400  # about this many are predicted, from as few folds as hold them
_SHUFFLES = 3
Shuffled = dict[tuple[str, bool], list[int]]  # (name, is a whole family) -> its columns


def importance(
    encoded: Encoded,
    target: Target,
    features: Sequence[Transform],
    model: Model,
    fold: Ints,
    progress: Progress,
) -> pd.DataFrame:
    """The R² lost when a descriptor, or a whole family, takes other results' values; most first."""
    rng = np.random.default_rng(target.seed)
    refitted = 1 + int((np.bincount(fold).cumsum()[:-1] < _RESULTS).sum())
    shuffled: Shuffled = {}
    squares = []
    for number in range(refitted):
        split = Fold(encoded, target, features, fold != number)
        shuffled = shuffled or _worth_shuffling(split.plain)
        surrogate = split.fit(model)
        test = np.tile(rng.permutation(np.flatnonzero(fold == number))[:_RESULTS], _SHUFFLES)
        y, others = split.scale.tamed(target.values[test]), rng.integers(len(fold), size=len(test))
        misses = []
        for columns in ([], *shuffled.values()):
            progress("Finding what the winner relies on", number, refitted)
            x = encoded.x[test]
            x[:, columns] = encoded.x[others][:, columns]
            misses.append(surrogate.predict(split.apply(x)).mean - y)
        squares.append(np.square(misses))
    intact, *errors = np.hstack(squares).mean(axis=1)  # y has unit variance
    table = pd.DataFrame(list(shuffled), columns=["descriptor", "family"])
    table["r2_lost"] = np.array(errors) - intact
    return table.sort_values("r2_lost", ascending=False, ignore_index=True)


def _worth_shuffling(data: Data) -> Shuffled:
    """Each family that stands beside others, and the descriptors that a quick forest uses most."""
    families: dict[str, list[int]] = {}
    for j, descriptor in enumerate(data.descriptors):
        families.setdefault(descriptor.family, []).append(j)
    whole = {(f"all of {name}", True): own for name, own in families.items() if name}
    best: Sequence[int] = range(len(data.descriptors))
    if len(best) > _SHORTLIST:
        design = Design(data.descriptors, data.x)
        weights = forest(32, data.seed).fit(design(data.x), data.y).feature_importances_
        best = np.argsort(-np.bincount(design.sources, weights))[:_SHORTLIST].tolist()
    single = {(data.descriptors[j].name, False): [j] for j in best}
    return whole | single if len(families) > 1 else single
