"""A parameter space and a goal as an Ax experiment, for planning with Ax and for export."""

import builtins
import keyword
import logging
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from campaign.core.errors import InputError
from campaign.core.goal import Goal
from campaign.core.plugins import require_package
from campaign.spaces.parameters.axes import Axis, Choice, Number
from campaign.spaces.parameters.rules import Linear
from campaign.spaces.parameters.settings import spelling
from campaign.spaces.parameters.space import ParameterSpace
from simulators.contract import Scalar

_MOST_LEVELS = 1000  # Ax's limit on a choice parameter


@contextmanager
def using_ax() -> Iterator[None]:
    """Ax logs each trial, and warns of its own internals."""
    require_package("ax", "ax-platform", "Working with Ax")
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)


class AxExperiment:
    """Make and use it within `using_ax`. Forbidden combinations and `shared` are left out."""

    def __init__(
        self, space: ParameterSpace, goal: Goal, seed: int, name: str = "campaign"
    ) -> None:
        from ax import Client
        from ax.core import Experiment, ParameterConstraint, SearchSpace

        if not goal.objectives or any(one.direction == "match" for one in goal.objectives):
            raise InputError("Ax can only maximize or minimize. Say which under [goal].")
        if odd := [limit for limit in goal.require if limit.relation in ("==", "!=")]:
            raise InputError(f'Ax has no limit like "{odd[0]}". Write it with >= or <=.')
        linear = [rule for rule in space.rules if isinstance(rule, Linear)]
        tied = {space.columns[j] for rule in linear for j in np.flatnonzero(rule.weights).tolist()}
        self.renamed = _readable([*sorted(tied), *goal.names], space.columns)
        self._axes = space.axes
        # Ax constrains only plain ranges well, so these lose their steps and logarithms.
        self.listed = [
            isinstance(axis, Choice) or (axis.name not in tied and _has_levels(axis))
            for axis in space.axes
        ]
        parameters = [
            _parameter(self.name(axis.name), axis, listed, axis.name in tied)
            for axis, listed in zip(space.axes, self.listed, strict=True)
        ]
        constraints = [ParameterConstraint(**self._constraint(rule)) for rule in linear]
        self._experiment = Experiment(SearchSpace(parameters, constraints), name=name)
        self.client = Client(random_seed=seed)
        self.client.set_experiment(self._experiment)
        signs = {"maximize": "", "minimize": "-"}
        self.client.configure_optimization(
            ", ".join(signs[one.direction] + self.name(one.outcome) for one in goal.objectives),
            [f"{self.name(c.name)} {c.relation[0]}= {c.value!r}" for c in self._limits(goal)],
        )

    def name(self, ours: str) -> str:
        return self.renamed.get(ours, ours)

    def add(
        self, fields: Mapping[str, Scalar], outcomes: Mapping[str, tuple[float, float]], status: str
    ) -> None:
        """One trial: done, failed, abandoned or pending. Each outcome is a value and its sd or NaN.

        It may lie outside the space, which `Client.attach_trial` would refuse.
        """
        from ax.core import Arm

        values = {self.name(a.name): _value(a, fields[a.name]) for a in self._axes}
        trial = self._experiment.new_trial().add_arm(Arm(values))
        trial.mark_running(no_runner_required=True)
        data = {self.name(n): y if np.isnan(sd) else (y, sd) for n, (y, sd) in outcomes.items()}
        if data:
            self.client.attach_data(trial.index, data)
        if status != "pending":
            marks = {"done": trial.mark_completed, "failed": trial.mark_failed}
            marks.get(status, trial.mark_abandoned)()

    def _constraint(self, rule: Linear) -> dict[str, str]:
        terms = zip(rule.weights.tolist(), self._axes, strict=True)
        left = " + ".join(
            f"{weight!r} * {self.name(axis.name)}" for weight, axis in terms if weight
        )
        if rule.relation == "==":
            return {"equality": f"{left} == {rule.limit!r}"}
        return {"inequality": f"{left} <= {rule.limit!r}"}

    def _limits(self, goal: Goal) -> Sequence[Any]:
        """Ax takes a limit on an objective only among several, as the least that is of use."""
        for one in goal.objectives:
            useful = {"maximize": ">", "minimize": "<"}[one.direction] * (len(goal.objectives) > 1)
            for limit in goal.require:
                if limit.name == one.outcome and limit.relation[0] != useful:
                    raise InputError(f'Ax cannot put "{limit}" on an objective. Remove the limit.')
        return goal.require


def _readable(names: Sequence[str], others: Sequence[str]) -> dict[str, str]:
    """New names for those that Ax's SymPy expressions would misread, such as `yield` and `I`."""
    import sympy  # type: ignore[import-untyped]

    taken, renamed = {*names, *others}, {}
    for name in names:
        plain = re.sub(r"^(?=\d)", "x", re.sub(r"[^A-Za-z0-9]+", "_", name))
        if (
            plain != name
            or keyword.iskeyword(name)
            or hasattr(sympy, name)
            or hasattr(builtins, name)
        ):
            while plain in taken or hasattr(sympy, plain) or hasattr(builtins, plain):
                plain += "1" if plain.endswith("_") else "_"
            renamed[name] = plain
            taken.add(plain)
    return renamed


def _has_levels(axis: Number) -> bool:
    return axis.count <= _MOST_LEVELS and not (axis.whole and axis.step == 1)


def _is_yes_no(axis: Choice) -> bool:
    return all(isinstance(value, bool) for value in axis.values)


def _value(axis: Axis, value: Scalar) -> Scalar:
    if isinstance(axis, Choice):
        return value if _is_yes_no(axis) else spelling(value)
    assert isinstance(value, int | float)
    return round(value) if axis.whole and axis.step == 1 else float(value)


def _parameter(name: str, axis: Axis, listed: bool, tied: bool) -> Any:
    from ax.core import ChoiceParameter, FixedParameter, ParameterType, RangeParameter

    if isinstance(axis, Choice):
        kind = ParameterType.BOOL if _is_yes_no(axis) else ParameterType.STRING
    else:
        kind = ParameterType.INT if axis.whole and axis.step == 1 else ParameterType.FLOAT
        if not listed and axis.count > 1:
            return RangeParameter(name, kind, axis.low, axis.high, log_scale=axis.log and not tied)
    values = [_value(axis, axis.value(code)) for code in axis.codes()]
    if len(values) > _MOST_LEVELS or (tied and len(values) == 1):
        raise InputError(f"Ax cannot take {axis.name}, which has {len(values):,} possible values.")
    if len(values) == 1:
        return FixedParameter(name, kind, values[0])
    ordered = isinstance(axis, Number)
    log = isinstance(axis, Number) and axis.log
    return ChoiceParameter(name, kind, values, ordered, sort_values=ordered, log_scale=log)
