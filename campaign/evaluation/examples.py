"""Picks the results that `compare` cross-validates on, and deals them into folds."""

from dataclasses import dataclass

import numpy as np

from campaign.core.arrays import Bools, Ints
from campaign.core.errors import InputError, suggest
from campaign.core.goal import Outcome
from campaign.evaluation import folds
from campaign.evaluation.known import Known, answered_candidates, answers, history, results_so_far
from campaign.evaluation.validation import Encoded
from campaign.models.regressors_design import Design
from campaign.models.scale import Scale
from campaign.spec.compare import CompareSettings, Source
from campaign.workspace.workspace import Workspace

FEWEST_CANDIDATES = 10
SOURCES: dict[Source, str] = {
    "results": "the results so far",
    "answers": "the table's known answers",
    "history": "[history]",
}


@dataclass(frozen=True, eq=False)
class Examples:
    known: Known  # each with a usable value of the outcome
    outcome: Outcome
    source: Source
    notes: list[str]  # on what was left out


def choose_examples(workspace: Workspace, settings: CompareSettings) -> Examples:
    spec = workspace.spec
    name = settings.outcome or spec.aim.outcomes[0].name
    names = dict.fromkeys(spec.outcome_names)
    for source in [settings.on] if settings.on else SOURCES:
        known = _read(workspace, source)
        names |= dict.fromkeys(known.series)
        if (present := ~np.isnan(known.of(name).values)).any():
            break
    else:
        if name not in names:
            raise InputError(f"outcome: there is none called {name!r}. {suggest(name, names)}")
        where = f" in {SOURCES[settings.on]}" if settings.on else ""
        raise InputError(
            f"there are no values of {name}{where} to compare on. "
            f"Run or tell at least {FEWEST_CANDIDATES} trials first."
        )
    known, outcome = known[present], spec.outcome(name)
    values, _, bound, flagged = known.of(name)
    doubtful = {"flagged": flagged, "only a bound": bound != 0}
    if outcome.log:
        doubtful["without a logarithm"] = values <= 0
    usable: Bools = ~np.any(list(doubtful.values()), axis=0)
    if usable.any():
        doubtful["wildly far from the rest"] = usable & Scale.of(values[usable], outcome.log).wild(
            values
        )
    notes = [f"Left out as {why}: {at.sum():,}." for why, at in doubtful.items() if at.any()]
    known = known[~np.any(list(doubtful.values()), axis=0)]
    if len(known) > settings.max_results:
        notes.append(
            f"A random {settings.max_results:,} of {len(known):,} were used (max_results)."
        )
        known = known[
            np.random.default_rng(spec.seed).permutation(len(known)) < settings.max_results
        ]
    return Examples(known, outcome, source, notes)


def _read(workspace: Workspace, source: Source) -> Known:
    if source == "answers":
        return answers(workspace, workspace.spec.truth.name, answered_candidates(workspace))
    return results_so_far(workspace) if source == "results" else history(workspace)


def refuse_too_few(workspace: Workspace, examples: Examples) -> None:
    name, count = examples.outcome.name, len({entry.id for entry in examples.known.entries})
    if count < FEWEST_CANDIDATES:
        remedy = "Run or tell more trials first"
        if examples.source == "results" and workspace.spec.truth.name in workspace.answers:
            remedy += ", or use --on answers"
        raise InputError(
            f"comparing needs a usable {name} for at least {FEWEST_CANDIDATES} candidates, and "
            f"there are {count} in {SOURCES[examples.source]}. {remedy}."
        )
    if np.ptp(examples.known.of(name).values) == 0:
        raise InputError(
            f"every {name} is the same, so there is nothing to predict. Try more trials."
        )


def refuse_unknown_group(workspace: Workspace, settings: CompareSettings) -> None:
    columns = workspace.space.columns
    if settings.group is not None and settings.group not in (*columns, "id"):
        hint = suggest(settings.group, columns)
        raise InputError(f"group: the space has no column {settings.group!r}. {hint}")


def groups_of(known: Known, encoded: Encoded, settings: CompareSettings, seed: int) -> Ints:
    """Equal for results that must share a fold."""
    groups = folds.replicates(known.entries, encoded.x, settings.folds)
    if settings.group is not None and settings.group != "id":
        if all(entry.fields.get(settings.group) is None for entry in known.entries):
            raise InputError(f"group: no result has a {settings.group!r}. Fill that column in.")
        groups = folds.joined(groups, folds.by_column(known.entries, settings.group))
    if settings.clustered:
        design = Design(encoded.descriptors, encoded.x)(encoded.x)
        groups = folds.clusters(groups, design, settings.folds, seed)
    if groups.max() == 0:
        raise InputError(
            "all results fall into one group, so none can be held out. "
            "Group by another column, or use random folds."
        )
    return groups
