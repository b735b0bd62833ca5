"""Candidates as the planner sees them, and as the store and the simulators do."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from campaign.core.arrays import Floats
from campaign.core.region import Region
from simulators.contract import Scalar


@dataclass(frozen=True)
class Descriptor:
    """One column of the descriptor matrix."""

    name: str
    # A category holds indices into `levels`. The bits of one family are compared by Tanimoto.
    kind: Literal["number", "category", "bit"] = "number"
    family: str = ""  # the computed family and the column it came from; "" for the user's own
    levels: tuple[str, ...] = ()
    weight: float = 1.0  # set by the encoding: k numbers that all say the same get 1/k each


@dataclass(frozen=True, eq=False)
class Candidates:
    """N candidates with d descriptors. Hashed by identity, so work on it can be remembered."""

    x: Floats  # (N, d), often float32 and memory-mapped; NaN is a gap
    descriptors: tuple[Descriptor, ...]
    region: Region | None = None  # of a parameter space, of which x may be only a sample


@dataclass(frozen=True)
class Entry:
    """One candidate by name."""

    id: str
    fields: Mapping[str, Scalar]  # its columns, or its parameters
