"""Descriptors of a column of SMILES, by RDKit."""
