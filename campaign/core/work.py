"""What a lower layer is handed to do long work: somewhere to run it, and someone to tell."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

# Like the built-in map, lazy and in order, but perhaps in other processes.
Mapper = Callable[[Callable[[Any], Any], Sequence[Any]], Iterator[Any]]
# (what is being done, how many are done, of how many)
Progress = Callable[[str, int, int], None]


def quietly(what: str, done: int, total: int) -> None:
    """The Progress that tells no one."""
