"""The ways in which a value of campaign.toml may be written."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, ByteSize, PlainValidator, PositiveFloat

from campaign.core.conditions import Condition
from campaign.spaces.settings import listed
from simulators.answers import TRUTH

_SECONDS = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}


def _seconds(value: object) -> object:
    if not isinstance(value, str):
        return value
    if clock := re.fullmatch(r"(\d+):(\d\d):(\d\d)", value.strip()):
        return int(clock[1]) * 3600 + int(clock[2]) * 60 + int(clock[3])
    if amount := re.fullmatch(r"(\d+\.?\d*) *(s|m|min|h|d)", value.strip().lower()):
        return float(amount[1]) * _SECONDS[amount[2]]
    raise ValueError('write a number of seconds, or a time like "90m", "2h" or "1:30:00".')


def _with_unit(value: object) -> object:
    if not re.fullmatch(r"[\d.]+ *[KMGT](i?B)?", str(value).strip(), re.IGNORECASE):
        raise ValueError('write it with a unit, like "4GB" or "500MB".')
    return value


def _limit(text: object) -> Condition:
    """On an outcome, so its value is a number."""
    condition = Condition.parse(str(text))
    if isinstance(condition.value, str):
        if condition.value.lower() not in TRUTH:
            raise ValueError(f"in {text!r}, compare the outcome with a number, yes or no.")
        return Condition(condition.name, condition.relation, TRUTH[condition.value.lower()])
    return condition


def _ordered(interval: tuple[float, float]) -> tuple[float, float]:
    if not interval[0] < interval[1]:
        raise ValueError("write [low, high], with low below high.")
    return interval


Names = Annotated[tuple[str, ...], BeforeValidator(listed)]
Limit = Annotated[Condition, PlainValidator(_limit)]
Limits = Annotated[tuple[Limit, ...], BeforeValidator(listed)]
Seconds = Annotated[PositiveFloat, BeforeValidator(_seconds)]
Memory = Annotated[ByteSize, BeforeValidator(_with_unit)]
Interval = Annotated[tuple[float, float], AfterValidator(_ordered)]
