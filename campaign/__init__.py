"""A campaign manager for materials discovery."""

from typing import TYPE_CHECKING, Any

from campaign.core.errors import CampaignError, InputError

if TYPE_CHECKING:
    from campaign.api import Campaign

__all__ = ["Campaign", "CampaignError", "InputError"]


def __getattr__(name: str) -> Any:
    """Loads Campaign on first use, so that `--help` and worker processes do without it."""
    if name != "Campaign":
        raise AttributeError(name)
    from campaign.api import Campaign

    return Campaign
