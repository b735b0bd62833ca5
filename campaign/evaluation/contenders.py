"""What `compare` compares, and how campaign.toml would spell each."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from campaign.core.errors import InputError
from campaign.descriptors.recipe import resolve
from campaign.models.contract import Model, Transform
from campaign.models.kinds import FEATURES
from campaign.planning.strategy import Strategy
from campaign.spaces.pool import Pool
from campaign.spec.compare import CompareSettings, Written
from campaign.workspace.workspace import Workspace

CONFIGURED = "configured"  # the name of the campaign's own descriptors


class DescriptorSet(NamedTuple):
    name: str
    written: Sequence[Written]


class Features(NamedTuple):
    name: str
    transforms: Sequence[Transform]
    written: Sequence[Written] | None  # None for those that [model] has already


class Kind(NamedTuple):
    name: str
    model: Model
    written: Mapping[str, Any]  # keys of [model]


@dataclass(frozen=True, eq=False)
class Contender:
    descriptors: DescriptorSet
    features: Features
    kind: Kind

    def is_configured(self, own: Strategy) -> bool:
        same_inputs = self.descriptors.name == CONFIGURED and self.features.written is None
        return same_inputs and self.kind.model == own.model

    def lines(self, own: Strategy) -> str:
        """The TOML that selects it. Each key replaces the one of that name in campaign.toml."""
        space = {"descriptors": self.descriptors.written} if self.descriptors.written else {}
        model = dict(self.kind.written)
        if self.features.written is not None:
            model["features"] = self.features.written
        tables = [
            "\n".join([f"[{name}]", *(f"{key} = {_inline(value)}" for key, value in keys.items())])
            for name, keys in (("space", space), ("model", model))
            if keys
        ]
        stale = [key for key in own.model_extra or {} if key not in model]
        return "\n\n".join(tables) + (f"\n# and remove {', '.join(stale)}" if stale else "")


def descriptor_sets(workspace: Workspace, settings: CompareSettings) -> list[DescriptorSet]:
    """The configured descriptors, then the named sets or else each family alone."""
    if settings.descriptors and workspace.spec.is_parametric:
        raise InputError(
            "descriptors: parameters are their own descriptors, so there are no sets to compare. "
            "Leave it out, or select among them with features."
        )
    configured = DescriptorSet(CONFIGURED, workspace.spec.space.descriptors)
    others: Mapping[str, Sequence[Written]] = settings.descriptors or _families(workspace)
    return [
        configured,
        *(
            DescriptorSet(f"{name} (named)" if name == CONFIGURED else name, written)
            for name, written in others.items()
        ),
    ]


def _families(workspace: Workspace) -> dict[str, list[Written]]:
    space = workspace.space
    if not isinstance(space, Pool):
        return {}
    recipe = resolve(space, workspace.result_columns, workspace.spec.truth.science.descriptors())
    families: dict[str, list[Written]] = {}
    if recipe.columns:
        families["columns"] = [choice for choice in space.chosen if isinstance(choice, str)]
    for part in recipe.parts:
        if part.family.names():
            written = {"kind": part.kind, **part.family.model_dump(exclude_defaults=True)}
            families.setdefault(part.kind, []).append(written)
    return families if len(families) > 1 else {}


def feature_lists(own: Strategy, settings: CompareSettings) -> list[Features]:
    """The campaign's own, then the others."""
    kinds = {path.partition(":")[2]: kind for kind, path in FEATURES.items()}
    classes = [type(transform).__name__ for transform in own.features]
    lists = [Features(_chain([kinds.get(name, name) for name in classes]), own.features, None)]
    for written in settings.features:
        transforms = Strategy.model_validate({"features": written}).features
        if all(transforms != other.transforms for other in lists):
            lists.append(Features(_chain(written), transforms, written))
    return lists


def model_kinds(own: Strategy, settings: CompareSettings) -> list[Kind]:
    """A bare name of the campaign's own kind stands for that model with the campaign's settings."""
    kinds = {}
    for entry in settings.models:
        written = {"kind": entry} if isinstance(entry, str) else {"kind": "gp", **entry}
        if entry == own.kind:
            written |= own.model_extra or {}
        kinds[_name(written)] = Kind(_name(written), Strategy(**written).model, written)
    return list(kinds.values())


def _chain(written: Sequence[Written]) -> str:
    return "+".join(map(_name, written)) or "none"


def _name(written: Written) -> str:
    if isinstance(written, str):
        return written
    keys = ", ".join(f"{key}={_inline(value)}" for key, value in written.items() if key != "kind")
    return f"{written['kind']}({keys})" if keys else str(written["kind"])


def _inline(value: object) -> str:
    """TOML on one line, to be pasted into a table; tomli-w would open tables of its own."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_key(k)} = {_inline(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_inline, value))}]"
    return json.dumps(value, ensure_ascii=False)


def _key(name: object) -> str:
    return str(name) if re.fullmatch(r"[A-Za-z0-9_-]+", str(name)) else _inline(str(name))
