"""Moves an experiment from Ax into a new campaign, and a campaign out to Ax."""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from campaign.api import Campaign
from campaign.core.errors import InputError
from campaign.lab.ax_reading import AxFile
from campaign.planning.ax_space import AxExperiment, using_ax
from campaign.spaces.parameters.axes import Number
from campaign.spaces.parameters.space import ParameterSpace
from campaign.spaces.writing import replacing
from campaign.store.records import Status
from campaign.workspace.measurements import Measurements, records_of

_STATUSES = {
    Status.QUEUED: "pending",
    Status.RUNNING: "pending",
    Status.DONE: "done",
    Status.FAILED: "failed",
    Status.LOST: "abandoned",
    Status.CANCELLED: "abandoned",
}


class Moved(NamedTuple):
    trials: int
    notes: list[str]  # what was renamed or left out


def import_experiment(path: Path, folder: Path) -> Moved:
    """From the JSON of a Client, an AxClient or an Experiment. It needs no Ax."""
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not empty. Name a new folder.")
    try:
        saved = AxFile(json.loads(path.read_bytes()), path.name)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    except (LookupError, TypeError, AttributeError, ValueError, RecursionError):
        raise InputError(
            f"{path.name} is not an Ax experiment. Save one with client.save_to_json_file(…)."
        ) from None
    with TemporaryDirectory() as draft:  # so that a refusal leaves nothing behind
        try:
            campaign = Campaign.create(draft, **saved.settings)
            if len(saved.results):
                campaign.tell(saved.results, replicate=True)
        except InputError as error:
            raise InputError(f"{path.name} cannot be imported. {error}") from None
        folder.mkdir(parents=True, exist_ok=True)
        for file in Path(draft).iterdir():
            shutil.move(file, folder)
    return Moved(len(saved.results), saved.notes)


def export_experiment(campaign: Campaign, path: Path) -> Moved:
    """For `Client.load_from_json_file`: the last simulator's trials, one for each replicate."""
    workspace = campaign.workspace
    spec, space = workspace.spec, workspace.space
    if not isinstance(space, ParameterSpace):
        raise InputError("Ax takes only parameter spaces. For the results use `campaign export`.")
    if path.suffix.lower() != ".json" or path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path} cannot be written. Name a .json file in a folder that exists.")
    every = workspace.store.snapshot().trials
    trials = [t for t in every if t.simulator == spec.truth.name and t.status in _STATUSES]
    described = map(all, np.isfinite(space.points([trial.made for trial in trials])))
    trials = [trial for trial, whole in zip(trials, described, strict=True) if whole]
    records, owners = records_of(trials)
    series = Measurements.of(spec, records).series
    with using_ax():
        experiment = AxExperiment(space, spec.aim, spec.seed, workspace.folder.name)
        for i, trial in enumerate(trials[owner] for owner in owners):
            outcomes = {
                name: (float(one.values[i]), float(one.sd[i]))
                for name, one in series.items()
                if np.isfinite(one.values[i]) and not (one.flagged[i] or one.bound[i])
            }
            experiment.add(trial.made.fields, outcomes, _STATUSES[trial.status])
        with replacing(path) as draft:
            experiment.client.save_to_json_file(str(draft))
    unstepped = [
        axis.name
        for axis, listed in zip(space.axes, experiment.listed, strict=True)
        if isinstance(axis, Number) and not listed and axis.count < np.inf
        if not (axis.whole and axis.step == 1)
    ]
    left_out = {
        "forbidden combinations": spec.space.forbidden,
        "that parameters are shared by a batch": any(axis.shared for axis in space.axes),
        "the choices' descriptors": space.pools,
        f"the steps of {', '.join(unstepped)}": unstepped,
        f'find = "{spec.aim.find}"': spec.aim.find not in ("best", "pareto"),
        "values that are flagged or only bounds": any(
            (one.flagged | (one.bound != 0)).any() for one in series.values()
        ),
        "trials that were withdrawn, lack a parameter or used another simulator": len(every)
        - len(trials),
    }
    notes = [f"{ours} is called {theirs} in Ax." for ours, theirs in experiment.renamed.items()]
    notes += [f"Left out: {what}." for what, present in left_out.items() if present]
    return Moved(len(records), notes)
