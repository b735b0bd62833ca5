"""The sequences that fit a template."""

from dataclasses import dataclass
from itertools import product
from pathlib import Path

import pyarrow as pa

from campaign.spaces.cache import digest
from campaign.spaces.listing import cached_listing
from campaign.spaces.pool import Pool
from campaign.spaces.settings import AMINO_ACIDS, Choice, SequenceSettings
from campaign.spaces.table import Table


@dataclass(eq=False)
class SequencePool(Pool):
    """The id is the whole sequence. The free letters alone name a candidate too."""

    settings: SequenceSettings

    def respell(self, name: str) -> str:
        fits = len(name) == len(self.settings.alphabets())
        return _fill(self.settings, name) if fits else super().respell(name)


def open_sequences(settings: SequenceSettings, chosen: tuple[Choice, ...], cache: Path) -> Pool:
    """With the columns `sequence`, `variable` (the free letters), and x1, x2, ... for each."""
    alphabets = settings.alphabets()
    positions = [f"x{place}" for place in range(1, len(alphabets) + 1)]

    def read() -> Table:
        variables = ["".join(letters) for letters in product(*alphabets)]
        columns = {
            "sequence": [_fill(settings, variable) for variable in variables],
            "variable": variables,
            **dict(zip(positions, zip(*variables, strict=True), strict=True)),
        }
        return Table(settings.template, {name: pa.array(each) for name, each in columns.items()})

    listing = cached_listing(cache, digest(settings.model_dump()), read, "sequence")
    if not chosen and set("".join(alphabets)) <= set(AMINO_ACIDS):
        chosen = ({"kind": "residues", "column": "variable", "length": len(alphabets)},)
    return SequencePool(listing, chosen or positions, settings)


def _fill(settings: SequenceSettings, variable: str) -> str:
    start, *gaps = settings.template.split(settings.placeholder)
    letters = variable + variable[: len(gaps) - len(variable)][::-1]
    return start + "".join(letter + gap for letter, gap in zip(letters, gaps, strict=True))
