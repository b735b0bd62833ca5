"""Periodic structures: reading them, and finding the atoms near a point."""

from simulators.crystal.cif import read_crystal
from simulators.crystal.structure import Crystal

__all__ = ["Crystal", "read_crystal"]
