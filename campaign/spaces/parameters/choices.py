"""Choices that have descriptors are small pools, and are described as pools are."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from campaign.spaces.cache import digest
from campaign.spaces.listing import cached_listing
from campaign.spaces.parameters.settings import Parameter, spelling
from campaign.spaces.pool import Pool
from campaign.spaces.reading import read_table
from campaign.spaces.table import Table, fold, value_cells


def open_choices(name: str, parameter: Parameter, folder: Path) -> Pool:
    """By default every column describes them, and one called smiles does so by fingerprint."""
    if parameter.table is None:
        table = _inline(name, parameter.choices)
    else:
        named = [parameter.id or "id"]
        table = read_table(folder / Path(parameter.table).expanduser(), named, named)
    id_column = table.require(parameter.id or table.find("id") or table.columns[0])
    key = digest(table.name, id_column, {column: table.text(column) for column in table.columns})
    listing = cached_listing(folder / "cache" / digest(name), key, lambda: table, id_column)
    defaults = [
        {"kind": "fingerprint", "column": column} if fold(column) == "smiles" else column
        for column in table.columns
        if column != id_column
    ]
    return Pool(listing, parameter.descriptors or defaults)


def _inline(name: str, choices: Mapping[str, Mapping[str, Any]]) -> Table:
    columns = dict.fromkeys(column for facts in choices.values() for column in facts)
    cells = {c: value_cells([facts.get(c) for facts in choices.values()]) for c in columns}
    ids = value_cells([spelling(choice) for choice in choices])
    return Table(f"campaign.toml, the choices of {name}", cells | {"id": ids})
