"""Spaces that are spanned by parameters, where a candidate is a point."""
