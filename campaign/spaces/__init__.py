"""What may be tried: tables, structures, parameters, sequences."""
