"""Cross-validates descriptor sets × models on a campaign's results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from campaign.core.arrays import Floats, Ints
from campaign.core.errors import InputError
from campaign.core.goal import Goal, Objective, Outcome
from campaign.core.work import Progress, quietly
from campaign.evaluation import contenders, folds, metrics
from campaign.evaluation.contenders import Contender, DescriptorSet, Features, Kind
from campaign.evaluation.examples import (
    SOURCES,
    Examples,
    choose_examples,
    groups_of,
    refuse_too_few,
    refuse_unknown_group,
)
from campaign.evaluation.importance import importance
from campaign.evaluation.metrics import HeldOut
from campaign.evaluation.options import validated
from campaign.evaluation.validation import Encoded, Fold, Target
from campaign.planning.standing import merits
from campaign.spec.compare import CompareSettings
from campaign.workspace.workspace import Workspace


@dataclass(frozen=True, eq=False)
class Comparison:
    outcome: Outcome
    # Best first: descriptors, features, model, tied (with the best), and each metric with
    # NAME_low and NAME_high
    table: pd.DataFrame
    # Of each result under each row of `table`: rank, id, fold, measured, predicted, low, high
    predictions: pd.DataFrame
    importance: pd.DataFrame  # of the winner: descriptor, family (it is a whole one), r2_lost
    top: int  # the k of `recall`
    basis: str  # a sentence on the results and the folds
    notes: Sequence[str]
    lines: str  # for campaign.toml, to select the winner

    @property
    def scored(self) -> str:
        """What the errors are of."""
        name, unit = self.outcome.name, self.outcome.unit
        return f"log10({name})" if self.outcome.log else f"{name} ({unit})" if unit else name


def compare(folder: str | Path, *, progress: Progress = quietly, **options: Any) -> Comparison:
    """`options` are keys of [compare], and replace those of campaign.toml. Writes no file but the
    descriptors' cache."""
    workspace = Workspace(Path(folder).expanduser(), progress)
    spec, seed = workspace.spec, workspace.spec.seed % 2**32
    settings = validated(CompareSettings, dict(spec.compare) | options)
    refuse_unknown_group(workspace, settings)
    examples = choose_examples(workspace, settings)
    refuse_too_few(workspace, examples)
    examples, sets = _described(workspace, settings, examples)
    refuse_too_few(workspace, examples)

    known, outcome = examples.known, examples.outcome
    groups = groups_of(known, sets[0][1], settings, seed)
    fold = folds.assign(groups, settings.folds, seed)
    target = Target(known.of(outcome.name).values, known.of(outcome.name).sd, outcome.log, seed)
    lists = contenders.feature_lists(spec.model, settings)
    kinds = contenders.model_kinds(spec.model, settings)
    held = _cross_validate(sets, lists, kinds, target, fold, progress)

    top = _top(settings, spec.aim, len(known))
    counts = metrics.resamples(groups, seed)
    scaled: Callable[[Floats], Floats] = np.log10 if outcome.log else np.asarray
    scores: dict[Contender, dict[str, Floats]] = {}
    for contender, predicted in held.items():
        progress("Resampling", len(scores), len(held))
        scores[contender] = metrics.score(predicted, counts, scaled, _merit(spec.aim, outcome), top)
    ranked = sorted(held, key=lambda contender: scores[contender]["rmse"][0])
    winner = ranked[0]
    table = pd.DataFrame([_row(each, scores[each], scores[winner]) for each in ranked])
    ids = [entry.id for entry in known.entries]
    predictions = pd.concat(
        (
            pd.DataFrame({"rank": rank, "id": ids, "fold": fold + 1, **vars(held[contender])})
            for rank, contender in enumerate(ranked, 1)
        ),
        ignore_index=True,
    )
    encoded = next(encoded for chosen, encoded in sets if chosen is winner.descriptors)
    notes = list(examples.notes)
    if not table["r2_low"].iloc[0] > 0:
        notes.append("No model clearly beats guessing the mean, so the winner may be luck.")
    for contender, tied in zip(ranked, table["tied"], strict=True):
        if tied and contender.is_configured(spec.model):
            notes.append("Nothing clearly beats what campaign.toml has now.")
    return Comparison(
        outcome,
        table,
        predictions,
        importance(encoded, target, winner.features.transforms, winner.kind.model, fold, progress),
        top,
        _basis(examples, settings, fold),
        notes,
        winner.lines(spec.model),
    )


