"""Help for a misspelt name."""

from collections.abc import Iterable
from difflib import get_close_matches


def suggest(name: str, known: Iterable[str]) -> str:
    """The sentence that follows "unknown NAME": the nearest known name, or else a few of them."""
    by_folded = {other.casefold(): other for other in known}
    if nearest := get_close_matches(name.casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    names = list(by_folded.values())
    return f"Choose from: {', '.join(names[:12])}{', …' if len(names) > 12 else ''}."


def refuse_unknown_keys(written: Iterable[str], known: Iterable[str]) -> None:
    """Raises ValueError, which pydantic reports with the table's place in campaign.toml."""
    known = list(known)
    for key in written:
        if key not in known:
            raise ValueError(f"unknown key {key!r}. {suggest(str(key), known)}")
