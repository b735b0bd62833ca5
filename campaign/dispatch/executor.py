"""The contract of an executor. A job is known by its folder, whose name holds its token."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from pathlib import Path
from typing import Any


class JobState(Enum):
    ALIVE = auto()
    GONE = auto()  # and any result that it wrote can be seen by now
    UNKNOWN = auto()  # which is not finished
    UNSUBMITTED = auto()  # as far as can be told; submitting twice is safe
    FOREIGN = auto()  # it belongs to the campaign that this one was copied from


class Executor(ABC):
    @abstractmethod
    def submit(self, job: Path, cpus: int) -> None:
        """Have `python -m simulators.job` run in that folder, and outlive this process."""

    @abstractmethod
    def poll(self, jobs: Sequence[Path]) -> list[JobState]: ...

    @abstractmethod
    def cancel(self, job: Path) -> None:
        """End whatever is left of the job. Never touches a foreign one."""

    @abstractmethod
    def map(self, function: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
        """Lazily and in order, for work such as descriptors that is cheap to do again."""
