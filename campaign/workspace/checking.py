"""Finds what is wrong before any trial is spent."""

import secrets
import shutil
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from campaign.core.errors import CampaignError, InputError, suggest
from campaign.dispatch.executor import JobState
from campaign.dispatch.local import search_path
from campaign.spaces.table import Table
from campaign.spec.loading import SPEC_FILE
from campaign.store.records import Result
from campaign.workspace.history import earlier_table
from campaign.workspace.jobs import Mishap, read_mishap, read_result, seed_for, submit
from campaign.workspace.workspace import Workspace
from simulators.contract import SetupError
from simulators.files import LOG


@dataclass(frozen=True)
class Checked:
    size: int | None  # of the space; None if it is not listed
    candidates: int  # that may be proposed
    descriptors: list[str]
    set_aside: Mapping[str, str]
    earlier: int  # results in [history] that teach
    earlier_rows: int


def check(workspace: Workspace) -> Checked:
    check_simulators(workspace)
    described = workspace.described
    workspace.meaning.confirm(workspace.store.snapshot())
    return Checked(
        size=described.size,
        candidates=len(described.candidates.x),
        descriptors=[descriptor.name for descriptor in described.candidates.descriptors],
        set_aside=described.set_aside,
        earlier_rows=len(earlier_table(workspace)[0]) if workspace.spec.history else 0,
        earlier=len(workspace.earlier) if workspace.spec.history else 0,
    )


def check_simulators(workspace: Workspace) -> None:
    space, spec = workspace.space, workspace.spec
    for simulator in spec.simulators:
        place = f"{SPEC_FILE}: [simulator] {simulator.name}"
        try:
            simulator.science.check(workspace.folder, space.columns, space.has_structures)
        except SetupError as error:
            raise InputError(f"{place}: {error}") from None
        # Set-up lines may bring a program in, which only a job can tell.
        for program in [] if simulator.setup else simulator.science.programs(workspace.folder):
            if not shutil.which(program, path=search_path()):
                raise InputError(
                    f"{place}: cannot run {program!r}. Install it, make it executable, or load "
                    'it with setup = ["module load …"].'
                )
    _ = workspace.answers


def try_candidate(workspace: Workspace, name: str) -> dict[str, Result]:
    """Runs one candidate through each simulator as a real job would, and stores nothing."""
    check_simulators(workspace)
    spec, space = workspace.spec, workspace.space
    row = _point(workspace, name) if spec.is_parametric else pd.DataFrame({"id": [name]})
    [entry] = space.identify(Table.from_frame(row, "--try"))
    results = {}
    for simulator in (simulator for simulator in spec.simulators if not simulator.is_lab):
        if answers := workspace.answers.get(simulator.name):
            ending = answers.results([entry])[0] or Mishap("its table has no row for it")
        else:
            folder = workspace.folder / "jobs" / f"try-{secrets.token_hex(5)}"
            submit(workspace, folder, simulator, entry, seed_for(spec.seed, 0))
            ending = _wait_for(workspace, folder)
        if isinstance(ending, Mishap):
            raise CampaignError(f"{simulator.name} went wrong on {entry.id}: {ending.reason}")
        lacking = [*spec.lacking(ending.readings).values()]
        if lacking and simulator is spec.truth and ending.kind != "failure":
            given = ", ".join(ending.readings)
            raise CampaignError(f"{simulator.name} gave no {lacking[0]!r}, only {given}.")
        results[simulator.name] = ending
    if not results:
        raise InputError("--try needs a simulator that runs by itself, and this campaign has none.")
    return results


def _point(workspace: Workspace, written: str) -> pd.DataFrame:
    """From "time_h=2,solvent=DMF". The other parameters are those of some allowed point."""
    point = workspace.described.names().iloc[:1].astype(object)
    for pair in written.split(","):
        name, _, value = (part.strip() for part in pair.partition("="))
        if name not in point or not value:
            raise InputError(f"--try takes NAME=VALUE pairs here. {suggest(name, point.columns)}")
        point[name] = value
    return point


def _wait_for(workspace: Workspace, folder: Path) -> Result | Mishap:
    try:
        while workspace.executor.poll([folder]) != [JobState.GONE]:
            time.sleep(0.05)
    finally:
        workspace.executor.cancel(folder)
    ending = read_result(workspace.spec, folder, 0) or read_mishap(folder)
    if isinstance(ending, Mishap):
        return Mishap(f"{ending.reason}.\nSee {folder / LOG}.")
    return ending
