"""The tables under [space.parameters]."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from simulators.contract import Settings

MOST_COLUMNS = 100
_KEYS = {
    "range": {"log", "step", "integer"},
    "choices": {"log", "descriptors"},
    "table": {"id", "descriptors", "choices"},
    "mixture": {"total", "step", "bounds"},
}


def _choices(written: Any) -> Any:
    """Checked here, since pydantic would report each spelling that a wrong one is not."""
    if isinstance(written, dict):
        written = {
            name: {"smiles": facts} if isinstance(facts, str) else facts
            for name, facts in written.items()
        }
        if not all(isinstance(facts, dict) for facts in written.values()):
            raise ValueError("give each choice a SMILES, or descriptors such as {polarity = 6.4}.")
    elif not isinstance(written, list | tuple) or not all(map(_is_value, written)):
        raise ValueError('list words or numbers, like ["DMF", "water"].')
    if not written:
        raise ValueError("list at least one choice.")
    if any(isinstance(value, str) and not value.strip() for value in written):
        raise ValueError('a choice is blank. Give it a name, such as "none".')
    _refuse_repeats(map(spelling, written), "is listed twice")
    return written


def _is_value(value: object) -> bool:
    return isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))


def spelling(choice: object) -> str:
    """The text by which a choice is known, in a worksheet and in the store."""
    if isinstance(choice, float) and choice.is_integer():
        return str(int(choice))
    return str(choice).lower() if isinstance(choice, bool) else str(choice).strip()


def _refuse_repeats(names: Iterable[str], fault: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"{name!r} {fault}. Remove or rename one.")


class Parameter(Settings):
    """A range, some choices, or a mixture."""

    range: tuple[float, float] | None = None
    log: bool = False
    step: float | None = Field(None, gt=0)
    integer: bool = False

    # A list; or a table of names, each with a SMILES or with a table of its descriptors
    choices: Annotated[Any, BeforeValidator(_choices)] = None
    table: str | None = None  # a file with one row a choice
    id: str | None = None  # its column that names a choice
    descriptors: tuple[str | dict[str, Any], ...] = ()  # of each choice, as under [space]

    mixture: Annotated[tuple[str, ...], Field(min_length=2)] | None = None
    total: float = Field(1.0, gt=0)
    bounds: dict[str, tuple[float, float]] = {}  # of some components

    shared: bool = False  # one value for a whole batch

    @model_validator(mode="before")
    @classmethod
    def _is_table(cls, written: Any) -> Any:
        if not isinstance(written, dict | cls):
            raise ValueError(
                'write {range = [80, 160]}, {choices = ["a", "b"]} or {mixture = […]}.'
            )
        return written

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        given = set(self.model_dump(exclude_defaults=True)) - {"shared"}
        kind = next(
            (kind for kind in ("range", "mixture", "table", "choices") if kind in given), ""
        )
        if not kind:
            raise ValueError("a parameter needs one of: range, choices, table, mixture.")
        if stray := sorted(given - _KEYS[kind] - {kind}):
            raise ValueError(f"{stray[0]} does not go with {kind}. Remove one of them.")
        if self.range is not None:
            self._check_range(*self.range)
        elif self.mixture is not None:
            self._check_mixture(self.mixture)
        else:
            self._check_choices()
        return self

    @property
    def lists_numbers(self) -> bool:
        """Choices that are all numbers are amounts, and so have an order."""
        plain = self.table is None and isinstance(self.choices, list | tuple)
        return plain and not any(isinstance(value, str | bool) for value in self.choices)

    def _check_range(self, low: float, high: float) -> None:
        if not 0 < high - low < math.inf:
            raise ValueError("range is [low, high]. To fix a value, write choices = [value].")
        if self.log and low <= 0:
            raise ValueError("a log range must lie above 0. Raise its low end, or remove log.")
        if self.integer and not all(value % 1 == 0 for value in (low, high, self.step or 1)):
            raise ValueError("with integer, the range and the step must be whole numbers.")
        if self.step is not None and self.step > (high - low) * (1 + 1e-9):
            raise ValueError(f"the step {self.step:g} is wider than the range. Make it smaller.")

    def _check_choices(self) -> None:
        if self.log and not (self.lists_numbers and min(self.choices) > 0):
            raise ValueError("log needs choices that are numbers above 0. Remove it.")
        if self.table is not None and isinstance(self.choices, dict):
            raise ValueError("with a table, choices is a list of the rows to use.")
        if self.descriptors and self.table is None and not isinstance(self.choices, dict):
            raise ValueError('descriptors need a table, or choices like {ethanol = "CCO"}.')

    def _check_mixture(self, components: tuple[str, ...]) -> None:
        for name, (low, high) in self.bounds.items():
            if name not in components:
                raise ValueError(f"bounds has {name!r}, which is not in the mixture.")
            if not 0 <= low < high <= self.total:
                raise ValueError(
                    f"the bounds of {name} must rise, from 0 to {self.total:g} at most."
                )
        steps = self.total / self.step if self.step else 1.0
        if not math.isclose(steps, round(steps), rel_tol=1e-9):
            raise ValueError(f"steps of {self.step:g} never add up to {self.total:g}. Change one.")


def column_names(parameters: dict[str, Parameter]) -> list[str]:
    """A mixture has one column a component."""
    return [column for name, each in parameters.items() for column in each.mixture or (name,)]


def check_columns(parameters: dict[str, Parameter]) -> dict[str, Parameter]:
    names = column_names(parameters)
    if not 0 < len(names) <= MOST_COLUMNS:
        raise ValueError(f"give from 1 to {MOST_COLUMNS} parameters and components.")
    if odd := [name for name in names if name != " ".join(name.split()) or name in ("", "id")]:
        raise ValueError(f"{odd[0]!r} cannot name a worksheet's column. Rename it.")
    # Letter case may tell names apart, as in Co and CO.
    _refuse_repeats(names, "names two parameters or components, and each is a worksheet's column")
    return parameters
