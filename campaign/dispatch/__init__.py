"""Starts, watches and cancels jobs."""
