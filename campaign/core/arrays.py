"""Names for the array types."""

from simulators.arrays import Bools, Floats, Ints

__all__ = ["Bools", "Floats", "Ints"]
