"""From results to predictions."""
