"""Draws a campaign's status."""