def _described(
    workspace: Workspace, settings: CompareSettings, examples: Examples
) -> tuple[Examples, list[tuple[DescriptorSet, Encoded]]]:
    """The examples that every set can describe, so that all are scored on the same ones."""
    own, *others = contenders.descriptor_sets(workspace, settings)
    notes = list(examples.notes)
    spaces = []
    for chosen in others:
        try:
            spaces.append((chosen, workspace.describe(chosen.written)))
        except InputError as error:
            problem = str(error).removeprefix("campaign.toml: ")
            if settings.descriptors:
                raise InputError(f"the descriptor set {chosen.name!r}: {problem}") from None
            notes.append(f"{chosen.name} cannot stand alone: {problem}")
    spaces.insert(0, (own, workspace.describe(own.written)))  # last, to be what the cache keeps
    raws = [described.locate(examples.known.entries)[0] for _, described in spaces]
    usable = np.all([np.isfinite(raw).any(axis=1) for raw in raws], axis=0)
    if not usable.all():
        notes.append(f"Left out for lack of descriptors: {(~usable).sum():,}.")
    sets = [
        (chosen, Encoded(described.candidates, raw[usable]))
        for (chosen, described), raw in zip(spaces, raws, strict=True)
    ]
    return replace(examples, known=examples.known[usable], notes=notes), sets


def _cross_validate(
    sets: Sequence[tuple[DescriptorSet, Encoded]],
    lists: Sequence[Features],
    kinds: Sequence[Kind],
    target: Target,
    fold: Ints,
    progress: Progress,
) -> dict[Contender, HeldOut]:
    held = {}
    done, total = 0, len(sets) * len(lists) * len(kinds) * (int(fold.max()) + 1)
    for (chosen, encoded), features in product(sets, lists):
        predicted = np.empty((len(kinds), 3, len(fold)))
        for number in range(fold.max() + 1):
            split = Fold(encoded, target, features.transforms, fold != number)
            for kind, own in zip(kinds, predicted, strict=True):
                progress("Cross-validating", done, total)
                own[:, fold == number] = split.predict(kind.model, fold == number)
                done += 1
        for kind, own in zip(kinds, predicted, strict=True):
            held[Contender(chosen, features, kind)] = HeldOut(target.values, *own)
    return held


def _top(settings: CompareSettings, goal: Goal, results: int) -> int:
    if settings.top is not None:
        return min(settings.top, results)
    return goal.count if goal.find == "top" and goal.count <= results / 4 else max(results // 10, 1)


def _merit(goal: Goal, outcome: Outcome) -> Callable[[Floats], Floats]:
    """An outcome that is no objective is taken to be better when larger."""
    aimed = [objective for objective in goal.objectives if objective.outcome == outcome.name]
    alone = Goal((outcome,), tuple(aimed) or (Objective(outcome.name),))
    return lambda values: merits(alone, values[:, None])[:, 0]


def _row(contender: Contender, own: dict[str, Floats], best: dict[str, Floats]) -> dict[str, Any]:
    row = {
        "descriptors": contender.descriptors.name,
        "features": contender.features.name,
        "model": contender.kind.name,
        "tied": metrics.interval(own["rmse"] - best["rmse"])[1] <= 0,
    }
    for name, values in own.items():
        row |= zip((name, f"{name}_low", f"{name}_high"), metrics.interval(values), strict=True)
    return row


def _basis(examples: Examples, settings: CompareSettings, fold: Ints) -> str:
    ways = ["clustered"] * settings.clustered
    ways += [f"grouped by {settings.group}"] * (settings.group is not None)
    return (
        f"{len(fold):,} values from {SOURCES[examples.source]}, "
        f"in {fold.max() + 1} folds ({', '.join(ways) or 'random'})"
    )
