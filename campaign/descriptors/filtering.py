"""Applies `where`."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow.compute as pc

from campaign.core.arrays import Bools, Floats
from campaign.core.conditions import Condition
from campaign.core.errors import InputError, suggest
from campaign.spaces.cells import is_text
from campaign.spaces.table import Table
from simulators.answers import TRUTH


def narrow(
    kept: Bools, conditions: Sequence[Condition], meets: Callable[[Condition], Bools]
) -> Bools:
    """Which of the kept rows meet every condition. One that leaves none is an InputError."""
    for index, condition in enumerate(conditions):
        met = meets(condition)
        if not (kept & met).any():
            others = " together with the other conditions" if index and met.any() else ""
            raise InputError(
                f'campaign.toml: no usable candidate meets where = "{condition}"{others}. '
                "Loosen it."
            )
        kept = kept & met
    return kept


def column_meets(table: Table, condition: Condition) -> Bools:
    name, value = table.require(condition.name), condition.value
    cells = table.cells[name]
    if not is_text(cells) or condition.relation not in ("==", "!="):
        return numbers_meet(table.numbers(name), condition)
    if isinstance(value, float):
        same = table.parse(name).values == value
    elif value.lower() in TRUTH:
        spellings = [word for word, truth in TRUTH.items() if truth == TRUTH[value.lower()]]
        same = np.isin(np.asarray(pc.utf8_lower(cells)), spellings)
    else:
        same = np.asarray(pc.equal(cells, value))
        if not same.any():
            levels = list(filter(None, pc.unique(cells)[:2000].to_pylist()))
            listed = set(re.split(r"""[\s,;|'"()\[\]]+""", value)).intersection(levels)
            hint = "Write one value an entry." if listed else suggest(value, levels)
            # With != a list or a slip of the pen would rule nothing out, in silence.
            if condition.relation == "==" or listed or hint.startswith("Did"):
                raise InputError(
                    f'campaign.toml: where = "{condition}", but no row has that value. {hint}'
                )
    return np.array(same if condition.relation == "==" else ~same)


def numbers_meet(values: Floats, condition: Condition) -> Bools:
    """A gap meets no condition."""
    value = condition.value
    if isinstance(value, str):
        if value.lower() not in TRUTH:
            raise InputError(
                f'campaign.toml: where = "{condition}", but {condition.name} holds numbers. '
                "Compare it with a number."
            )
        condition = Condition(condition.name, condition.relation, TRUTH[value.lower()])
    return np.array(condition.holds(values) & ~np.isnan(values))
