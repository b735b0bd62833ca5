"""What all terminal output shares."""

import math
import re

from rich.console import Console
from rich.text import Text

# Without markup, an id such as [red]x stays text.
console = Console(markup=False, highlight=False, emoji=False)
errors = Console(markup=False, highlight=False, emoji=False, stderr=True)


def text(content: object, style: str = "") -> Text:
    """Users' text, without the control characters that would drive the terminal."""
    return Text(re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", "\ufffd", str(content)), style)


def say(content: object, style: str = "", to: Console = console) -> None:
    """One line however long, so that a path or a command in it can be copied."""
    to.print(text(content, style), soft_wrap=True)


def number(value: float) -> str:
    """Four digits, or the whole number up to a million."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e6 else f"{value:.4g}"


def duration(seconds: float) -> str:
    for unit, size in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{math.ceil(seconds)} s"


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"
