"""Finds the outcomes among a user's columns: in results, [history] and known answers alike."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from campaign.core.arrays import Floats
from campaign.core.errors import InputError, suggest
from campaign.core.formula import Series
from campaign.spaces.table import Table
from campaign.spec.spec import Spec
from campaign.store.records import Reading


def read_outcomes(
    table: Table, names: Iterable[str], renamed: Mapping[str, str] = {}
) -> dict[str, Series]:
    """Those of `names` that the table has, each with its errors from NAME_sd."""
    found = {}
    for name in names:
        column = table.require(renamed[name]) if name in renamed else table.find(name)
        if column:
            values, bound = table.measurements(column)
            sd = read_amounts(table, renamed.get(f"{name}_sd") or table.find(f"{column}_sd"))
            found[name] = Series(values, sd, bound, np.zeros(len(table), bool))
    return found


def read_amounts(table: Table, column: str | None) -> Floats:
    """A column of errors or costs, which cannot be negative; all gaps if there is none."""
    if column is None:
        return np.full(len(table), np.nan)
    amounts = table.numbers(column)
    for index in np.flatnonzero(amounts < 0)[:1]:
        raise InputError(f"{table.place(index)}: {column} cannot be negative. Mend or blank it.")
    return amounts


def require_outcomes(table: Table, spec: Spec, found: Iterable[str], every: bool) -> None:
    """That the table gives every outcome of the goal, or else at least one."""
    lacking = [*spec.lacking(set(found)).values()]
    if lacking and (every or len(lacking) == len(spec.aim.outcomes)):
        table.require(lacking[0])


def readings_at(outcomes: Mapping[str, Series], rows: Iterable[int]) -> list[dict[str, Reading]]:
    """What each of those rows holds."""
    chosen = np.fromiter(rows, int)
    records: list[dict[str, Reading]] = [{} for _ in chosen]
    for name, series in outcomes.items():
        columns = (part[chosen].tolist() for part in series[:3])
        for record, value, sd, bound in zip(records, *columns, strict=True):
            if not np.isnan(value):
                record[name] = Reading(value, None if np.isnan(sd) else sd, bound)
    return records


def refuse_unknown_names(written: Iterable[str], known: Sequence[str], key: str) -> None:
    for name in written:
        if name not in known and name.removesuffix("_sd") not in known:
            raise InputError(
                f'campaign.toml: {key} takes OUR_NAME = "their column", and {name!r} is not ours. '
                + suggest(name, known)
            )
