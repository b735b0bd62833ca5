"""The errors that users see: a line or two that name the place and the remedy."""

from simulators.spelling import suggest

__all__ = ["CampaignError", "InputError", "suggest"]


class CampaignError(Exception):
    """The work failed."""

    exit_status = 1


class InputError(CampaignError):
    """Something that the user wrote is wrong. Nothing was stored."""

    exit_status = 2
