"""Transforms of the descriptors. They are fitted with the model, so that no fold leaks."""
