"""The known answers of a `table` simulator."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from campaign.core.arrays import Ints
from campaign.core.candidates import Entry
from campaign.core.errors import InputError
from campaign.spaces.pool import Pool
from campaign.spaces.reading import read_table
from campaign.store.records import Result
from campaign.workspace.columns import (
    read_amounts,
    read_outcomes,
    readings_at,
    refuse_unknown_names,
    require_outcomes,
)
from simulators.outside import Replay

if TYPE_CHECKING:
    from campaign.workspace.workspace import Workspace


class KnownAnswers:
    def __init__(self, workspace: "Workspace", replay: Replay, is_truth: bool) -> None:
        spec, self._space = workspace.spec, workspace.space
        self._rows: dict[str, int] | None = None
        if replay.table:
            table = read_table(workspace.path(replay.table), [*self._space.identity, *spec.needed])
            self._rows = {}
            for row, entry in enumerate(self._space.identify(table, strangers=True)):
                if self._rows.setdefault(entry.id, row) != row:
                    first = table.rows[self._rows[entry.id]]
                    raise InputError(f"{table.place(row)} repeats row {first}. Keep one of them.")
        elif isinstance(self._space, Pool):
            table = self._space.table
        else:
            raise InputError('campaign.toml: [simulator] needs its answers, like table = "a.csv".')
        refuse_unknown_names(replay.columns, spec.outcome_names, "[simulator] columns")
        self._name = table.name
        self.outcomes = read_outcomes(table, spec.outcome_names, replay.columns)
        self.cost = read_amounts(table, replay.cost_column)
        require_outcomes(table, spec, self.outcomes, every=is_truth)

    def rows(self, ids: Sequence[str]) -> Ints:
        """Into `outcomes` and `cost`; negative where there is none."""
        if self._rows is None:
            assert isinstance(self._space, Pool)
            return self._space.rows(ids)
        return np.array([self._rows.get(name, -1) for name in ids], int)

    def results(self, entries: Sequence[Entry]) -> list[Result | None]:
        """A blank row is a failure. None is for a candidate that the table lacks."""
        rows = self.rows([entry.id for entry in entries])
        results = []
        for row, readings in zip(rows, readings_at(self.outcomes, rows.clip(0)), strict=True):
            cost = None if np.isnan(self.cost[row]) else float(self.cost[row])
            result = Result("measurement", 0, readings, cost=cost, engine=self._name)
            if not readings:
                result = result._replace(kind="failure", reason=f"blank in {self._name}")
            results.append(result if row >= 0 else None)
        return results
