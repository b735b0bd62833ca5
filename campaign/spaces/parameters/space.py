"""From [space.parameters] to a Space."""

import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from campaign.core.arrays import Floats
from campaign.core.candidates import Entry
from campaign.core.errors import InputError, suggest
from campaign.spaces.parameters.axes import KEPT_DIGITS, Axis, Choice, Number, decimals_for
from campaign.spaces.parameters.choices import open_choices
from campaign.spaces.parameters.rules import Linear, Rule, parse_constraint, parse_forbidden
from campaign.spaces.parameters.settings import Parameter, column_names, spelling
from campaign.spaces.pool import Pool
from campaign.spaces.settings import SpaceSettings
from campaign.spaces.space import Space
from campaign.spaces.table import Table
from simulators.contract import Scalar


@dataclass(frozen=True, eq=False)
class ParameterSpace(Space):
    axes: Sequence[Axis]
    rules: Sequence[Rule]
    pools: Mapping[str, Pool]  # of the choices that have descriptors, by their parameter

    @property
    def columns(self) -> Sequence[str]:
        return [axis.name for axis in self.axes]

    @property
    def identity(self) -> Sequence[str]:
        return self.columns

    def identify(self, table: Table, strangers: bool = False) -> list[Entry]:
        """Any numbers name a candidate, even off the steps or outside the bounds."""
        columns = [axis.read(table) for axis in self.axes]
        for axis, values in zip(self.axes, columns, strict=True):
            if None in values:
                place = table.place(values.index(None))
                raise InputError(f"{place}: {axis.name} is blank. Fill in the value that was used.")
        rows = zip(*columns, strict=True)
        return [entry_of(dict(zip(self.columns, row, strict=True))) for row in rows]

    def refresh(self, entries: Sequence[Entry]) -> list[Entry | None]:
        """A point is its own content, so no edit of campaign.toml changes it."""
        return list(entries)

    def fields(self, point: Floats) -> dict[str, Scalar]:
        """From codes (p,)."""
        return {axis.name: axis.value(code) for axis, code in zip(self.axes, point, strict=True)}

    def points(self, entries: Sequence[Entry]) -> Floats:
        """(n, p) codes; NaN for a parameter that an entry is older than."""
        columns = [axis.encode([e.fields.get(axis.name) for e in entries]) for axis in self.axes]
        return np.column_stack(columns)


def entry_of(fields: Mapping[str, Scalar]) -> Entry:
    """The id depends on the values alone, and starts with a letter so that it stays text."""
    spelled = json.dumps({name: spelling(value) for name, value in fields.items()}, sort_keys=True)
    return Entry(f"p{hashlib.sha256(spelled.encode()).hexdigest()[:12]}", dict(fields))


def open_parameters(settings: SpaceSettings, folder: Path) -> ParameterSpace:
    assert settings.parameters is not None
    names = column_names(settings.parameters)
    axes: list[Axis] = []
    rules: list[Rule] = []
    pools = {}
    for name, parameter in settings.parameters.items():
        if parameter.mixture is not None:
            axes += [_component(each, parameter) for each in parameter.mixture]
            weights = np.isin(names, parameter.mixture).astype(float)
            text = f"the total {parameter.total:g} of the mixture {name}"
            rules.append(Linear(text, weights, "==", parameter.total, mixture=True))
        elif parameter.range is not None:
            axes.append(_range(name, parameter, *parameter.range))
        elif parameter.lists_numbers:
            levels = tuple(sorted(map(_kept, parameter.choices)))
            ends = levels[0], levels[-1]
            axes.append(Number(name, *ends, parameter.log, levels=levels, shared=parameter.shared))
        elif parameter.table is None and not isinstance(parameter.choices, dict):
            axes.append(Choice(name, tuple(parameter.choices), parameter.shared))
        else:
            pool = open_choices(name, parameter, folder)
            axes.append(_rows(name, parameter, pool))
            if pool.chosen:
                pools[name] = pool
    rules += [rule for text in settings.constraints for rule in parse_constraint(text, axes)]
    rules += [parse_forbidden(written, axes) for written in settings.forbidden]
    return ParameterSpace(axes, rules, pools)


def _kept(value: float) -> float:
    return float(f"{value:.{KEPT_DIGITS}g}")


def _range(name: str, parameter: Parameter, low: float, high: float) -> Number:
    step = parameter.step or float(parameter.integer)
    decimals = decimals_for(high - low)
    if step:
        high = low + step * math.floor((high - low) / step + 1e-9)
    return Number(
        name, _kept(low), _kept(high), parameter.log, step, (), decimals, parameter.shared
    )


def _component(name: str, mixture: Parameter) -> Number:
    low, high = mixture.bounds.get(name, (0.0, mixture.total))
    decimals = decimals_for(high - low)
    if step := mixture.step:
        low, high = step * math.ceil(low / step - 1e-9), step * math.floor(high / step + 1e-9)
        if low > high:
            raise InputError(
                f"campaign.toml: no multiple of the step {step:g} lies within the bounds of "
                f"{name}. Widen them."
            )
    return Number(name, _kept(low), _kept(high), False, step or 0.0, (), decimals, mixture.shared)


def _rows(name: str, parameter: Parameter, pool: Pool) -> Choice:
    ids = pool.ids.to_pylist()
    chosen = [spelling(each) for each in parameter.choices or ids]
    if unknown := sorted(set(chosen) - set(ids)):
        raise InputError(
            f"campaign.toml: {pool.table.name} has no row for the {name} {unknown[0]!r}. "
            f"{suggest(unknown[0], ids)}"
        )
    return Choice(name, tuple(chosen), parameter.shared)
