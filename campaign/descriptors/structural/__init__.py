"""Descriptor families that are computed from a CIF."""
