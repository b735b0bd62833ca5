"""Turns what a user's script or function answered into a Result."""

import math
import re
from collections.abc import Mapping
from typing import Any

from simulators.contract import Result, SetupError

UNNAMED = "value"  # a bare number, which the manager takes for the goal's one outcome
DONE_WORDS = ("done", "ok", "complete", "completed", "success")
FAILED_WORDS = ("failed", "fail", "failure")
TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_BOUND = re.compile(r"\s*([<>≤≥]?)=?\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*")


def parse_bound(text: str) -> tuple[float, int] | None:
    """The number and its side: "<0.01" is (0.01, -1), "3" is (3, 0). Other text is None."""
    match = _BOUND.fullmatch(text)
    if not match or not math.isfinite(float(match[2])):
        return None
    return float(match[2]), {"": 0, "<": -1, "≤": -1}.get(match[1], 1)


def to_result(answer: Any, source: str) -> Result:
    """Numbers, yes/no and bounds are outcomes. Notes, lists and the like are left in the folder."""
    if not isinstance(answer, Mapping):
        raise SetupError(f'{source} gave {answer!r:.60}. It must be like {{"selectivity": 12.3}}.')
    status = str(answer.get("status", "done")).strip().lower()
    if status not in DONE_WORDS + FAILED_WORDS:
        why = answer.get("reason") or 'Write "done", or "failed" if the candidate is to blame'
        raise SetupError(f"{source} has the status {status!r}. {why}")
    outcomes: dict[str, float | str] = {}
    undefined = []
    for name, value in answer.items():
        if name in ("status", "reason", "engine"):
            continue
        if isinstance(value, str):
            if parse_bound(value) or value.lower() in TRUTH:
                outcomes[name] = TRUTH.get(value.lower(), value)
        elif (number := _number(value)) is not None:
            if math.isfinite(number):
                outcomes[name] = number
            else:
                undefined.append(name)
    cost = outcomes.pop("cost", None)
    reason = str(answer.get("reason") or "")
    return Result(
        status="failed" if status in FAILED_WORDS else "done",
        outcomes=outcomes,
        undefined=undefined,
        reason=reason,
        engine=str(answer.get("engine") or ""),
        cost=cost if isinstance(cost, float) and cost >= 0 else None,
    )


def _number(value: Any) -> float | None:
    try:
        return math.nan if value is None else float(value)
    except (TypeError, ValueError):
        return None
