"""Outcomes that are computed from others, with their errors."""

import ast
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

import numpy as np

from campaign.core.arrays import Bools, Floats, Ints

MAX_LENGTH = 500
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
_FUNCTIONS: dict[str, tuple[Callable[..., Any], int]] = {
    "log": (np.log, 1),
    "log10": (np.log10, 1),
    "exp": (np.exp, 1),
    "sqrt": (np.sqrt, 1),
    "abs": (np.abs, 1),
    "min": (np.minimum, 2),
    "max": (np.maximum, 2),
}
# A name in backticks, or a word. Python's parser would refuse `yield` and `lambda`.
_NAME = re.compile(r"`([^`]+)`|(?<![\w.])([^\W\d]\w*+)(?!\s*\()")


class Series(NamedTuple):
    """One outcome over n records."""

    values: Floats  # NaN is missing
    sd: Floats  # NaN is unknown
    bound: Ints  # -1 where the truth is below the value, +1 above
    flagged: Bools


def near_zero(denominator: Series, spans_decades: bool) -> Bools:
    """Where a denominator cannot be told from zero, so that the ratio means nothing."""
    size = np.abs(denominator.values)
    known = size[np.isfinite(size)]
    # Without error bars, a hundredth of the usual size is taken to be lost in the noise.
    floor = 0.01 * np.percentile(known, 75) if len(known) and not spans_decades else 0.0
    noise = np.where(np.isnan(denominator.sd), floor, 2 * denominator.sd)
    return np.asarray((size <= noise) | (denominator.bound < 0))


class Formula:
    """Arithmetic on outcome names. Raises ValueError for anything else."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_LENGTH:
            raise ValueError(f"a formula has at most {MAX_LENGTH} characters.")
        self.names: list[str] = []
        try:
            code = _NAME.sub(self._stand_in, text.strip()).replace("^", "**")
            self._tree = ast.parse(code, mode="eval").body
            with np.errstate(all="ignore"):
                _evaluate(self._tree, [np.ones(1)] * len(self.names))
        except (SyntaxError, KeyError, TypeError, OverflowError, RecursionError):
            raise ValueError(
                f"cannot read the formula {text!r}. It may hold outcomes, numbers, + - * / ** "
                f"and {', '.join(_FUNCTIONS)}; put a name with spaces in backticks."
            ) from None
        if not self.names:
            raise ValueError(f"the formula {text!r} names no outcome.")

    def _stand_in(self, match: re.Match[str]) -> str:
        name = match[1] or match[2]
        if name not in self.names:
            self.names.append(name)
        return f"_{self.names.index(name)}"

    def apply(self, outcomes: Mapping[str, Series], logarithmic: Collection[str] = ()) -> Series:
        """Errors propagate to first order, as independent."""
        inputs = [outcomes[name] for name in self.names]
        with np.errstate(all="ignore"):
            result = _propagate(self._tree, inputs)
            flagged = result.flagged
            for node in ast.walk(self._tree):
                if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
                    under = [n.id for n in ast.walk(node.right) if isinstance(n, ast.Name)]
                    wide = any(
                        f"_{i}" in under for i, n in enumerate(self.names) if n in logarithmic
                    )
                    flagged = flagged | near_zero(_propagate(node.right, inputs), wide)
        given = np.all([np.isfinite(series.values) for series in inputs], axis=0)
        defined = np.isfinite(result.values)
        values = np.where(defined, result.values, np.nan)
        return Series(values, result.sd, result.bound, given & (flagged | ~defined))


def _evaluate(node: ast.expr, values: list[Floats]) -> Any:
    match node:
        case ast.Constant(value=int() | float() as number):
            return np.float64(number)
        case ast.Name(id=stand_in):
            return values[int(stand_in[1:])]
        case ast.UnaryOp(op=operator, operand=operand):
            return _OPERATORS[type(operator)](_evaluate(operand, values))
        case ast.BinOp(left=left, op=operator, right=right):
            return _OPERATORS[type(operator)](_evaluate(left, values), _evaluate(right, values))
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
            function, count = _FUNCTIONS[name]
            if len(arguments) == count:
                return function(*(_evaluate(argument, values) for argument in arguments))
    raise TypeError


def _propagate(node: ast.expr, inputs: list[Series]) -> Series:
    values = [series.values for series in inputs]
    shape = values[0].shape
    variance, measured = np.zeros(shape), np.zeros(shape, bool)
    below, above, flagged = (np.zeros(shape, bool) for _ in range(3))
    for i, series in enumerate(inputs):
        step = 1e-6 * np.where(series.values == 0, 1e-6, np.abs(series.values))
        up, down = ([*values[:i], values[i] + s, *values[i + 1 :]] for s in (step, -step))
        slope = (_evaluate(node, up) - _evaluate(node, down)) / (2 * step)
        counts = np.isfinite(series.sd) & (slope != 0)
        variance += np.where(counts, (slope * series.sd) ** 2, 0)
        measured |= counts
        below |= slope * series.bound < 0
        above |= slope * series.bound > 0
        flagged |= series.flagged
    return Series(
        values=np.broadcast_to(_evaluate(node, values), shape),
        sd=np.where(measured, np.sqrt(variance), np.nan),
        bound=above.astype(np.int8) - below,
        flagged=flagged | (below & above),  # bounds that pull both ways say nothing
    )
