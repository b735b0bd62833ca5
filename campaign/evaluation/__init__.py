"""Judges strategies and models on known answers."""
