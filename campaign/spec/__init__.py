"""From campaign.toml to validated, frozen objects."""
