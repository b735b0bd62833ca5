"""The [model] table of campaign.toml."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, SerializeAsAny, model_validator

from campaign.core.errors import suggest
from campaign.core.plugins import find_plugin
from campaign.models.contract import Model, Transform
from campaign.models.kinds import FEATURES, MODELS
from simulators.contract import Settings


def _transform(written: Any) -> Any:
    """From "pca", or from {kind = "pca", ...}."""
    if isinstance(written, Transform):
        return written
    keys = dict(written) if isinstance(written, dict) else {"kind": written}
    if not isinstance(kind := keys.pop("kind", None), str):
        raise ValueError('each entry needs a kind, like {kind = "pca"}.')
    return find_plugin("features", kind, FEATURES)(**keys)


class Strategy(Settings):
    """Keys beyond these belong to the kind of model."""

    model_config = ConfigDict(extra="allow")

    planner: Literal["campaign", "ax"] = "campaign"  # Ax can propose in a parameter space
    kind: str = "gp"
    features: tuple[Annotated[SerializeAsAny[Transform], BeforeValidator(_transform)], ...] = ()
    acquisition: Literal["auto", "ei", "ucb", "thompson", "greedy", "random"] = "auto"
    beta: float = Field(1.0, ge=0)  # ucb ranks by mean + √beta × sd
    first_batch: Literal["balanced", "kmeans", "maxmin", "archetypes", "random"] = "balanced"
    first_batch_size: int | None = Field(None, ge=2)  # results needed before the model chooses
    # Candidates less likely than this to succeed and to meet `require` are filtered out, and the
    # rest ranked by the objective alone. Without it, that chance weighs each candidate's score.
    screen: float | None = Field(None, gt=0, lt=1)

    @property
    def model(self) -> Model:
        kind: type[Model] = find_plugin("models", self.kind, MODELS)
        keys = self.model_extra or {}
        if unknown := [key for key in keys if key not in kind.model_fields]:
            known = [*type(self).model_fields, *kind.model_fields]
            raise ValueError(f"unknown key {unknown[0]!r}. {suggest(unknown[0], known)}")
        return kind(**keys)

    @model_validator(mode="after")
    def _model_is_valid(self) -> Self:
        _ = self.model
        return self
