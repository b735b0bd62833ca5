"""Finds a simulator, descriptor family or model by its `kind`."""

from collections.abc import Mapping
from importlib.metadata import entry_points
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Any

from campaign.core.errors import InputError, suggest


def find_plugin(group: str, kind: str, built_in: Mapping[str, str]) -> Any:
    """The class of that kind: ours ("module:Class"), or an entry point of `campaign.GROUP`.

    Raises ValueError, which pydantic reports with the key's place in campaign.toml.
    """
    if kind in built_in:
        return resolve_name(built_in[kind])
    installed = entry_points(group=f"campaign.{group}")
    if kind not in installed.names:
        raise ValueError(f"unknown kind {kind!r}. {suggest(kind, [*built_in, *installed.names])}")
    return installed[kind].load()


def require_package(module: str, package: str, purpose: str) -> None:
    if find_spec(module) is None:
        raise InputError(f"{purpose} needs {package}. Install it with: pip install {package}")
