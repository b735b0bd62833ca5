"""Comparisons such as "pld_A > 4.1", as `where`, `require` and `stop_when` spell them."""

import math
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
}
_SPELLINGS = {"=": "==", "≤": "<=", "≥": ">=", "≠": "!="}
_PATTERN = re.compile(r"([^<>=!≤≥≠]+)(<=|>=|==|!=|[<>=≤≥≠])([^<>=].*)")


@dataclass(frozen=True)
class Condition:
    name: str
    relation: str  # one of < <= > >= == !=
    value: float | str  # text only with == and !=

    @classmethod
    def parse(cls, text: str) -> "Condition":
        """Raises ValueError, which pydantic reports with the key's place in campaign.toml."""
        match = _PATTERN.fullmatch(text.strip())
        if not match:
            raise ValueError(f'{text!r} is not a comparison. Write it like "pld_A > 4.1".')
        name, relation, written = (part.strip() for part in match.groups())
        relation = _SPELLINGS.get(relation, relation)
        value = _value(written)
        if isinstance(value, str) and relation not in ("==", "!="):
            raise ValueError(
                f"in {text!r}, {written!r} is not a number. Write one comparison an entry, "
                'like "pld_A > 4.1".'
            )
        return cls(name.strip("`'\""), relation, value)

    def holds(self, values: Any) -> Any:
        """For one value, or elementwise for an array."""
        return _OPERATORS[self.relation](values, self.value)

    def __str__(self) -> str:
        value = self.value if isinstance(self.value, str) else f"{self.value:g}"
        return f"{self.name} {self.relation} {value}"


def _value(written: str) -> float | str:
    if written[0] == written[-1] and written[0] in "'\"":
        return written[1:-1]
    try:
        number = float(written)
    except ValueError:
        return written
    return number if math.isfinite(number) else written
