"""The [compare] table of campaign.toml."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt

from campaign.descriptors.kinds import make_family
from campaign.models.kinds import MODELS
from campaign.planning.strategy import Strategy
from campaign.spaces.settings import listed
from simulators.contract import Settings

Written = str | dict[str, Any]  # a name, or a table with a kind
Source = Literal["results", "answers", "history"]


def _descriptor(written: Written) -> Written:
    if isinstance(written, dict):
        make_family(written)
    return written


def _model(written: Written) -> Written:
    Strategy.model_validate({"kind": written} if isinstance(written, str) else written)
    return written


def _features(written: tuple[Written, ...]) -> tuple[Written, ...]:
    Strategy.model_validate({"features": written})
    return written


Descriptors = Annotated[
    tuple[Annotated[Written, AfterValidator(_descriptor)], ...],
    BeforeValidator(listed),
    Field(min_length=1),
]
Models = Annotated[tuple[Annotated[Written, AfterValidator(_model)], ...], BeforeValidator(listed)]
Features = Annotated[tuple[Written, ...], BeforeValidator(listed), AfterValidator(_features)]


class CompareSettings(Settings):
    outcome: str | None = None  # by default the goal's first
    on: Source | None = None  # by default the first of these that the campaign has
    descriptors: dict[str, Descriptors] = {}  # by name, in place of each family alone
    models: Models = Field(tuple(MODELS), min_length=1)
    features: Annotated[tuple[Features, ...], BeforeValidator(listed)] = ()  # beside [model]'s
    folds: int = Field(5, ge=2, le=100)
    group: str | None = None  # results with one value in this column stay in one fold
    clustered: bool = False
    top: PositiveInt | None = None  # the k of top-k recall
    max_results: int = Field(5000, ge=20)  # a random subset of any more is compared on
