"""The errors that users see: a line or two that name the place and the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches


class CampaignError(Exception):
    """The work failed."""

    exit_status = 1


class InputError(CampaignError):
    """Something that the user wrote is wrong. Nothing was stored."""

    exit_status = 2


def suggest(name: str, known: Iterable[str]) -> str:
    """The sentence that follows "unknown NAME": the nearest known name, or else a few of them."""
    by_folded = {other.casefold(): other for other in known}
    if nearest := get_close_matches(name.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    names = list(by_folded.values())
    return f"Choose from: {', '.join(names[:12])}{', …' if len(names) > 12 else ''}."
