"""Options given on the command line or in Python, checked as campaign.toml's tables are."""

import re
from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import ValidationError

from campaign.core.errors import InputError
from campaign.descriptors.kinds import OF_COLUMNS
from campaign.spec.compare import Written
from simulators.contract import Settings

S = TypeVar("S", bound=Settings)


def validated(kind: type[S], options: Mapping[str, Any]) -> S:
    try:
        return kind.model_validate(dict(options))
    except ValidationError as failure:
        error = failure.errors()[0]
        place = f"{error['loc'][0]}: " if error["loc"] else ""
        problem = error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        raise InputError(place + problem.removesuffix(".") + "." * (problem[-1] != "?")) from None


def entries(*lists: str) -> list[str]:
    """Of lists that are written with commas."""
    return [entry.strip() for each in lists for entry in each.split(",") if entry.strip()]


def descriptor_set(spelled: str) -> list[Written]:
    """From columns and families as in "T_K, estate(smiles), pores()"."""
    chosen: list[Written] = []
    for entry in entries(spelled):
        match = re.fullmatch(r"(\w+)\((.*)\)", entry)
        if match and not match[2]:
            chosen.append({"kind": match[1]})
        elif match and match[1] in OF_COLUMNS:  # any other is a column, such as T(K)
            chosen.append({"kind": match[1], "column": match[2]})
        else:
            chosen.append(entry)
    return chosen
