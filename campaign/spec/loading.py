"""Reads campaign.toml, and words what is wrong with it."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from campaign.core.errors import InputError
from campaign.spec.spec import Spec

SPEC_FILE = "campaign.toml"


def load_spec(folder: Path) -> Spec:
    path = folder / SPEC_FILE
    try:
        written = tomllib.loads(path.read_text("utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(
            f"{folder} has no {SPEC_FILE}. Name a campaign's folder, or make one: campaign new"
        ) from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f'{path} is not valid TOML: {error}. Text goes in straight quotes, like "pool.csv".'
        ) from None
    return parse_spec(written, str(path))


def parse_spec(written: Mapping[str, Any], source: str = SPEC_FILE) -> Spec:
    try:
        return Spec.model_validate(dict(written))
    except ValidationError as error:
        raise InputError(f"{source}: {_explain(error.errors(), written)}") from None


def _explain(errors: list[ErrorDetails], written: Mapping[str, Any]) -> str:
    # Of the ways that a value may be written, the one that got furthest says most.
    table = [error for error in errors if error["loc"][:2] == errors[0]["loc"][:2]]
    error = max(table, key=lambda error: (error["type"] == "value_error", len(error["loc"])))
    path, value = [], written
    for part in error["loc"]:  # less pydantic's names for alternatives, which the user never wrote
        if (isinstance(value, dict) and part in value) or (
            isinstance(value, list) and isinstance(part, int) and part < len(value)
        ):
            path.append(f"entry {part + 1}" if isinstance(part, int) else part)
            value = value[part]
    place = ""
    if path:
        head = f"[{path[0]}]" if isinstance(written[path[0]], dict | list) else path[0]
        place = " ".join([head, *path[1:]]) + ": "
    if error["type"] == "missing":
        key = error["loc"][-1]
        if isinstance(key, int):
            return f"{place}there are too few values."
        return f"{place}{key if path else f'[{key}]'} is missing, and has no default. Add it."
    if error["type"] == "value_error":
        return place + error["msg"].removeprefix("Value error, ")
    expected = error["msg"].replace("Input should", "it should").replace("valid tuple", "list")
    return f"{place}{expected}, not {error['input']!r:.60}."
