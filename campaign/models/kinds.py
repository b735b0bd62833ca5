"""The built-in kinds, by the names that [model] gives them."""

MODELS = {
    "gp": "campaign.models.gp:GaussianProcess",
}
FEATURES: dict[str, str] = {}
