"""A campaign's tables, as DataFrames."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from campaign.spaces.settings import SpaceSettings
from campaign.store.records import Reading, Trial
from campaign.workspace.meaning import same_value
from campaign.workspace.measurements import Measurements, records_of
from campaign.workspace.workspace import Workspace


def batch_frame(workspace: Workspace, trials: Sequence[Trial]) -> pd.DataFrame:
    """trial, id (or the parameters), simulator."""
    columns: dict[str, Any] = {"trial": np.array([trial.number for trial in trials], int)}
    if workspace.spec.is_parametric:
        columns |= {n: [t.made.fields.get(n) for t in trials] for n in workspace.space.identity}
    else:
        columns["id"] = pd.Series([trial.candidate for trial in trials], dtype=str)
    return pd.DataFrame(
        {**columns, "simulator": pd.Series([t.simulator for t in trials], dtype=str)}
    )


def results_frame(workspace: Workspace, trials: Sequence[Trial]) -> pd.DataFrame:
    """One row a trial. An outcome is the mean of its replicates, and a bound is text: "<0.01"."""
    spec = workspace.spec
    columns: dict[str, Any] = {
        "trial": np.array([trial.number for trial in trials], int),
        "id": pd.Series([trial.candidate for trial in trials], dtype=str),
        **_fields(spec.space, trials),
        "simulator": pd.Series([trial.simulator for trial in trials], dtype=str),
        "status": pd.Series([str(trial.status) for trial in trials], dtype=str),
        "cost": np.array([trial.cost for trial in trials], float),
    }
    records, owner = records_of(trials)
    measurements = Measurements.of(spec, records)
    for name, (values, sd, bound, _) in measurements.pooled(owner, len(trials)).items():
        columns[name] = values.astype(object) if bound.any() else values
        for index in np.flatnonzero(bound):
            columns[name][index] = str(Reading(values[index], bound=int(bound[index])))
        if not np.isnan(sd).all():
            columns[f"{name}_sd"] = sd
    if len(records) > len(trials):
        columns["replicates"] = [len(trial.replicates) for trial in trials]
    if measurements.flags:
        flags = {owner[i]: f"{name}: {why}" for (i, name), why in measurements.flags.items()}
        columns["flag"] = [flags.get(index, "") for index in range(len(trials))]
    if any(trial.remark for trial in trials):
        columns["reason"] = [trial.remark for trial in trials]
    return pd.DataFrame(columns)


def _fields(space: SpaceSettings, trials: Sequence[Trial]) -> dict[str, list[Any]]:
    """As made; and as asked too, where that ever differed."""
    columns, made = {}, [space.telltale(trial.made) for trial in trials]
    for name in dict.fromkeys(name for fields in made for name in fields):
        columns[name] = [fields.get(name) for fields in made]
        asked = [trial.asked.fields.get(name) for trial in trials]
        if not all(map(same_value, asked, columns[name])):
            columns[f"{name}_asked"] = asked
    return columns


def descriptors_frame(workspace: Workspace) -> pd.DataFrame:
    described = workspace.described
    columns: dict[str, Any] = dict(described.names().reset_index(drop=True).items())  # type: ignore[arg-type]
    for descriptor, values in zip(
        described.candidates.descriptors, described.candidates.x.T, strict=True
    ):
        if descriptor.kind == "category":
            codes = np.nan_to_num(values, nan=-1).astype(int)
            columns.setdefault(
                descriptor.name,
                pd.Categorical.from_codes(codes, pd.Index(descriptor.levels)).astype(object),
            )
        else:
            columns.setdefault(descriptor.name, values)
    return pd.DataFrame(columns)
