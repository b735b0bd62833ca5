"""What rules points out: linear constraints, and forbidden combinations."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from campaign.core.arrays import Bools, Floats
from campaign.core.conditions import Condition
from campaign.core.errors import InputError, suggest
from campaign.core.formula import Formula, Series
from campaign.spaces.parameters.axes import KEPT_DIGITS, Axis, Choice, significant
from campaign.spaces.parameters.settings import spelling

EXACTLY = 1e-8  # an equality holds to this share of its terms, so that 8 digits can meet it
_ROUNDING = 1e-12
_RELATION = re.compile(r"(<=|>=|==|!=|[<>=≤≥≠])")


@dataclass(frozen=True, eq=False)
class Linear:
    """weights · point ≤ limit, or < or ==."""

    text: str
    weights: Floats  # (p,)
    relation: str
    limit: float
    mixture: bool = False  # it says that some components add up to their total

    def holds(self, points: Floats, tolerance: float = EXACTLY) -> Bools:
        """(N,) for points (N, p). A gap is not known to break it."""
        used = np.flatnonzero(self.weights)
        terms = points[:, used] * self.weights[used]
        excess, size = terms.sum(axis=1) - self.limit, np.abs(terms).sum(axis=1)
        if self.relation == "==":
            return np.asarray(~(np.abs(excess) > tolerance * size))
        if self.relation == "<":
            return np.asarray(~(excess >= -_ROUNDING * size))
        return np.asarray(~(excess > _ROUNDING * size))


@dataclass(frozen=True, eq=False)
class Forbidden:
    """Rules out the points that pass all of its tests, each on one axis."""

    text: str
    tests: tuple[tuple[int, Callable[[Floats], Bools]], ...]

    def holds(self, points: Floats, tolerance: float = EXACTLY) -> Bools:
        return np.asarray(~np.all([test(points[:, j]) for j, test in self.tests], axis=0))


Rule = Linear | Forbidden


def parse_constraint(text: str, axes: Sequence[Axis]) -> list[Linear]:
    """From "a + 2*b <= 10", or a chain such as "0.2 <= a + b <= 0.5"."""

    def fault(why: str) -> InputError:
        return InputError(f"campaign.toml: the constraint {text!r} {why}")

    parts = _RELATION.split(text)
    sides, relations = parts[::2], parts[1::2]
    if not relations or {"!=", "≠"} & set(relations):
        raise fault('needs <=, >=, <, > or ==, as in "a + 2*b <= 10". For != use forbidden.')
    rules = []
    for left, relation, right in zip(sides, relations, sides[1:], strict=False):
        if relation[0] in ">≥":
            left, right = right, left
        try:
            formula = Formula(f"({left}) - ({right})")
        except ValueError:
            raise fault(
                'cannot be read. Write it like "a + 2*b <= 10", with odd names in `backticks`.'
            ) from None
        columns = [_place(name, axes, fault) for name in formula.names]
        if words := [axes[j].name for j in columns if isinstance(axes[j], Choice)]:
            raise fault(f"has {words[0]}, which is not a number. Use forbidden for choices.")
        weights = np.zeros(len(axes))
        weights[columns], constant = _coefficients(formula)
        if not (np.isfinite(constant) and weights.any()):
            raise fault("is not linear. Multiply it out: a / b <= 2 becomes a <= 2*b.")
        kind = "==" if relation[0] == "=" else "<" if relation in "<>" else "<="
        rules.append(Linear(f'"{text}"', weights, kind, -constant))
    return rules


def _coefficients(formula: Formula) -> tuple[Floats, float]:
    """Each name's weight, and the constant, which is NaN unless the formula is linear."""
    k = len(formula.names)
    reach = 2.0**40  # far enough out that a large constant hides no digit of a weight
    probes = np.random.default_rng(0).normal(size=(16, k)) * np.logspace(-6, 9, 16)[:, None]
    at = np.vstack([np.zeros(k), reach * np.eye(k), probes])
    n = len(at)
    rest = np.full(n, np.nan), np.zeros(n, int), np.zeros(n, bool)
    inputs = {name: Series(at[:, i], *rest) for i, name in enumerate(formula.names)}
    values = formula.apply(inputs).values
    weights = significant((values[1 : k + 1] - values[0]) / reach, KEPT_DIGITS)
    linear = np.allclose(probes @ weights + values[0], values[k + 1 :], rtol=1e-6, atol=0)
    return weights, float(values[0]) if linear else np.nan


def parse_forbidden(written: Mapping[str, Any], axes: Sequence[Axis]) -> Forbidden:
    """From {solvent = ["EtOH", "water"], temperature_C = "> 78"}."""
    text = "forbidden {" + ", ".join(f"{name} = {value!r}" for name, value in written.items()) + "}"

    def fault(why: str) -> InputError:
        return InputError(f"campaign.toml: {text} {why}")

    if not written:
        raise fault("is empty. Remove it.")
    tests: list[tuple[int, Callable[[Floats], Bools]]] = []
    for name, value in written.items():
        j = _place(name, axes, fault)
        axis, values = axes[j], list(value) if isinstance(value, list | tuple) else [value]
        if isinstance(axis, Choice):
            if unknown := [each for each in map(spelling, values) if each not in axis.places]:
                raise fault(f"has no choice {unknown[0]!r}. {suggest(unknown[0], axis.places)}")
        elif isinstance(value, str):
            tests += [(j, condition.holds) for condition in _comparisons(value, fault)]
            continue
        elif not all(isinstance(each, int | float) for each in values):
            raise fault(f'needs numbers for {name}, or a comparison like "> 78".')
        elif axis.count == np.inf:
            raise fault(f'lists values of {name}, which has no step. Compare it: "> 20 and < 40".')
        tests.append((j, partial(np.isin, test_elements=axis.encode(values))))
    return Forbidden(text, tuple(tests))


def _comparisons(text: str, fault: Callable[[str], InputError]) -> list[Condition]:
    wrong = fault(f'has {text!r}. Write a comparison like "> 78", or "> 20 and < 40".')
    try:
        conditions = [Condition.parse(f"value {part}") for part in text.split(" and ")]
    except ValueError:
        raise wrong from None
    if any(each.name != "value" or isinstance(each.value, str) for each in conditions):
        raise wrong
    return conditions


def _place(name: str, axes: Sequence[Axis], fault: Callable[[str], InputError]) -> int:
    names = [axis.name for axis in axes]
    if name not in names:
        raise fault(f"has {name!r}, which is no parameter or component. {suggest(name, names)}")
    return names.index(name)
