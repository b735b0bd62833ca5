"""From a candidate to numbers that never depend on results."""
