"""One column of a parameter space.

A point holds one code an axis: a number's value, or a choice's place in its list.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np

from campaign.core.arrays import Bools, Floats
from campaign.core.errors import InputError, suggest
from campaign.spaces.cells import parse_numbers
from campaign.spaces.parameters.settings import spelling
from campaign.spaces.table import Table, fold, value_cells
from simulators.contract import Scalar

DIGITS = 4  # to which a range without a step is proposed
KEPT_DIGITS = 12  # of any value; a spreadsheet keeps 15, and arithmetic spoils the 16th


def significant(values: Floats, digits: int) -> Floats:
    size = np.abs(np.where(np.isfinite(values) & (values != 0), values, 1.0))
    return _rounded(values, (digits - 1 - np.floor(np.log10(size))).clip(-300, 300))


def _rounded(values: Floats, decimals: Floats | int) -> Floats:
    up, down = 10.0 ** np.maximum(decimals, 0), 10.0 ** np.maximum(-decimals, 0)  # both exact
    return np.asarray(np.rint(values * up / down) / up * down + 0.0)  # -0.0 becomes 0.0


def decimals_for(span: float) -> int:
    return DIGITS - math.ceil(math.log10(span) - 1e-9)


def _decimals_of(value: float) -> int:
    return -int(Decimal(f"{value:.{KEPT_DIGITS}g}").normalize().as_tuple().exponent)


@dataclass(frozen=True)
class Number:
    """From `low` to `high`: in steps, at listed levels, or anywhere to so many decimals."""

    name: str
    low: float
    high: float
    log: bool = False
    step: float = 0.0
    levels: tuple[float, ...] = ()  # rising
    decimals: int = 0
    shared: bool = False

    @cached_property
    def count(self) -> float:
        """How many values it has; infinite where it is continuous."""
        if self.step:
            return round((self.high - self.low) / self.step) + 1
        return len(self.levels) or math.inf

    @cached_property
    def whole(self) -> bool:
        marks = self.levels or (self.low, self.step or 0.5)
        return all(mark % 1 == 0 for mark in marks)

    def codes(self) -> Floats:
        """All of them, where they can be counted."""
        return self.snap(np.array(self.levels or self.low + self.step * np.arange(self.count)))

    def snap(self, values: Floats) -> Floats:
        """The nearest values that may be proposed."""
        values = values.clip(self.low, self.high)
        if self.levels:
            return np.asarray(np.array(self.levels)[np.rint(self._rank(values)).astype(int)])
        if self.step:
            stepped = self.low + self.step * np.rint((values - self.low) / self.step)
            return _rounded(stepped, max(_decimals_of(self.low), _decimals_of(self.step)))
        decimals: Floats | int = self.decimals
        if self.log:
            decimals = np.maximum(DIGITS - 1 - np.floor(np.log10(values)), decimals)
        return _rounded(values, decimals).clip(self.low, self.high)

    def to_unit(self, values: Floats) -> Floats:
        """From 0 to 1, in a measure that gives each step or level its due."""
        if self.levels:
            return (self._rank(values) + 0.5) / self.count
        start, end = self._ends
        return ((np.log(values) if self.log else values) - start) / (end - start)

    def from_unit(self, unit: Floats) -> Floats:
        """The inverse of `to_unit`. The values are not yet snapped."""
        if self.levels:
            return np.interp(unit * self.count - 0.5, np.arange(self.count), self.levels)
        start, end = self._ends
        placed = start + unit * (end - start)
        return np.exp(placed) if self.log else placed

    def inside(self, values: Floats) -> Bools:
        """A gap is not known to be outside."""
        return ~((values < self.low) | (values > self.high))

    def value(self, code: float) -> Scalar:
        kept = float(f"{code:.{KEPT_DIGITS}g}") + 0.0
        return int(kept) if self.whole and kept.is_integer() else kept

    def encode(self, values: Sequence[Scalar]) -> Floats:
        return np.array([v if isinstance(v, int | float) else np.nan for v in values], float)

    def read(self, table: Table) -> list[Scalar]:
        """A user's column, with None for a blank."""
        return [None if math.isnan(v) else self.value(v) for v in table.numbers(self.name)]

    def _rank(self, values: Floats) -> Floats:
        return np.asarray(np.interp(values, self.levels, np.arange(self.count)))

    @cached_property
    def _ends(self) -> tuple[float, float]:
        low, high = self.low - self.step / 2, self.high + self.step / 2
        return (math.log(max(low, self.low / 2)), math.log(high)) if self.log else (low, high)


@dataclass(frozen=True)
class Choice:
    name: str
    values: tuple[Scalar, ...]
    shared: bool = False

    @property
    def count(self) -> int:
        return len(self.values)

    def codes(self) -> Floats:
        return np.arange(self.count, dtype=float)

    def snap(self, values: Floats) -> Floats:
        return np.asarray(np.rint(values).clip(0, self.count - 1) + 0.0)

    def from_unit(self, unit: Floats) -> Floats:
        return unit * self.count - 0.5

    def inside(self, values: Floats) -> Bools:
        return ~(values < 0)

    def value(self, code: float) -> Scalar:
        return self.values[int(code)]

    def encode(self, values: Sequence[Scalar]) -> Floats:
        """-1 for what is not a choice today, NaN for a gap."""
        return np.array(
            [np.nan if v is None else self.places.get(spelling(v), -1.0) for v in values]
        )

    def read(self, table: Table) -> list[Scalar]:
        """A user's column, with None for a blank."""
        written = table.text(self.name)
        known: dict[str, Scalar] = {"": None}
        for index, text in enumerate(written):
            if text not in known:
                place = self.find(text)
                if place is None:
                    raise InputError(
                        f"{table.place(index)}: {text[:40]!r} is not a choice of {self.name}. "
                        f"{suggest(text, self.places)}\nIf it is new, add it to campaign.toml."
                    )
                known[text] = self.values[place]
        return [known[text] for text in written]

    def find(self, text: str) -> int | None:
        """The place of the one choice that this is, perhaps as a spreadsheet respelled it."""
        if text in self.places:
            return self.places[text]
        likeness = _likenesses([text])[0]
        alike = [place for place, other in enumerate(self._likenesses) if other == likeness]
        return alike[0] if len(alike) == 1 else None

    @cached_property
    def places(self) -> dict[str, int]:
        return {spelling(value): place for place, value in enumerate(self.values)}

    @cached_property
    def _likenesses(self) -> list[float | str]:
        return _likenesses(list(self.places))


def _likenesses(texts: list[str]) -> list[float | str]:
    """The same for 007 and 7, for TRUE and true, and for '+Cl and +Cl."""
    plain = [fold(text).removeprefix("'") for text in texts]
    numbers = parse_numbers(value_cells(plain)).values.tolist()
    return [text if math.isnan(n) else n for text, n in zip(plain, numbers, strict=True)]


Axis = Number | Choice
