"""Reads a table of results into rows that the store can take. Changes nothing."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

import numpy as np

from campaign.core.candidates import Entry
from campaign.core.errors import InputError, suggest
from campaign.spaces.table import Table, fold, value_cells
from campaign.spec.spec import TRIAL_COLUMNS
from campaign.store.records import Reading, Snapshot, Status
from campaign.workspace.columns import read_amounts, read_outcomes, readings_at, require_outcomes
from campaign.workspace.meaning import same_value
from campaign.workspace.workspace import Workspace
from simulators.answers import DONE_WORDS, FAILED_WORDS

T = TypeVar("T")
_STATUS_WORDS: dict[str, Status | None] = {
    **{str(status): status for status in Status},
    **dict.fromkeys(["", "pending", "queued", "running"]),
    **dict.fromkeys(DONE_WORDS, Status.DONE),
    **dict.fromkeys(FAILED_WORDS, Status.FAILED),
    "canceled": Status.CANCELLED,
}


class Row(NamedTuple):
    place: str
    trial: int | None
    entry: Entry  # with a trial in a parameter space, what was really made
    simulator: str | None
    readings: Mapping[str, Reading]
    status: Status | None
    cost: float | None
    reason: str


def read_rows(
    workspace: Workspace, table: Table, snapshot: Snapshot
) -> tuple[list[Row], list[str]]:
    """The rows, and the names of the columns that mean nothing to the campaign."""
    spec, count = workspace.spec, len(table)

    def text(name: str) -> list[str]:
        return table.text(name) if table.find(name) else [""] * count

    stored = {name for trial in snapshot.trials for r in trial.results for name in r.readings}
    outcomes = read_outcomes(table, dict.fromkeys([*spec.outcome_names, *sorted(stored)]))
    statuses = [
        _choose(table, i, "status", word, _STATUS_WORDS) for i, word in enumerate(text("status"))
    ]
    if not outcomes and not any(statuses):
        require_outcomes(table, spec, outcomes, every=False)
    names: dict[str, str | None] = {
        "": None,
        **{fold(t.simulator): t.simulator for t in snapshot.trials},
    }
    names.update({fold(name): name for name in spec.by_name})
    simulators = [
        _choose(table, i, "simulator", word, names) for i, word in enumerate(text("simulator"))
    ]
    numbers = _trial_numbers(table, snapshot)
    costs = [None if np.isnan(c) else c for c in read_amounts(table, table.find("cost")).tolist()]
    columns = zip(
        map(table.place, range(count)),
        numbers,
        _entries(workspace, table, snapshot, numbers),
        simulators,
        readings_at(outcomes, range(count)),
        statuses,
        costs,
        text("reason"),
        strict=True,
    )
    used = [*TRIAL_COLUMNS, "replicates", "flag", *workspace.space.columns, *outcomes]
    known = {fold(name + ending) for name in used for ending in ("", "_sd", "_asked")}
    return [Row(*cells) for cells in columns], [c for c in table.columns if fold(c) not in known]


def _choose(table: Table, index: int, column: str, word: str, meanings: Mapping[str, T]) -> T:
    if fold(word) not in meanings:
        hint = suggest(word, filter(None, meanings))
        raise InputError(f"{table.place(index)}: {word!r} is no {column}. {hint}")
    return meanings[fold(word)]


def _trial_numbers(table: Table, snapshot: Snapshot) -> list[int | None]:
    if not table.find("trial"):
        return [None] * len(table)
    numbers = table.numbers("trial")
    wrong = (numbers < 1) | (numbers > len(snapshot.trials)) | (numbers % 1 > 0)
    for index in np.flatnonzero(wrong)[:1]:
        raise InputError(
            f"{table.place(index)}: this campaign has no trial {numbers[index]:g}. For a result "
            "that was never asked for, leave the trial blank."
        )
    return [None if np.isnan(number) else int(number) for number in numbers]


def _entries(
    workspace: Workspace, table: Table, snapshot: Snapshot, numbers: list[int | None]
) -> list[Entry]:
    space = workspace.space
    entries = {i: snapshot.trial(number).made for i, number in enumerate(numbers) if number}
    if workspace.spec.is_parametric:
        entries = _as_made(workspace, table, entries)
    elif column := table.find(workspace.spec.space.id or "id") or table.find("id"):
        written = table.text(column)
        other = [i for i, entry in entries.items() if written[i] not in ("", entry.id)]
        for index, named in zip(other, space.identify(table.take(other), True), strict=True):
            if named.id != entries[index].id and not _same_number(
                written[index], entries[index].id
            ):
                raise InputError(
                    f"{table.place(index)}: trial {numbers[index]} is {entries[index].id!r}, not "
                    f"{written[index]!r}. Mend the row, or check that the file is this campaign's."
                )
    if unasked := [index for index, number in enumerate(numbers) if not number]:
        found = space.identify(table.take(unasked))
        stored = (trial.asked for trial in snapshot.trials)
        entries.update(zip(unasked, space.as_stored(found, stored), strict=True))
    return [entries[index] for index in range(len(table))]


def _as_made(workspace: Workspace, table: Table, asked: Mapping[int, Entry]) -> dict[int, Entry]:
    """A parameter that the table leaves blank, or lacks, stays as it was."""
    space, part = workspace.space, table.take(list(asked))
    written: dict[str, list[Any]] = {}
    for name in filter(table.find, space.identity):
        is_number = any(type(entry.fields.get(name)) in (int, float) for entry in asked.values())
        if is_number and not part.parse(name).wrong.any():
            written[name] = [None if np.isnan(v) else v for v in part.numbers(name).tolist()]
        else:
            written[name] = [cell or None for cell in part.text(name)]
    made, differing = dict(asked), {}
    for place, (index, entry) in enumerate(asked.items()):
        told = {name: cells[place] for name, cells in written.items() if cells[place] is not None}
        if not all(same_value(entry.fields.get(name), value) for name, value in told.items()):
            differing[index] = {**entry.fields, **told}
    if differing:
        cells = {n: value_cells([f.get(n) for f in differing.values()]) for n in space.identity}
        complete = Table(table.name, cells, table.rows[list(differing)])
        made.update(zip(differing, space.identify(complete), strict=True))
    return made


def _same_number(written: str, name: str) -> bool:
    """Whether a spreadsheet may have made the one of the other: 7 of 007, or 1.00E+05 of 1E5."""
    try:
        return float(written.replace(",", ".")) == float(name)
    except ValueError:
        return False
